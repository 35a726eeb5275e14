"""Reading text, and writing files and folders whole or not at all."""

import gzip
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from eventlang.diagnostics import EventlangError

StrPath = str | os.PathLike[str]
STDIO = "-"

_SKIPPED_AT_ONCE = 1 << 20


def display_name(path: StrPath) -> str:
    """The path as messages show it."""
    name = os.fspath(path)
    return "<stdin>" if name == STDIO else name


def suffix(path: StrPath) -> str:
    """The suffix in lower case, looking past `.gz`: `.tsv` for `Train.TSV.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


def is_pipe(path: StrPath) -> bool:
    """Whether the path is stdin, a pipe or a device: what can be read only once."""
    if os.fspath(path) in (STDIO, "/dev/stdin"):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def is_gzip(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


class _CountedBytes(io.BufferedIOBase):
    """Counts the lines that pass, since a decoding error knows only the block that it is in."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._line_end = b"\r"
        self._lines = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        return self._counted(self._source.read(size))

    def read1(self, size: int = -1, /) -> bytes:
        return self._counted(self._source.read1(size))

    def line_of(self, error: UnicodeDecodeError) -> int:
        return self._lines - error.object.count(self._line_end, error.start) + 1

    def _counted(self, block: bytes) -> bytes:
        # CR ends lines only in a file that has no LF.
        if self._line_end == b"\r" and b"\n" in block:
            self._line_end, self._lines = b"\n", 0
        self._lines += block.count(self._line_end)
        return block


@contextmanager
def open_text(path: StrPath, *, keep_bom: bool = False) -> Iterator[TextIO]:
    """Read UTF-8 with line ends as they are. `-` is stdin, and `.gz` is unpacked."""
    try:
        with _open_bytes(path) as source:
            counted: Any = _CountedBytes(source)
            yield io.TextIOWrapper(counted, "utf-8" if keep_bom else "utf-8-sig", newline="")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(errors="ignore")
        before = before.replace("\r", "\n").rpartition("\n")[2][-30:]
        raise EventlangError(
            f"{display_name(path)}:{counted.line_of(error)}: the file is not UTF-8 text "
            f"(byte 0x{error.object[error.start]:02x}{before and f' after {before!r}'}); "
            "save it as UTF-8"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        if not is_gzip(path):
            raise
        raise EventlangError(f"{display_name(path)} is not a whole gzip file: {error}") from None


def bounded_lines[T](stream: TextIO, limit: int, cut: Callable[[str], T]) -> Iterator[str | T]:
    """The lines. One of over `limit` characters is never held whole: `cut(its start)` comes."""
    read = stream.readline
    line = read(limit + 1)
    while line:
        if len(line) <= limit:
            yield line
            line = read(limit + 1)
            continue
        stand_in, line = cut(line), line[-1]
        yield stand_in
        while line and line[-1] not in "\r\n":
            line = read(min(limit, _SKIPPED_AT_ONCE))
        # A read may stop between the two characters of CRLF.
        last, line = line[-1:], read(limit + 1)
        if (last, line) == ("\r", "\n"):
            line = read(limit + 1)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[TextIO]:
    """Write UTF-8 that replaces `path` once the block ends well. `-` is stdout.

    Line ends are written as given, `.gz` is packed, and missing parent folders are made.
    A file that is replaced keeps its mode, and a symbolic link stays one.
    """
    if os.fspath(path) in (STDIO, "/dev/stdout"):
        sys.stdout.flush()
        with _borrowed(sys.stdout.buffer) as stream:
            yield stream
        return
    if os.path.isdir(path):
        raise EventlangError(f"{path} is a folder; name a file to write")
    if is_pipe(path):
        # A device or pipe, such as /dev/null, must be written to and never replaced.
        with _open_for_writing(Path(path), is_gzip(path)) as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    with _scratch_beside(target) as scratch:
        draft = scratch / "new"
        with _open_for_writing(draft, is_gzip(path)) as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def atomic_folder(path: StrPath) -> Iterator[Path]:
    """Give an empty folder that becomes `path` once the block ends well.

    A folder that already holds files is refused: mixing old and new files gives wrong results,
    and deleting the old ones loses data.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_dir():
        raise EventlangError(f"{path} is a file; name a folder to write")
    if target.is_dir() and any(target.iterdir()):
        raise EventlangError(f"{path} already holds files; name a new folder, or remove it first")
    with _scratch_beside(target) as scratch:
        draft = scratch / "new"
        draft.mkdir()
        yield draft
        if not target.exists():
            draft.rename(target)
        else:
            # The empty folder may be a mount point or a shell's working folder, so it stays.
            for entry in sorted(draft.iterdir()):
                shutil.move(entry, target)


def refuse_overwrite(target: StrPath, sources: Iterable[StrPath]) -> None:
    """Raise if writing `target` would replace one of the inputs."""
    if os.fspath(target) != STDIO and os.path.exists(target):
        for source in sources:
            if os.path.exists(source) and os.path.samefile(source, target):
                raise EventlangError(f"{target} is an input; name another place to write")


def _open_bytes(path: StrPath) -> AbstractContextManager[Any]:
    if os.fspath(path) != STDIO:
        return gzip.open(path) if is_gzip(path) else open(path, "rb")
    if sys.stdin is None:
        raise EventlangError("stdin is closed")
    return nullcontext(sys.stdin.buffer)


@contextmanager
def _borrowed(buffer: Any) -> Iterator[TextIO]:
    """Text over a standard stream, which stays open afterwards."""
    stream = io.TextIOWrapper(buffer, encoding="utf-8", newline="")
    try:
        yield stream
    finally:
        if not buffer.closed:
            stream.detach()


@contextmanager
def _open_for_writing(path: Path, packed: bool) -> Iterator[TextIO]:
    with ExitStack() as stack:
        raw: Any = stack.enter_context(path.open("wb"))
        if packed:
            # With no name or time in the header, equal text gives equal bytes.
            raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(raw, encoding="utf-8", newline=""))


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """A hidden folder on the target's file system, from which a rename is atomic."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".eventlang-", dir=target.parent)
    except OSError as error:
        raise EventlangError(f"cannot write {target}: {error.strerror}") from None
    with scratch as folder:
        yield Path(folder)
