"""Which occurrence each trigger of a graph takes.

Tight events are cheap, and so is a list of events that follows the text. Every step looks at a
bounded number of neighbours, so neither shared nodes nor repetitive text blow the search up.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from math import inf
from typing import NamedTuple

from eventlang.corpus.attachment import Attachment
from eventlang.corpus.occurrences import Occurrence, OccurrenceFinder
from eventlang.graph import Event, EventGraph, Node

_NEIGHBOURS = 4
_BEAM = 12

# In the unit of `attachment`, and chosen like its costs.
_OUT_OF_ORDER = 30.0
_OUT_OF_UNKNOWN_ORDER = 0.25
_TRIGGER_OF_TWO_TYPES = 2.0
_SAME_EVENT_TWICE = 8.0
_OTHER_ARGUMENTS = 2.0
_PARENT_WEIGHT = 0.7


class _Path(NamedTuple):
    cost: float
    place: Occurrence
    event: Event
    slot: int
    previous: _Path | None


def nearby(places: Sequence[Occurrence], start: int, reach: int = _NEIGHBOURS) -> range:
    """The indexes of the places on either side of a position."""
    middle = bisect_left(places, (start,))
    return range(max(0, middle - reach), min(len(places), middle + reach))


class Placement:
    """The costs of a graph's nodes at each of their occurrences in a text."""

    def __init__(self, graph: EventGraph, finder: OccurrenceFinder, attachment: Attachment) -> None:
        self._graph = graph
        self._link = attachment.cost
        self.places: dict[Node, list[Occurrence]] = {}
        """Each node's occurrences. An event's costs include its best arguments'."""
        for node in graph.nodes():
            places = finder.find(node)
            if isinstance(node, Event) and len(places) > 1:
                places = self._with_argument_costs(node, places)
            self.places[node] = places

    def triggers(self, in_order: bool) -> list[Occurrence | None]:
        """A place for each top-level event; None where its trigger is absent."""
        events = self._graph.events
        if all(len(self.places[event]) < 2 for event in events):
            return [next(iter(self.places[event]), None) for event in events]
        options = self._with_parent_costs()
        cheapest = {e: nsmallest(_BEAM, options[e], key=lambda p: p.cost) for e in set(events)}
        order_cost = (
            _OUT_OF_ORDER if in_order and self._can_follow_text() else _OUT_OF_UNKNOWN_ORDER
        )
        beam: list[_Path] = []
        for slot, event in enumerate(events):
            if not (places := options[event]):
                continue
            if len(places) > _BEAM:
                onward = {places[i] for path in beam for i in nearby(places, path.place.start, 2)}
                places = sorted(onward.union(cheapest[event]))
            paths = [self._extend(beam, slot, event, place, order_cost) for place in places]
            beam = nsmallest(_BEAM, paths, key=lambda path: round(path.cost, 6))
        chosen: list[Occurrence | None] = [None] * len(events)
        path: _Path | None = beam[0]
        while path:
            chosen[path.slot] = path.place
            path = path.previous
        return chosen

    def _extend(
        self, beam: list[_Path], slot: int, event: Event, place: Occurrence, order_cost: float
    ) -> _Path:
        best, best_cost = None, inf if beam else 0.0
        for path in beam:
            cost = path.cost
            if place.start < path.place.start:
                cost += order_cost
            elif place.offsets == path.place.offsets:
                if event == path.event:
                    cost += self._second_reading(event, place)
                elif event.type != path.event.type:
                    cost += _TRIGGER_OF_TWO_TYPES
            if cost < best_cost:
                best, best_cost = path, cost
        return _Path(best_cost + place.cost, place, event, slot, best)

    def _can_follow_text(self) -> bool:
        """Whether the events can be in the order of the text. If not, their order says nothing."""
        position = 0
        for event in self._graph.events:
            if places := self.places[event]:
                index = bisect_left(places, (position,))
                if index == len(places):
                    return False
                position = places[index].start
        return True

    def _argument_costs(self, trigger: Occurrence, role: str, child: Node) -> list[float]:
        places = self.places[child]
        return [
            places[i].cost + self._link(trigger, role, places[i])
            for i in nearby(places, trigger.start)
        ]

    def _second_reading(self, event: Event, trigger: Occurrence) -> float:
        """What it costs to find other arguments for the same event on the same trigger."""
        extra = _SAME_EVENT_TWICE
        for role, child in event.arguments:
            costs = sorted(self._argument_costs(trigger, role, child))
            if len(costs) > 1:
                extra = min(extra, costs[1] - costs[0] + _OTHER_ARGUMENTS)
        return extra

    def _with_argument_costs(self, event: Event, places: list[Occurrence]) -> list[Occurrence]:
        arguments = [(role, child) for role, child in event.arguments if self.places[child]]
        rarest = min((self.places[child] for _, child in arguments), key=len, default=places)
        if len(places) > 2 * _NEIGHBOURS * len(rarest):
            near = {index for anchor in rarest for index in nearby(places, anchor.start)}
            places = [places[index] for index in sorted(near)]
        costs = [
            place.cost + sum(min(self._argument_costs(place, *argument)) for argument in arguments)
            for place in places
        ]
        # Relative to the best, so that a shared node's cost does not double at every level.
        least = min(costs)
        return [p._replace(cost=cost - least) for p, cost in zip(places, costs, strict=True)]

    def _with_parent_costs(self) -> dict[Event, list[Occurrence]]:
        """Each event's places, dearer where no event that takes it is near."""
        events = self._graph.all_events()
        parents: dict[Node, list[tuple[str, Event]]] = defaultdict(list)
        for event in events:
            for role, child in event.arguments:
                if self.places[event]:
                    parents[child].append((role, event))
        return {
            event: [
                place._replace(
                    cost=place.cost + _PARENT_WEIGHT * self._nearest_parent(place, parents[event])
                )
                for place in self.places[event]
            ]
            for event in events
        }

    def _nearest_parent(self, place: Occurrence, parents: list[tuple[str, Event]]) -> float:
        costs = (
            self.places[parent][i].cost + self._link(self.places[parent][i], role, place)
            for role, parent in parents[:_BEAM]
            for i in nearby(self.places[parent], place.start)
        )
        return min(costs, default=0.0)
