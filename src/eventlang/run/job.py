"""A whole extraction job, from a corpus on disk to a target that is written whole."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from eventlang.corpus import Document, WriteReport, read_documents, write_documents
from eventlang.corpus.formats import STANDOFF_SUFFIXES
from eventlang.corpus.formats.detection import files_read
from eventlang.corpus.formats.writing import target_format
from eventlang.diagnostics import Diagnostic, EventlangError, InputError
from eventlang.extras import require_extra
from eventlang.files import STDIO, StrPath, atomic_write, display_name, refuse_overwrite, suffix
from eventlang.reporting import plural
from eventlang.run.extractor import Extractor, Progress, check_threshold, check_workers
from eventlang.run.journal import open_journal
from eventlang.run.loader import ModelLoader
from eventlang.run.pools import most_useful_jobs
from eventlang.run.shards import SHARD_CHARACTERS
from eventlang.schema import Schema
from eventlang.version import __version__

_ENTITY_SAMPLE = 2_000_000
"""How many characters of the input may pass without a usable given entity."""


@dataclass
class JobReport:
    documents: int = 0
    events: int = 0
    unreadable: int = 0
    """Faults of the input, each of which cost a document or a file."""
    incomplete: int = 0
    """Documents that were written although the model failed on some of their text."""
    warnings: Counter[str] = field(default_factory=Counter)
    """How often each code came up."""
    written: WriteReport | None = None


def extract_corpus(
    model: ModelLoader,
    source: StrPath,
    target: StrPath = STDIO,
    *,
    source_format: str | None = None,
    to: str | None = None,
    given_entities: bool = False,
    threshold: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    on_problem: Callable[[Diagnostic], object] = lambda problem: None,
    progress: Progress | None = None,
) -> JobReport:
    """What `eventlang extract` does. Without `jobs`, it suits the input and the machine.

    `progress` is first called, with zeros, once the model is loaded.
    """
    check_workers(jobs, scheduler)
    check_threshold(threshold)
    refuse_overwrite(target, files_read(source, source_format))
    to = _checked_target(source, target, to)
    resumable = _is_resumable(target)
    if resume and not resumable:
        raise EventlangError("--resume needs --out, naming a file or a folder")
    report = JobReport()

    def unreadable(error: InputError) -> None:
        report.unreadable += 1
        for problem in error.diagnostics:
            on_problem(problem)

    documents = _encodable(read_documents(source, source_format, unreadable), unreadable)
    head, documents = _peek(documents, _ENTITY_SAMPLE, lambda document: bool(document.text.strip()))
    if not any(document.text.strip() for document in head):
        if report.unreadable:
            return report
        raise EventlangError(f"{display_name(source)} holds no text to extract events from")
    if given_entities:
        documents = _with_given_entities(documents, source)
    if not scheduler:
        require_extra("model")
        if jobs is None:
            jobs, documents = _choose_jobs(documents, model.device)

    with ExitStack() as stack:
        journal = None
        if resumable:
            settings = model.settings() | {
                "eventlang's version": __version__,
                "--given-entities": given_entities,
                "--threshold": threshold,
            }
            journal = stack.enter_context(open_journal(Path(target).resolve(), settings, resume))
            if resume:
                done = plural(len(journal.shard_numbers()), "finished shard")
                logging.getLogger("eventlang").warning("resuming with %s", done)
        extractor = stack.enter_context(Extractor(model, jobs or 1, scheduler))
        if progress:
            progress(0, 0)
        if given_entities:
            documents = _with_known_types(documents, extractor.schema)
        results = extractor.stream(
            documents,
            given_entities=given_entities,
            threshold=threshold,
            progress=progress,
            journal=journal,
        )
        results = _counted(results, report, on_problem)
        if journal is None:
            report.written = write_documents(results, target, to, schema=extractor.schema)
        else:
            # A writer that is killed leaves its draft behind, so the long part goes elsewhere.
            spool = journal.empty_scratch() / "documents.jsonl"
            written = write_documents(results, spool, "jsonl")
            extractor.close()
            report.written = _publish(spool, written, target, to, extractor.schema)
    return report


def _checked_target(source: StrPath, target: StrPath, to: str | None) -> str:
    """The target's format. What can be seen to be wrong is refused now, not hours later."""
    format = target_format(target, to)
    if format.is_folder and os.fspath(target) == STDIO:
        raise EventlangError(f"{format.name} is a folder of files; name it with --out")
    if format.is_folder and os.path.exists(target) and not os.path.isdir(target):
        raise EventlangError(f"{target} is a file, but {format.name} needs a folder")
    if format.is_folder and suffix(source) in STANDOFF_SUFFIXES:
        refuse_overwrite(target, [Path(source).parent])
    return format.name


def _is_resumable(target: StrPath) -> bool:
    name = os.fspath(target)
    if name in (STDIO, "/dev/stdout"):
        return False
    return os.path.isfile(name) or os.path.isdir(name) or not os.path.exists(name)


def _encodable(
    documents: Iterable[Document], on_error: Callable[[InputError], None]
) -> Iterator[Document]:
    """JSON can spell half a character, on which the writer would end the whole job."""
    for document in documents:
        try:
            "".join([document.id, document.text, *chain(*document.metadata.items())]).encode()
        except UnicodeEncodeError as error:
            code = ord(error.object[error.start])
            message = f"document {document.id!r} holds U+{code:04X}, half of a character"
            on_error(InputError([Diagnostic("encoding", "error", message, path=document.path)]))
        else:
            yield document


def _peek(
    documents: Iterator[Document],
    characters: int,
    found: Callable[[Document], bool] = lambda document: False,
) -> tuple[list[Document], Iterator[Document]]:
    """The first documents, until one is `found` or there is enough text; and all of them."""
    head = []
    for document in documents:
        head.append(document)
        characters -= len(document.text) + 1
        if characters <= 0 or found(document):
            break
    return head, chain(head, documents)


def _choose_jobs(
    documents: Iterator[Document], device: str | None
) -> tuple[int, Iterator[Document]]:
    """A worker takes seconds to start, so it must have a full shard to do."""
    most = most_useful_jobs(device)
    head, documents = _peek(documents, most * SHARD_CHARACTERS)
    shards = sum(len(document.text) + 1 for document in head) // SHARD_CHARACTERS
    return max(1, min(most, shards)), documents


def _with_given_entities(documents: Iterator[Document], source: StrPath) -> Iterator[Document]:
    head, documents = _peek(documents, _ENTITY_SAMPLE, lambda d: bool(d.given_entities))
    if not head[-1].given_entities:
        raise EventlangError(
            f"{display_name(source)} has no given entities ({plural(len(head), 'document')} "
            "read). They come from .a1 files, PubTator and the like; without --given-entities, "
            "the model finds the entities itself"
        )
    return documents


def _with_known_types(documents: Iterator[Document], schema: Schema) -> Iterator[Document]:
    def usable(document: Document) -> bool:
        return any(entity.type in schema.entities for entity in document.given_entities)

    head, documents = _peek(documents, _ENTITY_SAMPLE, usable)
    if not usable(head[-1]):
        types = {entity.type for document in head for entity in document.given_entities}
        raise EventlangError(
            f"the model's schema has none of the given entity types ({', '.join(sorted(types))}); "
            f"its types are {', '.join(sorted(schema.entities))}. "
            "Rename them in the input, or leave out --given-entities"
        )
    return documents


def _counted(
    documents: Iterable[Document], report: JobReport, on_problem: Callable[[Diagnostic], object]
) -> Iterator[Document]:
    for document in documents:
        report.documents += 1
        report.events += len(document.events)
        report.incomplete += any(problem.severity == "error" for problem in document.diagnostics)
        for problem in document.diagnostics:
            if problem.severity == "warning":
                report.warnings[problem.code] += 1
            on_problem(problem._replace(path=document.path))
        yield document


def _publish(
    spool: Path, written: WriteReport, target: StrPath, to: str, schema: Schema
) -> WriteReport:
    if to != "jsonl":
        return write_documents(read_documents(spool, "jsonl"), target, to, schema=schema)
    with spool.open(encoding="utf-8", newline="") as lines, atomic_write(target) as file:
        shutil.copyfileobj(lines, file)
    return written
