"""The start of a file, from which its layout is told."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from eventlang.records.cells import cut_rows, split_cells

_WIDEST = 20_000
"""More cells than a spreadsheet has: such a line is a huge graph with commas in its spans."""


class HeadRow(NamedTuple):
    line: int
    last_line: int
    source: str
    cells: list[str]


class Head:
    """`lines` are the first lines of a file, and `rest` all the others."""

    def __init__(self, lines: list[str], rest: Iterator[str]) -> None:
        self.lines = lines
        self._read = list(lines)
        self._rest = rest
        self._rows: dict[str, list[HeadRow]] = {}

    def rows(self, delimiter: str) -> list[HeadRow]:
        """The rows that start in these lines and are not empty.

        The last is read to its end, or the lines of its quoted cell would pass for rows.
        """
        if delimiter not in self._rows:
            self._rows[delimiter] = list(self._cut(delimiter))
        return self._rows[delimiter]

    def all_lines(self) -> Iterator[str]:
        """The whole file. It can be read once."""
        return chain(self._read, self._rest)

    def _cut(self, delimiter: str) -> Iterator[HeadRow]:
        for line, source in cut_rows(self._reading_ahead(), delimiter):
            content = source.removesuffix("\n").removesuffix("\r")
            last_line = line + content.count("\n") + content.count("\r") - content.count("\r\n")
            cells = split_cells(source, delimiter)
            if len(cells) <= _WIDEST and "".join(cells).strip():
                yield HeadRow(line, last_line, source, cells)
            if last_line >= len(self.lines):
                return

    def _reading_ahead(self) -> Iterator[str]:
        yield from self._read
        for line in self._rest:
            self._read.append(line)
            yield line
