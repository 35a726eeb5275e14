"""The TSV files of BioT2E and BioE2T, whose cells are quoted as in CSV."""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice

from eventlang.corpus.document import Document
from eventlang.corpus.formats.rows import record_document, row_document
from eventlang.corpus.formats.sources import fault
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import atomic_write, open_text, suffix
from eventlang.limits import LINE_TOO_LONG, MAX_LINE
from eventlang.records import open_rows
from eventlang.records.cells import LONGEST_ROW, split_cells
from eventlang.records.reader import read_head, short_lines
from eventlang.records.record import (
    CUT_MARK,
    EVENT_NAMES,
    LINE_END,
    TEXT_NAMES,
    field_name,
    looks_like_graph,
    split_mentions,
)
from eventlang.records.stray_quotes import Shape, find_quoting
from eventlang.records.table import TableLayout
from eventlang.schema import Schema

_FORMULA = re.compile(r"[-+=@]")


def read_table(path: str, schema: Schema | None) -> Iterator[Document | InputError]:
    """A document for each row, with its other columns as metadata."""
    header = _sentence_header(path)
    return _read_sentences(path, *header) if header else _read_events(path, schema)


def _read_events(path: str, schema: Schema | None) -> Iterator[Document | InputError]:
    number = 0
    format = "csv" if suffix(path) == ".csv" else "tsv"
    with open_rows(path, format, schema=schema) as (table, rows):
        assert isinstance(table, TableLayout)
        for line, source, is_data in rows:
            if not is_data:
                continue
            number += 1
            try:
                document = record_document(table.record(line, source), number, schema)
            except InputError as error:
                yield error
                continue
            cells = split_cells(source, table.delimiter)
            used = table.events_column, table.text_column
            yield _with_columns(document, table.names, cells, used)


def _sentence_header(path: str) -> tuple[int, Shape, list[str]] | None:
    """The header's line, the rows' shape and the names, if the table has sentences alone."""
    with open_text(path) as stream:
        _, head = read_head(short_lines(stream))
        for line, header in enumerate(head.lines, 1):
            delimiter = max("\t,;", key=header.count)
            names = [field_name(cell) for cell in split_cells(header, delimiter)]
            if set(names).intersection(EVENT_NAMES) and set(names).intersection(TEXT_NAMES):
                break
            if set(names).intersection(TEXT_NAMES):
                rows = head.rows(delimiter)
                cells = (cell for row in rows for cell in row.cells)
                if any("|" in cell and looks_like_graph(cell) for cell in cells):
                    break
                data = [row for row in rows if row.line > line]
                quoting = find_quoting(data, delimiter, suffix(path) == ".csv")
                return line, Shape(delimiter, len(names), None, quoting), names
    return None


def _read_sentences(
    path: str, header_line: int, shape: Shape, names: list[str]
) -> Iterator[Document | InputError]:
    column = next(names.index(name) for name in TEXT_NAMES if name in names)
    with open_text(path) as stream:
        rows = shape.rows(islice(short_lines(stream), header_line, None))
        cut = ((header_line + line, row, split_cells(row, shape.delimiter)) for line, row in rows)
        data = (row for row in cut if _is_data(row[2], names))
        for number, (line, source, cells) in enumerate(data, 1):
            if problem := LINE_TOO_LONG if CUT_MARK in source else shape.doubt(source):
                yield InputError([problem._replace(path=path, line=line)])
            elif shape.fits(cells):
                document = row_document(path, number, split_mentions(cells[column]))
                yield _with_columns(document, names, cells, [column])
            else:
                message = f"expected {len(names)} cells in this row, found {len(cells)}"
                yield fault("bad-row", message, path, line)


def _is_data(cells: list[str], names: list[str]) -> bool:
    """Files joined with `cat` repeat their header."""
    is_header = field_name(cells[0][:80]) == names[0] and list(map(field_name, cells)) == names
    return not is_header and any(map(str.strip, cells))


def _with_columns(
    document: Document, names: list[str], cells: list[str], used: Container[int | None]
) -> Document:
    columns = enumerate(zip(names, cells, strict=False))
    others = {name: cell for index, (name, cell) in columns if name and cell and index not in used}
    document.id = others.pop("id", document.id)
    document.metadata |= others
    return document


def write_table(target: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    """Write rows that pandas and our readers both read back as they are."""
    delimiter = "," if suffix(target) == ".csv" else "\t"
    shape = Shape(delimiter, len(header), header.index("event") if "event" in header else None)
    with atomic_write(target) as stream:
        plain = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
        for number, row in enumerate(chain([header], rows)):
            # A leading space keeps a spreadsheet from running a sentence as a formula.
            cells = [f" {cell}" if _FORMULA.match(cell) else cell for cell in row]
            content = "".join(cells)
            if "\n" not in content and "\r" not in content and len(content) < MAX_LINE // 4:
                plain.writerow(cells)
                continue
            source = _spell_long_row(cells, shape)
            limit = LONGEST_ROW if LINE_END.search(content) else MAX_LINE
            if len(source) > limit:
                raise EventlangError(
                    f"row {number} would take over {limit:,} characters, which is more than a "
                    "table can be read back with; write JSON Lines instead"
                )
            stream.write(source)


def _spell_long_row(cells: list[str], shape: Shape) -> str:
    """The row in the plainest spelling in which its lines cannot pass for rows of their own."""
    # The csv module quotes a lone CR only where it is part of the line terminator.
    source = _spell(cells, shape.delimiter, quote_all=any("\r" in cell for cell in cells))
    for line_end in ("\n", "\r\n"):
        if shape.events_column is not None and shape.doubt(source):
            source = _spell(cells, shape.delimiter, quote_all=True, line_end=line_end)
    return source


def _spell(cells: list[str], delimiter: str, *, quote_all: bool, line_end: str = "\n") -> str:
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=delimiter,
        lineterminator=line_end,
        quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
    ).writerow(cells)
    return out.getvalue()
