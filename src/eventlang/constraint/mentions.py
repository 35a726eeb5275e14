"""Which of a graph's mentions a sentence holds so far, and the tokens that bring the rest nearer.

It goes by characters, since a mention has other tokens after a hyphen than after a space.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from eventlang.constraint.vocabulary import Vocabulary

_WORD = re.compile(r"\w")
# T5 may spell a word with a bare space first, which must count as a step towards it.
_SPACE_PROGRESS = 1e-3

_Key = tuple[frozenset[int], frozenset[tuple[int, int]], str]


@dataclass(slots=True, eq=False)
class Standing:
    """A state of the automaton. Mentions go by their numbers."""

    absent: frozenset[int]
    """Those not yet written. One that the text ends in could still grow into another word."""
    begun: frozenset[tuple[int, int]]
    """Each absent mention that the text ends in a start of, with that start's length."""
    last: str
    """The kind of the last character: `w` for a word's, a space, or `.` for any other."""
    lacking: frozenset[int]
    """The absent mentions, but for those that the text ends in."""
    progress: float
    """The mentions written, and the share written of the next."""
    following: dict[str, Standing] = field(default_factory=dict)
    onward: list[int] | None = None


class Mentions:
    """An automaton that is built as far as a search walks it."""

    def __init__(
        self,
        mentions: Sequence[str],
        vocabulary: Vocabulary,
        tokens_of: Callable[[str], Sequence[int]],
    ) -> None:
        """`tokens_of` spells a mention as the tokenizer does after a space."""
        self._mentions = mentions
        self._vocabulary, self._tokens_of = vocabulary, tokens_of
        self._standings: dict[_Key, Standing] = {}
        self._initials = {mention[0] for mention in mentions}
        self._costs = [len(tokens_of(mention)) for mention in mentions]
        self.start = self._standing((frozenset(range(len(mentions))), frozenset(), "."))

    def tokens_needed(self, standing: Standing) -> int:
        return sum(self._costs[number] for number in standing.lacking)

    def after(self, standing: Standing, piece: str) -> Standing:
        if not standing.absent:
            return standing
        for character in piece:
            if (following := standing.following.get(character)) is None:
                following = standing.following[character] = self._read(standing, character)
            standing = following
        return standing

    def onward(self, standing: Standing) -> list[int]:
        """The tokens that start a lacking mention, or go on with one."""
        if standing.onward is None:
            begun = [(number, at) for number, at in standing.begun if number in standing.lacking]
            if standing.last == " ":
                begun += [(number, 0) for number in standing.lacking]
            tokens = {self._next_token(number, at) for number, at in begun}
            if standing.last != " ":
                tokens |= {self._next_token(number, -1) for number in standing.lacking}
            standing.onward = sorted(tokens)
        return standing.onward

    def _next_token(self, number: int, written: int) -> int:
        """The tokenizer's own where the text is in step with it, or else the longest that fits."""
        mention, vocabulary = self._mentions[number], self._vocabulary
        at = -1
        for token in self._tokens_of(mention):
            piece = vocabulary.pieces[token]
            if at == written and f" {mention}".startswith(piece, at + 1):
                return token
            at += len(piece)
        rest = f" {mention}"[written + 1 :]
        starts = (vocabulary.trie.get(rest[:end], -1) for end in range(len(rest), 0, -1))
        return next(token for token in starts if token >= 0)

    def _read(self, standing: Standing, character: str) -> Standing:
        kind = "w" if _WORD.match(character) else " " if character == " " else "."
        in_word = kind == standing.last == "w"
        absent, begun = standing.absent, []
        for number, at in standing.begun:
            mention = self._mentions[number]
            if at < len(mention):
                if mention[at] == character:
                    begun.append((number, at + 1))
            elif not in_word:
                absent -= {number}
        if character in self._initials and not in_word:
            begun += [(number, 1) for number in absent if self._mentions[number][0] == character]
        return self._standing((absent, frozenset(b for b in begun if b[0] in absent), kind))

    def _standing(self, key: _Key) -> Standing:
        if (standing := self._standings.get(key)) is None:
            absent, begun, last = key
            lacking = absent - {number for number, at in begun if at == len(self._mentions[number])}
            # Going on from "IL-1" to "IL-10" would unwrite the former, so that is no headway.
            fragile = lacking != absent and last == "w"
            shares = [
                at / len(self._mentions[number])
                for number, at in begun
                if number in lacking and not (fragile and _WORD.match(self._mentions[number], at))
            ]
            share = max(shares, default=_SPACE_PROGRESS if lacking and last == " " else 0.0)
            progress = len(self._mentions) - len(lacking) + share
            standing = self._standings[key] = Standing(absent, begun, last, lacking, progress)
        return standing
