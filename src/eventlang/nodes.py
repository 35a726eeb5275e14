"""Entities and events: immutable, and safe to hash, compare and print however much they share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any, NamedTuple, Self

import eventlang

Offsets = tuple[tuple[int, int], ...]
"""A mention's fragments as (start, end) in code points, end exclusive. Empty when unknown."""

_REPR_NODES = 200
_set = object.__setattr__


class EntityDraft:
    """An Entity's storage. The parser fills one in and then sets its class, which skips the
    constructor's checks of what is known to be right."""

    __slots__ = ("offsets", "text", "type")
    text: str
    type: str
    offsets: Offsets


class EventDraft:
    """An Event's storage; see EntityDraft."""

    __slots__ = ("_hash", "arguments", "modifiers", "offsets", "text", "type")
    text: str
    type: str
    arguments: tuple[Argument, ...]
    modifiers: tuple[tuple[str, str], ...]
    offsets: Offsets
    _hash: int | None


@dataclass(frozen=True, init=False, repr=False)
class Entity(EntityDraft):
    """A mention that takes no arguments: `Entity("p53", "Protein", offsets=[(0, 3)])`."""

    __slots__ = ()
    text: str
    type: str
    offsets: Offsets

    def __init__(self, text: str, type: str, offsets: Iterable[Sequence[int]] = ()) -> None:
        _set(self, "text", _string(text, "an entity's text"))
        _set(self, "type", _string(type, "an entity's type"))
        _set(self, "offsets", _offsets(offsets))

    def __repr__(self) -> str:
        return describe([self])

    def __reduce__(self) -> tuple[Any, ...]:
        return Entity, (self.text, self.type, self.offsets)


class Argument(NamedTuple):
    """An edge from an event to what it takes."""

    role: str
    node: Entity | Event


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Event(EventDraft):
    """A trigger with its arguments and modifiers, both in order.

    `Event("binds", "Binding", [("Theme", p53)], {"Polarity": "Negative"})`
    """

    __slots__ = ()
    text: str
    type: str
    arguments: tuple[Argument, ...]
    modifiers: tuple[tuple[str, str], ...]
    offsets: Offsets

    def __init__(
        self,
        text: str,
        type: str,
        arguments: Iterable[tuple[str, Node]] | Mapping[str, Node] = (),
        modifiers: Iterable[tuple[str, str]] | Mapping[str, str] = (),
        offsets: Iterable[Sequence[int]] = (),
    ) -> None:
        _set(self, "text", _string(text, "an event's text"))
        _set(self, "type", _string(type, "an event's type"))
        _set(self, "arguments", tuple(map(_argument, _pairs(arguments, "arguments"))))
        _set(self, "modifiers", tuple(map(_modifier, _pairs(modifiers, "modifiers"))))
        _set(self, "offsets", _offsets(offsets))
        _set(self, "_hash", None)

    def __hash__(self) -> int:
        if self._hash is not None:
            return self._hash
        # Arguments first, so that no hash recurses further than one level.
        pending = [self]
        while pending:
            event = pending[-1]
            if event._hash is None:
                for _, node in event.arguments:
                    if isinstance(node, Event) and node._hash is None:
                        pending.append(node)
                if pending[-1] is not event:
                    continue
                fields = (event.text, event.type, event.arguments, event.modifiers, event.offsets)
                _set(event, "_hash", hash(fields))
            pending.pop()
        return hash(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Event):
            return NotImplemented
        return self is other or all_equal([(self, other)])

    def __repr__(self) -> str:
        return describe([self])

    def _repr_html_(self) -> str:
        return eventlang.view.to_notebook(self)

    def _repr_svg_(self) -> str:
        return eventlang.view.to_svg(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_event, flatten([self])

    def __deepcopy__(self, memo: object) -> Self:
        return self


Node = Entity | Event

Row = tuple[str, str, tuple[tuple[str, int], ...] | None, tuple[tuple[str, str], ...], Offsets]
"""Text, type, arguments as (role, row number) or None for an entity, modifiers, offsets."""


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    """Each distinct node once, arguments before the events that take them."""
    return iter(_number(roots)[0])


def flatten(roots: Sequence[Node]) -> tuple[list[Row], list[int]]:
    """A row for each distinct node, arguments first, and the row numbers of the roots."""
    _, rows, numbers = _number(roots)
    return rows, [numbers[id(root)] for root in roots]


def _number(roots: Iterable[Node]) -> tuple[list[Node], list[Row], dict[int, int]]:
    """The distinct nodes, their rows, and the row number for the `id` of every node.

    It compares rows, never nodes, so that equal copies of a deep graph cost linear time.
    """
    distinct: list[Node] = []
    by_row: dict[Row, int] = {}
    numbers: dict[int, int] = {}
    pending = list(roots)[::-1]
    row: Row
    while pending:
        node = pending[-1]
        if id(node) not in numbers:
            if isinstance(node, Event):
                waiting = [child for _, child in node.arguments if id(child) not in numbers]
                if waiting:
                    pending += waiting[::-1]
                    continue
                edges = tuple([(role, numbers[id(child)]) for role, child in node.arguments])
                row = (node.text, node.type, edges, node.modifiers, node.offsets)
            else:
                row = (node.text, node.type, None, (), node.offsets)
            numbers[id(node)] = number = by_row.setdefault(row, len(by_row))
            if number == len(distinct):
                distinct.append(node)
        pending.pop()
    return distinct, list(by_row), numbers


def unflatten(rows: Iterable[Row]) -> list[Node]:
    """The node of each row. Rows refer to earlier rows only; equal nodes become one."""
    nodes: list[Node] = []
    distinct: dict[Node, Node] = {}
    node: Node
    for text, type_, edges, modifiers, offsets in rows:
        if edges is None:
            node = Entity(text, type_, offsets)
        else:
            node = Event(text, type_, [(role, nodes[at]) for role, at in edges], modifiers, offsets)
        nodes.append(distinct.setdefault(node, node))
    return nodes


def all_equal(pairs: list[tuple[Event, Event]]) -> bool:
    """Whether both events of every pair are equal. Empties the list; visits a pair once."""
    seen = set()
    while pairs:
        left, right = pairs.pop()
        if left is right or (key := (id(left), id(right))) in seen:
            continue
        seen.add(key)
        if (
            left.text != right.text
            or left.type != right.type
            or left.offsets != right.offsets
            or left.modifiers != right.modifiers
            or len(left.arguments) != len(right.arguments)
        ):
            return False
        for (role, node), (other_role, other) in zip(left.arguments, right.arguments, strict=True):
            if role != other_role:
                return False
            if isinstance(node, Event) and isinstance(other, Event):
                pairs.append((node, other))
            elif node is not other and node != other:
                return False
    return True


def describe(roots: Iterable[Node]) -> str:
    """The calls that would build the nodes, cut short with `...` where they unfold too far."""
    budget = _REPR_NODES

    def listing(items: Iterable[tuple[str | None, Node]]) -> str:
        nonlocal budget
        parts = []
        for role, node in items:
            budget -= 1
            if budget < 0:
                parts.append("...")
                break
            fields = [repr(node.text), repr(node.type)]
            if isinstance(node, Event):
                if node.arguments:
                    fields.append(f"[{listing(node.arguments)}]")
                if node.modifiers:
                    fields.append(f"modifiers={list(node.modifiers)}")
            if node.offsets:
                fields.append(f"offsets={list(node.offsets)}")
            call = f"{type(node).__name__}({', '.join(fields)})"
            parts.append(call if role is None else f"({role!r}, {call})")
        return ", ".join(parts)

    return listing((None, root) for root in roots)


def _unpickle_event(rows: list[Row], roots: list[int]) -> Node:
    return unflatten(rows)[roots[0]]


def _string(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a string, not {value!r}")
    return value


def _pairs(value: Any, what: str) -> Iterable[Any]:
    if isinstance(value, (tuple, list)):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise TypeError(f"{what} must be a list of pairs or a dict, not {value!r}")
    return value


def _argument(pair: object) -> Argument:
    if isinstance(pair, (tuple, list)) and len(pair) == 2:
        role, node = pair
        if isinstance(role, str) and isinstance(node, (Entity, Event)):
            return pair if isinstance(pair, Argument) else Argument(role, node)
    raise TypeError(
        "each argument must be a pair of a role and an Entity or Event, as in "
        f"[('Theme', Entity('p53', 'Protein'))], not {pair!r}"
    )


def _modifier(pair: object) -> tuple[str, str]:
    if isinstance(pair, (tuple, list)) and len(pair) == 2:
        name, value = pair
        if isinstance(name, str) and isinstance(value, str):
            return name, value
    raise TypeError(
        f"a modifier's name and value must be strings, as in {{'Speculation': 'True'}}, "
        f"not {pair!r}"
    )


def _offsets(fragments: Iterable[Sequence[int]]) -> Offsets:
    if type(fragments) is tuple and not fragments:
        return ()
    try:
        offsets = tuple([(index(start), index(end)) for start, end in fragments])
    except TypeError, ValueError:
        raise TypeError(
            f"offsets must be (start, end) pairs of integers, as in [(0, 3)], not {fragments!r}"
        ) from None
    for start, end in offsets:
        if not 0 <= start <= end:
            raise ValueError(f"offsets need 0 <= start <= end, not ({start}, {end})")
    return offsets
