"""Cutting TSV and CSV into rows and cells, as pandas and spreadsheets quote them.

The `csv` module cannot say where in the file a cell lies, and lets one stray quote swallow the
rest of the file. Here a quote that does not close properly is an ordinary character.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

LONGEST_ROW = 8_000_000
"""Characters in a row of several lines. A quote that is still open after these is a stray one."""

_QUOTED = r'"(?:[^"]++|"")*+'


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    """Group 1 is a quoted cell; group 2 is one whose quote is still open where the text ends."""
    closed = rf' *({_QUOTED}") *(?=[{delimiter}\r\n]|\Z)'
    left_open = rf"(?= *({_QUOTED})\Z)"
    return re.compile(rf"{closed}|(?:{left_open})?[^{delimiter}\r\n]*")


def find_cells(source: str, delimiter: str) -> Iterator[re.Match[str]]:
    """A match for each cell of a row."""
    match_cell = _cell_pattern(delimiter).match
    position = 0
    while cell := match_cell(source, position):
        yield cell
        if not source.startswith(delimiter, cell.end()):
            return
        position = cell.end() + 1


def split_cells(source: str, delimiter: str) -> list[str]:
    """The values of a row's cells."""
    if '"' not in source:
        return source.rstrip("\r\n").split(delimiter)
    return [
        cell[1][1:-1].replace('""', '"') if cell[1] else cell[0]
        for cell in find_cells(source, delimiter)
    ]


def lines_of(source: str) -> list[str]:
    """The lines of a row, with their ends."""
    # Unlike a string, bytes are parted only at CR and LF.
    pieces = source.encode(errors="surrogatepass").splitlines(keepends=True)
    return [piece.decode(errors="surrogatepass") for piece in pieces]


def cut_rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, str]]:
    """Each row's first line number and its text, which a quoted cell may carry over lines.

    This goes by the quotes alone. `stray_quotes.Shape` also asks whether the lines are rows.
    """
    held: list[str] = []
    start = size = 0
    for number, line in enumerate(lines, 1):
        if held:
            size += len(line)
            is_open = _stays_open(line, delimiter) if size <= LONGEST_ROW else None
            if is_open is not None:
                held.append(line)
                if not is_open:
                    yield start, "".join(held)
                    held = []
                continue
            # A quote that opens in a later one of these lines would end no better.
            yield from enumerate(held, start)
            held = []
        if '"' in line and _has_open_cell(find_cells(line, delimiter)):
            held, start, size = [line], number, len(line)
        else:
            yield number, line
    yield from enumerate(held, start)


def _stays_open(line: str, delimiter: str) -> bool | None:
    """Whether a line that starts inside a quoted cell ends in one. None if it breaks the cell."""
    if '"' not in line:
        return True
    first, *others = find_cells('"' + line, delimiter)
    if first[1]:
        return _has_open_cell(others)
    return True if first[2] else None


def _has_open_cell(cells: Iterable[re.Match[str]]) -> bool:
    return any(cell[2] for cell in cells)
