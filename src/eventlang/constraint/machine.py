"""What may happen next inside an event, whatever the notation."""

import itertools
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from math import prod

from eventlang.diagnostics import EventlangError
from eventlang.hints import quote
from eventlang.limits import MAX_DEPTH
from eventlang.modifiers import POLARITY_NONE, interpret, short_name
from eventlang.schema import Role, Schema, base_role

NEVER = 1 << 40
"""The price of what cannot be written."""

MAX_PAIRED_STAGES = 1000
"""For one event type. Required roles that pair may be searched in every order."""


def role_number(role: str) -> str:
    """The number that pairs a role: 2 for Theme2, and none for Theme and Theme1."""
    number = role.removeprefix(base_role(role))
    return "" if number == "1" else number


def modifier_pairs(schema: Schema) -> list[tuple[str, str]]:
    """Every way to write a modifier that the schema allows."""
    meanings = schema.modifier_meanings
    values: dict[str, set[str]] = {}
    for name, value in meanings:
        values.setdefault(name, {POLARITY_NONE[1]}).add(value)
    pairs = ((n, value) for n in schema.modifier_names for value in values.get(short_name(n), ()))
    return sorted(pair for pair in pairs if interpret([pair])[0] in meanings)


def _paired(roles: Mapping[str, Role]) -> set[str]:
    """The roles that lean on another, and those that they lean on."""
    pairs = ((name, role.pairs_with) for name, role in roles.items() if role.pairs_with)
    return {name for pair in pairs for name in pair}


def _check_pairs(type: str, roles: Mapping[str, Role]) -> None:
    stages = prod(roles[name].min + 1 for name in _paired(roles) & roles.keys())
    if stages > MAX_PAIRED_STAGES:
        raise EventlangError(
            f"the schema's {quote(type)} requires too many paired arguments: lower the min of the "
            "roles that pairs_with joins"
        )


class Frame:
    """How far one event has come: its type and the roles filled so far. Equal frames are one."""

    __slots__ = ("_counts", "_held", "_machine", "_moves", "_owed", "needed", "roles", "type")

    def __init__(
        self,
        machine: Machine,
        type: str,
        counts: tuple[int, ...],
        held: frozenset[str],
        owed: frozenset[str],
    ) -> None:
        self.type = type
        self.roles: Mapping[str, Role] = machine.schema.events[type]
        self._machine = machine
        self._counts = counts
        self._held = held  # Theme2, once a Site2 may lean on it.
        self._owed = owed  # Theme2, while a Site2 waits for it.
        self._moves: dict[str, Frame | None] = {}
        self.needed = self._find_needed()
        """The roles that bring the event nearer to its close. It may close when there are none."""

    def _find_needed(self) -> tuple[str, ...]:
        needed = sorted(self._owed)
        for (name, role), count in zip(self.roles.items(), self._counts, strict=True):
            if count >= role.min:
                continue
            partner = role.pairs_with
            if partner and self._machine.adjacent_pairs and partner not in self._held:
                needed.append(partner)
                continue
            needed.append(name)
            for other in sorted(self._held | self._owed):
                if base_role(other) == partner:
                    needed.append(name + role_number(other))
        return tuple(dict.fromkeys(needed))

    def needed_in_pairs(self) -> list[str]:
        """The needed roles whose order matters. The others can always come last."""
        paired = _paired(self.roles)
        return [role for role in self.needed if base_role(role) in paired]

    def lacking(self) -> Iterator[tuple[Role, int]]:
        """Each role that is below its min, and by how many arguments."""
        for role, count in zip(self.roles.values(), self._counts, strict=True):
            if count < role.min:
                yield role, role.min - count

    def numbers(self) -> set[str]:
        """The role numbers that are in use for pairing."""
        return {role_number(role) for role in self._held | self._owed}

    def without(self, role: str) -> Frame:
        """The same frame, but nothing can lean on this numbered role any more."""
        return self._machine.frame(self.type, self._counts, self._held - {role}, self._owed)

    def _count(self, role: str) -> int:
        """How many arguments have this role, counted only as far as the schema cares."""
        return self._counts[list(self.roles).index(role)]

    def add(self, role: str) -> Frame | None:
        """The frame after one more argument, or None where the schema forbids it."""
        if role not in self._moves:
            self._moves[role] = self._add(role)
        return self._moves[role]

    def _add(self, written: str) -> Frame | None:
        name, number = base_role(written), role_number(written)
        role = self.roles.get(name)
        if role is None or (role.max is not None and self._count(name) >= role.max):
            return None
        counts = list(self._counts)
        if role.max is not None or self._count(name) < role.min:
            counts[list(self.roles).index(name)] += 1
        held, owed = self._held, self._owed - {name + number}
        if role.pairs_with:
            partner = role.pairs_with + number
            if partner not in held:
                if self._machine.adjacent_pairs:
                    return None
                owed |= {partner}
        elif self._machine.adjacent_pairs:
            held = frozenset()
        if any(other.pairs_with == name for other in self.roles.values()):
            held |= {name + number}
        return self._machine.frame(self.type, tuple(counts), held, owed)


class Machine:
    """A schema as a set of frames.

    With `adjacent_pairs`, roles have no numbers and a Site comes right after its Theme. Without,
    arguments come in any order and numbers pair them.
    """

    def __init__(self, schema: Schema, adjacent_pairs: bool) -> None:
        for type, roles in schema.events.items():
            _check_pairs(type, roles)
        self.schema = schema
        self.adjacent_pairs = adjacent_pairs
        self._frames: dict[tuple[object, ...], Frame] = {}
        self._prices: dict[tuple[object, ...], Prices] = {}
        self.openings = {
            type: self.frame(type, (0,) * len(roles), frozenset(), frozenset())
            for type, roles in sorted(schema.events.items())
        }

    def frame(
        self, type: str, counts: tuple[int, ...], held: frozenset[str], owed: frozenset[str]
    ) -> Frame:
        key = (type, counts, held, owed)
        return self._frames.get(key) or self._frames.setdefault(key, Frame(self, *key))

    def prices(self, entities: Mapping[str, int], event: int) -> Prices:
        """Prices for a sentence, from those of its entity types and of an event with no role."""
        key = (frozenset(entities.items()), event)
        prices = self._prices.get(key)
        if prices is None:
            if len(self._prices) >= 512:
                self._prices.clear()
            prices = self._prices[key] = Prices(self, entities, event)
        return prices


class Prices:
    """The cheapest way to finish each thing, where a role costs one. NEVER marks dead ends.

    `room` is how many more levels of events may be opened.
    """

    def __init__(self, machine: Machine, entities: Mapping[str, int], event: int) -> None:
        self.entities = entities
        self._rests: dict[tuple[Frame, int], int] = {}
        self._arguments: dict[tuple[frozenset[str], int], int] = {}
        self._levels: list[dict[str, int]] = [{}]
        # More room stops helping after two or three levels, so deep events share their prices.
        for room in range(MAX_DEPTH):
            rests = {type: self.rest(frame, room) for type, frame in machine.openings.items()}
            level = {type: event + rest for type, rest in rests.items() if rest < NEVER}
            if level == self._levels[-1]:
                break
            self._levels.append(level)
        self.height = len(self._levels) - 1
        self.dearest = max(
            (price for level in (entities, *self._levels) for price in level.values()), default=0
        )

    def events(self, room: int) -> Mapping[str, int]:
        """The event types that can be completed, each with its price."""
        return self._levels[min(room, len(self._levels) - 1)]

    def argument(self, types: frozenset[str], room: int) -> int:
        """The cheapest entity or event of one of these types."""
        key = (types, room)
        price = self._arguments.get(key)
        if price is None:
            tables = (self.entities, self.events(room))
            price = min((table[t] for table in tables for t in types & table.keys()), default=NEVER)
            self._arguments[key] = price
        return price

    def role(self, frame: Frame, role: str, room: int) -> int:
        """This role, its argument and every argument that is needed after it."""
        after = frame.add(role)
        if after is None:
            return NEVER
        types = frame.roles[base_role(role)].types
        return min(1 + self.argument(types, room) + self.rest(after, room), NEVER)

    def rest(self, frame: Frame, room: int) -> int:
        """The arguments that the event still needs."""
        if not frame.needed:
            return 0
        key = (frame, min(room, len(self._levels) - 1))
        price = self._rests.get(key)
        if price is None:
            price = self._rests[key] = self._cheapest_rest(*key)
        return price

    def _cheapest_rest(self, start: Frame, room: int) -> int:
        """An A* search, since partners that take turns can lead back to an earlier frame."""
        queue = [(self._lacking(start, room), 0, 0, start)]
        arrivals = itertools.count(1)  # Frames have no order, so this settles ties.
        done = set()
        while queue and queue[0][0] < NEVER:
            least, _, spent, frame = heappop(queue)
            if frame in done:
                continue
            done.add(frame)
            if not (paired := frame.needed_in_pairs()):
                return least
            for role in paired:
                if (after := frame.add(role)) is not None:
                    price = spent + 1 + self.argument(frame.roles[base_role(role)].types, room)
                    least = price + self._lacking(after, room)
                    heappush(queue, (least, -next(arrivals), price, after))
        return NEVER

    def _lacking(self, frame: Frame, room: int) -> int:
        """The arguments that bring every role to its min. Only pairing can call for more."""
        total = 0
        for role, missing in frame.lacking():
            if role.max is not None and role.max < role.min:
                return NEVER
            total += missing * (1 + self.argument(role.types, room))
        return total
