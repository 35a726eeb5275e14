"""The account that a writer gives of its work."""

from collections import Counter
from collections.abc import Callable, Sized
from dataclasses import dataclass, field

from eventlang.corpus.document import ROW, Document

_PARTS: dict[str, Callable[[Document], Sized]] = {
    "entities": lambda document: document.entities,
    "events": lambda document: document.events,
    "attributes": lambda document: document.attributes,
    "relations": lambda document: document.relations,
    "equivalences": lambda document: document.equivalences,
    "normalizations": lambda document: document.normalizations,
    "notes": lambda document: document.notes,
    "metadata fields": lambda document: document.metadata.keys() - {ROW},
    "diagnostics": lambda document: document.diagnostics,
    "confidences": lambda document: [e for e in document.events if e.confidence is not None],
    # Without layers every entity reads back as given, which is wrong for these.
    "marks that an entity is not given": lambda document: [
        entity for entity in document.entities if entity.layer == "a2"
    ],
}


@dataclass
class WriteReport:
    format: str
    documents: int = 0
    lost: Counter[str] = field(default_factory=Counter)
    """What the format could not hold, and how much of it."""
    changed: Counter[str] = field(default_factory=Counter)
    """What was written, but by a guess or under another name."""

    def lose(self, what: str, count: int = 1) -> None:
        if count:
            self.lost[what] += count

    def change(self, what: str, count: int = 1) -> None:
        if count:
            self.changed[what] += count

    def lose_parts(self, document: Document, *parts: str) -> None:
        """Count everything of these kinds in the document as lost."""
        for part in parts:
            self.lose(part, len(_PARTS[part](document)))

    def add(self, other: WriteReport) -> None:
        self.documents += other.documents
        self.lost += other.lost
        self.changed += other.changed

    def lines(self) -> list[str]:
        """The losses and changes, worded for the user."""
        return [
            *(f"not held by {self.format}: {what}: {n:,}" for what, n in self.lost.items()),
            *(f"{what}: {n:,}" for what, n in self.changed.items()),
        ]
