"""The immutable DAG of events and entities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import eventlang
from eventlang.nodes import (
    Argument,
    Entity,
    Event,
    Node,
    Offsets,
    Row,
    all_equal,
    describe,
    flatten,
    unflatten,
    walk,
)

if TYPE_CHECKING:
    import networkx

__all__ = ["Argument", "Entity", "Event", "EventGraph", "Node", "Offsets"]


class GraphDraft:
    """An EventGraph's storage; see `nodes.EntityDraft`."""

    __slots__ = ("events",)
    events: tuple[Event, ...]


@dataclass(frozen=True, init=False, repr=False, eq=False)
class EventGraph(GraphDraft):
    """The events of one sentence or document: `EventGraph([event, ...])`."""

    __slots__ = ()
    events: tuple[Event, ...]
    """The top-level events, in order, with repeats."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        if isinstance(events, str):
            raise TypeError("EventGraph takes a list of events; for a string, call eventlang.parse")
        if not isinstance(events, Iterable):
            raise TypeError(f"EventGraph takes a list of events, not {events!r}")
        events = tuple(events)
        for event in events:
            if not isinstance(event, Event):
                raise TypeError(f"only an Event can stand at the top of a graph, not {event!r}")
        object.__setattr__(self, "events", events)

    def nodes(self) -> Iterator[Node]:
        """Each distinct node once, arguments before the events that take them."""
        return walk(self.events)

    def all_events(self) -> list[Event]:
        """Each distinct event once, nested ones first."""
        return [node for node in self.nodes() if isinstance(node, Event)]

    def entities(self) -> list[Entity]:
        """Each distinct entity once."""
        return [node for node in self.nodes() if isinstance(node, Entity)]

    def roots(self) -> list[Event]:
        """The distinct top-level events that are no other event's argument."""
        rows, numbers = flatten(self.events)
        skipped = {number for row in rows for _, number in row[2] or ()}
        roots = []
        for number, event in zip(numbers, self.events, strict=True):
            if number not in skipped:
                skipped.add(number)
                roots.append(event)
        return roots

    def without_offsets(self) -> EventGraph:
        """The graph as a bracket string can say it."""
        rows, numbers = flatten(self.events)
        return graph_from_rows([(*row[:4], ()) for row in rows], numbers)

    def to_json(self) -> str:
        """One line of JSON, in which a shared node is written once."""
        from eventlang.interchange.json_writer import to_json

        return to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> EventGraph:
        """The graph that `to_json` wrote. Raises ParseError."""
        from eventlang.interchange.json_reader import from_json

        return from_json(text)

    def to_networkx(self) -> networkx.MultiDiGraph[int]:
        """A MultiDiGraph whose edges run from each event to its arguments."""
        from eventlang.interchange.networkx_graphs import to_networkx

        return to_networkx(self)

    @staticmethod
    def from_networkx(graph: networkx.DiGraph[Any]) -> EventGraph:
        """The graph that a directed networkx graph describes. Raises ParseError."""
        from eventlang.interchange.networkx_graphs import from_networkx

        return from_networkx(graph)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, EventGraph):
            return NotImplemented
        return len(self.events) == len(other.events) and all_equal(
            list(zip(self.events, other.events, strict=True))
        )

    def __hash__(self) -> int:
        return hash(self.events)

    def __repr__(self) -> str:
        return f"EventGraph([{describe(self.events)}])"

    def _repr_html_(self) -> str:
        return eventlang.view.to_notebook(self)

    def _repr_svg_(self) -> str:
        return eventlang.view.to_svg(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return graph_from_rows, flatten(self.events)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def graph_from_rows(rows: Iterable[Row], top_level: Iterable[int]) -> EventGraph:
    """The inverse of `nodes.flatten`."""
    nodes: list[Any] = unflatten(rows)
    return EventGraph([nodes[number] for number in top_level])
