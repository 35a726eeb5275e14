"""What the `kg` commands say of a graph and of an evaluation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from eventlang.kg.settings import STATUSES
from eventlang.reporting import plural

if TYPE_CHECKING:
    import networkx

    from eventlang.kg.ranking import Evaluation

FORMAT = "eventlang-link-prediction"
FORMAT_VERSION = 1

_LEFT_OUT = {
    "events_without_link": ("event", "with nothing to link"),
    "events_below_threshold": ("event", "below --threshold"),
    **{f"{status}_links": (f"{status} link", "(see --status)") for status in STATUSES},
    "rare_edges": ("edge", "below --min-count or --min-documents"),
}


def describe_graph(graph: networkx.MultiDiGraph[str]) -> str:
    """Its size, and everything that was left out of it."""
    tally = graph.graph
    lines = [
        f"{plural(len(graph), 'node')} and {plural(graph.number_of_edges(), 'edge')} from "
        f"{plural(tally.get('events', 0), 'event')} in "
        f"{plural(tally.get('documents', 0), 'document')}"
    ]
    if "documents" in tally and "events" not in tally:
        lines.append("The input has no events: `eventlang extract` finds them in plain text")
    for key, (noun, reason) in _LEFT_OUT.items():
        if key in tally:
            lines.append(f"Left out: {plural(tally[key], noun)} {reason}")
    if count := tally.get("events_without_confidence"):
        lines.append(f"Kept: {plural(count, 'event')} with no confidence for --threshold to judge")
    if count := tally.get("edges_with_more_sources"):
        lines.append(f"Cut at --max-sources: the document ids of {plural(count, 'edge')}")
    return "\n".join(lines)


def format_evaluations(evaluations: Mapping[str, Evaluation]) -> str:
    """A table for all test triples, and one for those unseen in training."""
    first = next(iter(evaluations.values()))
    blocks = []
    for index, title in enumerate(("All test triples", "Unseen in training")):
        sizes = (first.all, first.unseen)[index]
        lines = [f"{title}: {sizes.triples:,} ({sizes.distinct:,} distinct)"]
        if sizes.triples:
            lines.append(f"{'Model':<8}{'MRR':>9}{'Hits@1':>9}{'Hits@3':>9}{'Hits@10':>9}")
            for name, each in evaluations.items():
                figures = (each.all, each.unseen)[index][2:]
                lines.append(f"{name:<8}" + "".join(f"{figure:9.3f}" for figure in figures))
        blocks.append("\n".join(lines))
    if first.unknown:
        count = plural(first.unknown, "triple")
        blocks.append(f"Counted as misses: {count} with a node or role that training lacks")
    return "\n\n".join(blocks)


def evaluations_to_dict(evaluations: Mapping[str, Evaluation]) -> dict[str, Any]:
    models = {
        name: {"all": each.all._asdict(), "unseen": each.unseen._asdict(), "unknown": each.unknown}
        for name, each in evaluations.items()
    }
    return {"format": FORMAT, "version": FORMAT_VERSION, "models": models}
