"""The fixed strings of the bracket notation that a schema allows, shared by all sentences."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from eventlang.constraint.fields import Choice, Cursor, Name, choice
from eventlang.constraint.machine import NEVER, Frame, Machine, Prices, modifier_pairs
from eventlang.constraint.vocabulary import END, Vocabulary
from eventlang.modifiers import DEFAULT_MODIFIERS, short_name
from eventlang.schema import Role, Schema
from eventlang.spans import escape

NODE = 3
"""The price of one argument. Prices count nodes here; tokens are counted along the cheapest."""

Closers = Sequence[tuple[int, Hashable, str]]
"""A number of tokens, the field's value, and the start of a token that runs on into the next."""

_NUMBERS = ("", *map(str, range(1, 100)))
# The released files have two spaces before some bars and three between events.
_SPACES = (" ", "  ", "   ")


class Menu:
    """A field, with the price of what each value leaves to do.

    Values of one `kind` leave the same to do, so that one stands for all when costs are counted.
    """

    __slots__ = ("_closers", "_kinds", "_stand_ins", "cheapest", "cursor", "prices")

    def __init__(
        self,
        cursor: Cursor,
        prices: Mapping[Any, int] | None = None,
        kinds: Callable[[Any], Hashable] | None = None,
    ) -> None:
        self.cursor = cursor
        self.prices = prices or {}
        self.cheapest = 0 if prices is None else min(prices.values(), default=NEVER)
        self._kinds = kinds
        self._stand_ins: dict[Hashable, Hashable] = {}
        self._closers: dict[tuple[Cursor, str], Closers] = {}

    def closers(self, cursor: Cursor, begun: str) -> Closers:
        """The ways to finish the field that leave the fewest nodes to write."""
        found = self._closers.get((cursor, begun))
        if found is None:
            endings = cursor.endings(begun)
            lowest = min((self.prices.get(value, NEVER) for value, _ in endings), default=0)
            counts: dict[tuple[Hashable, str], int] = {}
            for value, cuts in endings:
                if self.prices.get(value, NEVER) == lowest:
                    if self._kinds is not None:
                        value = self._stand_ins.setdefault(self._kinds(value), value)
                    for count, pending in cuts:
                        counts[value, pending] = min(count, counts.get((value, pending), NEVER))
            found = [(count, *key) for key, count in counts.items() if count < NEVER]
            if type(cursor) is Choice:
                self._closers[cursor, begun] = found
        return found


class Types(Menu):
    """Event types. If the cheapest need no argument, a trigger's text costs nothing later."""

    __slots__ = ("repeats_trigger",)

    def __init__(
        self, spelling: Spelling, prices: Mapping[str, int], roles: Callable[[str], Hashable]
    ) -> None:
        menu = spelling.priced(prices)
        needs = spelling.needs
        super().__init__(menu.cursor, menu.prices, lambda type: (needs[type], roles(type)))
        cheapest = (type for type, price in menu.prices.items() if price == self.cheapest)
        self.repeats_trigger = any(needs[type] for type in cheapest)


class Spelling:
    """The menus that do not depend on how far an event has come."""

    def __init__(self, vocabulary: Vocabulary, schema: Schema | None) -> None:
        self.vocabulary = vocabulary
        self.schema = schema
        self.machine = None if schema is None else Machine(schema, adjacent_pairs=False)
        self._pairs = [] if schema is None else modifier_pairs(schema)
        self.needs = {
            type: _needs(roles) for type, roles in (schema.events if schema else {}).items()
        }
        self.actions = lru_cache(maxsize=1024)(self._actions)
        self.words = lru_cache(maxsize=4096)(self._words)
        self.numbers = lru_cache(maxsize=256)(self._numbers)
        self.modifiers = lru_cache(maxsize=1024)(self._modifiers)
        self.events = lru_cache(maxsize=1024)(self._events)
        self.roots = lru_cache(maxsize=256)(self._roots)
        self.bar = Menu(Choice(vocabulary, [(f"{space}|", "bar") for space in _SPACES]))
        self.equals = Menu(Choice(vocabulary, [(" =", "")]))
        self.name = Menu(Name(vocabulary))
        self.role_name = Menu(Name(vocabulary, DEFAULT_MODIFIERS))

    def _words(self, names: tuple[str, ...]) -> Choice:
        return choice(self.vocabulary, ((f" {name}", name) for name in names))

    def priced(
        self, prices: Mapping[str, int], kinds: Callable[[str], Hashable] | None = None
    ) -> Menu:
        """A choice among the names that are no dead end."""
        alive = {name: price for name, price in prices.items() if price < NEVER}
        return Menu(self.words(tuple(sorted(alive))), alive, kinds)

    def _numbers(self, numbers: tuple[str, ...]) -> Choice:
        return Choice(self.vocabulary, [(f"{number} =", number) for number in numbers])

    def _actions(self, **prices: int) -> Menu:
        spellings = {
            "empty": [f"{space}{word}{END}" for space in ("", " ") for word in ("ND", "NA")],
            "end": [END],
            "first": ["[", " ["],
            "root": [f"{space}[" for space in _SPACES],
            "entity": ["["],
            "nested": ["[["],
            "close": ["]"],
            "bar": [f"{space}|" for space in _SPACES],
        }
        alive = {action: price for action, price in prices.items() if price < NEVER}
        entries = [(surface, action) for action in alive for surface in spellings[action]]
        return Menu(Choice(self.vocabulary, entries), alive)

    def _modifiers(self, used: frozenset[str]) -> Menu | None:
        """The modifiers that are left: pairs under a schema, and else names with a free value."""
        entries: list[tuple[str, Hashable]]
        if self.schema is None:
            names = sorted(name for name in DEFAULT_MODIFIERS if short_name(name) not in used)
            entries = [(f" {name} =", name) for name in names]
        else:
            pairs = [pair for pair in self._pairs if short_name(pair[0]) not in used]
            entries = [(f" {name} = {escape(value)}", (name, value)) for name, value in pairs]
        return Menu(choice(self.vocabulary, entries)) if entries else None

    def _events(self, prices: Prices, frame: Frame, room: int) -> EventMenus:
        return EventMenus(self, prices, frame, room)

    def _roots(self, prices: Prices) -> Menu:
        return Types(self, prices.events(prices.height), lambda _: None)

    @cached_property
    def label_tokens(self) -> tuple[int, int]:
        """Bounds in tokens on a node's labels: for what is left of any, and for a needed one's."""
        if self.schema is None:
            return 10, 2
        schema, count, surface = self.schema, self.vocabulary.count, self.vocabulary.surface

        def longest_rest(labels: Iterable[str]) -> int:
            spelled = (surface(f" {label}") for label in labels)
            return max((count(s[at:]) for s in spelled for at in range(len(s))), default=0)

        def needed_type(role: Role) -> int:
            if entities := role.types & schema.entities:
                return min(count(surface(f" {name}")) for name in entities)
            return longest_rest(role.types)

        roles = {pair for roles in schema.events.values() for pair in roles.items()}
        partners = {role.pairs_with for _, role in roles}
        needed = (role for name, role in roles if role.min or name in partners)
        modifiers = (f"{name} = {escape(value)}" for name, value in self._pairs)
        role_tokens = longest_rest({name for name, _ in roles})
        return (
            longest_rest((*schema.events, *schema.entities, *modifiers)) + role_tokens,
            max(map(needed_type, needed), default=0) + role_tokens,
        )


def _needs(roles: Mapping[str, Role]) -> frozenset[tuple[str, Role]]:
    """The roles that the cheapest event of a type may have to fill."""
    needed = {name for name, role in roles.items() if role.min}
    if any(roles[name].pairs_with for name in needed):
        needed = set(roles)
    return frozenset((name, roles[name]) for name in needed)


class EventMenus:
    """What may be added to an event that has come as far as `frame`."""

    def __init__(self, spelling: Spelling, prices: Prices, frame: Frame, room: int) -> None:
        self._spelling = spelling
        self._frame = frame
        self._rests: dict[str, int] = {}
        self.numbers = {role: self._numbers(prices, role, room) for role in frame.roles}
        self._roles: dict[Hashable, Menu] = {}
        self.entities = spelling.priced(self._types(prices.entities), self.roles)
        self.nested = Types(spelling, self._types(prices.events(room)), self.roles)
        self.some_entities = lru_cache(maxsize=256)(self._some_entities)

    def _numbers(self, prices: Prices, role: str, room: int) -> Menu:
        frame = self._frame
        taken = frame.numbers() | {""}
        # Numbers that pair nothing yet are all alike, so the first stands for the others.
        fresh = next((number for number in _NUMBERS[2:] if number not in taken), "")
        rests: dict[str, int] = {}
        for number in (*sorted(taken), fresh):
            after = frame.add(role + number)
            rests[number] = NEVER if after is None else prices.rest(after, room)
        rests["1"] = rests[""]
        alive = tuple(number for number in _NUMBERS if rests.get(number, rests[fresh]) < NEVER)
        self._rests[role] = min(rests.values())
        # Where numbers tie, the cheapest is none.
        ranks = {number: 2 * rest + bool(number) for number, rest in rests.items()}
        return Menu(self._spelling.numbers(alive), ranks, lambda n: n if n in ranks else None)

    def _types(self, prices: Mapping[str, int]) -> dict[str, int]:
        best: dict[str, int] = {}
        for name, role in self._frame.roles.items():
            for type in role.types & prices.keys():
                best[type] = min(1 + prices[type] + self._rests[name], best.get(type, NEVER))
        return best

    def _some_entities(self, types: frozenset[str]) -> Menu:
        prices = self.entities.prices
        return self._spelling.priced({t: prices[t] for t in types if t in prices}, self.roles)

    def roles(self, type: str) -> Menu:
        """The roles that an argument of this type may fill. Equal menus are one."""
        names = tuple(name for name, role in self._frame.roles.items() if type in role.types)
        menu = self._roles.get(names)
        if menu is None:
            menu = self._roles[names] = self._spelling.priced({n: self._rests[n] for n in names})
        return menu
