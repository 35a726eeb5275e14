"""From one format to another, with an account of everything that did not get across."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from eventlang.corpus.document import Document
from eventlang.corpus.formats import writing
from eventlang.corpus.formats.detection import files_read
from eventlang.corpus.formats.reading import read_documents
from eventlang.corpus.formats.report import WriteReport
from eventlang.corpus.formats.subfolders import parts_of
from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.files import STDIO, StrPath, atomic_folder, refuse_overwrite
from eventlang.schema import Schema

_MAX_PROBLEMS = 1000


@dataclass
class Conversion:
    report: WriteReport
    skipped: list[InputError] = field(default_factory=list)
    warnings: Counter[str] = field(default_factory=Counter)
    """How often each code occurs in the diagnostics of the documents read."""


def convert(
    source: StrPath,
    target: StrPath,
    source_format: str | None = None,
    target_format: str | None = None,
    *,
    skip_invalid: bool = False,
    schema: Schema | None = None,
    progress: Callable[[Iterable[Document]], Iterable[Document]] = iter,
) -> Conversion:
    """Convert a corpus. Unless `skip_invalid` is set, faults raise and nothing is written.

    A corpus's train, devel and test folders become subfolders of a target folder. A single file
    gets them all, and the report counts the split as lost.
    """
    parts = parts_of(source, source_format)
    for path in (source, *parts):
        refuse_overwrite(target, files_read(path, source_format))
    skipped: list[InputError] = []
    warnings: Counter[str] = Counter()

    def sound_documents(*paths: StrPath) -> Iterator[Document]:
        count = 0
        documents = (
            document
            for path in paths
            for document in read_documents(path, source_format, skipped.append, schema=schema)
        )
        for document in progress(documents):
            if skip_invalid or not skipped:
                count += 1
                warnings.update(diagnostic.code for diagnostic in document.diagnostics)
                yield document
            elif len(skipped) >= _MAX_PROBLEMS:
                break
            # After a fault, reading goes on only to report the others with it.
        if skipped and not (skip_invalid and count):
            problems: list[Diagnostic] = [d for error in skipped for d in error.diagnostics]
            raise InputError(problems)
        if not count:
            raise EventlangError(f"{paths[0]} holds no documents")

    chosen = writing.target_format(target, target_format)
    write = partial(writing.write_documents, format=chosen.name, schema=schema)
    if parts and chosen.is_folder and target != STDIO:
        report = WriteReport(chosen.name)
        with atomic_folder(target) as draft:
            for part in parts:
                report.add(write(sound_documents(part), draft / part.relative_to(source)))
    else:
        report = write(sound_documents(*parts) if parts else sound_documents(source), target)
        if len(parts) > 1:
            names = ", ".join(part.relative_to(source).as_posix() for part in parts)
            report.lose(f"which set a document is in ({names})", report.documents)
    return Conversion(report, skipped, warnings)
