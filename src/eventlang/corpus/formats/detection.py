"""Telling a corpus's format from its files."""

import os
import re
from collections.abc import Iterator

from eventlang.corpus.formats import (
    ANNOTATION_SUFFIXES,
    FORMATS,
    STANDOFF_SUFFIXES,
    SUFFIXES,
    Format,
    format_named,
)
from eventlang.corpus.formats.sources import list_files, split_name
from eventlang.diagnostics import EventlangError
from eventlang.files import open_text

_HEAD = 1 << 16
_NOT_DOCUMENTS = ("manifest.json",)

_PUBTATOR = re.compile(r"^[^\s|\[]+\|t\|.*[\r\n]+[^\s|]+(\|a\||\t)|\A\s*\d+\|t\|", re.M)
_BRACKETS = re.compile(r"\A(\s*N[DA]\b)*+\s*(\[[^|\n]+\|\s*[^\s|]+\s*[|\]]|(?<=\S)\s*\Z)")
_TABLE_HEADER = re.compile(r'(?i)\A"?(event|event_mention)"?\t"?(event|event_mention)"?\s')
_JSON_KEY = re.compile(r'(?<!\\)"(\w+)"\s*:')


def detect_format(path: str | os.PathLike[str]) -> str | None:
    """The name of a file's or folder's format, or None where it holds nothing that we read."""
    path = os.fspath(path)
    if os.path.isdir(path):
        names = list_files(path)
        annotated = _standoff_format({name.rpartition(".")[2].lower() for name in names}, path)
        return annotated or _format_of_files(path, names)
    stem, suffix = os.path.splitext(path)
    if suffix.lower() in ANNOTATION_SUFFIXES:
        return _standoff_format({suffix[1:].lower()}, path)
    if suffix.lower() == ".txt":
        beside = {layer for layer in ("a1", "a2", "ann") if os.path.isfile(f"{stem}.{layer}")}
        if beside:
            return _standoff_format(beside, path)
    return _format_of_content(path)


def files_of(folder: str, format: Format) -> list[str]:
    """The paths of a folder's files that bear one of the format's suffixes."""
    return [
        os.path.join(folder, name)
        for name in list_files(folder)
        if split_name(name)[1] in format.suffixes and name not in _NOT_DOCUMENTS
    ]


def files_read(path: str | os.PathLike[str], format: str | None = None) -> Iterator[str]:
    """The path, and the files that it stands for, whether their documents are sound or not."""
    yield (path := os.fspath(path))
    stem, suffix = os.path.splitext(path)
    if os.path.isdir(path):
        if name := format or detect_format(path):
            yield from files_of(path, format_named(name))
    elif suffix.lower() in STANDOFF_SUFFIXES:
        for each in STANDOFF_SUFFIXES:
            yield from (stem + each, stem + each.upper())


def _standoff_format(suffixes: set[str], path: str) -> str | None:
    is_bionlp = "a1" in suffixes or "a2" in suffixes
    if is_bionlp and "ann" in suffixes:
        raise EventlangError(
            f"{path} has both .ann and .a1/.a2 files; choose with --from brat or --from standoff"
        )
    return "standoff" if is_bionlp else "brat" if "ann" in suffixes else None


def _format_of_files(folder: str, names: list[str]) -> str | None:
    samples: dict[str, str] = {}
    for name in names:
        stem, suffix = split_name(name)
        is_about_corpus = stem.upper() in ("README", "LICENSE", "LICENCE")
        if suffix in SUFFIXES and name not in _NOT_DOCUMENTS and not is_about_corpus:
            samples.setdefault(suffix, os.path.join(folder, name))
    found = {format for sample in samples.values() if (format := _format_of_content(sample))}
    if len(found) > 1:
        raise EventlangError(
            f"{folder} holds several formats ({', '.join(sorted(found))}); "
            "name one file, or choose with --from"
        )
    return found.pop() if found else None


def _format_of_content(path: str) -> str | None:
    suffix = split_name(path)[1]
    if suffix in (".tsv", ".csv"):
        return "tsv"
    try:
        with open_text(path) as stream:
            head = stream.read(_HEAD)
    except EventlangError, OSError:
        if suffix not in SUFFIXES:
            return None
        # The reader says what is wrong with the file, and where.
        head = ""
    start = head.lstrip()
    if suffix in (".xml", ".bioc") or (suffix != ".txt" and start.startswith("<")):
        return "genia" if re.search(r"<(Annotation|PubmedArticleSet)\b", head) else "bioc-xml"
    if suffix in FORMATS["jsonl"].suffixes or (suffix != ".txt" and re.match(r"\[?\s*\{", start)):
        return _format_of_json(head)
    if _TABLE_HEADER.match(start):
        return "tsv"
    if suffix == ".pubtator" or _PUBTATOR.search(head[:5000]):
        return "pubtator"
    if suffix == ".events" or _BRACKETS.match(head):
        return "brackets"
    return "text" if suffix == ".txt" else None


def _format_of_json(head: str) -> str:
    """Go by the keys: the first value may be far too large to parse just for this."""
    if re.search(r'"format"\s*:\s*"eventlang-document"', head):
        return "jsonl"
    keys = set(_JSON_KEY.findall(head))
    if keys & {"PubTator3", "infons"} or {"documents", "source"} <= keys:
        return "bioc-json"
    if "passages" in keys:
        return "bigbio" if keys & {"document_id", "offsets"} else "bioc-json"
    if keys & {"denotations", "sourcedb", "sourceid", "tracks"}:
        return "pubannotation"
    return "graphs" if keys & {"event", "events", "nodes", "graph"} else "jsonl"
