"""Checking files of rows and whole corpora, for every problem in one run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from eventlang.diagnostics import Diagnostic, EventlangError, InputError, Severity
from eventlang.files import STDIO, StrPath, open_text
from eventlang.records import Layout, Record, open_rows
from eventlang.run.inputs import Input, find_inputs
from eventlang.run.ordered import ordered_map
from eventlang.schema import Schema
from eventlang.schemas.check import type_fault

if TYPE_CHECKING:
    from eventlang.corpus import Document, EventAnnotation, Mention


# Large enough to hide the cost of a hand-over, small enough to keep memory flat.
_BATCH_CHARACTERS = 1_000_000
_BATCH_ROWS = 5_000
_BATCH_DOCUMENTS = 25


@dataclass
class Findings[T]:
    """What one part of the input gave."""

    problems: list[T] = field(default_factory=list)
    counts: Counter[tuple[str, Severity]] = field(default_factory=Counter)
    rows: int = 0
    documents: int = 0
    failures: list[Exception] = field(default_factory=list)
    """Why files could not be checked to their end."""

    def add_totals(self, other: Findings[T]) -> None:
        """Take over all but the problems themselves."""
        self.counts.update(other.counts)
        self.rows += other.rows
        self.documents += other.documents
        self.failures += other.failures

    def count(self, severity: Severity) -> int:
        return sum(count for (_, each), count in self.counts.items() if each == severity)


class _Rows(NamedTuple):
    layout: Layout
    lines: list[int]
    sources: list[str]


_Task = _Rows | list[Input] | Exception


@dataclass(frozen=True)
class Validator[T]:
    """`present` makes a problem of a diagnostic and its source line. It runs in the workers."""

    present: Callable[[Diagnostic, str | None], T]
    schema: Schema | None = None
    ignore: Collection[str] = ()
    column: str | None = None

    def check(self, inputs: Iterable[Input], jobs: int = 1) -> Iterator[Findings[T]]:
        """The findings part by part, in file order whatever the number of jobs."""
        inputs = list(inputs)
        # Only this process has stdin.
        jobs = 1 if any(each.path == STDIO and not each.is_rows for each in inputs) else jobs
        return ordered_map(self._run, self._tasks(inputs), jobs)

    def check_records(self, records: Iterable[Record]) -> Findings[T]:
        findings: Findings[T] = Findings()
        schema = self.schema
        for record in records:
            findings.rows += 1
            if diagnostics := record.diagnostics(schema):
                lines = record.source_lines()
                for diagnostic in diagnostics:
                    self._note(findings, diagnostic, lines[diagnostic.line - record.line])
        return findings

    def _tasks(self, inputs: list[Input]) -> Iterator[_Task]:
        for is_rows, group in groupby(inputs, key=lambda each: each.is_rows):
            if is_rows:
                for each in group:
                    yield from self._row_batches(each)
            else:
                while batch := list(islice(group, _BATCH_DOCUMENTS)):
                    yield batch

    def _row_batches(self, file: Input) -> Iterator[_Task]:
        lines: list[int] = []
        sources: list[str] = []
        size = 0
        failure = None
        try:
            with open_rows(file.path, file.format, column=self.column, schema=self.schema) as found:
                layout, rows = found
                for line, source, is_data in rows:
                    if is_data:
                        lines.append(line)
                        sources.append(source)
                        size += len(source)
                        if size > _BATCH_CHARACTERS or len(lines) == _BATCH_ROWS:
                            yield _Rows(layout, lines, sources)
                            lines, sources, size = [], [], 0
        except (EventlangError, OSError) as error:
            failure = error
        if lines:
            yield _Rows(layout, lines, sources)
        if failure:
            yield failure

    def _run(self, task: _Task) -> Findings[T]:
        if isinstance(task, _Rows):
            return self.check_records(
                map(task.layout.record, task.lines, task.sources, strict=True)
            )
        if isinstance(task, Exception):
            return Findings(failures=[task])
        findings: Findings[T] = Findings()
        for corpus in task:
            try:
                self._check_corpus(corpus, findings)
            except (EventlangError, OSError) as error:
                findings.failures.append(error)
        return findings

    def _check_corpus(self, corpus: Input, findings: Findings[T]) -> None:
        from eventlang.corpus import read_documents

        # Only standoff lines are short, and few, enough to be worth showing.
        lines_of = lru_cache(_read_lines) if corpus.format in ("standoff", "brat") else None

        def note(diagnostics: Iterable[Diagnostic]) -> None:
            findings.documents += 1
            for each in diagnostics:
                lines = lines_of(each.path) if lines_of and each.path else {}
                self._note(findings, each, lines.get(each.line))

        def note_error(error: InputError) -> None:
            note(error.diagnostics)

        for document in read_documents(corpus.path, corpus.format, note_error):
            note(validate_document(document, self.schema))

    def _note(self, findings: Findings[T], diagnostic: Diagnostic, source: str | None) -> None:
        if diagnostic.code not in self.ignore:
            findings.counts[diagnostic.code, diagnostic.severity] += 1
            findings.problems.append(self.present(diagnostic, source))


def validate_files(
    paths: StrPath | Iterable[StrPath],
    schema: Schema | None = None,
    *,
    ignore: Collection[str] = (),
    format: str | None = None,
    column: str | None = None,
    jobs: int = 1,
) -> Iterator[Diagnostic]:
    """Every problem in the files and folders, in order. Raises if a file cannot be read."""
    inputs = find_inputs(paths, format, column=column).checked()
    for findings in Validator(_as_is, schema, ignore, column).check(inputs, jobs):
        yield from findings.problems
        if findings.failures:
            raise findings.failures[0]


def validate_document(document: Document, schema: Schema | None) -> list[Diagnostic]:
    """The reader's warnings, and each breach of the schema at its annotation's file and line."""
    found = [each._replace(path=each.path or document.path) for each in document.diagnostics]
    if schema is None:
        return found

    def add(problem: Diagnostic, annotation: EventAnnotation | Mention) -> None:
        # Without a line of its own, an annotation is known only by its document and id.
        owner = annotation.id if document.files else f"{document.id} {annotation.id}"
        path, message = document.file_of(annotation), f"{owner}: {problem.message}"
        found.append(problem._replace(message=message, path=path, line=annotation.line))

    # An entity in no event breaks no event, and may come from a tagger with types of its own.
    used = {target for event in document.events for _, target in event.arguments}
    for entity in document.entities:
        is_spare = entity.id not in used and entity.type not in schema.events
        if is_spare and (problem := type_fault(schema, entity.type, is_event=False)):
            add(problem._replace(severity="warning"), entity)
    for event in document.events:
        for problem in schema.check_event(document.event_nodes[event.id]):
            add(problem, event)
    return found


def _as_is(diagnostic: Diagnostic, source: str | None) -> Diagnostic:
    return diagnostic


def _read_lines(path: str) -> dict[int, str]:
    try:
        with open_text(path) as stream:
            return {number: line.rstrip("\r\n") for number, line in enumerate(stream, 1)}
    except EventlangError, OSError:
        return {}
