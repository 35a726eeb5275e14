"""Draw files, strings or a comparison, and write the drawing."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from eventlang import view
from eventlang.corpus import Document, read_documents
from eventlang.corpus.formats.rows import record_document
from eventlang.corpus.formats.subfolders import parts_of
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import STDIO, StrPath, atomic_write, display_name, suffix
from eventlang.records import Record
from eventlang.run.comparison import Comparison, compare
from eventlang.schema import Schema
from eventlang.view.page import Summary
from eventlang.view.scene import Sheet, Source

__all__ = [
    "FORMATS",
    "Comparison",
    "compare",
    "documents_of",
    "output_format",
    "select",
    "show",
    "title_of",
]

FORMATS = ("html", "svg", "dot", "tree")
_SUFFIXES = {".html": "html", ".htm": "html", ".svg": "svg", ".dot": "dot", ".gv": "dot"}


def output_format(out: StrPath, to: str | None = None) -> str:
    """The format that `to` names, else the one that suits the file; a tree for stdout."""
    if to is None and os.fspath(out) != STDIO:
        to = _SUFFIXES.get(suffix(out))
        if to is None:
            raise EventlangError(
                f"cannot tell a format from the name {out}; end it with .html, .svg or .dot, "
                f"or choose with --to: {', '.join(FORMATS)}"
            )
    if to not in (None, *FORMATS):
        raise EventlangError(f"unknown format {to!r}; the formats are {', '.join(FORMATS)}")
    return to or "tree"


def title_of(paths: Iterable[str]) -> str:
    """The inputs' names without their folders, which a page that is passed on should not tell."""
    names = [os.path.basename(os.path.abspath(path)) for path in paths if path != STDIO]
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "") or "Events"


def documents_of(
    inputs: Iterable[Record | StrPath],
    format: str | None = None,
    on_error: Callable[[InputError], object] | None = None,
    *,
    schema: Schema | None = None,
    text: str = "",
) -> Iterator[Document]:
    """The documents of paths and of bracket strings.

    `text` is the sentence of the strings: those given, or else those in the files.
    """
    inputs = list(inputs)
    file_text = "" if any(isinstance(source, Record) for source in inputs) else text
    for source in inputs:
        if isinstance(source, Record):
            yield replace(record_document(source, 1, schema), id="", text=text)
            continue
        for path in parts_of(source, format) or (source,):
            for document in read_documents(path, format, on_error, schema=schema):
                if file_text and document.text:
                    raise EventlangError(
                        f"--sentence goes with a bracket string; {display_name(path)} has texts"
                    )
                yield replace(document, text=text) if file_text else document


def select[Named: Document | Sheet](
    documents: Iterable[Named], ids: Collection[str] = (), limit: int | None = None
) -> Iterator[Named]:
    """The first `limit` documents that have one of the `ids`. An id that none has is an error."""
    missing, sample, shown = dict.fromkeys(ids), None, 0
    for document in documents:
        sample = sample or document.id
        missing.pop(document.id, None)
        if shown != limit and (not ids or document.id in ids):
            shown += 1
            yield document
        if shown == limit and not missing:
            return
    if sample is None:
        raise EventlangError("there is nothing to show: no document or row was read")
    if missing:
        raise EventlangError(
            f"no document has the id {next(iter(missing))!r}; the ids are like {sample!r}"
        )


def show(
    source: Source,
    out: StrPath = STDIO,
    to: str | None = None,
    *,
    title: str = "Events",
    summary: Summary | None = None,
    color: bool = False,
) -> None:
    """Write documents, graphs or a Comparison to a file, whole or not at all."""
    to = output_format(out, to)
    if to == "html":
        drawn = view.to_html(source, title=title, summary=summary)
    elif to == "tree":
        drawn = view.to_tree(source, color=color)
    else:
        drawn = view.to_svg(source) if to == "svg" else view.to_dot(source)
    with atomic_write(out) as stream:
        stream.write(drawn)
