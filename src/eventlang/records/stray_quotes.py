"""Telling a quoted cell over several lines from rows that were written without any quoting.

A row that starts with a quotation mark and a later row that ends with one look just like one
cell. Only the shape of the table can tell them apart, and sometimes nothing can.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic
from eventlang.records.cells import cut_rows, find_cells, split_cells
from eventlang.records.record import LINE_END, looks_like_graph

_ROWS_PER_MISFIT = 4
"""One faulty row among more than this many good ones does not make prose of them."""


class Shape(NamedTuple):
    """What a row of one table looks like."""

    delimiter: str
    width: int
    events_column: int | None = None
    is_unquoted: bool = False
    """The table is known to come from a program that does not quote."""
    is_filled: bool = False
    """The table is known to leave no event cell empty."""

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[int, str]]:
        """As `cut_rows`, but a cell that can only be several rows is taken apart."""
        for number, source in cut_rows(lines, self.delimiter):
            if (
                '"' in source
                and self._could_be_rows(source)
                and (self.is_unquoted or not self.fits(split_cells(source, self.delimiter)))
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
        rows = misfits = 0
        for line in _lines(source):
            cells = split_cells(line, self.delimiter)
            if self.fits(cells):
                rows += self._is_row(cells)
            else:
                misfits += not line.isspace()
        return rows > max(1, misfits * _ROWS_PER_MISFIT)

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and not "".join(cells[self.width :]).strip()

    def _is_row(self, cells: list[str]) -> bool:
        """Prose is full of commas and semicolons, so only a tab is a sign of a row by itself."""
        events = "" if self.events_column is None else cells[self.events_column].strip()
        if events or self.is_filled:
            return looks_like_graph(events)
        return self.delimiter == "\t" and self.width > 1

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


def has_bare_quote(rows: Iterable[str], delimiter: str) -> bool:
    """Whether a cell holds a quote without being quoted, which no program that quotes writes."""
    cells = (cell for row in rows if '"' in row for cell in find_cells(row, delimiter))
    return any('"' in cell[0] and not cell[1] for cell in cells)


def _lines(source: str) -> list[str]:
    # Unlike a string, bytes are parted only at CR and LF.
    pieces = source.encode(errors="surrogatepass").splitlines(keepends=True)
    return [piece.decode(errors="surrogatepass") for piece in pieces]
