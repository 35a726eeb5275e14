"""Cursors in the fields of a bracket string: a choice of fixed strings, or a free name."""

from abc import ABC, abstractmethod
from codecs import getincrementaldecoder
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from eventlang.constraint.vocabulary import Cuts, ManyTokens, Vocabulary, name_characters

WORD = "of"
"""One token in T5 and in BART, with a space before it or without."""

Exits = Sequence[tuple[str, Hashable]]
"""Starts of tokens that finish the field and run on, each with the field's value."""
Endings = Sequence[tuple[Hashable, Cuts]]


class Cursor(ABC):
    """A place in one field, on the vocabulary's surface."""

    __slots__ = ("value", "vocabulary")

    value: Hashable
    """What the field says if it ends here; None if it cannot."""
    vocabulary: Vocabulary

    @abstractmethod
    def step(self, character: str) -> Cursor | None: ...

    @abstractmethod
    def scan(self, begun: str) -> tuple[Sequence[int], Exits]:
        """The tokens that start with `begun` and go on from here without leaving the field."""

    @abstractmethod
    def endings(self, begun: str) -> Endings:
        """The cheap ways to finish the field, inside a token that starts with `begun`."""

    def walk(self, surface: str) -> Cursor | None:
        cursor: Cursor | None = self
        for character in surface:
            if cursor is None:
                break
            cursor = cursor.step(character)
        return cursor


class Choice(Cursor):
    """One of some fixed strings. The tree of their prefixes grows as it is visited."""

    __slots__ = ("_at", "_children", "_endings", "_entries", "_scans")

    def __init__(
        self, vocabulary: Vocabulary, entries: Sequence[tuple[str, Hashable]], at: int = 0
    ) -> None:
        self.vocabulary = vocabulary
        self._entries = entries
        self._at = at
        self._children: dict[str, Choice | None] = {}
        self._scans: dict[str, tuple[Sequence[int], Exits]] = {}
        self._endings: dict[str, Endings] = {}
        self.value = None
        for surface, value in entries:
            if len(surface) == at:
                self.value = value
                break

    def step(self, character: str) -> Choice | None:
        return self.walk(character)

    def walk(self, surface: str) -> Choice | None:
        if surface not in self._children:
            at = self._at
            entries = [entry for entry in self._entries if entry[0].startswith(surface, at)]
            child = Choice(self.vocabulary, entries, at + len(surface)) if entries else None
            self._children[surface] = child
        return self._children[surface]

    def scan(self, begun: str) -> tuple[Sequence[int], Exits]:
        found = self._scans.get(begun)
        if found is None:
            trie, crossing = self.vocabulary.trie, self.vocabulary.crossing
            tokens: dict[int, None] = {}
            exits = []
            for surface, value in self._entries:
                piece = begun
                for character in surface[self._at :]:
                    piece += character
                    token = trie.get(piece)
                    if token is None:
                        break
                    tokens[token] = None
                else:
                    if piece != begun and piece in crossing:
                        exits.append((piece, value))
            tokens.pop(-1, None)
            found = self._scans[begun] = (list(tokens), exits)
        return found

    def endings(self, begun: str) -> Endings:
        found = self._endings.get(begun)
        if found is None:
            cuts = self.vocabulary.cuts
            found = [(value, cuts(begun + surface[self._at :])) for surface, value in self._entries]
            self._endings[begun] = found
        return found


def choice(vocabulary: Vocabulary, entries: Iterable[tuple[str, Hashable]]) -> Choice:
    """A choice among texts. Of those that the tokenizer cannot tell apart, the first is kept."""
    surfaces: dict[str, Hashable] = {}
    for text, value in entries:
        surfaces.setdefault(vocabulary.surface(text), value)
    return Choice(vocabulary, list(surfaces.items()))


class Name(Cursor):
    """A space, then any legal name but the reserved ones: words with one space between them."""

    __slots__ = ("_partial", "_phase", "_reserved", "_text")

    def __init__(
        self,
        vocabulary: Vocabulary,
        reserved: frozenset[str] = frozenset(),
        text: str = "",
        partial: str = "",
    ) -> None:
        self.vocabulary = vocabulary
        self._reserved = reserved
        self._text = text
        self._partial = partial  # The bytes of an unfinished character.
        self._phase = "lead" if not text else "gap" if text[-1] == " " else "word"
        complete = self._phase == "word" and not partial and text[1:] not in reserved
        self.value = text[1:] if complete else None

    def step(self, character: str) -> Name | None:
        if character == " ":
            if self._partial or self._phase == "gap":
                return None
        elif self._phase == "lead":
            return None
        elif self.vocabulary.byte_level and (self._partial or not character.isascii()):
            partial = self._partial + character
            rest = _rest_of_character(partial)
            if rest is None:
                return None
            if rest:
                return Name(self.vocabulary, self._reserved, self._text, partial)
            character = self.vocabulary.text(partial)
        elif not name_characters(character):
            return None
        return Name(self.vocabulary, self._reserved, self._text + character)

    def shape(self, begun: str = "") -> tuple[str, str, str]:
        """All that decides which tokens may follow."""
        return (self._phase, self._partial, begun)

    def _lists(self) -> tuple[list[int], list[int], list[str]]:
        vocabulary, names = self.vocabulary, self.vocabulary.names
        found = names.scans.get(self.shape())
        if found is None:
            plain = [] if self._partial or self._phase == "gap" else names.spaced
            plain = plain if self._partial or self._phase == "lead" else plain + names.bare
            candidates = [vocabulary.trie[" "], *names.partial]
            odd = [token for token in candidates if self.walk(vocabulary.pieces[token])]
            closing = [piece for piece in vocabulary.crossing if piece + "]" in vocabulary.trie]
            tokens = ManyTokens(plain + odd) if plain else odd
            found = names.scans[self.shape()] = (tokens, odd, closing)
        return found

    def scan(self, begun: str) -> tuple[Sequence[int], Exits]:
        tokens, _, closing = self._lists()
        ends = ((piece, self.walk(piece)) for piece in closing)
        return tokens, [(piece, end.value) for piece, end in ends if end and end.value]

    def unusual(self) -> list[int]:
        """The tokens after which the name cannot end. All others cost the same."""
        written = self.vocabulary.surface(self._text)
        reserved = (self.vocabulary.surface(f" {name}") for name in self._reserved)
        rests = (name[len(written) :] for name in reserved if name.startswith(written))
        tokens = (self.vocabulary.trie.get(rest, -1) for rest in rests)
        whole = [t for t in tokens if t >= 0 and self.walk(self.vocabulary.pieces[t])]
        return self._lists()[1] + whole

    def endings(self, begun: str) -> Endings:
        rest = _rest_of_character(self._partial) if self._partial else ""
        end = self.walk(rest or "")
        while end is not None and end.value is None:
            word = WORD if self._text else f" {WORD}"
            rest, end = f"{rest}{word}", end.walk(word)
        assert end is not None
        return [(end.value, self.vocabulary.cuts(f"{begun}{rest}"))]


@lru_cache(maxsize=1 << 16)
def _rest_of_character(partial: str) -> str | None:
    """The bytes that turn these into a character that names may hold; None if there are none."""
    try:
        character = getincrementaldecoder("utf-8")().decode(partial.encode("latin-1"))
    except UnicodeDecodeError:
        return None
    if character:
        return "" if name_characters(character) else None
    # Planes above the third hold nothing printable, and searching them takes seconds.
    if partial[0] > "\xf0":
        return None
    for byte in map(chr, range(0x80, 0xC0)):
        rest = _rest_of_character(partial + byte)
        if rest is not None:
            return byte + rest
    return None
