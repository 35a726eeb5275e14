"""Putting the event strings of a file in canonical form, and changing nothing else."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import tee
from typing import NamedTuple

import eventlang
from eventlang.diagnostics import Diagnostic, EventlangError, InputError, ParseError
from eventlang.files import STDIO, StrPath, atomic_write, is_pipe
from eventlang.records.cells import lines_of
from eventlang.records.jsonl import GraphRecord, JsonLayout
from eventlang.records.reader import open_rows, rows_in
from eventlang.records.record import BOM, LINE_END, Layout, Record, Row
from eventlang.records.table import TableLayout
from eventlang.schema import Schema

_INDENT = re.compile(r"[\r\n][ \t]")


class Formatted(NamedTuple):
    changed: int
    """Rows that were, or would be, rewritten."""
    faulty: int
    """Rows left as they are because of a problem."""


class _NothingChanged(Exception):
    """Abandons the new file, so that the old one keeps its time stamp."""


def format_file(
    path: StrPath,
    schema: Schema | None = None,
    *,
    check: bool = False,
    format: str | None = None,
    column: str | None = None,
    on_problem: Callable[[list[Diagnostic]], object] | None = None,
) -> Formatted:
    """Rewrite a file in place, or a pipe to stdout. With `check`, only count.

    A faulty row stays as it is, and its diagnostics go to `on_problem`.
    """
    changed = faulty = 0

    def formatted(layout: Layout, rows: Iterator[Row]) -> Iterator[str]:
        nonlocal changed, faulty
        for line, source, is_data in rows:
            try:
                new = format_record(layout.record(line, source), schema) if is_data else source
            except InputError as error:
                new = source
                faulty += 1
                if on_problem:
                    on_problem(error.diagnostics)
            changed += new != source
            yield new

    def pieces() -> Iterator[str]:
        # Even a line past the limit must be written back as it was.
        with open_rows(path, format, column=column, schema=schema, whole_lines=not check) as found:
            layout, rows = found
            new = formatted(layout, rows)
            if not (check or isinstance(layout, JsonLayout)):
                reread = partial(rows_in, path=path, format=format, column=column, schema=schema)
                new = _still_the_same_rows(new, layout, reread)
            yield from new

    if check:
        for _ in pieces():
            pass
    else:
        target = STDIO if is_pipe(path) else path
        with suppress(_NothingChanged), atomic_write(target) as out:
            out.writelines(pieces())
            if not changed and target != STDIO:
                raise _NothingChanged
    return Formatted(changed, faulty)


def _still_the_same_rows(
    pieces: Iterator[str],
    before: Layout,
    reread: Callable[[Iterator[str]], tuple[Layout, Iterator[Row]]],
) -> Iterator[str]:
    """A file's layout is told from its rows, so in a faulty file a new row can change it."""
    changes = EventlangError(
        f"{before.path} is left as it is: formatted, it would be read as other rows or columns. "
        "Look for stray quotes or indentation"
    )
    written, expected = tee(pieces)
    try:
        after, rows = reread(_lines_in(written))
    except EventlangError:
        raise changes from None
    if _columns(after) != _columns(before):
        raise changes
    for _, source, _ in rows:
        if source != next(expected, None):
            raise changes
        yield source


def _columns(layout: Layout) -> object:
    if isinstance(layout, TableLayout):
        return layout.delimiter, layout.shape.width, layout.events_column
    return type(layout)


def _lines_in(pieces: Iterator[str]) -> Iterator[str]:
    first = next(pieces, "")
    # The byte-order mark is a piece of its own, but no line.
    yield from lines_of(first + next(pieces, "") if first == BOM else first)
    for piece in pieces:
        yield from lines_of(piece)


def format_record(record: Record, schema: Schema | None = None) -> str:
    """The row's source with a canonical string; a string over several lines comes out pretty."""
    graph = record.graph(schema)
    if isinstance(record, GraphRecord) or not record.events.strip():
        return record.source
    line_end = LINE_END.search(record.events.strip())
    try:
        events = eventlang.render(graph, pretty=bool(line_end), schema=schema)
    except InputError as error:
        raise ParseError(record.locate(error.diagnostics)) from None
    if line_end:
        events = events.replace("\n", line_end[0])
    # In plain text an indented line may be all that shows that blank lines are no empty graphs.
    unindents = _INDENT.search(record.events) and not _INDENT.search(events)
    if events == record.events or (unindents and type(record) is Record):
        return record.source
    # The space that would go between two events would hide a forgotten role for good.
    warnings = record.diagnostics(schema) if len(graph.events) > 1 else []
    if doubts := [each for each in warnings if each.code == "missing-role"]:
        raise ParseError(doubts)
    return record.with_events(events)
