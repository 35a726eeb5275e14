"""`eventlang extract`."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from eventlang.cli.common import (
    device_option,
    from_option,
    note,
    out_option,
    precision_option,
    print_diagnostics,
    threshold_option,
)
from eventlang.cli.progress import counting, working
from eventlang.diagnostics import Diagnostic
from eventlang.files import STDIO
from eventlang.reporting import plural
from eventlang.run.extractor import Progress
from eventlang.run.job import JobReport, extract_corpus
from eventlang.run.loader import ModelLoader

_WARNINGS_SHOWN = 5
"""For each code. JSON Lines output holds them all."""
_LOG_SECONDS = 60


@click.command("extract")
@click.argument("model")
@click.argument("source", metavar="INPUT")
@out_option("TARGET", "The file or folder to write.  [default: JSON Lines on stdout]", default="-")
@click.option(
    "--to",
    metavar="FORMAT",
    help="The output's format, as for `convert`.  "
    "[default: by TARGET's suffix; standoff for a folder]",
)
@from_option
@click.option(
    "--given-entities", is_flag=True, help="Keep the input's entities, and build events on them."
)
@threshold_option
@click.option(
    "--beams", type=click.IntRange(min=1), metavar="N", default=1, help="Beam width; 1 is greedy."
)
@click.option(
    "--schema",
    metavar="NAME|FILE",
    help="One of the model's schemas, a built-in one or a file.  [default: the model's first]",
)
@click.option("--prefix", metavar="TEXT", help="The task prefix of a checkpoint from elsewhere.")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="Worker processes.  [default: one for each core; one for a GPU or a small input]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option("--resume", is_flag=True, help="Continue the unfinished job of --out.")
@device_option
@precision_option
@click.option(
    "--batch-size", type=click.IntRange(min=1), metavar="N", help="Sentences decoded at once."
)
def command(
    model: str,
    source: str,
    out: str,
    schema: str | None,
    device: str | None,
    precision: str,
    beams: int,
    batch_size: int | None,
    prefix: str | None,
    **options: Any,
) -> None:
    """Extract events from INPUT, a file, a folder or -, with the model in the folder MODEL.

    A document that cannot be read, or that the model fails on, is reported; the job goes on and
    exits with 1. --threshold defaults to the one stored with the model. Needs the model extra.

    \b
    Examples:
      eventlang extract my-model abstracts/ --out events/
      eventlang extract my-model pubmed.jsonl.gz --out events.jsonl.gz --resume
      echo 'IL-2 activates STAT5.' | eventlang extract my-model - --to brackets
    """
    loader = ModelLoader.of(
        model,
        schema,
        device=device,
        precision=precision,
        beams=beams,
        batch_size=batch_size,
        prefix=prefix,
    )
    with _progress(out) as advance:
        report = extract_corpus(
            loader, source, out, on_problem=_problem_printer(), progress=advance, **options
        )
    _summarize(report)
    sys.exit(1 if report.unreadable or report.incomplete else 0)


def _problem_printer() -> Callable[[Diagnostic], None]:
    seen: Counter[str] = Counter()

    def print_problem(problem: Diagnostic) -> None:
        seen[problem.code] += 1
        if problem.severity == "error" or seen[problem.code] <= _WARNINGS_SHOWN:
            print_diagnostics([problem])

    return print_problem


@contextmanager
def _progress(out: str) -> Iterator[Progress]:
    """A clock until the model is loaded and then a bar; in a log, a line a minute."""
    with working("loading the model") as stop_clock, ExitStack() as stack:
        move_bar: Callable[..., None] | None = None
        done, logged = 0, time.monotonic()

        def advance(documents: int, sentences: int) -> None:
            nonlocal move_bar, done, logged
            stop_clock()
            done += documents
            if not sys.stderr.isatty():
                if time.monotonic() - logged >= _LOG_SECONDS:
                    note(f"{plural(done, 'document')} done")
                    logged = time.monotonic()
            # A bar would be torn by results that go to the same terminal.
            elif out != STDIO or not sys.stdout.isatty():
                if move_bar is None:
                    move_bar = stack.enter_context(
                        counting("extracting", "sentences", at_once=True)
                    )
                move_bar(sentences, plural(done, "document"))

        yield advance


def _summarize(report: JobReport) -> None:
    for code, count in report.warnings.items():
        if count > _WARNINGS_SHOWN:
            note(f"{plural(count - _WARNINGS_SHOWN, 'more warning')} of the kind {code}")
    for line in report.written.lines() if report.written else ():
        note(line)
    summary = f"{plural(report.events, 'event')} in {plural(report.documents, 'document')}"
    if report.incomplete:
        summary += f"; the model failed on text in {report.incomplete:,} of them"
    if report.unreadable:
        summary += f"; {report.unreadable:,} more could not be read"
    note(summary)
