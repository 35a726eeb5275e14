"""`eventlang kg build`, `embed` and `evaluate`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from eventlang import kg
from eventlang.cli.common import (
    from_option,
    json_option,
    note,
    out_option,
    print_diagnostics,
    schema_option,
    seed_option,
    skip_invalid_option,
    threshold_option,
)
from eventlang.cli.progress import progress, working
from eventlang.diagnostics import InputError
from eventlang.extras import require_extra
from eventlang.files import STDIO
from eventlang.kg import report, settings
from eventlang.kg.settings import Level
from eventlang.reporting import plural
from eventlang.schema import Schema

if TYPE_CHECKING:
    from eventlang.corpus import Document

_MODEL = click.Choice(list(settings.MODELS), case_sensitive=False)


@contextmanager
def _training() -> Iterator[Callable[[Iterable[int]], Iterable[int]]]:
    """A clock for the seconds that importing takes, and then a bar of epochs."""
    with working("loading PyKEEN") as stop_clock:

        def epochs(numbers: Iterable[int]) -> Iterator[int]:
            stop_clock()
            yield from progress(numbers, "training", "epochs")

        yield epochs


class _Input:
    """Reads documents as the options say, and counts those that it skips."""

    def __init__(
        self, source_format: str | None, schema: Schema | None, skip_invalid: bool
    ) -> None:
        self._format, self._schema = source_format, schema
        self._skipped = 0
        self.on_error = self._skip if skip_invalid else None

    def documents(self, paths: Iterable[str], out: str = STDIO) -> Iterable[Document]:
        from eventlang.corpus import read_documents
        from eventlang.corpus.dataset.sources import find_sources
        from eventlang.run.inputs import refuse_overwriting

        found = [source.path for source in find_sources(paths)]
        refuse_overwriting(out, found)
        read = partial(
            read_documents, format=self._format, on_error=self.on_error, schema=self._schema
        )
        return progress((each for path in found for each in read(path)), unit="documents")

    def note_skipped(self) -> None:
        if self._skipped:
            note(f"Skipped {plural(self._skipped, 'faulty document')}")

    def _skip(self, error: InputError) -> None:
        self._skipped += 1
        print_diagnostics(error.diagnostics)


def _count_option(name: str, default: int, help: str, least: int = 1) -> Callable[[Any], Any]:
    return click.option(
        name, type=click.IntRange(least), default=default, show_default=True, metavar="N", help=help
    )


def _level_option(default: Level) -> Callable[[Any], Any]:
    return click.option(
        "--level",
        type=click.Choice(settings.LEVELS, case_sensitive=False),
        default=default,
        show_default=True,
        help="Link event types to argument types, or named things to each other.",
    )


_paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
_dimension_option = _count_option("--dimension", settings.DIMENSION, "The length of a vector.")
_epochs_option = _count_option("--epochs", settings.EPOCHS, "Passes over the distinct triples.")


@click.group("kg")
def command() -> None:
    """Build knowledge graphs of events, and embed them.

    \b
    Example:
      eventlang kg build events.jsonl --out network.graphml
    """


@command.command()
@_paths_argument
@out_option("FILE", "A .graphml, .tsv or .csv file.  [default: stdout]", default=STDIO)
@click.option(
    "--to",
    "target_format",
    type=click.Choice(settings.GRAPH_FORMATS, case_sensitive=False),
    help="The output's format.  [default: by the suffix of --out; tsv on stdout]",
)
@_level_option("names")
@click.option(
    "--status",
    "statuses",
    type=click.Choice([*settings.STATUSES, "all"], case_sensitive=False),
    multiple=True,
    help="The links between names to keep. May be repeated.  [default: asserted]",
)
@threshold_option
@_count_option("--min-count", 1, "Drop edges that fewer events state.")
@_count_option("--min-documents", 1, "Drop edges that fewer documents state.")
@_count_option("--max-sources", settings.MAX_SOURCES, "The most document ids on an edge.", least=0)
@click.option("--ignore-case", is_flag=True, help="Merge names that differ only in letter case.")
@from_option
@schema_option
@skip_invalid_option
def build(
    paths: tuple[str, ...],
    out: str,
    target_format: str | None,
    level: Level,
    statuses: tuple[str, ...],
    threshold: float | None,
    source_format: str | None,
    schema: Schema | None,
    skip_invalid: bool,
    **options: Any,
) -> None:
    """Turn corpora or extracted events into a network.

    Each edge has its counts and its source documents.

    \b
    Example:
      eventlang kg build events.jsonl --min-documents 2 --out network.graphml
    """
    from eventlang.kg.export import graph_format

    if level == "types" and (statuses or options["ignore_case"]):
        raise click.UsageError("--status and --ignore-case are for --level names")
    target_format = graph_format(out, target_format)
    given = _Input(source_format, schema, skip_invalid)
    graph = kg.build_graph(
        given.documents(paths, out),
        level,
        statuses=settings.STATUSES if "all" in statuses else statuses or [settings.ASSERTED],
        on_error=given.on_error,
        threshold=threshold or 0.0,
        **options,
    )
    kg.write_graph(graph, out, target_format)
    note(report.describe_graph(graph))
    given.note_skipped()


@command.command()
@_paths_argument
@out_option("FILE", "The JSON file of vectors to write.", required=True)
@click.option("--model", type=_MODEL, default="simple", show_default=True, help="What to train.")
@_level_option("types")
@_dimension_option
@_epochs_option
@seed_option
@from_option
@schema_option
@skip_invalid_option
def embed(
    paths: tuple[str, ...],
    out: str,
    level: Level,
    source_format: str | None,
    schema: Schema | None,
    skip_invalid: bool,
    **options: Any,
) -> None:
    """Train vectors for the graph's nodes and roles. Needs the kg extra.

    \b
    Example:
      eventlang kg embed cg13/train --model simple --out vectors.json
    """
    require_extra("kg")
    given = _Input(source_format, schema, skip_invalid)
    triples = kg.count_triples(given.documents(paths, out), level, given.on_error)
    given.note_skipped()
    with _training() as epochs:
        embeddings = kg.embed(triples, progress=epochs, **options)
    embeddings.save(out)
    note(
        f"Embedded {plural(len(embeddings.nodes), 'node')} and "
        f"{plural(len(embeddings.roles), 'role')} from {plural(triples.total(), 'triple')}"
    )


@command.command()
@_paths_argument
@click.option(
    "--test",
    "test_paths",
    multiple=True,
    metavar="PATH",
    help="The test documents. May be repeated.  [default: a fifth of the articles]",
)
@click.option(
    "--model",
    "models",
    type=_MODEL,
    multiple=True,
    help="What to train. May be repeated.  [default: all five]",
)
@_level_option("types")
@_dimension_option
@_epochs_option
@seed_option
@from_option
@schema_option
@skip_invalid_option
@json_option
def evaluate(
    paths: tuple[str, ...],
    test_paths: tuple[str, ...],
    models: tuple[str, ...],
    level: Level,
    seed: int,
    source_format: str | None,
    schema: Schema | None,
    skip_invalid: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare the models with plain counts at link prediction. Needs the kg extra.

    Prints filtered MRR and Hits@1, 3 and 10, on all test triples and on those unseen in training.
    No article of the test set is trained on.

    \b
    Example:
      eventlang kg evaluate cg13/train --test cg13/devel
    """
    require_extra("kg")
    given = _Input(source_format, schema, skip_invalid)
    test = given.documents(test_paths) if test_paths else None
    split = kg.split_triples(
        given.documents(paths), test, level, seed=seed, on_error=given.on_error
    )
    given.note_skipped()
    if split.kept_out:
        note(f"Left out of training: {plural(split.kept_out, 'document')} of test articles")
    with _training() as epochs:
        found = kg.compare_models(
            split.train,
            split.test,
            models or settings.MODELS,
            seed=seed,
            progress=epochs,
            **options,
        )
    print(
        json.dumps(report.evaluations_to_dict(found))
        if as_json
        else report.format_evaluations(found)
    )
