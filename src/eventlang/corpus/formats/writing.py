"""The one way out for documents of every format."""

import os
from collections.abc import Iterable, Iterator

from eventlang.corpus.checks import check_document
from eventlang.corpus.document import Document, Layer
from eventlang.corpus.formats import ANNOTATION_SUFFIXES, FORMATS, Format, format_named
from eventlang.corpus.formats.report import WriteReport
from eventlang.corpus.formats.sources import split_name
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import refuse_overwrite
from eventlang.schema import Schema

_FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".tsv": "tsv",
    ".csv": "tsv",
    ".xml": "bioc-xml",
    ".events": "brackets",
}


def target_format(target: str | os.PathLike[str], name: str | None = None) -> Format:
    """The format named, or the one that the target's name implies: standoff for a folder."""
    target = os.fspath(target)
    if name is None:
        suffix = split_name(target)[1]
        if target == "-":
            name = "jsonl"
        elif os.path.isdir(target):
            name = "standoff"
        elif suffix in ANNOTATION_SUFFIXES:
            raise EventlangError(
                f"{target} cannot be written without its .txt file; "
                "name a folder, with --to brat or --to standoff"
            )
        elif suffix in (".json", ".txt", ".pubtator", ".bioc"):
            raise EventlangError(f"name the format of {target} with --to: {_writable()}")
        else:
            name = _FORMAT_OF_SUFFIX.get(suffix, "standoff")
    format = format_named(name)
    if not format.writable:
        raise EventlangError(f"{format.name} can only be read; these are written: {_writable()}")
    if not format.is_folder and os.path.isdir(target):
        raise EventlangError(f"{target} is a folder, but {format.name} is written as one file")
    return format


def _writable() -> str:
    return ", ".join(name for name, format in FORMATS.items() if format.writable)


def write_documents(
    documents: Iterable[Document],
    target: str | os.PathLike[str],
    format: str | None = None,
    *,
    schema: Schema | None = None,
) -> WriteReport:
    """Stream documents to a file, a folder or stdout (`-`), whole or not at all.

    The report counts whatever the format could not hold. A faulty document raises `InputError`,
    so that what is written can be read again. `schema` names the modifiers of event strings.
    """
    chosen = target_format(target, format)
    target = os.fspath(target)
    report = WriteReport(chosen.name)
    options = [schema] if chosen.has_strings else []
    try:
        chosen.module.write(_prepare(documents, target, chosen, report), target, report, *options)
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        raise EventlangError(
            f"document {report.documents} holds U+{code:04X}, half of a character, "
            "which cannot be written as UTF-8"
        ) from None
    return report


def _prepare(
    documents: Iterable[Document], target: str, format: Format, report: WriteReport
) -> Iterator[Document]:
    exists = target != "-" and os.path.exists(target)
    for document in documents:
        if exists and document.path:
            _protect_source(document.path, document.files or (), target, format)
        if problems := check_document(document):
            raise InputError(problems)
        if format.needs_offsets and not all(mention.offsets for mention in document.mentions):
            from eventlang.corpus.formats.placement import place_mentions

            document = place_mentions(document, report)
        report.documents += 1
        yield document


def _protect_source(source: str, layers: tuple[Layer, ...], target: str, format: Format) -> None:
    paths = [source]
    if split_name(source)[1] in (".txt", ".a2", ".ann"):
        paths += [f"{os.path.splitext(source)[0]}.{layer}" for layer in layers]
        paths += [os.path.dirname(source) or "."] if format.is_folder else []
    refuse_overwrite(target, paths)
