"""Offsets from strings: place each mention of a graph in its text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter

from eventlang.corpus.attachment import Attachment
from eventlang.corpus.occurrences import Occurrence, OccurrenceFinder, count_rivals
from eventlang.corpus.placement import Placement, nearby
from eventlang.diagnostics import Diagnostic
from eventlang.graph import Argument, Entity, Event, EventGraph, Node, Offsets
from eventlang.schema import base_role

# In the unit of `attachment`, and chosen like its costs.
_ARGUMENT_TWICE = 20.0
_TAKEN_BY_ANOTHER_TRIGGER = 0.5
_INSIDE_A_SIBLING = 2.0
_PARTNER_WEIGHT = 1.0
_TAKEN_FOR_ANOTHER_PART = 0.5

_PARTNERS = {"Theme": "Site", "Site": "Theme", "Cause": "CSite", "CSite": "Cause"}

_MOST_REPEATS = 50

_Option = tuple[float, Node]


@dataclass(frozen=True, slots=True)
class Grounding:
    graph: EventGraph
    """The same events in the same order, with offsets. An absent span has none."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """Warnings with the codes `ambiguous`, `inexact` and `ungrounded`."""


def ground(
    graph: EventGraph, text: str, entities: Iterable[Entity] = (), *, in_order: bool = False
) -> Grounding:
    """Place every mention, preferring the given `entities`, whole words and tight events.

    An event that is listed twice, or an argument that is repeated, takes different occurrences
    where the text has them. A mention that is placed inexactly takes its spelling from the text.
    Offsets that the graph already has are ignored.

    `in_order` says that the events are listed as their triggers follow in the text, as by
    `split_document` and by models trained on its graphs. Otherwise their order only breaks ties.
    """
    if not graph.events:
        return Grounding(graph)
    graph = graph.without_offsets()
    finder = OccurrenceFinder(text, entities)
    placed = _Grounder(graph, text, finder).place_all(in_order)
    return Grounding(placed, tuple(dict.fromkeys(_diagnose(graph, placed, finder))))


def _diagnose(
    graph: EventGraph, placed: EventGraph, finder: OccurrenceFinder
) -> Iterator[Diagnostic]:
    pending: list[tuple[Node, Node]] = list(zip(graph.events, placed.events, strict=True))
    pending.reverse()
    seen = set()
    rivals: dict[tuple[str, str], int] = {}
    while pending:
        written, node = pair = pending.pop()
        if pair in seen:
            continue
        seen.add(pair)
        if isinstance(written, Event) and isinstance(node, Event):
            children = zip(written.arguments, node.arguments, strict=True)
            pending += [(before.node, after.node) for before, after in children][::-1]
        places = finder.find(written)
        if not places:
            yield Diagnostic("ungrounded", "warning", f"{written.text!r} is not in the text")
            continue
        where = ";".join(f"{start}-{end}" for start, end in node.offsets)
        if not places[0].exact:
            message = (
                f"{written.text!r} is not in the text as written; took {node.text!r} at {where}"
            )
            yield Diagnostic("inexact", "warning", message)
        mention = (written.text, written.type)
        if mention not in rivals:
            rivals[mention] = count_rivals(places)
        if rivals[mention] > 1:
            message = f"{written.text!r} fits {rivals[mention]} places; took {where}"
            yield Diagnostic("ambiguous", "warning", message)


def _partner_of(role: str) -> str:
    name = base_role(role)
    return _PARTNERS.get(name, "") + role[len(name) :]


class _Grounder:
    def __init__(self, graph: EventGraph, text: str, finder: OccurrenceFinder) -> None:
        self._graph = graph
        self._text = text
        self._finder = finder
        self._attachment = Attachment(text)
        self._placement = Placement(graph, finder, self._attachment)
        self._listed: dict[Node, tuple[list[Occurrence], list[Event]]] = {}
        """Where each top-level event went, in the order of the text."""
        self._nested_only: dict[tuple[Event, Offsets], Event] = {}
        self._built: set[Event] = set()
        self._takers: dict[Node, dict[tuple[str, str], Offsets]] = defaultdict(dict)
        """The trigger that has taken a placed node, by event type and role."""

    def place_all(self, in_order: bool) -> EventGraph:
        slots: dict[Event, list[int]] = defaultdict(list)
        for slot, event in enumerate(self._graph.events):
            slots[event].append(slot)
        triggers = self._placement.triggers(in_order)
        placed = list(self._graph.events)
        # Nested events come first, so that their parents choose among the listed ones.
        for event in self._graph.all_events():
            for slot in slots[event]:
                placed[slot] = self._build(event, triggers[slot])
            found = {placed[slot]: place for slot in slots[event] if (place := triggers[slot])}
            if found:
                listed = sorted(found, key=found.__getitem__)
                self._listed[event] = [found[e]._replace(cost=0.0) for e in listed], listed
        return EventGraph(tuple(placed))

    def _build(self, event: Event, trigger: Occurrence | None) -> Event:
        options = self._choose_arguments(event, trigger)
        nodes = [choices[0][1] for choices in options]
        built = self._assemble(event, trigger, nodes)
        if built in self._built:
            # Listed again on the same trigger: the cheapest change of an argument makes it new.
            changes = sorted(
                (cost - choices[0][0], index, rank)
                for index, choices in enumerate(options)
                for rank, (cost, _) in enumerate(choices[1:], 1)
            )
            variants = (
                self._assemble(event, trigger, [*nodes[:i], options[i][rank][1], *nodes[i + 1 :]])
                for _, i, rank in changes
            )
            built = next((variant for variant in variants if variant not in self._built), built)
        self._built.add(built)
        for role, node in built.arguments:
            self._takers[node][event.type, role] = built.offsets
        return built

    def _assemble(self, event: Event, trigger: Occurrence | None, nodes: list[Node]) -> Event:
        roles = (role for role, _ in event.arguments)
        arguments = tuple(map(Argument, roles, nodes, strict=True))
        if trigger is None:
            return Event(event.text, event.type, arguments, event.modifiers)
        text = self._spelling(event, trigger)
        return Event(text, event.type, arguments, event.modifiers, trigger.offsets)

    def _spelling(self, node: Node, place: Occurrence) -> str:
        return node.text if place.exact else " ".join(self._text[a:b] for a, b in place.offsets)

    def _choose_arguments(self, event: Event, trigger: Occurrence | None) -> list[list[_Option]]:
        """Each argument's options, the best first."""
        anchor = trigger or self._anchor(event)
        repeats = Counter(child for _, child in event.arguments)
        candidates = [
            self._priced(event.type, anchor, role, child, repeats[child])
            for role, child in event.arguments
        ]
        by_role = {role: each for (role, _), each in zip(event.arguments, candidates, strict=True)}
        options: list[list[_Option]] = [[] for _ in candidates]
        chosen: set[Node] = set()
        inside_chosen: set[Node] = set()
        # Those with the fewest options choose first, and the others make room for them.
        for index in sorted(range(len(candidates)), key=lambda index: len(candidates[index])):
            role = event.arguments[index].role
            partners = by_role.get(_partner_of(role), [])
            for cost, node in candidates[index]:
                cost += _PARTNER_WEIGHT * self._nearest_partner(node, partners)
                if node in chosen:
                    cost += _ARGUMENT_TWICE
                elif node in inside_chosen:
                    cost += _INSIDE_A_SIBLING
                options[index].append((cost, node))
            options[index].sort(key=itemgetter(0))
            best = options[index][0][1]
            chosen.add(best)
            if isinstance(best, Event):
                inside_chosen.update(child for _, child in best.arguments)
        return options

    def _priced(
        self, event_type: str, trigger: Occurrence, role: str, child: Node, repeats: int
    ) -> list[_Option]:
        options = []
        for place, node in self._candidates(child, trigger, min(repeats, _MOST_REPEATS)):
            cost = place.cost + self._attachment.cost(trigger, role, place)
            takers = self._takers[node]
            if takers.get((event_type, role), trigger.offsets) != trigger.offsets:
                cost += _TAKEN_BY_ANOTHER_TRIGGER
            elif takers and (event_type, role) not in takers:
                cost += _TAKEN_FOR_ANOTHER_PART
            options.append((cost, node))
        return options or [(0.0, self._absent(child))]

    def _nearest_partner(self, node: Node, partners: list[_Option]) -> float:
        """A site is named beside the protein that it is on."""
        costs = (
            cost + self._attachment.distance(node.offsets[0], partner.offsets[0])
            for cost, partner in partners
            if node.offsets and partner.offsets
        )
        return min(costs, default=0.0)

    def _anchor(self, event: Event) -> Occurrence:
        """What the arguments of an absent trigger gather round: the rarest of them."""
        found = [places for _, child in event.arguments if (places := self._finder.find(child))]
        if not found:
            return Occurrence(0, 0, ())
        rarest = min(found, key=len)
        return min(rarest, key=lambda place: place.cost)

    def _candidates(
        self, child: Node, anchor: Occurrence, needed: int
    ) -> Iterator[tuple[Occurrence, Node]]:
        places, listed = self._listed.get(child) or (self._placement.places[child], None)
        for index in nearby(places, anchor.start, needed + 3):
            place = places[index]
            if listed:
                yield place, listed[index]
            elif isinstance(child, Entity):
                yield place, Entity(self._spelling(child, place), child.type, place.offsets)
            else:
                yield place, self._nested(child, place)

    def _absent(self, node: Node) -> Node:
        return self._nested(node, None) if isinstance(node, Event) else node

    def _nested(self, event: Event, trigger: Occurrence | None) -> Event:
        key = (event, trigger.offsets if trigger else ())
        if key not in self._nested_only:
            nodes = [choices[0][1] for choices in self._choose_arguments(event, trigger)]
            self._nested_only[key] = self._assemble(event, trigger, nodes)
        return self._nested_only[key]
