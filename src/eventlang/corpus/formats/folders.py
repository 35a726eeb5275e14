"""Writing a file or three per document, without harm to what a folder already holds."""

import filecmp
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from eventlang.corpus.document import Document
from eventlang.corpus.formats import ANNOTATION_SUFFIXES
from eventlang.corpus.formats.report import WriteReport
from eventlang.corpus.formats.sources import list_files, split_name
from eventlang.diagnostics import EventlangError

Files = dict[str, str]
"""The content of a document's annotation files, by suffix."""

# Separators, what Windows forbids, and a leading dot, which hides a file from readers.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.')
_MAX_STEM_BYTES = 240


def write_folder(
    documents: Iterable[tuple[Document, Files]], target: str, report: WriteReport
) -> None:
    """Write everything aside first, and move it in only once all of it is known to be safe."""
    if target == "-":
        raise EventlangError(f"{report.format} is a folder of files, so it cannot go to stdout")
    folder = Path(target).resolve()
    if folder.exists() and not folder.is_dir():
        raise EventlangError(f"{target} is a file, but {report.format} needs a folder")
    # The nearest folder that exists is on the right file system, so that moving is renaming.
    home = next(place for place in (folder, *folder.parents) if place.is_dir())
    with tempfile.TemporaryDirectory(prefix=".eventlang-", dir=home) as scratch:
        staged = Path(scratch, "files")
        staged.mkdir()
        for document, files in documents:
            _stage(document, files, str(staged), report)
        if folder.exists():
            _merge(staged, folder, target, report)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)


def _stage(document: Document, files: Files, folder: str, report: WriteReport) -> None:
    stem = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", document.id) or "_"
    if stem != document.id:
        report.change("document ids escaped to make file names")
    if len(stem.encode()) > _MAX_STEM_BYTES:
        raise EventlangError(f"the document id {document.id[:60]!r}... is too long for a file name")
    # Readers take a leading U+FEFF for a byte-order mark, so one that is text needs another.
    mark = "\ufeff" if document.text.startswith("\ufeff") else ""
    for suffix, content in {"txt": mark + document.text, **files}.items():
        try:
            with open(f"{folder}/{stem}.{suffix}", "xb") as file:
                file.write(content.encode())
        except FileExistsError:
            raise EventlangError(
                f"two documents would both be written as {stem}.txt; give them different ids, "
                "or write JSON Lines"
            ) from None


def _merge(staged: Path, folder: Path, target: str, report: WriteReport) -> None:
    new, old = set(list_files(str(staged))), set(list_files(str(folder)))
    annotation_files = {name for name in old if split_name(name)[1] in ANNOTATION_SUFFIXES}
    if stale := sorted(annotation_files - new):
        raise EventlangError(
            f"{target} holds annotation files that would be mixed in with the new ones "
            f"({_some(stale)}); remove them or choose another folder"
        )
    annotated = {split_name(name)[0] for name in annotation_files}
    unrelated = [
        name
        for name in sorted(new)
        if (folder / name).is_dir()
        or (
            name in old
            and split_name(name)[0] not in annotated
            and not filecmp.cmp(staged / name, folder / name, shallow=False)
        )
    ]
    if unrelated:
        raise EventlangError(
            f"{target} holds other files under names that are needed ({_some(unrelated)}); "
            "remove them or choose another folder"
        )
    for name in new:
        os.replace(staged / name, folder / name)
    report.change("files replaced in the target folder", len(new & old))
    others = sum(split_name(name)[1] == ".txt" for name in old - new)
    report.change("other .txt files in the target folder, which will read as documents", others)


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
