"""Which types, roles and modifiers a corpus allows."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from eventlang.diagnostics import Diagnostic
from eventlang.graph import Event, EventGraph
from eventlang.modifiers import SHORT_NAMES, interpret, short_name


@dataclass(frozen=True, slots=True)
class Role:
    """What one role of one event type takes. Counts include numbered forms such as Theme2."""

    types: frozenset[str]
    min: int = 0
    max: int | None = None
    pairs_with: str | None = None
    """For Site, "Theme": each SiteN then needs a ThemeN on the same event."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "types", _names(self.types, "a role's types"))


@dataclass(frozen=True)
class Schema:
    """The entity types, the event types with their roles, and the modifiers with their values."""

    entities: frozenset[str]
    events: Mapping[str, Mapping[str, Role]]
    """Event type, then role name without a number."""
    modifiers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Modifier name, then its values."""
    name: str = ""

    def __post_init__(self) -> None:
        events = {type_: dict(roles) for type_, roles in self.events.items()}
        modifiers = {
            name: _names(values, "a modifier's values") for name, values in self.modifiers.items()
        }
        object.__setattr__(self, "entities", _names(self.entities, "entities"))
        object.__setattr__(self, "events", events)
        object.__setattr__(self, "modifiers", modifiers)

    def __hash__(self) -> int:
        return hash((self.name, self.entities, frozenset(self.events)))

    @staticmethod
    def load(name_or_path: str | os.PathLike[str]) -> Schema:
        """A built-in schema by its name, a TOML file, or brat's annotation.conf."""
        from eventlang.schemas.reader import load_schema

        return load_schema(name_or_path)

    @staticmethod
    def infer(graphs: Iterable[EventGraph]) -> Schema:
        """The tightest schema that all the graphs satisfy. It reads them one at a time."""
        entities: set[str] = set()
        events: dict[str, dict[str, Role]] = {}
        modifiers: dict[str, set[str]] = {}
        seen = set()
        for graph in graphs:
            if not isinstance(graph, EventGraph):
                raise TypeError(f"Schema.infer takes EventGraphs, not {type(graph).__name__}")
            for node in graph.nodes():
                if not isinstance(node, Event):
                    entities.add(node.type)
                    continue
                for name, value in interpret(node.modifiers):
                    modifiers.setdefault(name, set()).add(value)
                taken = tuple((base_role(role), child.type) for role, child in node.arguments)
                if (node.type, taken) not in seen:
                    seen.add((node.type, taken))
                    _widen(events, node.type, _exact_roles(taken))
        return Schema(frozenset(entities), events, _frozen(modifiers))

    @staticmethod
    def union(schemas: Iterable[Schema], name: str = "") -> Schema:
        """The tightest schema that allows whatever one of the schemas allows."""
        entities: set[str] = set()
        events: dict[str, dict[str, Role]] = {}
        modifiers: dict[str, set[str]] = {}
        for schema in schemas:
            entities |= schema.entities
            for type_, roles in schema.events.items():
                _widen(events, type_, roles)
            for modifier, values in schema.modifiers.items():
                modifiers.setdefault(modifier, set()).update(values)
        return Schema(frozenset(entities), events, _frozen(modifiers), name)

    def to_toml(self) -> str:
        """The text of a file that `load` reads back."""
        from eventlang.schemas.writer import schema_to_toml

        return schema_to_toml(self)

    def check(self, graph: EventGraph) -> list[Diagnostic]:
        """Everything in the graph that the schema forbids, each fault once."""
        faults = (fault for event in graph.all_events() for fault in self.check_event(event))
        return list(dict.fromkeys(faults))

    def check_event(self, event: Event) -> list[Diagnostic]:
        """The faults of one event and its entities, but not of the events nested in it."""
        from eventlang.schemas.check import event_faults

        return event_faults(self, event)

    @cached_property
    def modifier_names(self) -> frozenset[str]:
        """The names that are read as modifiers, with both spellings of CL and KT."""
        short = {short_name(name) for name in self.modifiers}
        return frozenset(short | {long for long, name in SHORT_NAMES.items() if name in short})

    @cached_property
    def modifier_meanings(self) -> frozenset[tuple[str, str]]:
        """Each allowed pair of a name and a value, as `modifiers.interpret` gives it."""
        pairs = ((name, value) for name, values in self.modifiers.items() for value in values)
        return frozenset(interpret(pairs))


def base_role(role: str) -> str:
    """The role without its number: Theme for Theme2."""
    return role.rstrip("0123456789") or role


def modifier_names(schema: Schema) -> frozenset[str]:
    """`schema.modifier_names`, with a clear error for a schema's name given in its place."""
    if not isinstance(schema, Schema):
        raise TypeError(f"schema must be a Schema, such as Schema.load('ge11'), not {schema!r}")
    return schema.modifier_names


def _names(names: Iterable[str], what: str) -> frozenset[str]:
    if isinstance(names, str):
        raise TypeError(f"{what} must be a set or list of strings, not the string {names!r}")
    return frozenset(names)


def _frozen(modifiers: Mapping[str, set[str]]) -> dict[str, frozenset[str]]:
    return {name: frozenset(values) for name, values in modifiers.items()}


def _exact_roles(taken: tuple[tuple[str, str], ...]) -> dict[str, Role]:
    return {
        name: Role(frozenset(type_ for role, type_ in taken if role == name), count, count)
        for name, count in Counter(role for role, _ in taken).items()
    }


def _widen(events: dict[str, dict[str, Role]], type_: str, roles: Mapping[str, Role]) -> None:
    """Let the event type also take its arguments as `roles` says."""
    known = events.get(type_, roles)
    events[type_] = {name: _either(known.get(name), roles.get(name)) for name in {**known, **roles}}


def _either(*roles: Role | None) -> Role:
    present = [role for role in roles if role is not None]
    highest = [role.max for role in present if role.max is not None]
    partners = {role.pairs_with for role in present}
    return Role(
        frozenset().union(*(role.types for role in present)),
        min(role.min if role else 0 for role in roles),
        max(highest) if len(highest) == len(present) else None,
        partners.pop() if len(partners) == 1 else None,
    )
