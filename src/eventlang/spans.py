"""How spans are escaped, and what a type or a name may hold."""

import re

from eventlang.hints import quote

CONTROL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_WRITTEN = {character: "\\" + letter for letter, character in CONTROL_ESCAPES.items()}
_SPECIAL = re.compile(r"[\[\]|\\\n\r\t]")
_DELIMITER = re.compile(r"\\.|[\[\]|]", re.DOTALL)
_NOT_IN_NAMES = re.compile(r"[=|\[\]\\\n\r]")


def escape(span: str) -> str:
    """The span as the canonical form writes it."""
    if _SPECIAL.search(span) is None and span.strip() == span:
        return span
    # Backslashes are text here, so they must not hide the bracket that follows them.
    raw = raw_brackets(span.replace("\\", " "))
    start, end = len(span) - len(span.lstrip()), len(span.rstrip())
    written = []
    for at, character in enumerate(span):
        if character in _WRITTEN:
            character = _WRITTEN[character]
        elif (character in "[]|\\" and at not in raw) or not start <= at < end:
            character = "\\" + character
        written.append(character)
    return "".join(written)


def escaped_character(letter: str) -> str | None:
    """What a backslash before `letter` stands for, or None where that is no escape."""
    if letter in ("[", "]", "|", "\\") or letter.isspace():
        return letter
    return CONTROL_ESCAPES.get(letter)


def raw_brackets(written: str) -> set[int]:
    """The positions of the unescaped brackets that balance and hold no `|`."""
    raw: set[int] = set()
    opened: list[int] = []
    for match in _DELIMITER.finditer(written):
        if match[0] == "[":
            opened.append(match.start())
        elif match[0] == "|":
            opened.clear()
        elif match[0] == "]" and opened:
            raw.update((opened.pop(), match.start()))
    return raw


def name_fault(name: str) -> str | None:
    """Why `name` cannot be a type, a role or a modifier, as the end of a sentence; else None."""
    if not name:
        return "is empty"
    if found := _NOT_IN_NAMES.search(name):
        return f"cannot hold {quote(found[0])}"
    if name != name.strip():
        return "cannot start or end with white space"
    return None
