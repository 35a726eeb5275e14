"""The one description of the canonical bracket form, which every format prints.

llguidance's lexer is greedy and never backs up, and both spans and names may hold spaces. So each
lexeme takes the delimiter after it, and none is the start of another.
"""

from collections.abc import Sequence
from functools import cached_property

from eventlang.constraint.export.copies import IS_ENTITY, IS_EVENT, Copies
from eventlang.constraint.export.rules import (
    BAR,
    Expression,
    Grammar,
    Rules,
    Symbol,
    When,
    check_size,
    either,
    many,
    optional,
)
from eventlang.constraint.export.stages import Stages
from eventlang.constraint.export.words import any_name, any_span, spans_of
from eventlang.constraint.machine import Frame, modifier_pairs
from eventlang.diagnostics import EventlangError
from eventlang.hints import quote
from eventlang.modifiers import DEFAULT_MODIFIERS, short_name
from eventlang.schema import Schema, modifier_names
from eventlang.spans import escape

MAX_TEXT = 10_000

_EMPTY = either(["ND", "NA"])
_ANY_ORDER = 6
"""Any order takes a rule for each subset, so more modifiers than this come in one order."""

Trigger = str | None
"""A trigger's text; None where it is any span."""
_Choice = tuple[frozenset[str] | None, Symbol, Expression]
"""The types that an argument may have, its role, and what may follow it."""


def describe(
    schema: Schema | None, text: str | None, triggers: Sequence[str] | None, copy: bool
) -> Grammar:
    """With `copy`, which needs a text and llguidance, every role copies its trigger."""
    names = DEFAULT_MODIFIERS if schema is None else modifier_names(schema)
    _check(text, triggers or ())
    stages = None if schema is None else Stages(schema)
    if (text is not None and not text.strip()) or triggers == [] or (stages and not stages.moves):
        return Grammar((optional(" "), _EMPTY), {})
    language = _Language(schema, stages, names, text, triggers, copy)
    event = language.event()
    # SentencePiece models start with a space, and so do others after a prompt such as "Events:".
    start = (optional(" "), either([_EMPTY, (event, many((" ", event)))]))
    return Grammar(start, language.definitions())


def _check(text: str | None, triggers: Sequence[str]) -> None:
    if text is not None and len(text) > MAX_TEXT:
        raise EventlangError(
            f"the text has {len(text):,} characters, and a grammar takes at most {MAX_TEXT:,}: "
            "make one for each sentence"
        )
    for given in (text or "", *triggers):
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in given):
            raise EventlangError(f"{quote(given)} holds a NUL or is not valid Unicode")
    for trigger in triggers:
        if not trigger.strip():
            raise EventlangError("a trigger cannot be blank")
        if text is not None and trigger not in text:
            raise EventlangError(f"the trigger {quote(trigger)} does not occur in the text")


class _Language:
    def __init__(
        self,
        schema: Schema | None,
        stages: Stages | None,
        modifiers: frozenset[str],
        text: str | None,
        triggers: Sequence[str] | None,
        copy: bool,
    ) -> None:
        self.rules = Rules()
        self._schema = schema
        self._stages = stages
        self._text = text
        self._copies = Copies(self.rules, text) if text and copy else None
        self._triggers: Sequence[Trigger] = [None] if triggers is None else sorted(set(triggers))
        pairs: dict[str, list[Expression]] = {}
        if schema is None:
            value = any_span(self.rules)
            for name in sorted(modifiers):
                pairs.setdefault(short_name(name), []).append((f"{name} = ", value))
        else:
            for name, written in modifier_pairs(schema):
                pairs.setdefault(short_name(name), []).append(f"{name} = {escape(written)}")
        check_size(len(pairs) ** 2)  # Even in one order, any modifier may follow an earlier one.
        self._pairs = tuple(self.rules.lexeme("pair", either(pairs[n])) for n in sorted(pairs))

    def definitions(self) -> dict[Symbol, Expression]:
        return (self._copies or self.rules).definitions()

    def event(self) -> Expression:
        if self._copies:
            return self._copies.event(self._root(None))
        events = [(self._opening("[", trigger), self._root(trigger)) for trigger in self._triggers]
        return self.rules.rule("event", (), lambda: either(events))

    @cached_property
    def _span(self) -> Expression:
        return any_span(self.rules) if self._text is None else spans_of(self.rules, self._text)

    @cached_property
    def _any_type(self) -> Expression:
        return any_name(self.rules)

    @cached_property
    def _any_role(self) -> Symbol:
        return self.rules.lexeme("role", any_name(self.rules, DEFAULT_MODIFIERS), " = ")

    def _written(self, trigger: Trigger) -> Expression:
        return self._span if trigger is None else escape(trigger)

    def _opening(self, brackets: str, trigger: Trigger) -> Symbol:
        return self.rules.lexeme("span", brackets, self._written(trigger), BAR)

    def _event_types(self, among: frozenset[str] | None) -> list[tuple[Expression, Frame | None]]:
        """The types, grouped by the stage that they start at."""
        if self._stages is None:
            return [(self._any_type, None)]
        groups = (
            ([type for type in types if among is None or type in among], opening)
            for opening, types in self._stages.openings.items()
        )
        return [(either(types), opening) for types, opening in groups if types]

    def _root(self, trigger: Trigger) -> Symbol:
        """A top-level event from its type on."""

        def head(types: Expression) -> Expression:
            heads: list[Expression] = [self.rules.lexeme("type", types, "]")]
            if self._pairs:
                modifiers = self._modifiers(self._pairs, last=True)
                heads.append((self.rules.lexeme("type", types, BAR), modifiers))
            return either(heads)

        def make() -> Expression:
            kinds = self._event_types(None)
            return either((head(types), self._body(frame, trigger)) for types, frame in kinds)

        return self.rules.rule("typed", trigger, make)

    def _modifiers(self, left: tuple[Symbol, ...], last: bool) -> Expression:
        """Each at most once. If they are `last`, one or more and a bracket; else a role follows."""

        def make() -> Expression:
            options: list[Expression] = []
            for at, pair in enumerate(left):
                others = left[: at if len(self._pairs) <= _ANY_ORDER else 0] + left[at + 1 :]
                if last:
                    options.append(self.rules.lexeme("modifier", pair, "]"))
                if others or not last:
                    modifier = self.rules.lexeme("modifier", pair, BAR)
                    options.append((modifier, self._modifiers(others, last)))
            return either(options) if last else optional(either(options))

        return self.rules.rule("modifiers", (left, last), make) if left else ()

    def _body(self, frame: Frame | None, trigger: Trigger) -> Expression:
        """The arguments that an event may still take."""
        rules = self.rules
        if frame is None or self._stages is None:
            return many(self._arguments([(None, self._any_role, ())], trigger))
        moves = self._stages.moves[frame]

        def make() -> Expression:
            choices: list[_Choice] = []
            for name, numbers, after in moves:
                role = rules.lexeme("role", name, self._number(numbers), " = ")
                choices.append((frame.roles[name].types, role, self._body(after, trigger)))
            arguments = self._arguments(choices, trigger)
            return arguments if frame.needed else optional(arguments)

        return rules.rule("body", (frame, trigger), make) if moves else ()

    def _number(self, numbers: tuple[str, ...]) -> Expression:
        """The numbers by their first digit, which is shorter than a list of 99."""
        digit = self.rules.lexeme("digit", either("0123456789"))
        options: list[Expression] = [
            (first, digit if first not in numbers else optional(digit))
            if f"{first}0" in numbers
            else first
            for first in sorted({number[0] for number in numbers if number})
        ]
        number = self.rules.lexeme("number", either(options))
        return optional(number) if "" in numbers else number

    def _arguments(self, choices: list[_Choice], parent: Trigger) -> Expression:
        """One argument, and what follows it."""
        options = either((self._argument(of, role, parent), after) for of, role, after in choices)
        if self._copies is None:
            return options
        # The span is read once for all roles, since the engine has room for few readings at a time.
        entity = any(self._entity_types(types) for types, _, _ in choices)
        event = any(self._event_types(types) for types, _, _ in choices)
        return self._copies.node(options, lambda: options, entity, event)

    def _argument(self, types: frozenset[str] | None, role: Symbol, parent: Trigger) -> Symbol:
        """With copies, it starts after the span's bar."""
        rules, copies = self.rules, self._copies
        if copies:
            link = (role, copies.reference())
        else:
            link = (role, rules.lexeme("reference", self._written(parent), "]"))

        def make() -> Expression:
            options: list[Expression] = []
            if entities := self._entity_types(types):
                typed = (rules.lexeme("type", entities, BAR), link)
                options.append(
                    When(typed, IS_ENTITY) if copies else (self._opening("[", None), typed)
                )
            for trigger in self._triggers if self._event_types(types) else ():
                nested = self._nested(types, link, trigger)
                options.append(
                    When(nested, IS_EVENT) if copies else (self._opening("[[", trigger), nested)
                )
            return either(options)

        return rules.rule("arg", (types, link), make)

    def _nested(self, types: frozenset[str] | None, link: Expression, trigger: Trigger) -> Symbol:
        """A nested event from its type on."""
        rules = self.rules

        def inside(frame: Frame | None) -> Expression:
            closed = (self._body(frame, trigger), "]")
            return self._copies.under_span(closed) if self._copies else closed

        def make() -> Expression:
            rest = rules.rule("link", link, lambda: (self._modifiers(self._pairs, False), link))
            return either(
                (rules.lexeme("type", names, BAR), rest, inside(frame))
                for names, frame in self._event_types(types)
            )

        return rules.rule("nested", (types, link, trigger), make)

    def _entity_types(self, among: frozenset[str] | None) -> Expression | None:
        if self._schema is None or among is None:
            return self._any_type
        types = sorted(among & self._schema.entities)
        return either(types) if types else None
