"""An event string on its way through the parser: its tokens' places and its problems.

Tokens carry only their number. Lines and columns are worked out when a problem needs them.
"""

import re
from array import array
from bisect import bisect_right
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Literal

from eventlang.diagnostics import Diagnostic, Severity
from eventlang.limits import MAX_ERRORS, TOO_FAULTY
from eventlang.spans import escaped_character, raw_brackets

TOKEN = re.compile(
    r"""
    (\s*+)
    (?: \[ ([^\[\]|]*+) \| ([^\[\]]*+) \]    # a node: its span, and its other fields
      | ( \[ \s*+ [^\[\]]++                  # a node that is never closed
        | [\[\]]                             # a bracket of a nested event
        | [^\[\]|]*+ \| [^\[\]]*+ \]         # a node that is never opened
        | [^\[\]]++                          # stray text
        )
    )
    """,
    re.VERBOSE,
)

SPAN, TYPE, FIRST_PAIR = 0, 1, 2
"""The numbers of a node's fields."""

Part = Literal["all", "name", "value"]

_RAW_PAIR = re.compile(r"\[[^\[\]|]*+\]")
_LITERAL = re.compile(r"\\(.?)|[\[\]]", re.DOTALL)
_CODE = re.compile(r"\\([0-9]+);")
_BAR = re.compile(r"\|")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def decode(text: str) -> str:
    """The characters that a piece of `Source.text` stands for."""
    return _CODE.sub(lambda match: chr(int(match[1])), text) if "\\" in text else text


@lru_cache(maxsize=256)
def _coded(characters: str) -> str:
    return "".join([f"\\{ord(character)};" for character in characters])


class GiveUp(Exception):
    """The string has too many errors to go on."""


class Source:
    r"""In `text`, each escape and raw bracket of `string` is spelled by its code, like `\91;`.

    Every bracket and bar left in it is a delimiter, and no white space at an edge counts.
    """

    failed = False
    _errors = 0
    _warnings: dict[str, int] | None = None
    _matches: list[re.Match[str]] | None = None

    def __init__(self, string: str) -> None:
        self.string = string
        self.text = string.rstrip()
        self._problems: list[tuple[int, int, Diagnostic]] = []
        self.coded = "\\" in string or _RAW_PAIR.search(string) is not None
        if self.coded:
            self._code_literals()

    def report(
        self,
        code: str,
        message: str,
        token: int,
        field: int | None = None,
        part: Part = "all",
        *,
        hint: str | None = None,
        severity: Severity = "error",
    ) -> None:
        """Note a problem with a token, with one of its fields, or with one side of a pair."""
        if severity == "warning":
            if self._warnings is None:
                self._warnings = {}
            count = self._warnings[code] = self._warnings.get(code, 0) + 1
            if count > MAX_ERRORS + 1:
                return
            if count > MAX_ERRORS:
                message, hint = f"only the first {MAX_ERRORS:,} of these warnings are listed", None
        start, end = self._bounds(token) if field is None else self._field(token, field, part)
        problem = Diagnostic(code, severity, message, hint=hint)
        self.report_at(self._original(start), self._original(end), problem)
        if severity == "error" and self._errors >= MAX_ERRORS:
            self.report_at(self._original(start), self._original(end), TOO_FAULTY)
            raise GiveUp

    def report_at(self, start: int, end: int, problem: Diagnostic) -> None:
        """Note a problem with a slice of `string`."""
        self._problems.append((start, end, problem))
        if problem.severity == "error":
            self.failed = True
            self._errors += 1

    def is_last(self, token: int) -> bool:
        return self._match(token).end() == len(self.text)

    def token_text(self, token: int) -> str:
        start, end = self._bounds(token)
        return self.string[self._original(start) : self._original(end)]

    def diagnostics(self) -> list[Diagnostic]:
        """The problems in the order of the text, each once. A width ends with its line."""
        if not self._problems:
            return []
        starts, ends = [0], []
        if "\n" in self.string or "\r" in self.string:
            for line_break in _LINE_BREAK.finditer(self.string):
                ends.append(line_break.start())
                starts.append(line_break.end())
        ends.append(len(self.string))
        placed = {}
        for start, end, problem in sorted(self._problems, key=itemgetter(0)):
            line = bisect_right(starts, start)
            column = start - starts[line - 1] + 1
            width = max(1, min(end, ends[line - 1]) - start)
            placed[Diagnostic(*problem[:3], line, column, problem.hint, None, width)] = True
        return list(placed)

    def _code_literals(self) -> None:
        raw = raw_brackets(self.string)
        # There may be millions, which an array holds in a tenth of a list's memory.
        ends = self._code_ends = array("i", [0])
        growths = self._growth = array("i", [0])

        def code(match: re.Match[str]) -> str:
            start, end = match.span()
            if match[1] is not None:
                coded = _coded(escaped_character(match[1]) or self._bad_escape(match))
            elif start in raw:
                coded = _coded(match[0])
            else:
                return match[0]
            growth = growths[-1] + len(coded) + start - end
            growths.append(growth)
            ends.append(end + growth)
            return coded

        self.text = _LITERAL.sub(code, self.string).rstrip()

    def _bad_escape(self, match: re.Match[str]) -> str:
        if self._errors > MAX_ERRORS:
            return match[0]
        shown = match[0] if match[0].isprintable() else "\\" + ascii(match[1])[1:-1]
        message = f"unknown escape '{shown}'" if match[1] else "the text ends with a backslash"
        problem = Diagnostic("syntax", "error", message, hint="write a backslash as '\\\\'")
        if self._errors < MAX_ERRORS:
            self.report_at(*match.span(), problem)
        else:
            self.report_at(*match.span(), TOO_FAULTY)
        return match[0]

    def _original(self, position: int) -> int:
        if not self.coded:
            return position
        return position - self._growth[bisect_right(self._code_ends, position) - 1]

    def _match(self, token: int) -> re.Match[str]:
        """Cuts the text again, as far as that token."""
        if self._matches is None:
            self._matches = []
            self._further = TOKEN.finditer(self.text)
            self._delimiters: dict[int, list[int]] = {}
        if token >= len(self._matches):
            self._matches += islice(self._further, token + 1 - len(self._matches))
        return self._matches[token]

    def _bounds(self, token: int) -> tuple[int, int]:
        return self._trimmed(*self._match(token).span())

    def _field(self, token: int, field: int, part: Part) -> tuple[int, int]:
        match = self._match(token)
        if token not in self._delimiters:
            bars = [bar.start() for bar in _BAR.finditer(self.text, *match.span())]
            self._delimiters[token] = [match.end(1), *bars, match.end() - 1]
        before, end = self._delimiters[token][field : field + 2]
        start = before + 1
        equals = self.text.find("=", start, end)
        if equals >= 0 and part == "name":
            end = equals
        elif equals >= 0 and part == "value":
            start = equals + 1
        return self._trimmed(start, end)

    def _trimmed(self, start: int, end: int) -> tuple[int, int]:
        piece = self.text[start:end]
        if not piece.strip():
            return start, end
        return end - len(piece.lstrip()), start + len(piece.rstrip())
