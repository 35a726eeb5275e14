"""Our JSON Lines: a document on each line, with everything that it holds."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from eventlang.corpus.document import (
    Annotation,
    Attribute,
    Document,
    Equivalence,
    EventAnnotation,
    Layer,
    Mention,
    Normalization,
    Note,
    Relation,
)
from eventlang.corpus.formats.json_files import MAX_DOCUMENT, each_json_value
from eventlang.corpus.formats.report import WriteReport
from eventlang.corpus.formats.shapes import conform
from eventlang.corpus.formats.sources import fault, stem_of
from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.files import atomic_write

FORMAT = "eventlang-document"
VERSION = 1

_CLASSES: dict[str, type[Annotation]] = {
    "mention": Mention,
    "event": EventAnnotation,
    "attribute": Attribute,
    "relation": Relation,
    "equivalence": Equivalence,
    "normalization": Normalization,
    "note": Note,
}
_KINDS = {cls: kind for kind, cls in _CLASSES.items()}
_FIELDS = {cls: [f.name for f in fields(cls) if f.name != "line"] for cls in _KINDS}


@dataclass
class _Line:
    text: str
    id: str | int | None = None
    annotations: list[dict[str, Any]] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()
    files: tuple[Layer, ...] | None = None
    spellings: dict[str, str] = field(default_factory=dict)


_LINE_KEYS = {"format", "version", *(f.name for f in fields(_Line))}


def dump_document(document: Document) -> str:
    """One line of JSON, without its line end."""
    line: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "id": document.id,
        "text": document.text,
        "annotations": [_dump_annotation(item) for item in document.annotations],
    }
    if document.metadata:
        line["metadata"] = document.metadata
    if document.diagnostics:
        line["diagnostics"] = [diagnostic._asdict() for diagnostic in document.diagnostics]
    if document.files is not None:
        line["files"] = document.files
    if document.spellings:
        line["spellings"] = document.spellings
    dumped = json.dumps(line, ensure_ascii=False, separators=(",", ":"), check_circular=False)
    # Other programs split lines at these too.
    for character in "\x85\u2028\u2029":
        dumped = dumped.replace(character, f"\\u{ord(character):04x}")
    if len(dumped) >= MAX_DOCUMENT:
        raise EventlangError(
            f"document {document.id!r} would take a line of over {MAX_DOCUMENT:,} characters, "
            "which could not be read back; cut it into parts"
        )
    return dumped


def _dump_annotation(annotation: Annotation) -> dict[str, Any]:
    dumped = {"kind": _KINDS[type(annotation)]}
    for name in _FIELDS[type(annotation)]:
        if (value := getattr(annotation, name)) is not None:
            dumped[name] = value
    return dumped


def _load(value: Any, path: str, number: int) -> Document:
    is_ours = isinstance(value, dict) and value.get("format") == FORMAT
    if is_ours and str(value.get("version")) != str(VERSION):
        raise EventlangError(
            f"{path} has format version {value.get('version')!r}, and this "
            f"eventlang reads version {VERSION}; a newer version needs a newer eventlang"
        )
    line = conform(_Line, value, path, number, "document")
    # Rows of plain `id` and `text` are welcome, and their other columns are metadata.
    for key in [key for key in value if key not in _LINE_KEYS]:
        extra = value[key]
        line.metadata[key] = extra if isinstance(extra, str) else json.dumps(extra)
    return Document(
        f"{stem_of(path)}-{number}" if line.id is None else str(line.id),
        line.text,
        tuple([_load_annotation(item, path, number) for item in line.annotations]),
        line.metadata,
        line.diagnostics,
        path,
        line.files,
        line.spellings,
    )


def _load_annotation(item: dict[str, Any], path: str, number: int) -> Annotation:
    kind = str(item.pop("kind", None))
    what = f"annotation {item.get('id', 'without an id')}"
    cls = _CLASSES.get(kind)
    if cls is None:
        raise fault("syntax", f"{what} needs a kind: {', '.join(_CLASSES)}", path, number)
    if unknown := item.keys() - _FIELDS[cls]:
        raise fault("syntax", f"{what} has an unknown field, {min(unknown)!r}", path, number)
    item["line"] = number
    return conform(cls, item, path, number, what)


def read(path: str) -> Iterator[Document | InputError]:
    return each_json_value(path, _load, is_lines=True)


def write(documents: Iterable[Document], target: str, report: WriteReport) -> None:
    with atomic_write(target) as stream:
        for document in documents:
            stream.write(dump_document(document) + "\n")
