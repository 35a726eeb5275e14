"""Which corpora, and which of their official parts, a list of paths names."""

import re
from collections import Counter
from collections.abc import Iterable
from os import PathLike
from os.path import abspath
from pathlib import Path
from typing import NamedTuple

from eventlang.corpus.formats import STANDOFF_SUFFIXES, SUFFIXES
from eventlang.corpus.formats.sources import split_name, stem_of
from eventlang.diagnostics import EventlangError
from eventlang.files import StrPath

Paths = StrPath | Iterable[StrPath]

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "devel"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# The organisers' own folders, such as BioNLP-ST_2011_genia_devel_data_rev1.
_OFFICIAL_NAME = re.compile(rf"(BioNLP.*?)[-_]({'|'.join(PARTS)})(?:[-_].*)?", re.IGNORECASE)


class Source(NamedTuple):
    corpus: str
    part: str
    """train, devel or test; empty where the corpus has no official parts."""
    path: Path
    file: str = ""
    """The stem, if the path is one file out of a part's folder."""

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.corpus, self.part, self.file)))

    @property
    def is_held_out(self) -> bool:
        return self.part in ("devel", "test")


def find_sources(paths: Paths, with_held_out: bool = False) -> list[Source]:
    """Each path is documents, a corpus with official parts, or a folder of such corpora.

    `with_held_out` adds the devel and test sets that lie beside a training set.
    """
    found: dict[Path, Source] = {}
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        path = Path(given)
        if str(given) != "-" and not path.exists():
            raise EventlangError(f"{given}: no such file or folder")
        for source in _sources_at(path):
            found.setdefault(_identity(source.path), source)
    if with_held_out:
        training = (s for s in found.values() if s.part == "train")
        for part in {Path(abspath(s.path.parent if s.file else s.path)) for s in training}:
            for sibling in _parts_in(part.parent):
                if sibling.is_held_out and sibling.path.is_dir() == part.is_dir():
                    found.setdefault(sibling.path.resolve(), sibling)
    return sorted(found.values(), key=lambda s: (s.corpus, s.is_held_out, s.part, s.path.resolve()))


def labels(sources: list[Source]) -> list[str]:
    """The sources' names, or their paths where names repeat."""
    uses = Counter(source.name for source in sources)
    return [source.name if uses[source.name] == 1 else str(source.path) for source in sources]


def _sources_at(path: Path) -> list[Source]:
    if path.is_dir():
        children = [child for child in sorted(path.iterdir()) if not child.name.startswith(".")]
        folders = [child for child in children if child.is_dir()]
        if parts := _parts_in(path):
            _refuse_strays(path, [child for child in children if not _part_at(child)])
            return parts
        if any(_parts_in(folder) for folder in folders):
            _refuse_strays(path, [child for child in children if child.is_file()])
            return [source for folder in folders for source in _sources_at(folder)]
    absolute = Path(abspath(path))
    if part := _part_at(absolute):
        return [part._replace(path=path)]
    if path.is_dir():
        return [Source(absolute.name, "", path)]
    part = _part_at(absolute.parent) if path.is_file() else None
    # A folder called dev or test is an official part only beside a training set.
    if part and any(other.part == "train" for other in _parts_in(absolute.parents[1])):
        return [part._replace(path=path, file=stem_of(path.name))]
    return [Source(stem_of(path.name), "", path)]


def _identity(path: Path) -> Path:
    """A .txt file is one document with its .ann file, or with its .a1 and .a2 files."""
    suffix = path.suffix.lower()
    if suffix not in STANDOFF_SUFFIXES or not path.is_file():
        return path.resolve()
    is_brat = suffix == ".ann" or (suffix == ".txt" and path.with_suffix(".ann").exists())
    return path.parent.resolve() / f"{path.stem}{'.ann' if is_brat else '.txt'}"


def _refuse_strays(folder: Path, others: list[Path]) -> None:
    """Annotations beside official parts belong to none of them, and must not vanish."""
    for other in others:
        for file in other.iterdir() if other.is_dir() else [other]:
            if file.suffix.lower() in (".a2", ".ann", ".jsonl", ".xml"):
                raise EventlangError(
                    f"{file} is in none of the train, devel and test sets under {folder}; "
                    "name the folders and files to use one by one"
                )


def _parts_in(folder: Path) -> list[Source]:
    return [part for path in folder.iterdir() if (part := _part_at(path))]


def _part_at(path: Path) -> Source | None:
    name = path.name
    if not path.is_dir():
        name, suffix = split_name(name)
        # Neither a document called test.txt nor a script called train.sh is a part.
        if suffix in STANDOFF_SUFFIXES or suffix not in SUFFIXES:
            return None
    if official := _OFFICIAL_NAME.fullmatch(name):
        return Source(official[1], PARTS[official[2].lower()], path)
    part = PARTS.get(name.lower())
    return Source(Path(abspath(path)).parent.name, part, path) if part else None
