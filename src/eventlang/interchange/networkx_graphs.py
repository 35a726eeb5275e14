"""Event graphs to and from networkx."""

from __future__ import annotations

from collections.abc import Hashable
from math import inf
from numbers import Real
from typing import Any

import networkx

from eventlang.diagnostics import Diagnostic, ParseError
from eventlang.graph import Event, EventGraph
from eventlang.hints import quote
from eventlang.interchange.assembly import Outline, assemble, error
from eventlang.nodes import flatten


def to_networkx(graph: EventGraph) -> networkx.MultiDiGraph[int]:
    """Nodes are numbered from 0. `top_level` lists a node's places among `graph.events`."""
    rows, top_level = flatten(graph.events)
    result: networkx.MultiDiGraph[int] = networkx.MultiDiGraph()
    for number, (text, type_, edges, modifiers, offsets) in enumerate(rows):
        if len(dict(modifiers)) < len(modifiers):
            message = f"the event {quote(text)} has a modifier twice"
            raise ParseError([error("bad-modifier", message, "keep one")])
        result.add_node(
            number,
            kind="entity" if edges is None else "event",
            text=text,
            type=type_,
            modifiers=dict(modifiers),
            offsets=offsets,
            top_level=[],
        )
        for order, (role, target) in enumerate(edges or ()):
            result.add_edge(number, target, role=role, order=order)
    for position, number in enumerate(top_level):
        result.nodes[number]["top_level"].append(position)
    return result


def from_networkx(graph: networkx.DiGraph[Any]) -> EventGraph:
    """Edges without `order`, and root events without `top_level`, come last, in graph order."""
    if not isinstance(graph, networkx.DiGraph):
        raise TypeError(f"expected a networkx DiGraph or MultiDiGraph, not {type(graph).__name__}")
    outlines = {}
    places: list[tuple[float, Hashable]] = []
    faults: list[Diagnostic] = []
    for key, attributes in graph.nodes(data=True):
        if not attributes:
            # networkx makes a bare node of whatever an edge names.
            hint = "give it 'kind', 'text' and 'type', or correct the edge that names it"
            faults.append(error("undefined-reference", f"node {key!r} is never defined", hint))
            continue
        try:
            outlines[key] = outline = _outline(attributes, _arguments(graph, key, faults))
            positions = _positions(attributes.get("top_level", ()))
        except (TypeError, ValueError) as fault:
            faults.append(error("syntax", f"node {key!r}: {fault}"))
            continue
        if not positions and outline.is_event and not graph.in_degree(key):
            positions = [inf]
        places += [(position, key) for position in positions]
    if faults:
        raise ParseError(faults)
    return assemble(outlines, [key for _, key in sorted(places, key=lambda place: place[0])])


def _outline(attributes: dict[str, Any], arguments: list[tuple[str, Hashable]]) -> Outline:
    if missing := [name for name in ("kind", "text", "type") if name not in attributes]:
        raise ValueError(f"it has no {' and no '.join(map(repr, missing))}")
    kind = attributes["kind"]
    if kind not in ("event", "entity"):
        raise ValueError(f"'kind' must be 'event' or 'entity', not {kind!r}")
    for name in ("text", "type"):
        if not isinstance(attributes[name], str):
            raise TypeError(f"{name!r} must be a string, not {attributes[name]!r}")
    modifiers, offsets = attributes.get("modifiers") or (), attributes.get("offsets") or ()
    node = Event(attributes["text"], attributes["type"], (), modifiers, offsets)
    return Outline(kind == "event", node.text, node.type, arguments, node.modifiers, node.offsets)


def _arguments(
    graph: networkx.DiGraph[Any], key: Hashable, faults: list[Diagnostic]
) -> list[tuple[str, Hashable]]:
    edges = []
    # In a list, because networkx would read a tuple key as several nodes.
    for _, target, attributes in graph.out_edges([key], data=True):
        role, order = attributes.get("role"), attributes.get("order", inf)
        if not isinstance(role, str):
            message = f"the edge from node {key!r} to node {target!r} has no 'role' string"
            faults.append(error("missing-role", message, "add one, such as role='Theme'"))
        elif not isinstance(order, Real):
            raise TypeError(f"an edge's 'order' must be a number, not {order!r}")
        else:
            edges.append((float(order), role, target))
    return [(role, target) for _, role, target in sorted(edges, key=lambda edge: edge[0])]


def _positions(value: object) -> list[float]:
    if not isinstance(value, (list, tuple)) or not all(isinstance(at, Real) for at in value):
        raise TypeError(f"'top_level' must be a list of positions, not {value!r}")
    return list(value)
