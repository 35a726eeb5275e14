"""A grammar as llguidance's Lark, and as GBNF for xgrammar and llama.cpp."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from eventlang.constraint.export.rules import (
    AnyBut,
    Call,
    Either,
    Expression,
    Grammar,
    Repeat,
    Run,
    Symbol,
    When,
    either,
    optional,
)
from eventlang.constraint.export.words import WHITE_SPACE


def _code(character: str) -> str:
    return f"\\u{ord(character):04x}"


def _literal(text: str) -> str:
    """A quoted string, with only the escapes that JSON and both readers of GBNF share."""
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() or c > "\uffff" else _code(c) for c in text) + '"'


def _class(excluded: str) -> str:
    listed = sorted(character for character in set(excluded) if character >= " ")
    written = "".join(c if c.isalnum() else _code(c) for c in listed)
    return f"[^\\u0000-\\u001f\\u007f{written}]"


class _Printer(ABC):
    """Both formats write sequences, alternatives and repeats alike."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    @abstractmethod
    def leaf(self, leaf: Symbol | AnyBut | Run) -> str: ...

    def write(self, expression: Expression, inner: bool = False) -> str:
        if isinstance(expression, str):
            return _literal(expression)
        if isinstance(expression, tuple):
            return " ".join(self.write(item, True) for item in expression if item != ())
        if isinstance(expression, Either):
            options = " | ".join(map(self.write, expression.options))
            return f"({options})" if inner else options
        if isinstance(expression, Repeat):
            item = self.write(expression.item)
            grouped = isinstance(expression.item, (tuple, Either, Repeat))
            return (f"({item})" if grouped else item) + expression.operator
        if isinstance(expression, Call):
            return f"{expression.symbol.name}::{expression.parameter}"
        if isinstance(expression, When):
            return f"{self.write(expression.item, True)} %if {expression.condition}"
        return self.leaf(expression)

    def print(self, grammar: Grammar, start: str, defines: str) -> str:
        rules = [
            (start, grammar.start),
            *((self.leaf(s), e) for s, e in grammar.definitions.items()),
        ]
        lines = [f"{name}{defines}{self.write(expression)}" for name, expression in rules]
        return "\n".join([*lines, *self.lines, ""])


def _parts(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, tuple | Either):
        for item in expression if isinstance(expression, tuple) else expression.options:
            yield from _parts(item)
    elif isinstance(expression, Repeat | When):
        yield from _parts(expression.item)


def _parametric(grammar: Grammar) -> set[Symbol]:
    """The rules that use the parameter or lead to one that does. No other may take it."""
    found: set[Symbol] = set()
    callers: dict[Symbol, list[Symbol]] = {}
    for symbol, expression in grammar.definitions.items():
        for part in _parts(expression):
            if isinstance(part, Call | When):
                found.add(symbol)
            elif isinstance(part, Symbol):
                callers.setdefault(part, []).append(symbol)
    work = list(found)
    while work:
        new = set(callers.get(work.pop(), ())) - found
        found |= new
        work += new
    return found


class _Lark(_Printer):
    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        self._parametric = _parametric(grammar)

    def leaf(self, leaf: Symbol | AnyBut | Run) -> str:
        if isinstance(leaf, Symbol) and leaf in self._parametric:
            return f"{leaf.name}::_"
        if isinstance(leaf, Symbol):
            return leaf.name.upper() if leaf.lexeme else leaf.name
        if isinstance(leaf, AnyBut):
            return f"/{_class(leaf.characters)}/"
        edge = f"[^{''.join(map(_code, WHITE_SPACE))}]"
        chunks = ",".join(map(_literal, leaf.chunks))
        return f'/{edge}((?s:.)*{edge})?/ & %regex {{"substring_chunks": [{chunks}]}}'


class _Gbnf(_Printer):
    def write(self, expression: Expression, inner: bool = False) -> str:
        match expression:
            case Repeat(Either(options), "?"):
                # llama.cpp refuses an operator after a group that brings in 2,000 rules.
                return super().write(Either((*options, "")), True)
        return super().write(expression, inner)

    def leaf(self, leaf: Symbol | AnyBut | Run) -> str:
        if isinstance(leaf, Symbol):
            return leaf.name
        return _class(leaf.characters) if isinstance(leaf, AnyBut) else self._run(leaf.pieces())

    def _run(self, pieces: list[str]) -> str:
        """A rule for each place that a span may go on from, so size follows the text's length."""
        starts: dict[str, list[Symbol]] = {}
        for at, piece in enumerate(pieces[1:], 1):
            name = f"at{len(self.lines)}"
            onward = "" if at == len(pieces) - 1 else f" at{len(self.lines) + 1}?"
            self.lines.append(f"{name} ::= {_literal(piece)}{onward}")
            starts.setdefault(pieces[at - 1].lstrip(), []).append(Symbol(name, lexeme=True))
        starts.setdefault(pieces[-1].lstrip(), [])
        return " | ".join(
            self.write((chunk, optional(either(onward))) if onward else chunk)
            for chunk, onward in starts.items()
        )


PRINTERS: dict[str, Callable[[Grammar], str]] = {
    "gbnf": lambda grammar: _Gbnf().print(grammar, "root", " ::= "),
    "llguidance": lambda grammar: "%llguidance {}\n" + _Lark(grammar).print(grammar, "start", ": "),
}
