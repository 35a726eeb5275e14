"""A grammar in no particular format."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise

from eventlang.diagnostics import EventlangError

MAX_ALTERNATIVES = 50_000

BAR = " | "


@dataclass(frozen=True)
class Symbol:
    """A rule, or a lexeme: a regular expression that an engine may match without its parser."""

    name: str
    lexeme: bool


@dataclass(frozen=True)
class Either:
    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Repeat:
    item: Expression
    operator: str
    """`?` or `*`."""


@dataclass(frozen=True)
class AnyBut:
    """One character that is neither among these nor an ASCII control character."""

    characters: str


@dataclass(frozen=True)
class Run:
    """Neighbouring chunks, of which the first and the last are not white space."""

    chunks: tuple[str, ...]

    def pieces(self) -> list[str]:
        """The chunks that are not white space, each with the white space before it."""
        ends = [at + 1 for at, chunk in enumerate(self.chunks) if not chunk.isspace()]
        return ["".join(self.chunks[start:end]) for start, end in pairwise([0, *ends])]


@dataclass(frozen=True)
class Call:
    """A rule with a changed parameter. This and `When` are in llguidance's own words."""

    symbol: Symbol
    parameter: str


@dataclass(frozen=True)
class When:
    """An alternative of a rule, open only where the parameter meets the condition."""

    item: Expression
    condition: str


Expression = str | Symbol | Either | Repeat | AnyBut | Run | Call | When | tuple["Expression", ...]
"""A string stands for itself, and a tuple for its items in a row."""


def either(options: Iterable[Expression]) -> Expression:
    found = tuple(options)
    return found[0] if len(found) == 1 else Either(found)


def optional(item: Expression) -> Expression:
    return Repeat(item, "?")


def many(item: Expression) -> Expression:
    return Repeat(item, "*")


def check_size(alternatives: int) -> None:
    if alternatives > MAX_ALTERNATIVES:
        raise EventlangError(
            f"the grammar would have over {MAX_ALTERNATIVES:,} alternatives: give fewer triggers, "
            "or a schema with fewer modifiers, or fewer roles with a min or a max"
        )


class Rules:
    """Definitions, made on demand and once each. Names hold nothing that a user wrote."""

    def __init__(self) -> None:
        self._symbols: dict[Hashable, Symbol] = {}
        self._counts: Counter[str] = Counter()
        self._makers: list[tuple[Symbol, Callable[[], Expression]]] = []

    def rule(self, kind: str, key: Hashable, make: Callable[[], Expression]) -> Symbol:
        """`make` is called later, so rules may refer to each other to any depth."""
        return self._symbol(kind, key, make, lexeme=False)

    def lexeme(self, kind: str, *items: Expression) -> Symbol:
        return self._symbol(kind, items, lambda: items[0] if len(items) == 1 else items, True)

    def _symbol(
        self, kind: str, key: Hashable, make: Callable[[], Expression], lexeme: bool
    ) -> Symbol:
        symbol = self._symbols.get((kind, key))
        if symbol is None:
            self._counts[kind] += 1
            symbol = self._symbols[kind, key] = Symbol(f"{kind}{self._counts[kind]}", lexeme)
            self._makers.append((symbol, make))
            check_size(len(self._makers))
        return symbol

    def definitions(self) -> dict[Symbol, Expression]:
        found = {}
        size = 0
        for symbol, make in self._makers:  # It grows with the rules that these refer to.
            made = found[symbol] = make()
            made = made.item if isinstance(made, Repeat) else made
            size += len(made.options) if isinstance(made, Either) else 1
            check_size(size)
        return found


@dataclass(frozen=True)
class Grammar:
    start: Expression
    definitions: dict[Symbol, Expression]
