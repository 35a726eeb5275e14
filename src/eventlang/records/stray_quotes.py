"""Telling a quoted cell over several lines from rows that were written without any quoting.

A row that starts with a quotation mark and a later row that ends with one look just like one
cell. Only the shape of the table can tell them apart, and sometimes nothing can.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, pairwise
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic
from eventlang.records.cells import cut_rows, find_cells, lines_of, split_cells
from eventlang.records.head import HeadRow
from eventlang.records.record import BOM, LINE_END, looks_like_graph

_ROWS_PER_MISFIT = 4
"""One faulty row among more than this many good ones does not make prose of them."""
_TELLING_LINES = 3
"""So many lines with a row's commas are no accident, even in a table that quotes."""
_NEW_TEXT = re.compile(r"[.?!] *[\r\n]|[\r\n][^\r\na-z]")
"""A line break that is not in the middle of a sentence."""
_CELL_START = re.compile(r'[A-Z][a-z]|["[]')
_CELL_ENDS = tuple('.?!"]')


class Quoting(Enum):
    """What a table's first rows show of the program that wrote it."""

    NEVER = auto()
    UNKNOWN = auto()
    USED = auto()


def find_quoting(rows: list[HeadRow], delimiter: str, is_tsv: bool = False) -> Quoting:
    """`rows` are the first below the header."""
    certain = [row for row in rows if row.line == row.last_line]
    # No program that quotes leaves a quote in a cell that it does not quote.
    cells = _cells_near_quotes(certain, delimiter)
    if any('"' in cell[0] and not cell[1] and cell[0][0] != BOM for cell in cells):
        return Quoting.NEVER
    if all(len(row.cells) == 1 for row in rows):
        # One column has no shape to go by. CSV has a standard, until a bare comma breaks it.
        is_standard = not is_tsv and not any("," in row.source for row in certain)
        has_quotes = any('"' in row.source for row in certain)
        is_used = is_standard or has_quotes or not certain or len(rows) - len(certain) > 1
    else:
        quoted = (cell[1] for cell in _cells_near_quotes(rows, delimiter) if cell[1])
        is_used = any(f"{delimiter} " in cell for cell in quoted)
    return Quoting.USED if is_used else Quoting.UNKNOWN


def _cells_near_quotes(rows: list[HeadRow], delimiter: str) -> Iterator[re.Match[str]]:
    for row in rows:
        if '"' in row.source:
            yield from find_cells(row.source, delimiter)


class Shape(NamedTuple):
    """What a row of one table looks like."""

    delimiter: str
    width: int
    events_column: int | None = None
    quoting: Quoting = Quoting.UNKNOWN
    is_filled: bool = False
    """The table is known to leave no event cell empty."""

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[int, str]]:
        """As `cut_rows`, but a cell that can only be several rows is taken apart."""
        for number, source in cut_rows(lines, self.delimiter):
            if '"' in source and self._is_several(source):
                yield from enumerate(lines_of(source), number)
            else:
                yield number, source

    def doubt(self, source: str) -> Diagnostic | None:
        """The error for a row that reads as well as several rows."""
        if '"' not in source or not self._could_be_rows(source):
            return None
        return Diagnostic(
            "bad-row",
            "error",
            f"these {len(lines_of(source))} lines are one row with a quoted cell, "
            "or several rows with stray quotes",
            hint='for several rows, quote the first cell too: "Aa as """Aa"; '
            "for one, take the line breaks out of the cell",
        )

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and not "".join(cells[self.width :]).strip()

    def _is_several(self, source: str) -> bool:
        if not self._may_be_joined(source) or not self._has_plain_rows(source):
            return False
        return self.quoting is Quoting.NEVER or not self.fits(split_cells(source, self.delimiter))

    def _could_be_rows(self, source: str) -> bool:
        if not self._may_be_joined(source):
            return False
        if self.width == 1 and self.events_column is None:
            return self.quoting is not Quoting.USED and bool(_NEW_TEXT.search(source.rstrip()))
        return (
            self._has_plain_rows(source) or self._hides_events(source) or self._hints_rows(source)
        )

    def _may_be_joined(self, source: str) -> bool:
        content = source.rstrip("\r\n")
        return ("\n" in content or "\r" in content) and not self._shows_quoting(source)

    def _fitting(self, source: str) -> tuple[list[list[str]], int]:
        """The cells of the lines that have the table's width, and the number of other lines."""
        lines = [
            split_cells(line, self.delimiter) for line in lines_of(source) if not line.isspace()
        ]
        fitting = list(filter(self.fits, lines))
        return fitting, len(lines) - len(fitting)

    def _events(self, cells: list[str]) -> str:
        return "" if self.events_column is None else cells[self.events_column]

    def _has_plain_rows(self, source: str) -> bool:
        """Whether nearly all lines are rows by signs that prose lacks: event strings, or tabs."""
        fitting, misfits = self._fitting(source)
        tabs_count = self.delimiter == "\t" and self.width > 1 and not self.is_filled
        rows = sum(tabs_count or looks_like_graph(self._events(cells)) for cells in fitting)
        return rows > max(1, misfits * _ROWS_PER_MISFIT)

    def _hides_events(self, source: str) -> bool:
        """Whether, as one row, it would take another row's events for text."""
        if self.events_column is None:
            return False
        rows = [self._events(cells) for cells in self._fitting(source)[0]]
        graphs = list(filter(looks_like_graph, rows))
        whole = split_cells(source, self.delimiter)
        own = self.fits(whole) and "|" in self._events(whole)
        return len(graphs) > 1 and sum("|" in graph for graph in graphs) > own

    def _hints_rows(self, source: str) -> bool:
        """Whether nearly all lines have a row's commas or semicolons, besides those of prose."""
        if self.delimiter == "\t" or self.width == 1 or self.is_filled:
            return False
        is_spaced = _is_spaced(source, self.delimiter)
        rows = misfits = 0
        for line in lines_of(source):
            cells = split_cells(line, self.delimiter)
            width = 1 + sum(is_spaced or _parts_cells(*pair) for pair in pairwise(cells))
            rows += width == self.width
            misfits += not (width == self.width or self.fits(cells) or line.isspace())
        least = _TELLING_LINES if self.quoting is Quoting.USED and not is_spaced else 2
        return rows >= least and rows > misfits * _ROWS_PER_MISFIT

    def _shows_quoting(self, source: str) -> bool:
        """Whether the row has quotes or line ends that only a program which quotes would write."""
        # A spreadsheet ends its rows with CRLF, and the lines of a cell with LF.
        if len(set(LINE_END.findall(source))) > 1:
            return True
        if self.events_column is None:
            return False
        cell = next(islice(find_cells(source, self.delimiter), self.events_column, None), None)
        if cell is None or not cell[1]:
            return False
        # People do quote a string by hand for its commas.
        return self.delimiter not in cell[1] or bool(LINE_END.search(cell[1]))


def _parts_cells(before: str, after: str) -> bool:
    """Prose has a space or a line break after its comma, or has it in a word: "of 1,200 cells"."""
    if after.startswith(" "):
        return False
    if not before or before.endswith(_CELL_ENDS):
        return True
    is_label = " " not in before
    if not is_label and before[-1].isdigit() and after[:1].isdigit():
        return False
    return bool(after) and (is_label or " " not in after or bool(_CELL_START.match(after)))


def _is_spaced(source: str, delimiter: str) -> bool:
    """Whether the row has a space after each separator, as one that was typed may."""
    _, *later_cells = find_cells(source, delimiter)
    return bool(later_cells) and all(cell[0].startswith(" ") for cell in later_cells)
