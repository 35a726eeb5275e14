"""JSON Lines: rows with an event string, and the graphs that `eventlang parse` writes."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import eventlang
from eventlang.diagnostics import Diagnostic, ParseError
from eventlang.graph import EventGraph
from eventlang.records.record import (
    EVENT_NAMES,
    LINE_END,
    TEXT_NAMES,
    BrokenRecord,
    Layout,
    Record,
    Row,
    field_name,
    looks_like_graph,
)
from eventlang.schema import Schema

_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")


class StringRecord(Record):
    """A JSON object with an event string under `key`."""

    __slots__ = ("key",)
    key: str

    def with_events(self, events: str) -> str:
        start, end = self._span()
        # A writer that escaped `κ` before would escape it again.
        written = json.dumps(events, ensure_ascii=self.source[start:end].isascii())
        # Half a surrogate pair can be written only as an escape.
        written = written.encode(errors="backslashreplace").decode()
        return self.source[:start] + written + self.source[end:]

    def _span(self) -> tuple[int, int]:
        """Where the string lies, quotes included. Of repeated keys the last counts."""
        read = json.JSONDecoder().raw_decode
        span, end = (0, 0), 0
        while self.source[start := self._skip(end)] != "}":
            key, end = read(self.source, start)
            _, end = read(self.source, start := self._skip(end))
            if key == self.key:
                span = start, end
        return span

    def _skip(self, position: int) -> int:
        # An opening brace is punctuation only where it opens the row.
        marks = " \t\r\n:," if position else " \t{"
        while self.source[position] in marks:
            position += 1
        return position

    def _source_offsets(self) -> range | list[int]:
        start, end = self._span()
        if "\\" not in self.source[start:end]:
            return range(start + 1, end)
        return [match.start() for match in _CHARACTER.finditer(self.source, start + 1, end)]


class GraphRecord(Record):
    """A graph in our JSON form. Its `events` is that graph's canonical string."""

    __slots__ = ("_content",)

    def __init__(self, content: object, line: int, path: str, source: str) -> None:
        self.text, self.line, self.path, self.source = None, line, path, source
        self._content = content

    @property
    def events(self) -> str:  # type: ignore[override]
        return eventlang.render(self.graph())

    def graph(self, schema: Schema | None = None) -> EventGraph:
        from eventlang.interchange.json_reader import from_dict

        try:
            graph = from_dict(self._content)
        except ParseError as error:
            raise ParseError(self.locate(error.diagnostics)) from None
        if schema and (errors := schema.check(graph)):
            raise ParseError(self.locate(errors))
        return graph

    def diagnostics(self, schema: Schema | None = None) -> list[Diagnostic]:
        try:
            graph = self.graph()
        except ParseError as error:
            return error.diagnostics
        return self.locate(schema.check(graph)) if schema else []

    def locate(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [
            each._replace(path=self.path, line=self.line, column=each.column or 1)
            for each in diagnostics
        ]


class JsonLayout(Layout):
    """`column` names the key of the event string. `indented` allows objects over several lines."""

    def __init__(self, path: str, column: str | None, indented: bool) -> None:
        self.path = path
        self._event_names = EVENT_NAMES if column is None else (field_name(column),)
        self._guess = column is None
        self._indented = indented

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        if not self._indented:
            for number, line in enumerate(lines, 1):
                yield number, line, not line.isspace()
            return
        # As `jq` prints them: each object starts with a brace at the margin.
        start = 1
        parts: list[str] = []
        for number, line in enumerate(lines, 1):
            if line[0] == "{" and parts:
                yield start, (source := "".join(parts)), not source.isspace()
                start, parts = number, []
            parts.append(line)
        yield start, "".join(parts), True

    def _record(self, line: int, source: str) -> Record:
        try:
            row = json.loads(source)
        except json.JSONDecodeError as error:
            message = f"this is not valid JSON: {error.msg.removesuffix(' at').lower()}"
            before = LINE_END.split(source[: min(error.pos, len(source.rstrip()))])
            problem = Diagnostic("bad-row", "error", message, len(before), len(before[-1]) + 1)
            return BrokenRecord(problem, line, self.path, source)
        except RecursionError, ValueError:
            return self._broken("this JSON nests too deep or holds too long a number", line, source)
        if not isinstance(row, dict):
            return self._broken("expected a JSON object", line, source)
        fields = tuple(row)
        keys = [key for key in _named(fields, self._event_names) if isinstance(row[key], str)]
        if not keys and ("nodes" in row or "format_version" in row):
            return GraphRecord(row, line, self.path, source)
        if not keys and self._guess:
            keys = [key for key in row if isinstance(row[key], str) and looks_like_graph(row[key])]
            if len(keys) > 1:
                message = f"{keys[0]!r} and {keys[1]!r} both hold event strings"
                return self._broken(message, line, source, "choose with --column")
        if not keys:
            hint = f'put it under {self._event_names[0]!r}, and write "ND" for no events'
            return self._broken("this row has no event string", line, source, hint)
        texts = (_as_text(row[key]) for key in _named(fields, TEXT_NAMES) if key != keys[0])
        record = StringRecord(row[keys[0]], next(texts, None), line, self.path, source)
        record.key = keys[0]
        return record

    def _broken(self, message: str, line: int, source: str, hint: str | None = None) -> Record:
        problem = Diagnostic("bad-row", "error", message, hint=hint)
        return BrokenRecord(problem, line, self.path, source)


@lru_cache(maxsize=64)
def _named(keys: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    """The keys that have one of the names, the most telling name first."""
    return [key for name in names for key in keys if field_name(key) == name]


def _as_text(value: object) -> str | None:
    """Several sentences are written as they are in a table: as a list literal."""
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return repr(value)
    return value if isinstance(value, str) else None
