"""A text with its annotations: what every reader yields and every writer takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import eventlang
from eventlang.diagnostics import Diagnostic
from eventlang.graph import Event, EventGraph, Offsets

Layer = Literal["a1", "a2", "ann"]
"""The standoff file that an annotation belongs in.

`a1` marks the given entities. `ann` is for sources that make no such difference.
"""

ROW = "row"
"""The metadata key that numbers a document read from a row. It is written as one row again."""


@dataclass(slots=True)
class Mention:
    """An entity or a trigger (a `T` line). Offsets are empty where the source had none."""

    id: str
    type: str
    offsets: Offsets
    text: str
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class EventAnnotation:
    """An `E` line. `trigger` is a mention's id; each argument is a role and an id."""

    id: str
    type: str
    trigger: str
    arguments: tuple[tuple[str, str], ...] = ()
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)
    confidence: float | None = None


@dataclass(slots=True)
class Attribute:
    """An `M` or `A` line. Flags such as Negation have no value."""

    id: str
    name: str
    target: str
    value: str | None = None
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class Relation:
    """An `R` line."""

    id: str
    type: str
    arguments: tuple[tuple[str, str], ...]
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class Equivalence:
    """A `*` line: mentions that stand for each other."""

    id: str
    type: str
    members: tuple[str, ...]
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class Normalization:
    """An `N` line: a link from an annotation to a database entry."""

    id: str
    type: str
    target: str
    reference: str
    text: str = ""
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


@dataclass(slots=True)
class Note:
    """A `#` line."""

    id: str
    type: str
    target: str
    text: str = ""
    layer: Layer = "a2"
    line: int = field(default=0, compare=False)


Annotation = Mention | EventAnnotation | Attribute | Relation | Equivalence | Normalization | Note


@dataclass
class Document:
    """The annotations, with their ids and duplicates, are the truth; `graph` is derived.

    The derived views are cached: change a document with `dataclasses.replace`, not in place.
    """

    id: str
    text: str
    annotations: tuple[Annotation, ...] = ()
    metadata: dict[str, str] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = field(default=(), compare=False)
    path: str | None = field(default=None, compare=False)
    files: tuple[Layer, ...] | None = field(default=None, compare=False)
    """The annotation files that a standoff source had, empty ones included."""
    spellings: dict[str, str] = field(default_factory=dict, compare=False)
    """Lines that the source spelt its own way, keyed by how a writer would spell them."""

    @classmethod
    def from_graph(
        cls,
        id: str,
        text: str,
        graph: EventGraph,
        entities: Iterable[Mention] = (),
        confidences: Mapping[Event, float] | None = None,
    ) -> Document:
        """Give each distinct node an annotation.

        `entities` keep their ids, and stand for the nodes whose offsets and type they share.
        """
        from eventlang.corpus.graphs import annotations_of

        return cls(id, text, annotations_of(graph, entities, confidences or {}))

    @cached_property
    def mentions(self) -> tuple[Mention, ...]:
        return tuple([item for item in self.annotations if type(item) is Mention])

    @cached_property
    def events(self) -> tuple[EventAnnotation, ...]:
        return tuple([item for item in self.annotations if type(item) is EventAnnotation])

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple([item for item in self.annotations if type(item) is Attribute])

    @cached_property
    def relations(self) -> tuple[Relation, ...]:
        return tuple([item for item in self.annotations if type(item) is Relation])

    @cached_property
    def equivalences(self) -> tuple[Equivalence, ...]:
        return tuple([item for item in self.annotations if type(item) is Equivalence])

    @cached_property
    def normalizations(self) -> tuple[Normalization, ...]:
        return tuple([item for item in self.annotations if type(item) is Normalization])

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return tuple([item for item in self.annotations if type(item) is Note])

    @cached_property
    def entities(self) -> tuple[Mention, ...]:
        """The mentions that are no event's trigger."""
        triggers = {event.trigger for event in self.events}
        return tuple([mention for mention in self.mentions if mention.id not in triggers])

    @cached_property
    def given_entities(self) -> tuple[Mention, ...]:
        """The mentions of the `.a1` file, or all entities where the source has no layers."""
        entity_ids = {entity.id for entity in self.entities}
        return tuple(
            mention
            for mention in self.mentions
            if mention.layer == "a1" or (mention.layer == "ann" and mention.id in entity_ids)
        )

    @cached_property
    def event_nodes(self) -> dict[str, Event]:
        """Each event's node by its id, in the order of the annotations."""
        from eventlang.corpus.graphs import event_nodes_of

        return event_nodes_of(self)

    @cached_property
    def graph(self) -> EventGraph:
        """Each distinct event, with offsets. Nested events are at the top level too."""
        return EventGraph(tuple(dict.fromkeys(self.event_nodes.values())))

    def _repr_html_(self) -> str:
        return eventlang.view.to_notebook(self)

    def _repr_svg_(self) -> str:
        return eventlang.view.to_svg(self)

    def file_of(self, annotation: Annotation) -> str | None:
        """The file that `annotation.line` counts in."""
        if self.path and self.files and annotation.layer in self.files:
            stem, _, suffix = self.path.rpartition(".")
            if suffix.lower() in ("txt", "a2", "ann"):
                return f"{stem}.{annotation.layer}"
        return self.path
