"""Download a public corpus from its home into a cache."""

import gzip
import io
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from eventlang.diagnostics import EventlangError
from eventlang.files import StrPath, atomic_folder
from eventlang.hints import did_you_mean, quote

MOST_BYTES = 1 << 30
"""Of the download, and of the files in it."""
MOST_FILES = 100_000
_LONGEST_PATH = 255
_CHUNK = 1 << 16
_LONGEST_READ = 1 << 20
"""Above the buffer that tarfile reads a file through."""
_TIMEOUT_SECONDS = 30


class Home(NamedTuple):
    url: str
    licence: str
    parts: Mapping[str, str]
    """Where each folder of the archive goes, both relative to their top folder."""


def _open_bio_corpora(
    repository: str, licence: str, parts: Mapping[str, str] | None = None
) -> Home:
    official = {f"original-data/{part}": part for part in ("train", "devel", "test")}
    url = f"https://github.com/openbiocorpora/{repository}/archive/HEAD.tar.gz"
    return Home(url, licence, parts or official)


_GENIA = "GENIA Project License: annotations under CC BY 3.0"
_SHARE_ALIKE = "annotations under CC BY-SA 3.0"

HOMES = {
    "ge08": _open_bio_corpora("genia-event", _GENIA, {"original-data/GENIAcorpus_event": "train"}),
    "ge11": _open_bio_corpora(
        "bionlp-st-2011-ge",
        "BioNLP Shared Task 2011 terms: non-profit research; commercial use needs permission",
    ),
    "epi11": _open_bio_corpora("bionlp-st-2011-epi", _GENIA),
    "id11": _open_bio_corpora("bionlp-st-2011-id", _GENIA),
    "ge13": _open_bio_corpora("bionlp-st-2013-ge", "annotations under CC BY 3.0"),
    "cg13": _open_bio_corpora("bionlp-st-2013-cg", _SHARE_ALIKE),
    "pc13": _open_bio_corpora("bionlp-st-2013-pc", _SHARE_ALIKE),
    "gro13": _open_bio_corpora("bionlp-st-2013-gro", _SHARE_ALIKE),
    "mlee": Home(
        "https://www.nactem.ac.uk/MLEE/MLEE-1.0.2-rev1.tar.gz",
        "CC BY-NC-SA 3.0: non-commercial use only",
        {
            "standoff/development/train": "train",
            "standoff/development/test": "devel",
            "standoff/test/test": "test",
        },
    ),
}


def home_of(name: str) -> Home:
    if name.lower() not in HOMES:
        hint = did_you_mean(name.lower(), HOMES) or f"choose from {', '.join(HOMES)}"
        raise EventlangError(f"no corpus is called {name!r}; {hint}")
    return HOMES[name.lower()]


def fetch_corpus(
    name: str, cache: StrPath | None = None, mirror: str | None = None, progress: bool = False
) -> Path:
    """The corpus's folder, with its official parts inside. Downloads it unless it is cached.

    `cache` defaults to EVENTLANG_CACHE, then to the system's cache folder. `mirror`, or
    EVENTLANG_MIRROR, is a URL under which a copy of each archive lies as NAME.tar.gz.
    """
    import pooch

    home, name = home_of(name), name.lower()
    root = Path(cache or os.environ.get("EVENTLANG_CACHE") or pooch.os_cache("eventlang"))
    target = root / "corpora" / name
    if target.is_dir() and any(target.iterdir()):
        return target
    mirror = mirror or os.environ.get("EVENTLANG_MIRROR")
    url = f"{mirror.rstrip('/')}/{name}.tar.gz" if mirror else home.url
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=root) as scratch:
        archive = Path(scratch, "archive")
        download = pooch.HTTPDownloader(
            progress, _CHUNK, timeout=_TIMEOUT_SECONDS, hooks={"response": _check_announced_size}
        )
        try:
            with _Download(io.FileIO(archive, "w")) as file:
                download(url, file, None)
        except (OSError, ValueError) as error:
            raise EventlangError(f"could not download {url}: {error}") from error
        try:
            with atomic_folder(target) as folder:
                _unpack(archive, home, folder)
        except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
            raise EventlangError(f"{url} is not a usable archive of {name}: {error}") from error
    return target


def licence_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("LICEN*")) + sorted(folder.glob("*/LICEN*"))


def _check_download(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES:,} bytes")


def _check_announced_size(response: Any, **_: object) -> None:
    _check_download(int(response.headers.get("content-length", 0)))


class _Download(io.BufferedWriter):
    """A server need not announce the size, or keep to it."""

    def write(self, chunk: Any) -> int:
        _check_download(self.tell() + len(chunk))
        return super().write(chunk)


class _Contents(gzip.GzipFile):
    """tarfile reads a header whole, at any length that it claims, and counts it in no size."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _LONGEST_READ or self.tell() > 2 * MOST_BYTES:
            raise ValueError("its headers or its padding are too long")
        return super().read(size)


def _members(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    size = 0
    for count, member in enumerate(iter(archive.next, None), 1):
        archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
        size += member.size
        if count > MOST_FILES:
            raise ValueError(f"it holds over {MOST_FILES:,} files and folders")
        if size > MOST_BYTES:
            raise ValueError(f"it holds over {MOST_BYTES:,} bytes")
        if len(member.name) > _LONGEST_PATH:
            raise ValueError(f"it holds the overlong name {quote(member.name)}")
        yield member


def _unpack(archive: Path, home: Home, folder: Path) -> None:
    """Copy plain files only, and each to a name of our making, so none lands outside."""
    documents = 0
    with _Contents(archive) as contents, tarfile.open(fileobj=contents, mode="r:") as members:
        for member in _members(members):
            path = PurePosixPath(member.name)
            if path.is_absolute() or ".." in path.parts or {"\\", ":"} & set(path.name):
                raise ValueError(f"it holds the unsafe name {member.name!r}")
            place = _place(PurePosixPath(*path.parts[1:]), home)
            if place is None or member.isdir():
                continue
            content = members.extractfile(member) if member.isfile() else None
            if content is None:
                raise ValueError(f"{member.name!r} is not a plain file")
            target = folder / place
            if target.exists():
                raise ValueError(f"it holds two files for {place.as_posix()!r}")
            target.parent.mkdir(exist_ok=True)
            with target.open("xb") as copy:
                shutil.copyfileobj(content, copy, _CHUNK)
            documents += len(place.parts) > 1
        # tarfile stops before gzip's checksum, and takes a damaged header for the end.
        while contents.read(_CHUNK):
            pass
    if not documents:
        raise ValueError(f"it has no files under {', '.join(home.parts)}")


def _place(path: PurePosixPath, home: Home) -> Path | None:
    if path.name.startswith("."):
        return None
    for source, part in home.parts.items():
        if path.is_relative_to(source):
            return Path(part, path.name)
    is_notice = len(path.parts) == 1 and path.name.upper().startswith(("LICEN", "README"))
    return Path(path.name) if is_notice else None
