"""From the paths that a user names to the files that hold events."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from eventlang.diagnostics import EventlangError
from eventlang.files import STDIO, StrPath, is_pipe, open_text, refuse_overwrite, suffix
from eventlang.records import Record, read_records
from eventlang.records.jsonl import GraphRecord, StringRecord
from eventlang.records.record import EMPTY_GRAPHS, BrokenRecord, NoEventsError
from eventlang.schema import Schema

_ROW_FORMATS = {"tsv": "tsv", "bioe2t": "tsv", "brackets": "brackets", "graphs": "jsonl"}
"""The corpus formats that are rows of events, and the layout that reads each."""

_STANDOFF = ("standoff", "brat")
_ABOUT_A_FOLDER = re.compile(r"(?i)(readme|licen[cs]e|copying|notice|changelog|manifest)(\.|$)")
_NODE = re.compile(r"\[[^|]{1,200}\|")
_NOT_DATA_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", "site-packages")
_DOCUMENTS_ON_STDIN = re.compile(
    rb'\A\W*<\??\w|\d\|t\||"(eventlang-document|passages|denotations)"'
)


class Input(NamedTuple):
    """A file of rows, a corpus in one file, or one standoff document."""

    path: str
    format: str | None
    is_rows: bool


@dataclass
class Inputs:
    found: list[Input] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Files in folders that might have held events, going by their suffix, but do not."""
    failures: list[Exception] = field(default_factory=list)

    def checked(self) -> list[Input]:
        """The inputs, for a job that needs all of them. Raises the first failure."""
        if self.failures:
            raise self.failures[0]
        return self.found


def find_inputs(
    paths: StrPath | Iterable[StrPath],
    format: str | None = None,
    *,
    column: str | None = None,
    rows_only: bool = False,
) -> Inputs:
    """Each input once, in a stable order. Folders are searched with their subfolders.

    A file that is named is always an input. A path that gives no input is a failure.
    """
    inputs = Inputs()
    seen: set[str] = set()
    for named in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(named)
        in_folder = path != STDIO and os.path.isdir(path)
        matched = False
        for file in _walk(path, inputs.failures.append) if in_folder else [path]:
            try:
                found = _classify(file, format, column, in_folder)
                if found and rows_only and not found.is_rows:
                    if in_folder:
                        continue
                    raise EventlangError(
                        f"{file} is a corpus, with no bracket strings in it; "
                        "`eventlang convert` can write it as rows"
                    )
            except (EventlangError, OSError) as error:
                inputs.failures.append(error)
                matched = True
                continue
            if found is None:
                inputs.skipped.append(file)
                continue
            matched = True
            is_standoff = found.format in _STANDOFF
            key = os.path.splitext(os.path.abspath(file))[0] if is_standoff else _identity(file)
            if key not in seen:
                seen.add(key)
                inputs.found.append(found)
        if not matched:
            kind = "event strings" if rows_only else "events"
            inputs.failures.append(EventlangError(f"{path} holds no file with {kind}"))
    return inputs


def refuse_overwriting(target: StrPath, paths: Iterable[StrPath]) -> None:
    """Raise if `target` is any file that `find_inputs` could come upon under these paths."""
    if os.fspath(target) == STDIO or not os.path.exists(target):
        return
    from eventlang.corpus.formats.detection import files_read

    for path in (os.fspath(each) for each in paths):
        is_folder = os.path.isdir(path)
        files = [path, *_walk(path, lambda _: None)] if is_folder else files_read(path)
        refuse_overwrite(target, files)


def read_inputs(
    inputs: Iterable[Input],
    schema: Schema | None,
    column: str | None,
    on_failure: Callable[[Exception], object],
) -> Iterator[Record]:
    """The records of several files of rows. A file that cannot be read does not stop the rest."""
    for path, format, _ in inputs:
        try:
            yield from read_records(path, format, column=column, schema=schema)
        except (EventlangError, OSError) as error:
            on_failure(error)


def _identity(path: str) -> str:
    return path if path == STDIO else os.path.realpath(path)


def _walk(folder: str, on_error: Callable[[OSError], object]) -> Iterator[str]:
    from eventlang.corpus.formats import SUFFIXES

    visited = {os.path.realpath(folder)}
    for parent, subfolders, names in os.walk(folder, onerror=on_error, followlinks=True):
        wanted = sorted(n for n in subfolders if n[0] != "." and n not in _NOT_DATA_FOLDERS)
        subfolders.clear()
        for name in wanted:
            # A link back up the tree would never end.
            if (real := os.path.realpath(os.path.join(parent, name))) not in visited:
                visited.add(real)
                subfolders.append(name)
        for name in sorted(names):
            if name[0] != "." and suffix(name) in SUFFIXES and not _ABOUT_A_FOLDER.match(name):
                yield os.path.normpath(os.path.join(parent, name))


def _classify(path: str, format: str | None, column: str | None, in_folder: bool) -> Input | None:
    if path != STDIO:
        os.stat(path)
    # A pipe can be read only once, so nothing may sample it.
    if is_pipe(path) and format in (None, "jsonl"):
        if path == STDIO and _stdin_holds_documents():
            return Input(path, None, False)
        return Input(path, format, True)

    from eventlang.corpus import detect_format
    from eventlang.corpus.formats import format_named

    if format is not None:
        chosen = format_named(format)
        if in_folder and suffix(path) not in chosen.suffixes:
            return None
        name: str | None = chosen.name
    else:
        name = detect_format(path)
    if format is not None and name in _ROW_FORMATS:
        return Input(path, "csv" if format.lower() == "csv" else _ROW_FORMATS[name], True)
    # A broken or foreign line of JSON is a faulty row, unless the file says that it is a corpus.
    if name not in (None, "text", "jsonl", *_ROW_FORMATS) or (name == "jsonl" and _is_ours(path)):
        return Input(path, name, False)
    if _holds_events(path, column):
        return Input(path, None, True)
    if in_folder and suffix(path) not in (".jsonl", ".ndjson", ".events"):
        return None
    return Input(path, None, True)


def _holds_events(path: str, column: str | None) -> bool:
    """Whether any of the first rows tries to be an event string, however badly."""
    try:
        for record in islice(read_records(path, column=column), 200):
            if isinstance(record, GraphRecord | StringRecord):
                return True
            is_misfit = isinstance(record, BrokenRecord) and record.diagnostics()[0].code != "limit"
            content = "" if is_misfit else record.events.strip()
            if content in EMPTY_GRAPHS or _NODE.search(content):
                return True
            # Cut off before its first bar; a title in brackets or a citation closes its own.
            if content[:1] == "[" and "]" not in content and content[1:2] not in "'\"":
                return True
    except NoEventsError:
        return False
    return False


def _is_ours(path: str) -> bool:
    with open_text(path) as stream:
        return '"eventlang-document"' in stream.read(1 << 20)


def _stdin_holds_documents() -> bool:
    peek = getattr(sys.stdin and sys.stdin.buffer, "peek", None)
    return bool(peek and _DOCUMENTS_ON_STDIN.search(peek(1).partition(b"\n")[0]))
