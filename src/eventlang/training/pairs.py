"""Tables of texts with their summaries: TSV, CSV or JSON Lines."""

import os
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from eventlang.corpus import detect_format
from eventlang.corpus.formats.json_files import parse_json
from eventlang.corpus.formats.sources import fault
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import StrPath, display_name, open_text, suffix
from eventlang.records.cells import split_cells
from eventlang.records.reader import read_head
from eventlang.records.record import EVENT_NAMES, field_name
from eventlang.records.stray_quotes import Shape, find_quoting

SOURCE_NAMES = ("text", "input", "document", "article", "abstract", "source")
TARGET_NAMES = ("target", "summary", "output", "highlights", "abstract", "title")
_TABLES, _JSON_LINES = (".tsv", ".csv"), (".jsonl", ".ndjson", ".json")
_HEAD_LINES = 50

_Row = tuple[int, Mapping[str, object] | str]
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
        if isinstance(row, str):
            yield fault("bad-row", row, name, line)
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
        first = next((row for _, row in _rows(path, False) if not isinstance(row, str)), {})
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
        f"{display_name(path)} holds no pairs of texts: it must be a TSV, CSV or JSON Lines file "
        "with the columns or keys 'source' and 'target'"
    )


def _rows(path: StrPath, needs_target: bool) -> Iterator[_Row]:
    if os.path.isdir(path):
        raise _no_columns(path)
    with open_text(path) as stream:
        lines = list(stream)
    is_json = next((line for line in lines if line.strip()), "").lstrip().startswith("{")
    if is_json:
        return _json_rows(lines, display_name(path))
    return _table_rows(lines, path, needs_target)


def _json_rows(lines: list[str], name: str) -> Iterator[_Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = parse_json(line, name, number)
        except InputError:
            value = None
        if isinstance(value, dict):
            yield number, {field_name(key): field for key, field in value.items()}
        else:
            yield number, "expected a JSON object on this line"


def _table_rows(lines: list[str], path: StrPath, needs_target: bool) -> Iterator[_Row]:
    # A note above the header, such as "Source, PubMed", must not pass for it.
    found = _header(lines, True) or (None if needs_target else _header(lines, False))
    if not found:
        raise _no_columns(path)
    header_line, delimiter, names = found
    data = lines[header_line:]
    _, head = read_head(iter(data))
    quoting = find_quoting(head.rows(delimiter), delimiter, suffix(path) == ".csv")
    shape = Shape(delimiter, len(names), None, quoting)
    for line, row in shape.rows(iter(data)):
        cells = split_cells(row, delimiter)
        # Files joined with `cat` repeat their header.
        if not "".join(cells).strip() or row == lines[header_line - 1]:
            continue
        if doubt := shape.doubt(row):
            yield header_line + line, f"{doubt.message} ({doubt.hint})"
        elif not shape.fits(cells):
            yield header_line + line, f"expected {len(names)} cells, found {len(cells)}"
        else:
            yield header_line + line, dict(zip(names, cells, strict=False))


def _header(lines: list[str], needs_target: bool) -> tuple[int, str, list[str]] | None:
    """Its line number, its delimiter and its names."""
    for number, line in enumerate(lines[:_HEAD_LINES], 1):
        delimiter = max("\t,;|", key=line.count)
        names = [field_name(cell) for cell in split_cells(line, delimiter)]
        if _columns(names, needs_target):
            return number, delimiter, names
    return None
