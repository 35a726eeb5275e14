"""Tables of texts with their summaries: TSV, CSV or JSON Lines."""

import os
from collections.abc import Container, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from eventlang.corpus import detect_format
from eventlang.corpus.formats.json_files import parse_json
from eventlang.corpus.formats.sources import fault
from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.files import StrPath, display_name, open_text, suffix
from eventlang.records.head import Head
from eventlang.records.reader import read_head
from eventlang.records.record import EVENT_NAMES, field_name
from eventlang.records.text_table import find_header, text_rows

SOURCE_NAMES = ("text", "input", "document", "article", "abstract", "source")
TARGET_NAMES = ("target", "summary", "output", "highlights", "abstract", "title")
_TABLES, _JSON_LINES = (".tsv", ".csv"), (".jsonl", ".ndjson", ".json")
_DELIMITERS = "\t,;|"

_Row = tuple[int, Mapping[str, object] | Diagnostic]
"""A line's number with its fields, or with what is wrong there."""


class Pair(NamedTuple):
    source: str
    target: str
    id: str


def read_pairs(path: StrPath, needs_target: bool = True) -> Iterator[Pair | InputError]:
    """A pair for each row, or an error in its place. Targets that are not needed are left empty."""
    name = display_name(path)
    columns: tuple[str, ...] = ()
    for line, row in _rows(path, needs_target):
        if isinstance(row, Diagnostic):
            yield InputError([row._replace(path=name, line=line)])
            continue
        if not (columns := columns or _columns(row, needs_target)):
            raise _no_columns(path)
        cells = [row.get(column) for column in columns]
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        if len(texts) == len(cells):
            target = texts[1] if needs_target else ""
            yield Pair(texts[0], target, str(row.get("id") or f"row {line}"))
        else:
            yield fault("bad-row", f"{' and '.join(map(repr, columns))} must be text", name, line)


def holds_sources(path: StrPath) -> bool:
    """Whether the file is a table of texts, with their targets or not, rather than a corpus."""
    if not os.path.isfile(path) or suffix(path) not in _TABLES + _JSON_LINES:
        return False
    if detect_format(path) not in ("tsv", "jsonl"):
        return False
    try:
        first = next((row for _, row in _rows(path, False) if isinstance(row, Mapping)), {})
    except EventlangError:
        return False
    if _columns(first, True):
        return True
    is_corpus = first.keys() & EVENT_NAMES or ("text" in first and suffix(path) in _JSON_LINES)
    return bool(_columns(first, False)) and not is_corpus


def _columns(names: Container[str], needs_target: bool) -> tuple[str, ...]:
    """An abstract is the target beside an article, and the source beside a title."""
    # Beside another column of text, `source` mostly says where a row comes from.
    ranked = ("source", *SOURCE_NAMES) if "target" in names else SOURCE_NAMES
    sources = [name for name in ranked if name in names]
    for source in sources:
        for target in TARGET_NAMES:
            if target in names and target != source:
                return (source, target) if needs_target else (source,)
    return () if needs_target else tuple(sources[:1])


def _no_columns(path: StrPath) -> EventlangError:
    return EventlangError(
        f"{display_name(path)} holds no pairs of texts: it must be a TSV or CSV file with the "
        "columns 'source' and 'target', or JSON Lines with those keys from the first line on "
        "(one object on each line, and no array)"
    )


def _rows(path: StrPath, needs_target: bool) -> Iterator[_Row]:
    if os.path.isdir(path):
        raise _no_columns(path)
    with open_text(path) as stream:
        _, head = read_head(iter(list(stream)))
    is_json = next((line for line in head.lines if line.strip()), "").lstrip().startswith("{")
    if is_json:
        return _json_rows(head.all_lines(), display_name(path))
    return _table_rows(head, path, needs_target)


def _json_rows(lines: Iterator[str], name: str) -> Iterator[_Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = parse_json(line.rstrip(), name, number)
        except InputError as error:
            yield number, error.diagnostics[0]._replace(code="bad-row")
            continue
        if isinstance(value, dict):
            yield number, {field_name(key): field for key, field in value.items()}
        else:
            yield number, Diagnostic("bad-row", "error", "expected a JSON object on this line")


def _table_rows(head: Head, path: StrPath, needs_target: bool) -> Iterator[_Row]:
    # A note above the header, such as "Source, PubMed", must not pass for it.
    header = find_header(head, partial(_columns, needs_target=True), _DELIMITERS)
    if not header and not needs_target:
        header = find_header(head, partial(_columns, needs_target=False), _DELIMITERS)
    if not header:
        raise _no_columns(path)
    for line, row in text_rows(head, header, suffix(path) == ".tsv"):
        if isinstance(row, Diagnostic):
            yield line, row
        else:
            yield line, dict(zip(header.names, row, strict=False))
