"""The one way in for documents of every format."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator

from eventlang.corpus.checks import check_document
from eventlang.corpus.document import Document
from eventlang.corpus.formats import FORMATS, format_named
from eventlang.corpus.formats.detection import detect_format, files_of
from eventlang.corpus.formats.sources import unreadable
from eventlang.corpus.formats.subfolders import remark_on_unread
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import display_name
from eventlang.schema import Schema


def read_documents(
    path: str | os.PathLike[str],
    format: str | None = None,
    on_error: Callable[[InputError], object] | None = None,
    *,
    schema: Schema | None = None,
) -> Iterator[Document]:
    """Stream the checked documents of a file, a folder or stdin (`-`), in a stable order.

    A faulty document raises `InputError`. With `on_error` it is handed over and skipped instead.
    Subfolders are not read: they are usually splits that must stay apart. Those with documents
    are logged. `schema` is for formats with event strings, which are parsed under it.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"read_documents takes a path, not a {type(path).__name__}")
    path = os.fspath(path)
    if path != "-" and not os.path.exists(path):
        raise EventlangError(f"{path}: no such file or folder")
    is_stream = path == "-" or not (os.path.isfile(path) or os.path.isdir(path))
    return _sift((_read_stream if is_stream else _read)(path, format, schema), on_error)


def _sift(
    items: Iterator[Document | InputError], on_error: Callable[[InputError], object] | None
) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Document):
            yield item
        elif on_error is None:
            raise item
        else:
            on_error(item)


def _read(path: str, name: str | None, schema: Schema | None) -> Iterator[Document | InputError]:
    name = name or detect_format(path)
    if name is None:
        raise _nothing_to_read(path)
    format = format_named(name)
    if format.name in ("standoff", "brat") or not os.path.isdir(path):
        sources = [path]
    else:
        sources = files_of(path, format)
    options = [schema] if format.has_strings else []
    is_empty = True
    for source in sources:
        try:
            for item in format.module.read(source, *options):
                is_empty = False
                problems = isinstance(item, Document) and check_document(item)
                yield InputError(problems) if problems else item
        except InputError as error:
            is_empty = False
            yield error
        except (OSError, EventlangError) as error:
            # One unreadable file of many is a faulty document; the only file is a failed job.
            if source == path:
                raise
            is_empty = False
            yield unreadable(source, error)
    if is_empty and os.path.isdir(path) and (not sources or format.is_folder):
        raise _nothing_to_read(path)
    if os.path.isdir(path):
        remark_on_unread(path, format.suffixes)


def _read_stream(
    path: str, name: str | None, schema: Schema | None
) -> Iterator[Document | InputError]:
    """A pipe can be read only once, so it is copied to a file before its format is told."""
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "stdin")
        with open(copy, "wb") as file:
            if path == "-":
                shutil.copyfileobj(sys.stdin.buffer, file)
            else:
                with open(path, "rb") as pipe:
                    shutil.copyfileobj(pipe, file)
        format = format_named(name or detect_format(copy) or "text")
        if format.name in ("standoff", "brat"):
            raise EventlangError(f"{format.name} is several files, so it cannot come from a pipe")
        try:
            for item in _read(copy, format.name, schema):
                if isinstance(item, Document):
                    item.path = path
                    yield item
                else:
                    yield InputError(problem._replace(path=path) for problem in item.diagnostics)
        except EventlangError as error:
            raise EventlangError(str(error).replace(copy, display_name(path))) from None


def _nothing_to_read(path: str) -> EventlangError:
    if not os.path.isdir(path):
        return EventlangError(
            f"cannot tell the format of {path}; name it with --from: {', '.join(FORMATS)}"
        )
    inner = sorted(e.path for e in os.scandir(path) if e.is_dir() and e.name[0] != ".")
    advice = f"; name one of its subfolders: {', '.join(inner[:6])}" if inner else ""
    return EventlangError(f"{path} holds no documents{advice}")
