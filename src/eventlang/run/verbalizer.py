"""Sentences from event graphs."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import eventlang
from eventlang.diagnostics import Diagnostic, EventlangError, InputError, ParseError
from eventlang.files import StrPath
from eventlang.graph import Event, EventGraph
from eventlang.records.record import graph_of
from eventlang.run.graph_inputs import schema_faults
from eventlang.run.trip import trip_score
from eventlang.run.writing import DEFAULT_BEAMS, load_writer
from eventlang.schema import Schema
from eventlang.training.spelling import whole_pattern

if TYPE_CHECKING:
    from eventlang.model.writer import Writer, Written
    from eventlang.run.extractor import Extractor

GraphLike = EventGraph | Event | str
"""A string is a bracket string or a graph's JSON."""


class Candidate(NamedTuple):
    text: str
    log_probability: float
    """The mean over its tokens."""
    missing: tuple[str, ...] = ()
    """The graph's mentions that it lacks."""
    cut_short: bool = False
    round_trip: float | None = None
    """With an extractor: how well it extracts back to the graph, from 0 to 100."""


class Verbalizer:
    def __init__(
        self,
        writer: Writer,
        beams: int,
        extractor: Extractor | None = None,
        schema: Schema | None = None,
    ) -> None:
        """`load` is the way to open a model folder."""
        self._writer = writer
        self._beams = beams
        self._schema = schema
        self.extractor = extractor

    @classmethod
    def load(
        cls,
        folder: StrPath,
        *,
        extractor: Extractor | StrPath | None = None,
        schema: Schema | StrPath | None = None,
        beams: int = DEFAULT_BEAMS,
        device: str | None = None,
        precision: str = "auto",
        batch_size: int | None = None,
    ) -> Self:
        """Open a model folder.

        With an `extractor`, or the folder of one, each beam is ranked by the trip back through
        it. Graphs are checked against `schema`, and bracket strings are parsed under it.
        """
        if schema is not None and not isinstance(schema, Schema):
            schema = Schema.load(schema)
        writer = load_writer(folder, "verbalize", beams, device, precision, batch_size)
        if isinstance(extractor, str | os.PathLike):
            extractor = eventlang.Extractor.load(
                extractor, schema=_learnt_as(schema, extractor), device=device, precision=precision
            )
        return cls(writer, beams, extractor, schema)

    def verbalize(
        self, graphs: GraphLike | Iterable[GraphLike], *, faithful: bool = True
    ) -> list[str]:
        """A sentence for each graph, in order. A graph with no events gives an empty string.

        A faithful sentence holds every mention of its graph. Raises InputError for a faulty graph,
        before any is decoded.
        """
        return [beam[0].text for beam in self.candidates(graphs, 1, faithful=faithful)]

    def candidates(
        self,
        graphs: GraphLike | Iterable[GraphLike],
        n_best: int | None = None,
        *,
        faithful: bool = True,
        progress: Callable[[int], object] = lambda _: None,
    ) -> list[list[Candidate]]:
        """For each graph, up to `n_best` distinct sentences with their scores, the best first."""
        if n_best is not None and not 1 <= n_best <= self._beams:
            raise EventlangError(f"n-best must be from 1 to the {self._beams} beams, not {n_best}")
        listed = self._checked([graphs] if isinstance(graphs, GraphLike) else graphs)
        distinct = [graph for graph in dict.fromkeys(listed) if graph.events]
        progress(len(listed) - len(distinct))
        prompts = [self._writer.wording.graph_prompt(graph) for graph in distinct]
        if unknown := sorted({label for prompt in prompts for label in prompt.unknown_labels}):
            logging.getLogger(__name__).warning(
                "the model has not learnt these labels, and writes without them: %s",
                ", ".join(map(repr, unknown[:12])) + (", ..." if len(unknown) > 12 else ""),
            )
        beams = _candidates(distinct, self._writer.write(prompts, faithful, progress))
        # Look-alikes can overlap where the names do not: "TNF-alpha" for "TNF-α" may be found only
        # inside the name "TNF-alpha receptor".
        if faithful and (lost := [g for g in distinct if any(each.missing for each in beams[g])]):
            prompts = [self._writer.wording.graph_prompt(graph, coded=True) for graph in lost]
            beams |= _candidates(lost, self._writer.write(prompts, faithful))
        if self.extractor:
            beams = _ranked(beams, self.extractor)
        return [beams.get(graph, [Candidate("", 0.0)])[:n_best] for graph in listed]

    def check(self, graph: EventGraph) -> list[Diagnostic]:
        """Why the model cannot take this graph, if it cannot."""
        if fault := self._writer.wording.size_fault(graph):
            hint = "verbalize its events one by one"
            return [Diagnostic("limit", "error", fault, hint=hint)]
        return []

    def _checked(self, items: Iterable[GraphLike]) -> list[EventGraph]:
        """In a diagnostic, the line is the graph's position."""
        graphs, problems = [], []
        for position, item in enumerate(items, 1):
            try:
                graphs.append(self._graph(item, position))
                found = schema_faults(graphs[-1], self._schema) + self.check(graphs[-1])
            except InputError as error:
                found = error.diagnostics
            problems += [problem._replace(path="<graphs>", line=position) for problem in found]
        if problems:
            raise ParseError(problems)
        return graphs

    def _graph(self, item: GraphLike, position: int) -> EventGraph:
        if isinstance(item, str):
            item = graph_of(item, self._schema)
        if not isinstance(item, EventGraph | Event):
            raise TypeError(
                f"graph {position} is a {type(item).__name__}, not an EventGraph, Event or str"
            )
        return (EventGraph([item]) if isinstance(item, Event) else item).without_offsets()


def _learnt_as(schema: Schema | None, extractor: StrPath) -> str | None:
    """The schema's name, if the extractor has learnt one by that name."""
    from eventlang.training.manifest import Manifest

    manifest = Manifest.read(Path(extractor).expanduser())
    return schema.name if schema and manifest and schema.name in manifest.lessons else None


def _candidates(
    graphs: list[EventGraph], written: list[list[Written]]
) -> dict[EventGraph, list[Candidate]]:
    return {
        graph: [Candidate(text, score, _missing(graph, text), cut) for text, score, cut in beam]
        for graph, beam in zip(graphs, written, strict=True)
    }


def _missing(graph: EventGraph, text: str) -> tuple[str, ...]:
    names = dict.fromkeys(node.text for node in graph.nodes())
    return tuple(name for name in names if not re.search(whole_pattern(name), text))


def _ranked(
    beams: dict[EventGraph, list[Candidate]], extractor: Extractor
) -> dict[EventGraph, list[Candidate]]:
    """Likelihood settles ties, and a finished sentence always beats one that was cut short."""
    texts = list(dict.fromkeys(each.text for beam in beams.values() for each in beam))
    found = dict(zip(texts, extractor.extract(texts), strict=True))
    known = extractor.schema.modifier_meanings
    ranked = {}
    for graph, beam in beams.items():
        scores = {each.text: trip_score(graph, found[each.text].graph, known) for each in beam}
        scored = [each._replace(round_trip=scores[each.text]) for each in beam]
        ranked[graph] = sorted(scored, key=lambda each: (each.cut_short, -scores[each.text]))
    return ranked
