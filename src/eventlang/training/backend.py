"""What a back end does: turn a batch of passages into graphs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from eventlang.diagnostics import Diagnostic
from eventlang.graph import Entity, Event, EventGraph
from eventlang.schema import Schema


class Passage(NamedTuple):
    """A sentence, or a window of a long one."""

    text: str
    entities: tuple[Entity, ...] | None = None
    """The given entities, with offsets into `text`; None when the model must find them."""


class Prediction(NamedTuple):
    graph: EventGraph
    """Offsets count from the start of the passage."""
    confidences: Mapping[Event, float]
    """From 0 to 1, for every event of the graph, nested ones too."""
    cut_short: bool = False
    """The token budget ended the output, so events may be missing."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """Doubts about the placement of mentions."""

    def reaching(self, threshold: float) -> dict[Event, float]:
        """The events that reach the threshold, and whose nested events all do."""
        kept: dict[Event, float] = {}
        for event in self.graph.all_events():
            nested = (node for _, node in event.arguments if isinstance(node, Event))
            if self.confidences[event] >= threshold and all(node in kept for node in nested):
                kept[event] = self.confidences[event]
        return kept


class Backend(Protocol):
    @property
    def schema(self) -> Schema: ...

    def fits(self, text: str) -> bool:
        """Whether `predict` can take this text as one passage."""

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        """One prediction for each passage, in order."""
