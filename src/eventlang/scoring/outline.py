"""Events taken apart into triggers, entities and arguments, for the scores of those parts."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from eventlang.graph import Event
from eventlang.scoring.annotations import Anchor, Annotations, is_secondary, split_role
from eventlang.scoring.counts import Outcome
from eventlang.scoring.matcher import DocumentMatch

Link = tuple[str, Anchor, Anchor]
"""An argument: its role, its event's trigger, and its filler (an entity or a trigger)."""


class Outline(NamedTuple):
    triggers: set[Anchor]
    entities: set[Anchor]
    arguments: set[Link]


def compare_parts[Part: (Anchor, Link)](gold: Set[Part], predicted: Set[Part]) -> Outcome:
    both = [part[0] for part in gold & predicted]
    return Outcome([part[0] for part in gold], both, [part[0] for part in predicted], both)


def outline_events(events: Iterable[Event]) -> Outline:
    """Without offsets, a mention is its type and its text."""
    outline = Outline(set(), set(), set())
    for event in events:
        trigger = (event.type, event.text)
        outline.triggers.add(trigger)
        for role, filler in event.arguments:
            if (base := split_role(role)[0]) != "Cue":
                anchor = (filler.type, filler.text)
                outline.arguments.add((base, trigger, anchor))
                if not isinstance(filler, Event):
                    outline.entities.add(anchor)
    return outline


def outline_match(match: DocumentMatch, entities_given: bool) -> tuple[Outline, Outline]:
    """The gold and the prediction, whose mentions move onto the gold mentions that they match."""
    return (
        _outline_side(match, match.gold, match.mentions.by_id, entities_given),
        _outline_side(match, match.predicted, match.moved_anchors(), entities_given),
    )


def _outline_side(
    match: DocumentMatch, side: Annotations, anchors: dict[str, Anchor], entities_given: bool
) -> Outline:
    core_only = match.rules.subtask in (1, 3)
    triggers = {
        name: anchors[event.trigger]
        for name, event in side.events.items()
        if event.trigger in anchors
    }
    entities = {
        anchors[name]
        for name, mention in side.mentions.items()
        if name not in side.triggers and not (entities_given and mention.layer != "a2")
    }
    arguments = set()
    for name, trigger in triggers.items():
        for role, filler in side.events[name].arguments:
            base = split_role(role)[0]
            target = anchors.get(filler) or triggers.get(filler)
            if target and not (core_only and is_secondary(base)):
                arguments.add((match.rules.compared_role(base), trigger, target))
    return Outline(set(triggers.values()), entities, arguments)
