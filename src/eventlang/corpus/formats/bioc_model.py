"""BioC's data model, which its XML and its JSON share. The names are those of its DTD."""

from dataclasses import dataclass, field
from typing import Any

Infons = dict[str, Any]

TRIGGER = "Trigger"
"""The role that makes a relation an event."""
MEMBER = "Member"
"""The role of every node of an equivalence."""


@dataclass
class Location:
    offset: int
    length: int


@dataclass
class Span:
    """An <annotation>."""

    id: str | int | None = None
    infons: Infons = field(default_factory=dict)
    text: str | None = None
    locations: list[Location] = field(default_factory=list)
    line: int = 0


@dataclass
class Node:
    refid: str | int
    role: str = ""


@dataclass
class Link:
    """A <relation>."""

    id: str | int | None = None
    infons: Infons = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    line: int = 0


@dataclass
class Part:
    """A <passage> or a <sentence>."""

    offset: int
    infons: Infons = field(default_factory=dict)
    text: str | None = None
    sentences: list[Part] = field(default_factory=list)
    annotations: list[Span] = field(default_factory=list)
    relations: list[Link] = field(default_factory=list)


@dataclass
class Article:
    """A <document>."""

    id: str | int
    passages: list[Part]
    infons: Infons = field(default_factory=dict)
    annotations: list[Span] = field(default_factory=list)
    relations: list[Link] = field(default_factory=list)
