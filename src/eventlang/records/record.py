"""One row of a file: its event string, its text, and where in the file each character lies."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import eventlang
from eventlang.diagnostics import Diagnostic, EventlangError, ParseError
from eventlang.graph import EventGraph
from eventlang.limits import LINE_TOO_LONG
from eventlang.schema import Schema

Row = tuple[int, str, bool]
"""A piece of a file: its first line's number, its exact text, and whether it holds data."""

LINE_END = re.compile(r"\r\n|\r|\n")
EMPTY_GRAPHS = ("ND", "NA")
BOM = "\ufeff"

CUT_MARK = "\ud800"
"""Ends what is kept of a line that was too long to hold. No UTF-8 file can contain it."""

# Column and key names, as `field_name` gives them, the most telling first.
EVENT_NAMES = ("event", "events", "event_graph", "event_string", "graph", "linearized")
TEXT_NAMES = ("event_mention", "text", "sentence", "mention", "source_text", "input_text")

_GRAPH_START = re.compile(r"\s*+(?:\[(?!['\"].*['\"]\]\s*$)[^|]*+\||N[DA]\s*$)")
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_STRING_LIST = re.compile(rf"\[\s*{_STRING}(?:\s*,\s*{_STRING})*+\s*\]")


def field_name(name: str) -> str:
    """`Event Mention` and `event-mention` are both `event_mention`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def looks_like_graph(value: str) -> bool:
    """Whether the value starts as an event string does. It may still be faulty."""
    return _GRAPH_START.match(value) is not None


def graph_of(string: str, schema: Schema | None) -> EventGraph:
    """From a bracket string or a graph's JSON."""
    is_json = string.lstrip().startswith("{")
    return EventGraph.from_json(string) if is_json else eventlang.parse(string, schema)


def is_balanced(events: str) -> bool:
    """Whether as many brackets close as open, escaped ones aside."""
    bare = re.sub(r"\\.", "", events)
    return bare.count("[") == bare.count("]")


def split_mentions(text: str) -> list[str]:
    """The sentences of a mention, which BioE2T writes as a Python list when there are several."""
    if not _STRING_LIST.fullmatch(text.strip()):
        return [text]
    if "\\" not in text:
        return [literal[1:-1] for literal in re.findall(_STRING, text)]
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.literal_eval(text.strip()))
    except SyntaxError, ValueError:
        return [text]


class NoEventsError(EventlangError):
    """The file is a table, or JSON, but no rows of events."""


class Record:
    """An event string, with its text where the row has one.

    `line` is the row's first line, and `source` the row exactly as the file has it. This class
    serves plain text; the other formats override how the string is embedded in its row.
    """

    __slots__ = ("events", "line", "path", "source", "text")

    def __init__(self, events: str, text: str | None, line: int, path: str, source: str) -> None:
        self.events = events
        self.text = text
        self.line = line
        self.path = path
        self.source = source

    def __repr__(self) -> str:
        return f"Record(events={self.events!r}, text={self.text!r}, line={self.line})"

    @property
    def sentences(self) -> list[str]:
        """The text as a list: the items of a list literal, else the one text, else nothing."""
        return [] if self.text is None else split_mentions(self.text)

    def graph(self, schema: Schema | None = None) -> EventGraph:
        """The row's graph. Raises ParseError, with diagnostics placed in the file."""
        try:
            return eventlang.parse(self.events, schema)
        except ParseError as error:
            raise ParseError(self.locate(error.diagnostics)) from None

    def diagnostics(self, schema: Schema | None = None) -> list[Diagnostic]:
        """Every error and warning, placed in the file."""
        text = self.text or None
        if text and text[0] == "[":
            text = " ".join(split_mentions(text))
        found = eventlang.validate(self.events, schema, text)
        return self.locate(found) if found else found

    def locate(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Move diagnostics from their place in `events` to their place in the file."""
        offsets = self._source_offsets()
        last = len(self.events)
        inner, outer = _line_starts(self.events), _line_starts(self.source)
        placed = []
        for code, severity, message, line, column, hint, _, width in diagnostics:
            index = min(inner[line - 1] + column - 1, last) if 0 < line <= len(inner) else 0
            start = offsets[index]
            width = offsets[index + width if index + width < last else last] - start or 1
            row = bisect_right(outer, start) - 1
            line, column = self.line + row, start - outer[row] + 1
            placed.append(Diagnostic(code, severity, message, line, column, hint, self.path, width))
        return placed

    def source_lines(self) -> list[str]:
        """The row's lines, the first of which has the number `line`."""
        return self.source.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def with_events(self, events: str) -> str:
        """The row's source with another event string, and all else as it was."""
        return events + self.source[len(self.events) :]

    def _source_offsets(self) -> range | list[int]:
        """Where each character of `events`, and its end, lies in `source`."""
        return range(len(self.events) + 1)


class BrokenRecord(Record):
    """A row in which no event string could be found. It has no graph, only its diagnostic."""

    __slots__ = ("_problem",)

    def __init__(self, problem: Diagnostic, line: int, path: str, source: str) -> None:
        super().__init__(source.rstrip("\r\n"), None, line, path, source)
        line += max(problem.line - 1, 0)
        self._problem = problem._replace(path=path, line=line, column=problem.column or 1)

    def graph(self, schema: Schema | None = None) -> EventGraph:
        raise ParseError([self._problem])

    def diagnostics(self, schema: Schema | None = None) -> list[Diagnostic]:
        return [self._problem]


class Layout(ABC):
    """How one file holds its rows. Cutting rows is cheap; reading them may go to a worker."""

    path: str

    @abstractmethod
    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        """Cut the lines into rows. Joined, these are the file again."""

    def record(self, line: int, source: str) -> Record:
        """Read one row of data."""
        if CUT_MARK not in source:
            return self._record(line, source)
        problem = LINE_TOO_LONG._replace(line=len(LINE_END.split(source.partition(CUT_MARK)[0])))
        return BrokenRecord(problem, line, self.path, source.replace(CUT_MARK, "..."))

    @abstractmethod
    def _record(self, line: int, source: str) -> Record:
        """Read a row that is whole."""


def _line_starts(text: str) -> list[int]:
    # Nearly every row is one line, and searching for a character is far quicker than a pattern.
    content = text.rstrip("\r\n")
    if "\n" not in content and "\r" not in content:
        return [0]
    return [0, *(match.end() for match in LINE_END.finditer(text))]
