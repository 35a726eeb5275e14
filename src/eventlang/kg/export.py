"""A graph as GraphML, or as a table of its edges."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import networkx

from eventlang.corpus.formats.tables import write_table
from eventlang.diagnostics import EventlangError
from eventlang.files import STDIO, StrPath, atomic_write, is_pipe, suffix
from eventlang.kg.settings import GRAPH_FORMATS

_FORMAT_OF_SUFFIX = {".graphml": "graphml", ".xml": "graphml", ".tsv": "tsv", ".csv": "tsv"}
_EVIDENCE = ("count", "documents", "confidence", "sources")
_COLUMNS = {
    "types": ("negated", "speculated", *_EVIDENCE),
    "names": ("status", "effect", "mutual", "source_type", "target_type", *_EVIDENCE),
}


def graph_format(path: StrPath, format: str | None = None) -> str:
    """The format that is named, or else the one that the path's suffix stands for."""
    name = format or _FORMAT_OF_SUFFIX.get(suffix(path)) or ("tsv" if is_pipe(path) else "")
    if name.lower() not in GRAPH_FORMATS:
        problem = (
            f"there is no graph format {format!r}" if format else f"cannot tell how to write {path}"
        )
        raise EventlangError(f"{problem}; use --to {' or --to '.join(GRAPH_FORMATS)}")
    return name.lower()


def write_graph(
    graph: networkx.MultiDiGraph[str], path: StrPath = STDIO, format: str | None = None
) -> None:
    """Write what `build_graph` gave, whole or not at all. A `.csv` table gets commas."""
    if graph_format(path, format) == "tsv":
        header = ("source", "relation", "target", *_COLUMNS[graph.graph["level"]])
        write_table(str(path), header, _rows(graph, header))
        return
    flat = graph.copy()
    for _, _, attributes in flat.edges(data=True):
        if "sources" in attributes:
            attributes["sources"] = _cell(attributes["sources"])
    with atomic_write(path) as stream:
        networkx.write_graphml(flat, stream.buffer)


def _rows(graph: networkx.MultiDiGraph[str], header: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    edges = sorted(graph.edges(keys=True, data=True), key=lambda edge: edge[2])
    for source, target, _, attributes in edges:
        values = attributes | {
            "source": source,
            "target": target,
            "source_type": graph.nodes[source].get("type"),
            "target_type": graph.nodes[target].get("type"),
        }
        yield tuple([_cell(values.get(column)) for column in header])


def _cell(value: Any) -> str:
    if isinstance(value, tuple):
        return "|".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
