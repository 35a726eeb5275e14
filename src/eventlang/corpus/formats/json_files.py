"""JSON Lines, JSON arrays and indented JSON, as values that know their line."""

import gc
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from eventlang.corpus.document import Document
from eventlang.corpus.formats.sources import fault
from eventlang.diagnostics import InputError
from eventlang.files import bounded_lines, open_text, suffix

MAX_DOCUMENT = 256 * 1024 * 1024
"""Characters on one line of JSON Lines."""
MAX_NESTING = 1000
"""`json` reads as deep as the stack allows, which is deeper than `repr` and `dumps` can follow."""

_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")


@contextmanager
def _json_faults(path: str, line: int) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg} (column {error.colno})"
        raise fault("syntax", message, path, line + error.lineno - 1) from None
    except RecursionError, ValueError:
        raise fault("limit", "this JSON is too deep or has a huge number", path, line) from None


def parse_json(text: str, path: str, line: int = 1) -> Any:
    with _json_faults(path, line):
        return _shallow(json.loads(text))


def _shallow(value: Any) -> Any:
    level = [value]
    for _ in range(MAX_NESTING):
        # The members of all lists and objects of one level, with no loop in Python.
        if not (level := gc.get_referents(*level)):
            return value
    raise RecursionError


def read_json_values(path: str, *, is_lines: bool = False) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON Lines file, or each item of a JSON file, with its first line.

    A line that does not parse comes as an `InputError`, so that the others can still be read.
    So does one past the limit, in a file that is JSON Lines by its name or by `is_lines`: any
    other may hold a whole collection on one line.
    """
    may_be_indented = suffix(path) not in (".jsonl", ".ndjson")
    with open_text(path) as stream:
        is_bounded = is_lines or not may_be_indented
        lines = bounded_lines(stream, MAX_DOCUMENT, lambda start: None) if is_bounded else stream
        for number, line in enumerate(lines, 1):
            if line is None:
                message = f"the line is over {MAX_DOCUMENT:,} characters"
                hint = "write one document on each line, and cut one this long into parts"
                yield number, fault("limit", message, path, number, hint)
                may_be_indented = False
                continue
            if line.isspace():
                continue
            try:
                value = parse_json(line.rstrip(), path, number)
            except InputError as error:
                if may_be_indented or line.strip() in ("{", "["):
                    yield from _read_indented(line + stream.read(), path, number)
                    return
                value = error
            may_be_indented = False
            for item in value if isinstance(value, list) else [value]:
                yield number, item


def _read_indented(text: str, path: str, first_line: int) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    line, start, end, open_arrays = first_line, 0, 0, 0
    while match := _BETWEEN_VALUES.match(text, end):
        open_arrays += match[0].count("[") - match[0].count("]")
        line += text.count("\n", start, match.end())
        if (start := match.end()) == len(text):
            break
        with _json_faults(path, first_line):
            value, end = decode(text, start)
            _shallow(value)
        yield line, value
    if open_arrays:
        raise fault("syntax", "this is not valid JSON: its brackets do not balance", path, line)


def each_json_value(
    path: str, load: Callable[[Any, str, int], Document], *, is_lines: bool = False
) -> Iterator[Document | InputError]:
    """Read a format that has one JSON object per document."""
    for line, value in read_json_values(path, is_lines=is_lines):
        try:
            yield value if isinstance(value, InputError) else load(value, path, line)
        except InputError as error:
            yield error
