"""Opening a file of rows: which layout it has, and its records one by one."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TextIO

from eventlang.diagnostics import EventlangError
from eventlang.files import StrPath, bounded_lines, display_name, open_text, suffix
from eventlang.limits import MAX_LINE
from eventlang.modifiers import DEFAULT_MODIFIERS
from eventlang.records.head import Head
from eventlang.records.jsonl import JsonLayout
from eventlang.records.plain import PlainLayout
from eventlang.records.record import (
    BOM,
    CUT_MARK,
    Layout,
    NoEventsError,
    Record,
    Row,
    looks_like_graph,
)
from eventlang.records.table import TableLayout, find_delimiter, header_delimiter
from eventlang.schema import Schema

FORMATS = ("brackets", "tsv", "csv", "jsonl")

_HEAD_LINES = 50
_KEPT_CHARACTERS = 100


def read_records(
    path: StrPath,
    format: str | None = None,
    *,
    column: str | None = None,
    schema: Schema | None = None,
) -> Iterator[Record]:
    """Stream a file's records. A faulty row is a record too, whose `graph()` raises.

    `format` is one of FORMATS, and `column` the column or key of the event strings; both are
    detected by default. `schema` names the modifiers, which matters for indented plain text.
    """
    with open_rows(path, format, column=column, schema=schema) as (layout, rows):
        for line, source, is_data in rows:
            if is_data:
                yield layout.record(line, source)


@contextmanager
def open_rows(
    path: StrPath,
    format: str | None = None,
    *,
    column: str | None = None,
    schema: Schema | None = None,
    whole_lines: bool = False,
) -> Iterator[tuple[Layout, Iterator[Row]]]:
    """The file's layout and its rows, which add up to the file: BOM, header and blank lines too.

    Of a line past the limit only the start is kept, unless `whole_lines` is set.
    """
    if format is not None and format not in FORMATS:
        raise EventlangError(f"{format!r} is no format of rows; choose from {', '.join(FORMATS)}")
    with open_text(path, keep_bom=True) as stream:
        lines = stream if whole_lines else short_lines(stream)
        yield rows_in(lines, path, format, column, schema)


def rows_in(
    lines: Iterator[str],
    path: StrPath,
    format: str | None,
    column: str | None,
    schema: Schema | None,
) -> tuple[Layout, Iterator[Row]]:
    """As `open_rows`, for lines that are given."""
    bom, head = read_head(lines)
    name = display_name(path)
    format = format or _detect(path, head, column)
    layout: Layout
    if format == "jsonl":
        if _is_json_array(head.lines):
            raise NoEventsError(
                f"{name} is one JSON array; write an object on each line (jq -c '.[]')"
            )
        layout = JsonLayout(name, column, indented=_first_line(head.lines) == "{")
    elif format == "brackets":
        layout = PlainLayout(name, schema.modifier_names if schema else DEFAULT_MODIFIERS)
    else:
        delimiter = find_delimiter(head, column) or _usual_delimiter(format, head.lines)
        layout = TableLayout(name, head, delimiter, column)
    rows = layout.rows(head.all_lines())
    return layout, chain([(1, bom, False)], rows) if bom else rows


def short_lines(stream: TextIO) -> Iterator[str]:
    """The lines, each past the limit cut short, so that one line cannot fill the memory."""
    return bounded_lines(stream, MAX_LINE, _cut_short)


def _cut_short(start: str) -> str:
    # A quote that is left open would take the following lines into its cell.
    return start[:_KEPT_CHARACTERS].partition('"')[0] + CUT_MARK + "\n"


def read_head(lines: Iterator[str]) -> tuple[str, Head]:
    """The byte-order mark, if any, and enough lines to tell the layout."""
    head: list[str] = []
    filled = size = 0
    bom = ""
    for line in lines:
        if not head and line.startswith(BOM):
            bom, line = BOM, line[1:]
        if line:
            head.append(line)
            filled += not line.isspace()
            size += len(line)
        if filled == _HEAD_LINES or size > MAX_LINE:
            break
    return bom, Head(head, lines)


def _first_line(head: list[str]) -> str:
    return next((line.strip() for line in head if not line.isspace()), "")


def _is_json_array(head: list[str]) -> bool:
    return (
        re.match(r'\s*\[\s*\{\s*"[^"|]*"\s*:', "".join(line[:200] for line in head[:4])) is not None
    )


def _detect(path: StrPath, head: Head, column: str | None) -> str:
    ending, lines = suffix(path), head.lines
    if ending in (".tsv", ".csv"):
        return ending[1:]
    if ending in (".jsonl", ".ndjson") or _first_line(lines) == "{" or _is_json_array(lines):
        return "jsonl"
    # By vote, so that a faulty first line does not make faults of all the others.
    starts = Counter(line.lstrip()[:1] for line in lines)
    is_json = starts["{"] * 2 >= max(starts.total() - starts[""], 1)
    if is_json and (_first_line(lines)[0] == "{" or not header_delimiter(head)):
        return "jsonl"
    if delimiter := find_delimiter(head, column):
        return "tsv" if delimiter == "\t" else "csv"
    return "brackets"


def _usual_delimiter(format: str, head: list[str]) -> str:
    """With no sign of a separator, bare event strings are one column, commas and all."""
    bare = any("[" in line and looks_like_graph(line) for line in head)
    return "\t" if format == "tsv" or (bare and "," not in _first_line(head)) else ","
