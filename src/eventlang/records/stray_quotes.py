"""Telling a quoted cell over several lines from rows that were written without any quoting.

A row that starts with a quotation mark and a later row that ends with one look just like one
cell. Only the shape of the table can tell them apart, and sometimes nothing can.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic
from eventlang.records.cells import cut_rows, find_cells, split_cells
from eventlang.records.head import HeadRow
from eventlang.records.record import LINE_END, looks_like_graph

_ROWS_PER_MISFIT = 4
"""One faulty row among more than this many good ones does not make prose of them."""
_PUNCTUATION = re.compile(r'[,;](?= )|(?<![.?!,;"])[,;](?=[\r\n])')
"""A comma or semicolon as prose has it: before a space, or where a sentence is wrapped."""


class Quoting(Enum):
    """What a table's first rows show of the program that wrote it."""

    NEVER = auto()
    UNKNOWN = auto()
    USED = auto()


def find_quoting(rows: list[HeadRow], delimiter: str, is_csv: bool = False) -> Quoting:
    """`rows` are the first below the header."""
    certain = [row for row in rows if row.line == row.last_line]
    # No program that quotes leaves a quote in a cell that it does not quote.
    if any('"' in cell[0] and not cell[1] for cell in _cells_near_quotes(certain, delimiter)):
        return Quoting.NEVER
    if all(len(row.cells) == 1 for row in rows):
        # One column has no shape to go by. CSV has a standard, until a bare comma breaks it.
        is_standard = is_csv and not any("," in row.source for row in certain)
        has_quotes = any('"' in row.source for row in certain)
        is_used = is_standard or has_quotes or not certain or len(rows) - len(certain) > 1
    else:
        # Rows that stray quotes join hold such a separator only if all separators are spaced.
        sure = certain + [row for row in rows if not _is_spaced(row.source, delimiter)]
        quoted = (cell[1] for cell in _cells_near_quotes(sure, delimiter) if cell[1])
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
            if (
                '"' in source
                and self._could_be_rows(source)
                and (
                    self.quoting is Quoting.NEVER
                    or not self.fits(split_cells(source, self.delimiter))
                )
            ):
                yield from enumerate(_lines(source), number)
            else:
                yield number, source

    def doubt(self, source: str) -> Diagnostic | None:
        """The error for a row that reads as well as several rows."""
        if '"' not in source or not self._could_be_rows(source):
            return None
        return Diagnostic(
            "bad-row",
            "error",
            f"these {len(_lines(source))} lines are one row with a quoted cell, "
            "or several rows with stray quotes",
            hint='for several rows, quote the first cell too: "Aa as """Aa"; '
            "for one, take the line breaks out of the cell",
        )

    def _could_be_rows(self, source: str) -> bool:
        content = source.rstrip("\r\n")
        if ("\n" not in content and "\r" not in content) or self._shows_quoting(source):
            return False
        if self.width == 1 and self.events_column is None:
            return self.quoting is not Quoting.USED
        is_spaced = _is_spaced(source, self.delimiter)
        rows = misfits = 0
        for line in _lines(source):
            cells = split_cells(line, self.delimiter)
            if self.fits(cells):
                rows += self._is_row(line, cells, is_spaced)
            else:
                misfits += not line.isspace()
        return rows > max(1, misfits * _ROWS_PER_MISFIT)

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and not "".join(cells[self.width :]).strip()

    def _is_row(self, line: str, cells: list[str], is_spaced: bool) -> bool:
        """Whether a line of the table's width is more like a row than like prose."""
        if self.events_column is not None and looks_like_graph(cells[self.events_column]):
            return True
        if self.is_filled or self.width == 1:
            return False
        if self.delimiter == "\t":
            return True
        # Prose has unspaced commas too, as in "1,25-dihydroxy", so they are only a weak sign.
        if self.quoting is Quoting.USED:
            return False
        return is_spaced or self.delimiter not in _PUNCTUATION.findall(line)

    def _shows_quoting(self, source: str) -> bool:
        """Whether the event string is in quotes that only a program which quotes would write."""
        if self.events_column is None:
            return False
        cell = next(islice(find_cells(source, self.delimiter), self.events_column, None), None)
        if cell is None or not cell[1]:
            return False
        # People do quote a string by hand for its commas, but then all their lines end alike.
        is_by_hand = self.delimiter in cell[1] and not LINE_END.search(cell[1])
        return not is_by_hand or len(set(LINE_END.findall(source))) > 1


def _is_spaced(source: str, delimiter: str) -> bool:
    """Whether the row has a space after each separator, as one that was typed may."""
    _, *later_cells = find_cells(source, delimiter)
    return bool(later_cells) and all(cell[0].startswith(" ") for cell in later_cells)


def _lines(source: str) -> list[str]:
    # Unlike a string, bytes are parted only at CR and LF.
    pieces = source.encode(errors="surrogatepass").splitlines(keepends=True)
    return [piece.decode(errors="surrogatepass") for piece in pieces]
