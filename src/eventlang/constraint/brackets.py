"""The bracket notation: the language itself, followed character by character."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eventlang.constraint.bracket_menus import Spelling
from eventlang.constraint.bracket_points import Grammar, Point, Scope, SpanPoint
from eventlang.constraint.fields import Cursor, Name
from eventlang.constraint.source import Splitter
from eventlang.constraint.state import (
    UNLIMITED,
    Finished,
    Notation,
    Reading,
    State,
    refused,
    unspellable,
)
from eventlang.constraint.substrings import SpanCursor
from eventlang.constraint.vocabulary import END, vocabulary_of
from eventlang.diagnostics import InputError
from eventlang.graph import Argument, Entity, Event, EventGraph
from eventlang.limits import MAX_DEPTH
from eventlang.schema import Schema
from eventlang.syntax.printer import render


class Field(NamedTuple):
    """A finished field, linked to the one before it."""

    before: Field | None
    tag: str
    value: Any
    left: int
    """How many tokens were left after the one that finished it."""


Thread = tuple[Point, Cursor, Field | None]
"""One reading of the output so far. `[[` may open a nested event or an entity such as [18F]FDG."""


class BracketState(State):
    __slots__ = ("grammar", "threads")

    def __init__(self, grammar: Grammar, threads: list[Thread], left: int) -> None:
        self.grammar = grammar
        self.threads = threads
        self.left = left

    def _parts(self) -> list[tuple[Point, Cursor, Sequence[int]]]:
        """For each field that the next token may end in, the tokens that do."""
        parts = []
        work = [(point, cursor, "") for point, cursor, _ in self.threads]
        for point, cursor, begun in work:  # It grows with the fields that follow.
            tokens, exits = cursor.scan(begun)
            if tokens:
                parts.append((point, cursor, tokens))
            if not begun and cursor.value is not None:
                exits = [("", cursor.value), *exits]
            for piece, value in exits:
                for after in point.after(value):
                    if not piece or type(after.cursor) is not Name:
                        work.append((after, after.cursor, piece))
        return parts

    def options(self) -> Sequence[int]:
        parts = self._parts()
        if len(parts) == 1:
            return parts[0][2]
        names = [cursor for _, cursor, _ in parts if type(cursor) is Name]
        if not names:
            return list(set().union(*[tokens for _, _, tokens in parts]))
        shape = names[0].shape()
        others = (t for _, c, t in parts if type(c) is not Name or c.shape() != shape)
        return names[0].vocabulary.names.joined(shape, frozenset().union(*others))

    def affordable(self) -> Sequence[int]:
        sure: list[Sequence[int]] = []
        doubtful: set[int] = set()
        names_fit = True
        for point, cursor, tokens in self._parts():
            if type(cursor) is Name:
                doubtful.update(cursor.unusual())
                if point.cost_after("") < self.left:
                    sure.append(tokens)
                else:
                    names_fit = False
            elif (
                type(point) is SpanPoint
                and type(cursor) is SpanCursor
                and point.worst_cost(cursor) < self.left
            ):
                sure.append(tokens)
            else:
                doubtful.update(tokens)
        too_dear = {token for token in doubtful if self.advance(token).cost() >= self.left}
        if names_fit and not too_dear:
            return self.options()
        return list(doubtful.union(*sure) - too_dear)

    def advance(self, token: int) -> State:
        vocabulary = self.grammar.spelling.vocabulary
        if token == vocabulary.eos:
            return Finished(token)
        return BracketState(self.grammar, self.feed(vocabulary.pieces[token]), self.left - 1)

    def feed(self, piece: str) -> list[Thread]:
        cuts = self.grammar.spelling.vocabulary.joints(piece)
        threads: list[Thread] = []
        if not cuts:
            # As most tokens do, it lies in one field: this one or the next.
            for point, cursor, fields in self.threads:
                if (inside := cursor.walk(piece)) is not None:
                    threads.append((point, inside, fields))
            for point, cursor, fields in self.threads:
                if cursor.value is not None:
                    for after in point.after(cursor.value):
                        if (inside := after.cursor.walk(piece)) is not None:
                            ended = Field(fields, point.tag, cursor.value, self.left)
                            threads.append((after, inside, ended))
            return threads
        work = [(*thread, 0, True) for thread in self.threads]
        for point, cursor, fields, start, may_end in work:  # It grows with the fields that follow.
            inside = cursor.walk(piece[start:])
            if inside is not None:
                threads.append((point, inside, fields))
            ends: list[tuple[int, Cursor | None]] = [(0, cursor)] if may_end else []
            if type(cursor) is not SpanCursor:
                ends += [(at, cursor.walk(piece[start:at])) for at in cuts if at > start]
            for at, end in ends:
                if end is not None and end.value is not None:
                    done = Field(fields, point.tag, end.value, self.left - (at > 0))
                    work += [(p, p.cursor, done, at, False) for p in point.after(end.value)]
        return threads

    def cost(self) -> int:
        for point, _, _ in self.threads:
            if point.scope.room < MAX_DEPTH - 8:
                _cost_outer_events_first(point.scope)
        return min(point.cost_from(cursor) for point, cursor, _ in self.threads)

    def ceiling(self) -> int:
        grammar = self.grammar
        farthest = grammar.substrings.farthest_end
        worst = 0
        for point, cursor, fields in self.threads:
            # The trigger that is being written is repeated by the arguments that it will need.
            reference = 2 + farthest
            if type(cursor) is SpanCursor:
                reference += len(cursor.written) if point.tag == "trigger" else 0
            elif point.tag != "action":
                while fields is not None and fields.tag not in ("trigger", "action"):
                    fields = fields.before
                if fields is not None and fields.tag == "trigger":
                    reference += cursor.vocabulary.count(f" {fields.value}")
            bound = point.scope.ceiling + grammar.new_nodes * (grammar.needed_node + reference)
            worst = max(worst, bound)
        return worst


def _cost_outer_events_first(scope: Scope) -> None:
    """Fill the caches from the root inwards, or a deep event would exhaust Python's stack."""
    bodies = []
    while scope.outer is not None and scope.outer.bodies:
        scope = scope.outer
        bodies.append(scope.bodies[scope.frame])
    for body in reversed(bodies):
        body.cost("")
        body.cost("]")


class Brackets(Notation):
    def __init__(
        self,
        tokenizer: Any,
        splitter: Splitter,
        schema: Schema | None,
        given_types: frozenset[str] | None,
    ) -> None:
        self._splitter = splitter
        self._given_types = given_types
        self._spelling = Spelling(vocabulary_of(tokenizer, splitter), schema)

    def start(self, text: str, budget: int, entities: Iterable[Entity] | None) -> BracketState:
        grammar = Grammar(self._spelling, text, entities, self._given_types)
        return BracketState(grammar, [(grammar.first, grammar.first.cursor, None)], budget)

    def read(
        self, tokens: Sequence[int], text: str, budget: int, entities: Iterable[Entity] | None
    ) -> Reading:
        state = self.start(text, budget, entities)
        pieces = self._spelling.vocabulary.pieces
        squeezed = False
        for index, token in enumerate(tokens):
            squeezed = squeezed or state.squeezed()
            threads = state.feed(pieces[token]) if token in pieces else []
            if not threads:
                raise refused(token, index)
            state = BracketState(state.grammar, threads, state.left - 1)
        finished = bool(tokens) and pieces[tokens[-1]] == END
        point, cursor, last = (state.feed(END) or state.threads)[0]
        if point.tag == "action" and cursor.value == "end":
            last = Field(last, "action", "end", state.left)
        builder = _Builder(state.grammar, budget)
        fields = []
        while last is not None:
            fields.append(last)
            last = last.before
        for done in reversed(fields):
            builder.add(done)
        return Reading(EventGraph(tuple(builder.roots)), squeezed or not finished, builder.ranges)

    def encode(self, graph: EventGraph, text: str, entities: Iterable[Entity] | None) -> list[int]:
        schema = self._spelling.schema
        if faults := schema.check(graph) if schema else []:
            raise InputError(faults)
        for node in graph.nodes():
            if node.text not in text:
                raise unspellable("span-not-in-text", f"{node.text!r} does not occur in the text")
        string = render(graph.without_offsets(), schema=schema)
        tokens: list[int] = [
            *self._splitter.plain.encode(string).ids,
            self._spelling.vocabulary.eos,
        ]
        try:
            self.read(tokens, text, UNLIMITED, entities)
        except InputError:
            problem = f"the constraint does not allow {string!r} for this text and its entities"
            raise unspellable("bad-argument", problem) from None
        return tokens


@dataclass
class _Node:
    """A node whose fields are being read."""

    first_token: int
    text: str = ""
    type: str = ""
    role: str = ""
    is_entity: bool = False
    modifiers: list[tuple[str, str]] = field(default_factory=list)
    arguments: list[Argument] = field(default_factory=list)


class _Builder:
    """Turns fields into events. Each reference is to the enclosing trigger, so none is needed."""

    def __init__(self, grammar: Grammar, budget: int) -> None:
        self._substrings = grammar.substrings
        self._budget = budget
        self._open: list[_Node] = []
        self._spent = 0
        self.roots: list[Event] = []
        self.ranges: dict[Event, tuple[int, int]] = {}

    def add(self, done: Field) -> None:
        tag, value, spent = done.tag, done.value, self._budget - done.left
        if tag == "action":
            if self._open and value in ("close", "root", "end"):
                self._close(spent if value == "close" else self._spent)
            if value in ("first", "root", "nested", "entity"):
                self._open.append(_Node(spent - 1, is_entity=value == "entity"))
        elif tag:
            self._fill(self._open[-1], tag, value)
        self._spent = spent

    def _fill(self, node: _Node, tag: str, value: Any) -> None:
        if tag in ("trigger", "entity", "given"):
            node.text = value if tag == "given" else self._substrings.resolve(value)
        elif tag == "type":
            node.type = value
        elif tag == "modifier":
            node.modifiers.append((value, "") if isinstance(value, str) else value)
        elif tag == "value":
            node.modifiers[-1] = (node.modifiers[-1][0], value)
        elif tag in ("role", "number"):
            node.role += value
        elif node.is_entity:
            self._open.pop()
            self._open[-1].arguments.append(Argument(node.role, Entity(node.text, node.type)))

    def _close(self, end: int) -> None:
        node = self._open.pop()
        event = Event(node.text, node.type, tuple(node.arguments), tuple(node.modifiers))
        self.ranges.setdefault(event, (node.first_token, end))
        if self._open:
            self._open[-1].arguments.append(Argument(node.role, event))
        else:
            self.roots.append(event)
