"""The corpus formats, one module each, loaded only when used.

A module that reads has `read(path)`, which yields a `Document`, or an `InputError` in its place,
for each document. A module that writes has `write(documents, target, report)`.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from eventlang.diagnostics import EventlangError


class Format(NamedTuple):
    name: str
    module_name: str
    suffixes: tuple[str, ...]
    """The files of a folder that belong to this format."""
    writable: bool = True
    needs_offsets: bool = True
    is_folder: bool = False
    has_strings: bool = False
    """Its events are bracket strings, so its `read` and `write` also take a schema."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")


ANNOTATION_SUFFIXES = (".a1", ".a2", ".ann")
STANDOFF_SUFFIXES = (".txt", *ANNOTATION_SUFFIXES)
"""The files that make up one standoff or brat document."""
_JSON = (".json", ".jsonl", ".ndjson")

FORMATS = {
    format.name: format
    for format in (
        Format("standoff", "standoff", (".txt", ".a1", ".a2"), is_folder=True),
        Format("brat", "brat", (".txt", ".ann"), is_folder=True),
        Format("jsonl", "jsonl", _JSON, needs_offsets=False),
        Format("tsv", "biot2e", (".tsv", ".csv"), needs_offsets=False, has_strings=True),
        Format("bioe2t", "bioe2t", (".tsv", ".csv"), needs_offsets=False, has_strings=True),
        Format("brackets", "brackets", (".events", ".txt"), needs_offsets=False, has_strings=True),
        Format("graphs", "graph_lines", _JSON, writable=False, has_strings=True),
        Format("genia", "genia", (".xml",), writable=False),
        Format("text", "text", (".txt",), needs_offsets=False, is_folder=True),
        Format("pubtator", "pubtator", (".pubtator", ".txt"), writable=False),
        Format("bioc-xml", "bioc_xml", (".xml", ".bioc")),
        Format("bioc-json", "bioc_json", _JSON),
        Format("pubannotation", "pubannotation", _JSON),
        Format("bigbio", "bigbio", _JSON),
    )
}

SUFFIXES = {suffix for format in FORMATS.values() for suffix in format.suffixes}

_ALIASES = {
    "biot2e": "tsv",
    "csv": "tsv",
    "bionlp": "standoff",
    "bioc": "bioc-xml",
    "bigbio-kb": "bigbio",
    "txt": "text",
}


def format_named(name: str) -> Format:
    key = name.lower().replace("_", "-")
    try:
        return FORMATS[_ALIASES.get(key, key)]
    except KeyError:
        raise EventlangError(
            f"unknown format {name!r}; the formats are {', '.join(FORMATS)}"
        ) from None
