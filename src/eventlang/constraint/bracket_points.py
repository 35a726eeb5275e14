"""The bracket notation's grammar for one sentence, as points that each expect one field.

Points are made on demand and remember their successors and costs.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from eventlang.constraint.bracket_menus import NODE, Closers, EventMenus, Menu, Spelling, Types
from eventlang.constraint.fields import WORD, Choice, Cursor, Name, choice
from eventlang.constraint.machine import NEVER, Frame
from eventlang.constraint.substrings import SpanCursor, Substrings, reference_cuts
from eventlang.graph import Entity
from eventlang.limits import MAX_DEPTH
from eventlang.modifiers import short_name
from eventlang.spans import escape

_PUNCTUATION = 9
"""The most tokens in a node's brackets, bars, role number and equals sign."""

Then = Callable[[Any], Sequence["Point"]]


class Point:
    """A field that comes next, and the points that follow each of its values."""

    __slots__ = ("_after", "_costs", "_then", "cursor", "menu", "optional", "scope", "tag")

    def __init__(self, tag: str, menu: Menu, scope: Scope, then: Then) -> None:
        self.tag = tag
        self.menu = menu
        self.cursor = menu.cursor
        self.scope = scope
        self.optional = False
        self._then = then
        self._after: dict[Hashable, Sequence[Point]] = {}
        self._costs: dict[str, int] = {}

    def after(self, value: Hashable) -> Sequence[Point]:
        if type(self.cursor) is Name or self.tag == "entity":
            value = ""  # Nothing later depends on it.
        points = self._after.get(value)
        if points is None:
            points = self._after[value] = self._then(value)
        return points

    def cost(self, begun: str = "") -> int:
        """The fewest tokens from here to the end, the first of which starts with `begun`."""
        cost = self._costs.get(begun)
        if cost is None:
            cost = self._costs[begun] = self.cost_from(self.cursor, begun)
        return cost

    def cost_from(self, cursor: Cursor, begun: str = "") -> int:
        """The same from inside the field, among the completions with the fewest nodes."""
        best = NEVER
        for count, value, pending in self._closers(cursor, begun):
            if count < best:
                best = min(best, count + self.cost_after(value, pending))
        return best

    def _closers(self, cursor: Cursor, begun: str) -> Closers:
        return self.menu.closers(cursor, begun)

    def cost_after(self, value: Hashable, begun: str = "") -> int:
        points = self.after(value)
        best = NEVER if points or begun else 0
        for point in points:
            if not point.optional:
                best = min(best, point.cost(begun))
        return best


class SpanPoint(Point):
    """Any piece of the text. It is `repeated` if the cheapest completion refers to it."""

    __slots__ = ("repeated",)

    def __init__(self, tag: str, scope: Scope, then: Then, repeated: bool) -> None:
        super().__init__(tag, scope.grammar.span, scope, then)
        self.repeated = repeated

    def _closers(self, cursor: Cursor, begun: str) -> Closers:
        assert isinstance(cursor, SpanCursor)
        endings = cursor.endings(begun, self.repeated)
        stand_in = self.scope.grammar.stand_in
        return [(cuts[0][0], stand_in(v) if self.repeated else WORD, "") for v, cuts in endings]

    def worst_cost(self, cursor: SpanCursor) -> int:
        """A bound on the cost after any token of the span, which may lengthen every reference."""
        rest = self.scope.grammar.substrings.farthest_end
        words = cursor.vocabulary.count(f" {cursor.written}") + 1 + rest if self.repeated else 1
        return rest + self.cost_after(" ".join([WORD] * words))


class Scope:
    """An event's body at one stage, or the top level: where the next node would be added."""

    __slots__ = (
        "bodies", "ceiling", "frame", "grammar", "menus", "outer", "owed", "reference", "room"
    )  # fmt: skip

    def __init__(
        self, grammar: Grammar, outer: Scope | None, reference: str, frame: Frame | None
    ) -> None:
        self.grammar = grammar
        self.outer = outer  # Where to go on after this event.
        self.reference = reference
        self.frame = frame
        self.room: int = MAX_DEPTH if outer is None else outer.room - 1
        self.bodies: dict[Frame | None, Point] = {}
        self.menus: EventMenus | None = None
        needed = debts = 0
        if frame is not None and grammar.prices is not None:
            prices, room = grammar.prices, min(self.room, grammar.prices.height)
            self.menus = grammar.spelling.events(prices, frame, room)
            needed = prices.rest(frame, room) // NODE
            if any(role.pairs_with for role in frame.roles.values()):
                # A Site that comes first makes its Theme necessary.
                partners = (frame.roles[r.pairs_with] for r in frame.roles.values() if r.pairs_with)
                dearest = max(prices.argument(role.types, room) for role in partners)
                debts = min(dearest, prices.dearest) // NODE + 1
        repeat = max(grammar.spelling.vocabulary.count(reference), grammar.fresh_reference)
        node = grammar.needed_node + repeat
        self.owed: int = (0 if outer is None else outer.owed) + 1 + needed * node
        """A bound in tokens on all that this event and the outer ones still need."""
        self.ceiling = self.owed + debts * node + max(grammar.any_node + repeat, len(reference) + 5)
        """The same with any argument under way, but for that argument's own arguments."""


class Grammar:
    def __init__(
        self,
        spelling: Spelling,
        text: str,
        entities: Iterable[Entity] | None,
        given_types: frozenset[str] | None,
    ) -> None:
        self.spelling = spelling
        vocabulary, schema = spelling.vocabulary, spelling.schema
        self.substrings = Substrings(vocabulary, text)
        self.span = Menu(self.substrings.start)
        self._stand_ins: dict[Hashable, Hashable] = {}
        self._references: dict[str, Menu] = {}
        self._bound = frozenset() if entities is None else given_types
        """The entity types that must be given; None for all."""
        self._given: dict[str, set[str]] = {}
        for entity in entities or ():
            bound = self._bound is None or entity.type in self._bound
            if bound and entity.text in text and vocabulary.surface(entity.text.strip()).strip(" "):
                self._given.setdefault(entity.text, set()).add(entity.type)
        self.prices = None
        self.new_nodes = 0
        """The most nodes that an event needs below it."""
        self._free: frozenset[str] = frozenset()
        if schema is not None and spelling.machine is not None:
            if self._bound is not None:
                self._free = schema.entities - self._bound
            types = schema.entities & self._free.union(*self._given.values())
            self.prices = spelling.machine.prices(dict.fromkeys(types, NODE - 1), NODE - 1)
            self.new_nodes = self.prices.dearest // NODE
        any_labels, needed_labels = spelling.label_tokens
        if self._bound != frozenset():
            needed_labels = any_labels
        longest = max((len(vocabulary.surface(escape(span))) for span in self._given), default=0)
        span, farthest = max(longest, self.substrings.shortest), self.substrings.farthest_end
        self.fresh_reference = 1 + self.substrings.shortest
        self.needed_node = _PUNCTUATION + needed_labels + span
        self.any_node = _PUNCTUATION + any_labels + max(span, farthest)
        self._top = Scope(self, None, "", None)
        self._roots = spelling.name if self.prices is None else spelling.roots(self.prices)
        opening = NODE if self.substrings.starts and self._roots.cheapest < NEVER else NEVER
        self.first = self._between(spelling.actions(empty=0, end=0, first=opening))

    def stand_in(self, span: Hashable) -> Hashable:
        """One trigger for all that cost the same as references, so that costs are shared."""
        if span not in self._stand_ins:
            cuts = reference_cuts(self.spelling.vocabulary, str(span))
            self._stand_ins[span] = self._stand_ins.setdefault(cuts, span)
        return self._stand_ins[span]

    def _between(self, menu: Menu) -> Point:
        def then(action: str) -> Sequence[Point]:
            return () if action in ("empty", "end") else (self._trigger(self._top),)

        return Point("action", menu, self._top, then)

    def _bar(self, scope: Scope, then: Callable[[], Sequence[Point]]) -> Sequence[Point]:
        return (Point("", self.spelling.bar, scope, lambda _: then()),)

    def _trigger(self, scope: Scope) -> Point:
        types = self._roots if scope is self._top or not scope.menus else scope.menus.nested

        def then(span: str) -> Sequence[Point]:
            def typed(type: str) -> Sequence[Point]:
                return self._head(scope, span, type, frozenset())

            return self._bar(scope, lambda: (Point("type", types, scope, typed),))

        return SpanPoint("trigger", scope, then, isinstance(types, Types) and types.repeats_trigger)

    def _head(self, scope: Scope, span: str, type: str, used: frozenset[str]) -> Sequence[Point]:
        """After a trigger's type or a modifier."""
        spelling = self.spelling
        modifiers = spelling.modifiers(used)

        def modified(value: str | tuple[str, str]) -> Sequence[Point]:
            name = value if isinstance(value, str) else value[0]
            after = self._head(scope, span, type, used | {short_name(name)})
            if isinstance(value, str):
                return (Point("value", spelling.name, scope, lambda _: after),)
            return after

        def opened(outer: Scope) -> Sequence[Point]:
            frame = spelling.machine.openings[type] if spelling.machine else None
            reference = spelling.vocabulary.fuse(f" {span}")
            return (self._body(Scope(self, outer, reference, frame)),)

        def modifier(optional: bool) -> Sequence[Point]:
            if modifiers is None:
                return ()
            point = Point("modifier", modifiers, scope, modified)
            point.optional = optional
            return (point,)

        if scope is not self._top:
            return self._bar(scope, lambda: (self._role(scope, type, opened), *modifier(True)))
        menu = spelling.actions(close=0, bar=NEVER if modifiers is None else 1)
        return (
            Point("", menu, scope, lambda end: modifier(False) if end == "bar" else opened(scope)),
        )

    def _role(self, scope: Scope, type: str, then: Callable[[Scope], Sequence[Point]]) -> Point:
        """From a role's name to the bracket after its reference; `then` gets the new stage."""
        spelling, menus = self.spelling, scope.menus

        def reference(role: str) -> Sequence[Point]:
            menu = self._references.get(scope.reference)
            if menu is None:
                menu = Menu(Choice(spelling.vocabulary, [(scope.reference + "]", "")]))
                self._references[scope.reference] = menu
            return (Point("reference", menu, scope, lambda _: then(self._stage(scope, role))),)

        def named(role: str) -> Sequence[Point]:
            numbers = menus.numbers[role] if menus else spelling.equals
            return (Point("number", numbers, scope, lambda number: reference(role + number)),)

        return Point("role", menus.roles(type) if menus else spelling.role_name, scope, named)

    def _stage(self, scope: Scope, role: str) -> Scope:
        """The same event with one more argument."""
        frame = scope.frame and scope.frame.add(role)
        if frame is scope.frame:
            return scope
        if frame not in scope.bodies:
            after = Scope(self, scope.outer, scope.reference, frame)
            after.bodies = scope.bodies
            self._body(after)
        return scope.bodies[frame].scope

    def _body(self, scope: Scope) -> Point:
        point = scope.bodies.get(scope.frame)
        if point is None:
            point = scope.bodies[scope.frame] = self._new_body(scope)
        return point

    def _new_body(self, scope: Scope) -> Point:
        menus, outer = scope.menus, scope.outer
        assert outer is not None
        if menus:
            entity, nested = menus.entities.cheapest, menus.nested.cheapest
        else:
            entity = NEVER if self._bound is None and not self._given else NODE
            nested = NODE if scope.room else NEVER
        close = NEVER if scope.frame and scope.frame.needed else 0
        if outer is self._top:
            menu = self.spelling.actions(entity=entity, nested=nested, end=close, root=close + 1)
        else:
            menu = self.spelling.actions(entity=entity, nested=nested, close=close)

        def then(action: str) -> Sequence[Point]:
            if action == "entity":
                return self._entities(scope)
            if action == "close":
                return (self._body(outer),)
            if action == "end":
                return ()
            return (self._trigger(scope if action == "nested" else self._top),)

        return Point("action", menu, scope, then)

    def _entities(self, scope: Scope) -> Sequence[Point]:
        """The span of an entity: any piece of the text, or the text of a given entity."""
        spelling, menus = self.spelling, scope.menus
        roles: dict[Menu | None, Sequence[Point]] = {}

        def typed(type: str) -> Sequence[Point]:
            key = menus.roles(type) if menus else None
            if key not in roles:
                resume = self._role(scope, type, lambda stage: (self._body(stage),))
                roles[key] = self._bar(scope, lambda: (resume,))
            return roles[key]

        def spanned(types: Menu) -> Sequence[Point]:
            return self._bar(scope, lambda: (Point("type", types, scope, typed),))

        def types_of(names: frozenset[str]) -> Menu:
            return menus.some_entities(names) if menus else spelling.priced(dict.fromkeys(names, 0))

        points: list[Point] = []
        if self._bound is not None:
            free = types_of(self._free) if menus else Menu(Name(spelling.vocabulary, self._bound))
            if free.cheapest < NEVER:
                points.append(SpanPoint("entity", scope, lambda _: spanned(free), False))
        given = {span: types_of(frozenset(types)) for span, types in self._given.items()}
        prices = {span: menu.cheapest for span, menu in given.items()}
        if spans := [(escape(span), span) for span in given if prices[span] < NEVER]:
            menu = Menu(choice(spelling.vocabulary, spans), prices)
            points.append(Point("given", menu, scope, lambda span: spanned(given[span])))
        if len(points) == 2:
            # A completion takes the one that leaves less to do, or else it might never end.
            points[0].optional = free.cheapest > menu.cheapest
            points[1].optional = free.cheapest < menu.cheapest
        return points
