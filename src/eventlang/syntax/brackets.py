"""Runs Lark's LALR parser over the tokens, to give each node its parent."""

from functools import cache
from operator import itemgetter
from pathlib import Path
from sys import intern
from typing import Any

from lark import Lark, UnexpectedToken
from lark.grammar import NonTerminal, Rule
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from eventlang.hints import quote
from eventlang.syntax.lexer import Mark, Mention, placeholder
from eventlang.syntax.source import Source

EMPTY_WORDS = ("ND", "NA")

_END: Any = Mark("$END", -1)


def grammar_text() -> str:
    """event.lark: in the package when installed from a wheel, else in the checkout."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "event.lark"
    path = packaged if packaged.is_file() else package.parents[1] / "grammar" / "event.lark"
    return path.read_text(encoding="utf-8")


class _Parents:
    """The grammar's actions. The value of a sequence is its first node."""

    start = tuple
    first_node = itemgetter(0)

    @staticmethod
    def next_node(children: list[Mention]) -> Mention:
        first, mention = children
        mention.parent = first
        return first

    @staticmethod
    def nested_event(children: list[Mention]) -> Mention:
        first, _, trigger, _ = children
        trigger.parent = first
        trigger.nested = True
        return first


class _PlainRule:
    """What Lark's parser reads of a rule. Its own rules and their names are hashed and compared
    by Python code, at every reduction; these are not."""

    __slots__ = ("expansion", "origin")

    def __init__(self, rule: Rule) -> None:
        self.expansion = rule.expansion
        self.origin = NonTerminal(intern(str(rule.origin.name)))


@cache
def _tables() -> ParseConf[Any]:
    lark = Lark(grammar_text(), parser="lalr", lexer="basic", transformer=_Parents())
    tables = lark.parse_interactive("").parser_state.parse_conf
    rules: dict[Any, Any] = {rule: _PlainRule(rule) for rule in lark.rules}
    tables.callbacks = {plain: tables.callbacks[rule] for rule, plain in rules.items()}
    tables.states = {
        state: {
            intern(str(symbol)): (action, rules.get(target, target))
            for symbol, (action, target) in actions.items()
        }
        for state, actions in tables.states.items()
    }
    return tables


def link_parents(source: Source, tokens: list[Any], mentions: list[Mention]) -> None:
    """Make each node's parent the first node within its brackets; that one's lies outside them.

    After a fault it goes on, adding a placeholder to `mentions` where a node is lacking.
    """
    # The tables are shared and never change; the stacks belong to this call.
    state: ParserState[Any] = ParserState(_tables(), None)  # type: ignore[arg-type]
    feed = state.feed_token
    for token in tokens:
        try:
            feed(token)
        except UnexpectedToken:
            _recover(source, state, token, mentions)
    try:
        feed(_END, True)
    except UnexpectedToken:
        _close_all(source, state, tokens[-1], mentions)
    if source.failed:
        mentions.sort(key=lambda mention: mention.number)


def _recover(source: Source, state: ParserState[Any], token: Any, mentions: list[Mention]) -> None:
    if token.type == "STRAY":
        _skip_stray(source, state, token, mentions)
    elif token.type == "OPEN":
        if not source.is_last(token.number):
            message = "a nested event has no parent"
            hint = "put a trigger before it, or remove its outer brackets"
            source.report("syntax", message, token.number, hint=hint)
        _insert_node(state, token, mentions)
        state.feed_token(token)
    else:
        hint = "remove it, or write '\\]' for a bracket that is part of a span"
        source.report("syntax", "this ']' closes nothing", token.number, hint=hint)


def _skip_stray(
    source: Source, state: ParserState[Any], token: Mark, mentions: list[Mention]
) -> None:
    text = source.token_text(token.number)
    message, hint = f"{quote(text)} is outside any node", "a node is written [span | Type]"
    if text in EMPTY_WORDS:
        message, hint = f"{quote(text)} means no events, yet stands beside some", "remove it"
    elif text.upper() in EMPTY_WORDS:
        hint = "write 'ND' for no events"
    elif "|" in text and text.endswith("]"):
        message = "this node has no opening '['"
        hint = "add it, or write '\\]' for a bracket that is part of a span"
    elif text.startswith("["):
        message = f"{quote(text)} has no type"
    source.report("syntax", message, token.number, hint=hint)
    if text.startswith("[") or "|" in text:
        span = text.removeprefix("[").removesuffix("]").partition("|")[0]
        _insert_node(state, token, mentions, span.strip())


def _close_all(
    source: Source, state: ParserState[Any], last: Mention | Mark, mentions: list[Mention]
) -> None:
    """Report the innermost bracket left open, unless the lexer did, and finish the parse."""
    opened = [value for value in state.value_stack if value.type == "OPEN"]
    if not (isinstance(last, Mention) and source.token_text(last.number)[-1] != "]"):
        hint = "add ']'; was the text cut off?"
        source.report("syntax", "this '[' is never closed", opened[-1].number, hint=hint)
    if state.value_stack[-1].type == "OPEN":
        _insert_node(state, last, mentions)
    close: Any = Mark("CLOSE", last.number)
    for _ in opened:
        state.feed_token(close)
    state.feed_token(_END, True)


def _insert_node(
    state: ParserState[Any], at: Mention | Mark, mentions: list[Mention], text: str = ""
) -> None:
    mention: Any = placeholder(at.number, text)
    mentions.append(mention)
    state.feed_token(mention)
