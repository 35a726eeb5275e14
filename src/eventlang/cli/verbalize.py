"""`eventlang verbalize`."""

import os
from statistics import fmean
from typing import Any, TextIO

import click

from eventlang.cli.common import column_option, note, schema_option
from eventlang.cli.paths import split_arguments
from eventlang.cli.progress import counting, working
from eventlang.cli.writing import (
    report_faults,
    write_json,
    write_line,
    writing_options,
)
from eventlang.files import atomic_write
from eventlang.graph import EventGraph
from eventlang.reporting import plural
from eventlang.run.graph_inputs import PlacedGraph, read_graphs, string_graph
from eventlang.run.inputs import find_inputs, refuse_overwriting
from eventlang.run.verbalizer import Candidate, Verbalizer
from eventlang.run.writing import DEFAULT_BEAMS
from eventlang.schema import Schema

_GRAPHS_AT_ONCE = 4096


@click.command("verbalize")
@writing_options
@click.option(
    "--n-best", type=click.IntRange(min=1), metavar="N", default=1, help="Sentences for each graph."
)
@click.option(
    "--extractor", metavar="DIR", help="Rank each beam by how well this model extracts it back."
)
@click.option("--unconstrained", is_flag=True, help="Let a sentence leave mentions out.")
@schema_option
@column_option
def command(
    model: str,
    source: str,
    out: str,
    source_format: str | None,
    column: str | None,
    schema: Schema | None,
    as_json: bool,
    skip_invalid: bool,
    beams: int | None,
    n_best: int,
    unconstrained: bool,
    **options: Any,
) -> None:
    """Write a sentence for each graph of INPUT, with the model in the folder MODEL.

    INPUT is a bracket string or a JSON graph, a file or folder of those, a corpus, or -.
    A corpus gives a sentence for each event that is no other's argument. All of it is checked
    first; with --skip-invalid, a faulty graph gives an empty line. Needs the model extra.

    \b
    Examples:
      eventlang verbalize my-model '[binds | Binding][p53 | Protein | Theme = binds]'
      eventlang verbalize my-model events.tsv --extractor my-extractor --n-best 4 --json
    """
    if beams and n_best > beams:
        raise click.UsageError(f"--n-best {n_best} needs at least {n_best} beams")
    strings, _ = split_arguments([source])
    if strings or (source.lstrip().startswith("{") and not os.path.exists(source)):
        placed = [string_graph(source, schema)]
    else:
        inputs = find_inputs(source, source_format, column=column).checked()
        refuse_overwriting(out, [each.path for each in inputs])
        placed = list(read_graphs(inputs, column, schema))
    report_faults((problem for each in placed for problem in each.problems), skip_invalid)

    with atomic_write(out) as stream:
        with working("loading the model"):
            verbalizer = Verbalizer.load(
                model, beams=beams or max(DEFAULT_BEAMS, n_best), **options
            )
        placed = _within_limits(placed, verbalizer, skip_invalid)
        best: list[Candidate] = []
        with counting("verbalizing", "graphs", len(placed), at_once=True) as advance:
            for start in range(0, len(placed), _GRAPHS_AT_ONCE):
                part = placed[start : start + _GRAPHS_AT_ONCE]
                graphs = [each.graph or EventGraph() for each in part]
                found = verbalizer.candidates(
                    graphs, n_best, faithful=not unconstrained, progress=advance
                )
                for each, graph, beam in zip(part, graphs, found, strict=True):
                    _write(stream, each, beam if graph.events else [], n_best, as_json)
                    best += beam[:1] if graph.events else []
    _summarize(best, sum(each.graph is None for each in placed))


def _within_limits(
    placed: list[PlacedGraph], verbalizer: Verbalizer, skip_invalid: bool
) -> list[PlacedGraph]:
    faults = [
        [f._replace(path=each.path, line=each.line) for f in verbalizer.check(each.graph)]
        if each.graph
        else []
        for each in placed
    ]
    report_faults((fault for found in faults for fault in found), skip_invalid)
    pairs = zip(placed, faults, strict=True)
    return [each._replace(graph=None) if found else each for each, found in pairs]


def _write(
    stream: TextIO, placed: PlacedGraph, beam: list[Candidate], n_best: int, as_json: bool
) -> None:
    if as_json:
        place = {"path": placed.path, "line": placed.line, "document": placed.document}
        write_json(stream, **place, sentences=[each._asdict() for each in beam])
        return
    # `eventlang score --text --beam N` reads N lines for each graph.
    for text in [each.text for each in beam] + [""] * (n_best - len(beam)):
        write_line(stream, text)


def _summarize(best: list[Candidate], skipped: int) -> None:
    parts = [f"{plural(len(best), 'graph')} put into words"]
    if scores := [each.round_trip for each in best if each.round_trip is not None]:
        parts.append(f"mean round-trip score {fmean(scores):.1f}")
    counts = {
        "with a mention left out": sum(bool(each.missing) for each in best),
        "cut short": sum(each.cut_short for each in best),
        "skipped": skipped,
    }
    note("; ".join([*parts, *(f"{count:,} {what}" for what, count in counts.items() if count)]))
