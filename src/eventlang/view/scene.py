"""What is drawn, before it has a position: every output starts from here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import eventlang
from eventlang.corpus.document import Document, Mention
from eventlang.corpus.graphs import modifier_of
from eventlang.corpus.verdicts import Verdict, Verdicts, modifier_row
from eventlang.graph import Entity, Event, EventGraph, Offsets


class Tag(NamedTuple):
    """A modifier, named as the score table names it."""

    name: str
    verdict: Verdict | None = None


@dataclass(slots=True, eq=False)
class Item:
    """An entity or an event. Its offsets are empty where it has no place in the text."""

    id: str
    type: str
    text: str
    offsets: Offsets = ()
    is_event: bool = False
    confidence: float | None = None
    verdict: Verdict | None = None
    arguments: list[tuple[str, Item]] = field(default_factory=list, repr=False)
    tags: list[Tag] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Link(NamedTuple):
    """A relation, or one step of an equivalence."""

    label: str
    source: Item
    target: Item
    is_directed: bool


class Scene(NamedTuple):
    """One set of annotations on a text. `side` is "gold", "predicted" or empty."""

    side: str
    text: str
    items: list[Item]
    links: list[Link]


class Sheet(NamedTuple):
    """A document: one scene, or the gold's and the prediction's."""

    id: str
    scenes: list[Scene]
    notes: list[str]


Drawable = str | Event | EventGraph | Document | Sheet
Source = Drawable | Iterable[Drawable]


def sheets_of(source: Source) -> Iterator[Sheet]:
    for one in [source] if isinstance(source, Drawable) else source:
        if isinstance(one, str):
            one = eventlang.parse(one)
        if isinstance(one, Event):
            one = EventGraph([one])
        if isinstance(one, EventGraph):
            one = Document.from_graph("", "", one)
        if isinstance(one, Document):
            one = Sheet(one.id, [scene_of(one)], [found.message for found in one.diagnostics])
        if not isinstance(one, Sheet):
            raise TypeError(f"cannot draw {one!r}; give a bracket string, a graph or a Document")
        yield one


def scene_of(document: Document, side: str = "", verdicts: Verdicts | None = None) -> Scene:
    """A model's output may be faulty, so ids that nothing defines are drawn, and cycles too."""
    verdicts = verdicts or {}
    mentions = {mention.id: mention for mention in document.mentions}

    def mention(id: str) -> Mention:
        return mentions.get(id) or Mention(id, "undefined", (), id)

    items: dict[str, Item] = {}
    on_trigger: dict[str, list[Item]] = {}

    def item(id: str) -> Item:
        if id not in items:
            found = mention(id)
            items[id] = Item(id, found.type, found.text, found.offsets)
        return items[id]

    def owners(id: str) -> list[Item]:
        """A trigger has no label of its own: its events stand for it."""
        return on_trigger.get(id) or ([items[id]] if id in items else [])

    def end(id: str) -> Item:
        return on_trigger[id][0] if id in on_trigger else item(id)

    for entity in document.entities:
        item(entity.id)
    for event in document.events:
        trigger, verdict = mention(event.trigger), verdicts.get((event.type, event.id))
        items[event.id] = Item(
            event.id, event.type, trigger.text, trigger.offsets, True, event.confidence, verdict
        )
        on_trigger.setdefault(event.trigger, []).append(items[event.id])
    for event in document.events:
        items[event.id].arguments = [(role, item(id)) for role, id in event.arguments]
    links = [
        Link(relation.type, end(source), end(target), True)
        for relation in document.relations
        for (_, source), (_, target) in pairwise(relation.arguments)
    ]
    links += [
        Link(equivalence.type, end(source), end(target), False)
        for equivalence in document.equivalences
        for source, target in pairwise(equivalence.members)
    ]
    _add_details(document, owners, verdicts)
    if document.text:
        _find_places(document, items)
    for each in items.values():
        fragments = (part for part in each.offsets if document.text[slice(*part)].strip())
        each.offsets = tuple(sorted(set(fragments)))
        if side:
            # Equal events should look equal on both sides.
            each.arguments.sort(key=lambda argument: argument[0])
    return Scene(side, document.text, list(items.values()), links)


def _add_details(
    document: Document, owners: Callable[[str], list[Item]], verdicts: Verdicts
) -> None:
    for attribute in document.attributes:
        name = modifier_row(modifier_of(attribute))
        for owner in owners(attribute.target):
            if (tag := Tag(name, verdicts.get((name, attribute.target)))) not in owner.tags:
                owner.tags.append(tag)
    for entry in document.normalizations:
        for owner in owners(entry.target):
            owner.remarks.append(f"{entry.reference} {entry.text}".strip())
    for note in document.notes:
        for owner in owners(note.target):
            owner.remarks.append(note.text)


def _find_places(document: Document, items: dict[str, Item]) -> None:
    """Give offsets to the events of a document that has none, such as a row of a table."""
    if not document.events or any(item.offsets for item in items.values() if item.is_event):
        return
    from eventlang.corpus.grounding import ground

    nodes = document.event_nodes
    known = [Entity(m.text, m.type, m.offsets) for m in document.entities if m.offsets]
    placed = ground(EventGraph(nodes.values()), document.text, known).graph.events
    events = {node: items[id] for id, node in zip(nodes, placed, strict=True)}
    # A row has one mention for all equal words; in the text, each place is an entity of its own.
    entities: dict[tuple[str, Offsets], Item] = {}
    for id, node in zip(nodes, placed, strict=True):
        event = items[id]
        event.offsets = node.offsets
        for at, (role, filler) in enumerate(node.arguments):
            target = event.arguments[at][1]
            if isinstance(filler, Event):
                target = events.get(filler, target)
            elif (key := (target.id, filler.offsets)) in entities:
                target = entities[key]
            else:
                if target.offsets not in ((), filler.offsets):
                    target = replace(target, id=f"{target.id} {len(entities)}")
                    items[target.id] = target
                target.offsets = filler.offsets
                entities[key] = target
            event.arguments[at] = (role, target)
