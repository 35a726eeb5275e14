"""Tables that hold texts and no event strings. They have a header."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from eventlang.diagnostics import Diagnostic
from eventlang.limits import LINE_TOO_LONG
from eventlang.records.cells import split_cells
from eventlang.records.head import Head
from eventlang.records.record import BOM, CUT_MARK, field_name
from eventlang.records.stray_quotes import Shape, find_quoting

_TITLE_LINES = 3
"""How far above the header a title that is also a column's name is looked for."""


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(
    head: Head, is_wanted: Callable[[list[str]], object], delimiters: str = "\t,;"
) -> Header | None:
    """The first line with the wanted names, unless it is a title such as "Text" above another."""
    lines = (_as_header(*each, delimiters) for each in enumerate(head.lines, 1))
    filled = (each for each in lines if any(each.names))
    first = next((each for each in filled if is_wanted(each.names)), None)
    if first and _labels(first) == 1:
        below = next((each for each in islice(filled, _TITLE_LINES) if _labels(each) > 1), None)
        # A sentence may hold ", text," too, but is more than short names.
        if below and is_wanted(below.names) and all(map(_is_short, below.names)):
            return below
    return first


def text_rows(
    head: Head, header: Header, is_tsv: bool
) -> Iterator[tuple[int, list[str] | Diagnostic]]:
    """The line of each row with data, and its cells or what is wrong with it."""
    _, delimiter, names = header
    first_rows = [row for row in head.rows(delimiter) if row.line > header.line]
    shape = Shape(delimiter, len(names), None, find_quoting(first_rows, delimiter, is_tsv))
    for line, source in shape.rows(islice(head.all_lines(), header.line, None)):
        # Files joined with `cat` repeat their header, with its byte-order mark.
        cells = split_cells(source.removeprefix(BOM), delimiter)
        is_header = field_name(cells[0][:80]) == names[0] and list(map(field_name, cells)) == names
        if is_header or not any(map(str.strip, cells)):
            continue
        problem = LINE_TOO_LONG if CUT_MARK in source else shape.doubt(source)
        if not problem and not shape.fits(cells):
            message = f"expected {len(names)} cells in this row, found {len(cells)}"
            problem = Diagnostic("bad-row", "error", message)
        yield header.line + line, problem or cells


def _as_header(number: int, line: str, delimiters: str) -> Header:
    delimiter = max(delimiters, key=line.count)
    return Header(number, delimiter, [field_name(cell) for cell in split_cells(line, delimiter)])


def _labels(header: Header) -> int:
    return sum(map(bool, header.names))


def _is_short(name: str) -> bool:
    return name.count("_") < 3 and not name.endswith((".", "?", "!"))
