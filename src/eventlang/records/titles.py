"""Titles above a table that has no header.

A spreadsheet pads a title with separators, which makes it look like a row without events.
"""

import re
from itertools import takewhile

from eventlang.diagnostics import Diagnostic
from eventlang.records.head import HeadRow
from eventlang.records.record import EMPTY_GRAPHS, looks_like_graph

TITLE_OR_ROW = Diagnostic(
    "bad-row",
    "error",
    "this may be a title above the table, or a row without events",
    hint="remove a title, or put a header below it; write ND where there is no event",
)

_SENTENCE_END = re.compile(r"[.?!][^\w.?!]{0,3}\Z")
_CAPTION = re.compile(
    r"(?i:(?:[\w.]+\s)?(?:table|sheet|file|data|dataset))\s(?:[A-Z]?\d[\w.]*|[IVX]+)"
    r"(?:[.:]|\s[-–—|])(?:\s|\Z)"
)
_TELLING_ROWS = 5
"""If so many rows all have events, a first row without them is odd."""


def lone_rows(rows: list[HeadRow]) -> list[HeadRow]:
    """The rows above the others that hold one cell, which is no event string."""
    lone = list(takewhile(_is_lone, rows))
    return lone if len(lone) < len(rows) else []


def sort_titles(
    lone: list[HeadRow], table: list[HeadRow], events_column: int, text_column: int | None
) -> tuple[int, list[int]]:
    """The line on which the data start, and the lines of it that may be titles too."""
    events = {row.cells[events_column].strip() for row in table if len(row.cells) > events_column}
    never_empty = "" not in events
    is_filled = never_empty and (len(table) >= _TELLING_ROWS or bool(events & {*EMPTY_GRAPHS}))
    # In some files an empty line follows every row.
    is_close_set = len(table) > 1 and table[1].line == table[0].last_line + 1
    stands_apart = is_close_set and table[0].line > lone[-1].last_line + 1
    first_line = 1
    doubtful: list[int] = []
    for row in lone:
        ((column, value),) = _filled(row)
        is_sentence = column == text_column and _SENTENCE_END.search(value)
        if is_sentence and not (is_filled or stands_apart or _CAPTION.match(value)):
            break
        is_heading = stands_apart and never_empty and not is_sentence
        # Such a row would have neither text nor events, and an id holds no space.
        is_stray = text_column is not None and column not in (text_column, events_column)
        if not doubtful and (is_heading or (is_stray and " " in value)):
            first_line = row.last_line + 1
        else:
            doubtful.append(row.line)
    return first_line, doubtful


def _filled(row: HeadRow) -> list[tuple[int, str]]:
    return [(at, cell.strip()) for at, cell in enumerate(row.cells) if cell.strip()]


def _is_lone(row: HeadRow) -> bool:
    (_, value), *others = _filled(row)
    return not others and not looks_like_graph(value)
