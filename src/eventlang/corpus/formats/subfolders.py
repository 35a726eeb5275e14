"""What lies below a folder: its official parts, and documents that reading it leaves out."""

import os
from collections.abc import Container, Iterable
from pathlib import Path

from eventlang.corpus.dataset.sources import find_sources
from eventlang.corpus.formats import ANNOTATION_SUFFIXES, format_named
from eventlang.corpus.formats.detection import detect_format, files_of
from eventlang.corpus.formats.sources import split_name
from eventlang.files import StrPath
from eventlang.reporting import printable

_MOST_NAMED = 5


def parts_of(source: StrPath, format: str | None) -> list[Path]:
    """The official parts under a folder that has no documents of its own."""
    folder = os.fspath(source)
    if not os.path.isdir(folder):
        return []
    if files_of(folder, format_named(format)) if format else detect_format(folder):
        return []
    parts = [part.path for part in find_sources([folder]) if part.path != Path(folder)]
    if parts:
        remark_on_unread(folder, ANNOTATION_SUFFIXES, parts)
    return parts


def remark_on_unread(folder: str, suffixes: Container[str], read: Iterable[Path] = ()) -> None:
    """Log the subfolders that hold such files, other than those that are `read`."""
    known = set(map(os.path.realpath, read))
    unread = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        if os.path.realpath(parent) in known:
            subfolders.clear()
        elif parent != folder and any(n[0] != "." and split_name(n)[1] in suffixes for n in names):
            subfolders.clear()
            unread.append(printable(parent))
    if unread:
        import logging

        more = f" and {len(unread) - _MOST_NAMED:,} more" if len(unread) > _MOST_NAMED else ""
        named = ", ".join(unread[:_MOST_NAMED])
        logging.getLogger("eventlang").warning("subfolder not read: %s%s", named, more)
