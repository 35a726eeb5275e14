"""The TSV files of BioT2E and BioE2T, whose cells are quoted as in CSV."""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain

from eventlang.corpus.document import Document
from eventlang.corpus.formats.rows import record_document, row_document
from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.files import atomic_write, open_text, suffix
from eventlang.limits import MAX_LINE
from eventlang.records import open_rows
from eventlang.records.cells import LONGEST_ROW, split_cells
from eventlang.records.head import Head
from eventlang.records.reader import read_head, short_lines
from eventlang.records.record import (
    EVENT_NAMES,
    LINE_END,
    TEXT_NAMES,
    NoEventsError,
    looks_like_graph,
    split_mentions,
)
from eventlang.records.stray_quotes import Shape
from eventlang.records.table import TableLayout
from eventlang.records.text_table import Header, find_header, text_rows
from eventlang.schema import Schema

_FORMULA = re.compile(r"[-+=@]")


def read_table(path: str, schema: Schema | None) -> Iterator[Document | InputError]:
    """A document for each row, with its other columns as metadata."""
    with open_text(path) as stream:
        _, head = read_head(short_lines(stream))
        if header := _sentence_header(head):
            yield from _read_sentences(path, head, header)
            return
    try:
        yield from _read_events(path, schema)
    except NoEventsError as error:
        raise NoEventsError(f"{error}, or a column of text alone 'text'") from None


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


def _sentence_header(head: Head) -> Header | None:
    """The header, if the table has sentences alone."""
    header = find_header(head, set(TEXT_NAMES).intersection)
    if header is None or set(EVENT_NAMES).intersection(header.names):
        return None
    cells = (cell for row in head.rows(header.delimiter) for cell in row.cells)
    return None if any("|" in cell and looks_like_graph(cell) for cell in cells) else header


def _read_sentences(path: str, head: Head, header: Header) -> Iterator[Document | InputError]:
    column = next(header.names.index(name) for name in TEXT_NAMES if name in header.names)
    for number, (line, row) in enumerate(text_rows(head, header, suffix(path) == ".tsv"), 1):
        if isinstance(row, Diagnostic):
            yield InputError([row._replace(path=path, line=line)])
        else:
            document = row_document(path, number, split_mentions(row[column]))
            yield _with_columns(document, header.names, row, [column])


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
