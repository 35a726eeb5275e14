"""Titles, abstracts and sections: one text for us, but several to other formats.

A document remembers them in its metadata, so that they survive a trip through JSON Lines.
"""

import json
from typing import NamedTuple

from eventlang.corpus.document import Document

PASSAGES = "passages"

# Wild offsets must not make us allocate gigabytes of padding.
_MAX_GAP = 100_000
_MAX_PADDING = 10_000_000


class Passage(NamedTuple):
    start: int
    end: int
    infons: dict[str, str]


class TextLayout:
    """Puts pieces of text at their offsets, with white space in the gaps."""

    def __init__(self, break_lines: bool = True) -> None:
        self._break_lines = break_lines
        self._parts: list[str] = []
        self._size = self._padded = 0

    def add(self, text: str, offset: int) -> int:
        """Where the piece went: at `offset` unless that is taken or absurdly far off."""
        gap = offset - self._size
        if not 0 <= gap <= min(_MAX_GAP, _MAX_PADDING - self._padded):
            gap = 1 if self._size else 0
        # A heading must not run into the sentence after it.
        is_heading = self._parts and not self._parts[-1].endswith((".", "?", "!"))
        padding = "\n".ljust(gap) if gap and is_heading and self._break_lines else " " * gap
        self._parts += [padding, text]
        self._padded += gap
        self._size += gap + len(text)
        return self._size - len(text)

    @property
    def text(self) -> str:
        return "".join(self._parts)


def passage_metadata(passages: list[Passage]) -> dict[str, str]:
    is_plain = len(passages) <= 1 and not any(passage.infons for passage in passages)
    return {} if is_plain else {PASSAGES: json.dumps(passages, ensure_ascii=False)}


def passages_of(document: Document) -> list[Passage] | None:
    """The passages that the document remembers, if they still cover its text."""
    try:
        passages = [
            Passage(int(start), int(end), {key: str(value) for key, value in infons.items()})
            for start, end, infons in json.loads(document.metadata[PASSAGES])
        ]
    except KeyError, ValueError, TypeError, AttributeError, OverflowError, RecursionError:
        return None
    covered = 0
    for start, end, _ in passages:
        if not covered <= start <= end or document.text[covered:start].strip():
            return None
        covered = end
    return passages if passages and covered == len(document.text) else None
