"""TSV and CSV: finding the separator, the header and the columns, and reading rows by them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from eventlang.diagnostics import Diagnostic, EventlangError
from eventlang.records.cells import find_cells, split_cells
from eventlang.records.head import Head, HeadRow
from eventlang.records.record import (
    BOM,
    EMPTY_GRAPHS,
    EVENT_NAMES,
    LINE_END,
    TEXT_NAMES,
    BrokenRecord,
    Layout,
    NoEventsError,
    Record,
    Row,
    field_name,
    is_balanced,
    looks_like_graph,
)
from eventlang.records.stray_quotes import Shape, find_quoting
from eventlang.records.titles import TITLE_OR_ROW, lone_rows, sort_titles

_DELIMITERS = "\t,;"
_WIDEST_HEADER = 10_000
_LABEL = re.compile(r"[\w:-]*(?: [\w:-]+)?")
"""What a column's name looks like, where we do not know it."""
_COLUMN_WORDS = re.compile(
    r"(?:(?:text|sent|sentence|mention|event|graph|source|src|input|target|tgt|output|label|gold"
    r"|annotation|prediction|predicted|pred|ref|reference|doc|document|id|pmid|index|col|column)s?"
    r"[_\d]*)+"
)
_NUMBERED_COLUMN = re.compile(r"[vx]?\d+")
"""How pandas and R name columns that had no name."""
_NEITHER_HEADER_NOR_DATA = Diagnostic(
    "bad-row",
    "error",
    "this row holds no event string, and does not name the columns",
    hint="if it is the header, name the events' column 'event'; else write ND for no events",
)


class CellRecord(Record):
    __slots__ = ("layout",)
    layout: TableLayout

    def with_events(self, events: str) -> str:
        cell = self._cell()
        if cell[1] or any(mark in events for mark in (self.layout.delimiter, "\n", "\r")):
            events = '"' + events.replace('"', '""') + '"'
        start, end = cell.span(1 if cell[1] else 0)
        new = self.source[:start] + events + self.source[end:]
        # The string's own line break may be all that shows that the row's lines are one row.
        return self.source if self.layout.shape.doubt(new) else new

    def _cell(self) -> re.Match[str]:
        cells = find_cells(self.source, self.layout.delimiter)
        return next(islice(cells, self.layout.events_column, None))

    def _source_offsets(self) -> range | list[int]:
        if '"' not in self.source:
            at = self.layout.events_column
            start = len(self.source) - len(self.source.split(self.layout.delimiter, at)[at])
            return range(start, start + len(self.events) + 1)
        cell = self._cell()
        if not cell[1]:
            return range(cell.start(), cell.end() + 1)
        if '"' not in self.events:
            return range(cell.start(1) + 1, cell.end(1))
        offsets = [cell.start(1) + 1]
        for character in self.events:
            offsets.append(offsets[-1] + (2 if character == '"' else 1))
        return offsets


class TableLayout(Layout):
    """Worked out from the file's first rows. `column` names the events' column."""

    def __init__(self, path: str, head: Head, delimiter: str, column: str | None) -> None:
        self.path = path
        self.delimiter = delimiter
        rows = head.rows(delimiter)
        header_at = _header_index(rows, column)
        self._first_line = rows[header_at].last_line + 1 if header_at is not None else 1
        self._header = rows[header_at].cells if header_at is not None else []
        self.names = names = [field_name(name) for name in self._header]
        lone = [] if names else lone_rows(rows)
        table = [row for row in rows[len(lone) :] if row.line >= self._first_line]
        # A row of several lines may be rows that stray quotes join, so the others count double.
        certain = [row for row in table if row.line == row.last_line]
        widths = Counter(len(row.cells) for row in certain + table)
        self._width = len(names) or max(widths, key=widths.__getitem__, default=1)
        data = [r.cells for r in table if r.line == r.last_line or len(r.cells) >= self._width]
        self.events_column = self._find_events(names, data, column)
        self._width = max(self._width, self.events_column + 1)
        self.text_column = self._find_text(names, data)
        quoting = find_quoting(table, delimiter)
        # Under this header, which is ours and the papers', a row without events says ND.
        is_filled = set(names[:2]) == {"event", "event_mention"} and all(
            "".join(cells[self.events_column :][:1]).strip() for cells in data
        )
        self.shape = Shape(delimiter, self._width, self.events_column, quoting, is_filled)
        self._doubts: dict[int, Diagnostic] = {}
        if not names:
            self._doubt_first_rows(lone, table)

    def _doubt_first_rows(self, lone: list[HeadRow], table: list[HeadRow]) -> None:
        """Without a header, nothing says where the data start or how wide they are."""
        self._doubts = _header_doubts(table, self.events_column)
        if all(row.line < row.last_line for row in table):
            self._doubts |= _quote_doubts(table, self.delimiter)
        if lone and self._width > 1:
            columns = self.events_column, self.text_column
            self._first_line, doubtful = sort_titles(lone, table, *columns)
            self._doubts |= dict.fromkeys(doubtful, TITLE_OR_ROW)

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        filler = f'{self.delimiter}" \t\r\n{BOM}'
        first_line = self._first_line
        header = None
        for line, source in self.shape.rows(lines):
            content = source.strip(filler)
            if line < first_line:
                header = content
            # Files joined with `cat` repeat their header.
            yield line, source, line >= first_line and content != "" and content != header

    def _record(self, line: int, source: str) -> Record:
        if (line in self._doubts or '"' in source) and (
            problem := self._doubts.get(line) or self.shape.doubt(source)
        ):
            return BrokenRecord(problem, line, self.path, source)
        cells = split_cells(source, self.delimiter)
        if len(cells) != self._width and (problem := self._misfit(cells)):
            return BrokenRecord(problem, line, self.path, source)
        at = self.text_column
        text = cells[at] if at is not None and at < len(cells) else None
        record = CellRecord(cells[self.events_column], text, line, self.path, source)
        record.layout = self
        return record

    def _misfit(self, cells: list[str]) -> Diagnostic | None:
        message = f"expected {self._width} cells in this row, found {len(cells)}"
        if len(cells) <= self.events_column:
            return Diagnostic("bad-row", "error", message, hint="write ND where there is no event")
        if any(cell.strip() for cell in cells[self._width :]):
            hint = f"put a cell that holds {self.delimiter!r} in double quotes"
            return Diagnostic("bad-row", "error", message, hint=hint)
        return None

    def _find_events(self, names: list[str], data: list[list[str]], column: str | None) -> int:
        if column is not None:
            if field_name(column) in names:
                return names.index(field_name(column))
            if column.isdecimal() and 0 < int(column) <= self._width:
                return int(column) - 1
            known = ", ".join(self._header) or f"1 to {self._width}"
            raise EventlangError(f"{self.path} has no column {column!r}; it has {known}")
        votes = Counter(
            at for cells in data for at, cell in enumerate(cells) if looks_like_graph(cell)
        )
        for name in EVENT_NAMES:
            if name in names:
                at = names.index(name)
                # A graph whose spans are in quotation marks looks like a list, and has no vote.
                values = (cells[at] for cells in data if at < len(cells))
                if votes[at] or not votes or any(v[:1] == "[" and "|" in v for v in values):
                    return at
        if self._width == 1:
            return 0
        if not votes:
            raise NoEventsError(
                f"{self.path} has no column of event strings; name that column 'event'"
            )
        # `NA` also marks missing values, so columns with real graphs come first.
        bracketed = Counter(
            at
            for cells in data
            for at, cell in enumerate(cells)
            if "|" in cell and looks_like_graph(cell)
        )
        (best, count), *others = (bracketed or votes).most_common()
        if rivals := [at for at, rival_count in others if rival_count * 2 > count]:
            found = " and ".join(
                repr(self._header[at]) if at < len(names) else str(at + 1)
                for at in sorted([best, *rivals])
            )
            raise EventlangError(
                f"{self.path} has event strings in columns {found}; "
                "name one of them 'event', or choose with --column where the command has it"
            )
        return best

    def _find_text(self, names: list[str], data: list[list[str]]) -> int | None:
        for name in TEXT_NAMES:
            if name in names and names.index(name) != self.events_column:
                return names.index(name)
        # Sentences hold spaces; ids, scores and labels do not.
        spaces: Counter[int] = Counter()
        for cells in data:
            for at, cell in enumerate(cells):
                if at != self.events_column and not looks_like_graph(cell):
                    spaces[at] += cell.strip().count(" ")
        return next((at for at, count in spaces.most_common(1) if count), None)


def find_delimiter(head: Head, column: str | None = None) -> str | None:
    """The separator under which most of these lines are a table with event strings, if any."""
    if delimiter := header_delimiter(head):
        return delimiter
    best, best_score = None, 0
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in head.lines):
            rows = head.rows(delimiter)
            events = [
                row
                for row in rows
                if len(row.cells) > 1
                and (_names_events(row.cells, column) or _holds_graph_and_more(row.cells))
            ]
            # Under another separator each line of a quoted cell has a vote, so it has one here.
            score = sum(row.last_line - row.line + 1 for row in events)
            # A graph before empty cells fits a table as well as plain text, so it has no vote.
            voters = [
                row.cells for row in rows if len(row.cells) == 1 or "".join(row.cells[1:]).strip()
            ]
            whole_lines = sum(looks_like_graph(cells[0]) for cells in voters) - len(events)
            if score > max(best_score, whole_lines):
                best, best_score = delimiter, score
    return best


def header_delimiter(head: Head) -> str | None:
    """The separator of a first line that names both the events and the text."""
    first = head.lines[0] if head.lines and len(head.lines[0]) < _WIDEST_HEADER else ""
    for delimiter in _DELIMITERS:
        names = set(map(field_name, split_cells(first, delimiter)))
        if names.intersection(EVENT_NAMES) and names.intersection(TEXT_NAMES):
            return delimiter
    return None


def _names_events(cells: list[str], column: str | None) -> bool:
    wanted = EVENT_NAMES if column is None else (field_name(column), *EVENT_NAMES)
    return any(len(cell) < 80 and field_name(cell) in wanted for cell in cells)


def _holds_graph_and_more(cells: list[str]) -> bool:
    """Whether a cell starts a graph and the separator is not simply part of that graph."""
    at = next((at for at, cell in enumerate(cells) if looks_like_graph(cell)), None)
    if at is None:
        return False
    before, graph, after = "".join(cells[:at]).strip(), cells[at].strip(), "".join(cells[at + 1 :])
    if before:
        return not before.startswith("[") or (is_balanced(before) and not looks_like_graph(before))
    is_whole = graph in EMPTY_GRAPHS or (graph[-1] == "]" and is_balanced(graph))
    return is_whole and bool(after.strip()) and not looks_like_graph(after)


def _header_index(rows: list[HeadRow], column: str | None) -> int | None:
    """Which row is the header. Titles may come before it, but no data."""
    above_data = []
    for *_, cells in rows:
        if any(map(looks_like_graph, cells)):
            break
        above_data.append(cells)
    # A title may be the word "Events", so a row with several names comes first.
    ranks = {}
    only_titles = True
    for at, cells in enumerate(above_data):
        labels = [cell.strip() for cell in cells if cell.strip()]
        named = _names_events(cells, column)
        # Below a row of several cells, unknown names are more likely data with a faulty string.
        if named or (only_titles and len(labels) > 1 and _are_column_names(labels)):
            ranks[at] = len(labels) > 1, named
        only_titles &= len(labels) < 2
    return max(ranks, key=ranks.__getitem__, default=None)


def _are_column_names(labels: list[str]) -> bool:
    """Being short is not enough: so is a heading beside a faulty string, as in `Results, none`."""
    if not all(map(_LABEL.fullmatch, labels)):
        return False
    names = list(map(field_name, labels))
    return any(map(_COLUMN_WORDS.fullmatch, names)) or all(map(_NUMBERED_COLUMN.fullmatch, names))


def _header_doubts(rows: list[HeadRow], events_column: int) -> dict[int, Diagnostic]:
    """The error, by line, for a first row that could be a header in words that we do not know."""
    for line, *_, cells in rows:
        if len(cells) > max(1, events_column):
            events = cells[events_column].strip()
            is_short = all(_LABEL.fullmatch(cell.strip()) for cell in cells)
            is_doubtful = is_short and events and events not in EMPTY_GRAPHS
            return {line: _NEITHER_HEADER_NOR_DATA} if is_doubtful else {}
    return {}


def _quote_doubts(rows: list[HeadRow], delimiter: str) -> dict[int, Diagnostic]:
    """Where no header or row of one line shows the table's shape, any line may show it."""
    doubts = {}
    for row in rows:
        cells = split_cells(LINE_END.split(row.source, 1)[0], delimiter)
        at = next((at for at, cell in enumerate(cells) if looks_like_graph(cell)), None)
        if at is not None and (doubt := Shape(delimiter, len(cells), at).doubt(row.source)):
            doubts[row.line] = doubt
    return doubts
