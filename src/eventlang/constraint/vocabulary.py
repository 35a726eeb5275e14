"""A tokenizer's pieces as text, so that the bracket notation can work on characters.

The *surface* of a string is what its tokens spell. For BART, GPT-2 and Llama that is its UTF-8
bytes, a character for each. For T5 it is the normalised string, with one UNKNOWN for each run that
has no token.
"""

import re
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from eventlang.constraint.machine import NEVER
from eventlang.constraint.source import Splitter

END = "\uffff"
"""The surface of the EOS token."""
UNKNOWN = "\ufffe"

_RUNS = re.compile(f"([ {UNKNOWN}])\\1+")
_JOINTS = re.compile(r"(?<=.)(?=[\[\]])|(?<=\[)(?=.)|(?<=[^\d ])(?=\d)")

Cuts = tuple[tuple[int, str], ...]


def _byte_alphabet() -> dict[int, int]:
    """From the printable characters of byte-level pieces to the bytes that they stand for."""
    hidden = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
    return {256 + index: byte for index, byte in enumerate(hidden)}


def _fallback_pieces(names: dict[int, str], splitter: Splitter) -> dict[int, str]:
    """SentencePiece's pieces as bytes. Tokens such as <0xCE> serve where no piece has the byte."""
    tokens = {chr(byte): splitter.plain.token_to_id(f"<0x{byte:02X}>") for byte in range(256)}
    of_bytes = set(tokens.values())
    for token, name in names.items():
        if token not in of_bytes:
            tokens[name.replace("▁", " ").encode().decode("latin-1")] = token
    return {token: piece for piece, token in tokens.items() if token is not None}


class Vocabulary:
    def __init__(self, tokenizer: Any, splitter: Splitter) -> None:
        self.byte_level = splitter.byte_level
        self.eos: int = tokenizer.eos_token_id
        self._normalizer = splitter.plain.normalizer
        special = {*tokenizer.all_special_ids, *tokenizer.get_added_vocab().values()}
        names = {t: name for name, t in splitter.plain.get_vocab().items() if t not in special}
        self.pieces: dict[int, str]
        if splitter.byte_fallback:
            self.pieces = _fallback_pieces(names, splitter)
        else:
            alphabet = _byte_alphabet() if self.byte_level else {ord("▁"): ord(" ")}
            self.pieces = {token: name.translate(alphabet) for token, name in names.items()}
        self.pieces[self.eos] = END
        if not self.byte_level:
            self.pieces[tokenizer.unk_token_id] = UNKNOWN
        self.trie: dict[str, int] = {
            piece[:length]: -1 for piece in self.pieces.values() for length in range(1, len(piece))
        }
        """Every start of a piece, with its token where it is a whole piece and -1 otherwise."""
        self.trie.update({piece: token for token, piece in self.pieces.items()})
        self.crossing = {
            piece[: joint.start()]
            for piece in self.pieces.values()
            if not piece.lstrip().isalpha()
            for joint in _JOINTS.finditer(piece)
        }
        """The starts of pieces that may run on from one field of a bracket string into the next."""
        self._longest_crossing = max(map(len, self.crossing), default=0)
        self.surface = lru_cache(maxsize=1 << 14)(self._surface)
        self.count = lru_cache(maxsize=1 << 16)(self._count)
        self.cuts = lru_cache(maxsize=1 << 16)(self._cuts)
        self.joints = lru_cache(maxsize=1 << 16)(self._joints)

    def _joints(self, piece: str) -> tuple[int, ...]:
        """Where a piece may pass from one field into the next."""
        return tuple(at for at in range(1, len(piece)) if piece[:at] in self.crossing)

    def _surface(self, text: str) -> str:
        if self.byte_level:
            return text.encode().decode("latin-1")
        if self._normalizer is not None:
            # The digits keep a normaliser from stripping the edges.
            text = self._normalizer.normalize_str(f"0{text}0")[1:-1]
        spaced = re.sub(r"[\s▁]", " ", text)
        return self.fuse("".join(c if c != END and c in self.trie else UNKNOWN for c in spaced))

    def fuse(self, surface: str) -> str:
        """Join runs of spaces and of unknown characters, as T5's tokenizer does."""
        return surface if self.byte_level else _RUNS.sub(r"\1", surface)

    def text(self, surface: str) -> str:
        """The text of a surface that has no unknown or partial character."""
        return surface.encode("latin-1").decode() if self.byte_level else surface

    def _count(self, surface: str) -> int:
        """The fewest tokens that spell it."""
        trie = self.trie
        if trie.get(surface, -1) >= 0:
            return 1
        best = [0] + [NEVER] * len(surface)
        for start in range(len(surface)):
            after = best[start] + 1
            for end in range(start + 1, len(surface) + 1 if after < NEVER else 0):
                token = trie.get(surface[start:end])
                if token is None:
                    break
                if token >= 0 and after < best[end]:
                    best[end] = after
        return best[-1]

    def _cuts(self, surface: str) -> Cuts:
        """Each way to spell it: a number of whole tokens, and the start of one that runs on."""
        cuts = [(self.count(surface), "")]
        for at in range(max(len(surface) - self._longest_crossing, 0), len(surface)):
            if surface[at:] in self.crossing and self.count(surface[:at]) < cuts[0][0]:
                cuts.append((self.count(surface[:at]), surface[at:]))
        return tuple(cuts)

    @cached_property
    def names(self) -> NameTokens:
        return NameTokens(self)


def name_characters(text: str) -> bool:
    """Whether all of it may stand in one word of a type or a name."""
    return text.isprintable() and not re.search(r"[ =|\[\]\\]", text)


class ManyTokens(list[int]):
    """Most of a vocabulary. Searching it or making a tensor of it would take milliseconds."""

    def __contains__(self, token: Any) -> bool:
        return bool(0 <= token < len(self._flags) and self._flags[token])

    @cached_property
    def array(self) -> Any:
        import numpy

        return numpy.array(self)

    @cached_property
    def _flags(self) -> bytes:
        import numpy

        return numpy.bincount(self.array).astype(bool).tobytes()


class NameTokens:
    """The vocabulary as free names see it. Nearly all of it is allowed, so lists are shared."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.spaced: list[int] = []
        """Whole, legal characters after one space."""
        self.bare: list[int] = []
        """The same without the space."""
        self.partial: list[int] = []
        """Pieces that hold part of a character."""
        for token, piece in sorted(vocabulary.pieces.items()):
            if piece == END:
                continue
            try:
                word = vocabulary.text(piece).removeprefix(" ")
            except UnicodeDecodeError:
                self.partial.append(token)
                continue
            if word and name_characters(word):
                (self.spaced if piece[0] == " " else self.bare).append(token)
        self.scans: dict[tuple[str, str, str], tuple[list[int], list[int], list[str]]] = {}
        self.joined = lru_cache(maxsize=128)(self._joined)

    def _joined(self, shape: tuple[str, str, str], others: frozenset[int]) -> list[int]:
        tokens = self.scans[shape][0]
        return ManyTokens([*tokens, *(token for token in others if token not in tokens)])


_known: WeakKeyDictionary[Any, tuple[int, Vocabulary]] = WeakKeyDictionary()


def vocabulary_of(tokenizer: Any, splitter: Splitter) -> Vocabulary:
    """The tokenizer's vocabulary, read once for all the constraints that use it."""
    added = len(tokenizer.get_added_vocab())
    if _known.get(tokenizer, (-1,))[0] != added:
        _known[tokenizer] = (added, Vocabulary(tokenizer, splitter))
    return _known[tokenizer][1]
