"""Cuts an event string into the tokens of event.lark, and a node into its fields."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from eventlang.hints import quote
from eventlang.limits import MAX_ERRORS
from eventlang.modifiers import short_name
from eventlang.spans import name_fault
from eventlang.syntax.source import FIRST_PAIR, SPAN, TOKEN, TYPE, Part, Source, decode

if TYPE_CHECKING:
    from eventlang.nodes import Node

Modifiers = tuple[tuple[str, str], ...]
Reference = tuple[str, str, int]
"""A role's name, the trigger text that it names, and the number of its field."""

_BRACKETS = {"[": "OPEN", "]": "CLOSE"}
_REMEMBERED_LABELS = 4096
_LONGEST_LABEL = 256
_LONGEST_CUT_AT_ONCE = 100_000
_HOPELESS = 3 * MAX_ERRORS
_NODE_FORM = "a node is written [span | Type | Role = trigger]"


class Mark:
    """A token that is no node: OPEN, CLOSE, STRAY text or the end."""

    __slots__ = ("number", "type")

    def __init__(self, type: str, number: int) -> None:
        self.type = type
        self.number = number


class Mention:
    """A NODE token. The parser sets `parent` and `nested`; resolving sets the last two."""

    __slots__ = (
        "broken", "edges", "label", "modifiers", "nested", "node", "number", "parent",
        "references", "spaced", "text",
    )  # fmt: skip
    type = "NODE"

    number: int
    spaced: str
    """The white space before it."""
    text: str
    label: str
    """The event or entity type; Lark has taken the name `type`."""
    modifiers: Modifiers
    references: Sequence[Reference]
    broken: bool
    """A fault in it has been reported, so what follows from that fault is not."""
    parent: Mention | None
    nested: bool
    edges: list[tuple[Reference, Mention]] | None
    """A trigger's arguments; None for an entity."""
    node: Node


def placeholder(number: int, text: str = "") -> Mention:
    """Stands in for a node that cannot be read, so that the rest can still be checked."""
    mention = Mention()
    mention.number, mention.spaced, mention.text, mention.label = number, "", text, ""
    mention.modifiers = mention.references = ()
    mention.broken, mention.nested = True, False
    return mention


class Lexer:
    """The lexer for one set of modifier names. Safe to share between threads.

    A node's label, the part from its type up to its last "=" or its end, comes from a small
    vocabulary and holds no span. The reading of each sound one is remembered.
    """

    def __init__(self, modifier_names: frozenset[str]) -> None:
        self.modifier_names = modifier_names
        self._labels: dict[str, tuple[str, Modifiers]] = {}
        self._role_labels: dict[str, tuple[str, Modifiers, str, int]] = {}

    def cut(self, source: Source) -> tuple[list[Mention | Mark], list[Mention]]:
        """All tokens, and the nodes among them."""
        tokens: list[Mention | Mark] = []
        mentions = []
        text = source.text
        pieces = TOKEN.findall(text) if len(text) < _LONGEST_CUT_AT_ONCE else _cut_lazily(text)
        for number, (space, span, fields, other) in enumerate(pieces):
            if other:
                if other in _BRACKETS:
                    tokens.append(Mark(_BRACKETS[other], number))
                elif other[0] == "[":
                    mentions.append(_unclosed_node(source, number, other))
                    tokens.append(mentions[-1])
                else:
                    tokens.append(Mark("STRAY", number))
                # A node has at most two brackets around it, and each error excuses two more.
                # So the parser gives up before this token, and needs no further ones.
                if number > _HOPELESS and number - 3 * len(mentions) > _HOPELESS:
                    break
                continue
            mention = Mention()
            mention.number = number
            mention.spaced = space
            mention.broken = mention.nested = False
            mention.text = span = span.strip()
            label, _, target = fields.rpartition("=")
            known = self._role_labels.get(label)
            if known and "|" not in target and (target := target.strip()):
                mention.label, mention.modifiers, role, field = known
                mention.references = ((role, target, field),)
            elif plain := self._labels.get(fields):
                mention.label, mention.modifiers = plain
                mention.references = ()
            else:
                self._read_fields(source, mention, fields)
            if not span:
                _fault(source, mention, "the span is empty", SPAN, hint=_NODE_FORM)
            tokens.append(mention)
            mentions.append(mention)
        if source.coded:
            for mention in mentions:
                mention.text = decode(mention.text)
                mention.references = [(r, decode(text), f) for r, text, f in mention.references]
        return tokens, mentions

    def _read_fields(self, source: Source, mention: Mention, fields: str) -> None:
        label, *pairs = fields.split("|")
        mention.label = label = label.strip()
        if name_fault(label):
            hint: str | None = (
                "the type comes before modifiers and roles" if "=" in label else _NODE_FORM
            )
            _fault(source, mention, _name_message("type", label), TYPE, hint=hint)
        modifiers: dict[str, tuple[str, str]] = {}
        references: list[Reference] = []
        for field, pair in enumerate(pairs, FIRST_PAIR):
            name, equals, value = pair.partition("=")
            name, value = name.strip(), value.strip()
            if not equals:
                message = f"{quote(decode(name))} has no '='" if name else "this field is empty"
                hint = "write 'Role = trigger' or 'Modifier = value'; a '|' in a span is '\\|'"
                _fault(source, mention, message, field, hint=hint)
            elif name_fault(name):
                _fault(source, mention, _name_message("name", name), field, "name", _NODE_FORM)
            elif not value:
                hint = None if name in self.modifier_names else "a role names its trigger's text"
                _fault(source, mention, f"{quote(name)} has no value", field, hint=hint)
            elif name not in self.modifier_names:
                references.append((name, value, field))
            elif references:
                message = f"the modifier {quote(name)} comes after a role"
                _fault(source, mention, message, field, hint="write modifiers before roles")
            elif short_name(name) in modifiers:
                message = f"the modifier {quote(name)} is given twice"
                _fault(source, mention, message, field, hint="keep one", code="bad-modifier")
            else:
                modifiers[short_name(name)] = (name, decode(value))
        mention.modifiers = tuple(modifiers.values())
        mention.references = references
        if not mention.broken and len(fields) <= _LONGEST_LABEL:
            self._remember(mention, fields)

    def _remember(self, mention: Mention, fields: str) -> None:
        if len(self._labels) + len(self._role_labels) >= _REMEMBERED_LABELS:
            self._labels.clear()
            self._role_labels.clear()
        if not mention.references:
            self._labels[fields] = (mention.label, mention.modifiers)
        elif len(mention.references) == 1:
            role, target, field = mention.references[0]
            if "=" not in target:
                label = fields.rpartition("=")[0]
                self._role_labels[label] = (mention.label, mention.modifiers, role, field)


lexer_for = lru_cache(maxsize=16)(Lexer)


def _cut_lazily(text: str) -> Iterator[tuple[Any, ...]]:
    """Slower than `findall`, but a flood of brackets is not held in memory."""
    return map(re.Match.groups, TOKEN.finditer(text))


def _unclosed_node(source: Source, number: int, text: str) -> Mention:
    if source.is_last(number):
        hint = "add ']'; was the text cut off?"
    else:
        hint = "add ']', or write '\\[' for a bracket that is part of a span"
    source.report("syntax", "this '[' is never closed", number, hint=hint)
    return placeholder(number, decode(text[1:].partition("|")[0].strip()))


def _name_message(what: str, coded: str) -> str:
    name = decode(coded)
    fault = name_fault(name) or "cannot hold an escape"
    return f"the {what} {quote(name)} {fault}" if name else f"the {what} is missing"


def _fault(
    source: Source,
    mention: Mention,
    message: str,
    field: int,
    part: Part = "all",
    hint: str | None = None,
    code: str = "syntax",
) -> None:
    mention.broken = True
    source.report(code, message, mention.number, field, part, hint=hint)
