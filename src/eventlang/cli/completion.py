"""What the shell offers for a value. This loads only when Tab is pressed.

Click's script turns off the shell's own completion of paths, so every free value has to ask for
it again.
"""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem
from click.types import StringParamType

from eventlang import records
from eventlang.corpus.dataset.fetch import HOMES
from eventlang.corpus.formats import FORMATS
from eventlang.diagnostics import CODES

_ROW_COMMANDS = ("parse", "render", "format")
_NO_PATHS = ("ADDRESS", "ID", "NAME", "SPAN", "TEXT", "URL")


class _Value(StringParamType):
    """Offers the words that fit, and failing those, paths."""

    def __init__(self, words: Callable[[], Iterable[str]] = tuple, paths: bool = False) -> None:
        self._words, self._paths = words, paths

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        earlier, comma, last = incomplete.rpartition(",")
        words = (word for word in self._words() if word.startswith(last))
        found = [CompletionItem(earlier + comma + word) for word in words]
        return found if found or not self._paths else [CompletionItem(incomplete, type="file")]


def complete_values(command: click.Command) -> None:
    """Give each free value of the command and its subcommands something to offer."""
    for param in command.params:
        if param.type is click.STRING:
            param.type = _value_of(command, param)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            complete_values(subcommand)


def _value_of(command: click.Command, param: click.Parameter) -> _Value:
    if param.metavar and param.metavar.startswith("NAME|FILE"):
        return _Value(_schemas, paths=True)
    match param.opts[0]:
        case "--from":
            return _Value(lambda: records.FORMATS if command.name in _ROW_COMMANDS else FORMATS)
        case "--to":
            return _Value(lambda: (name for name, each in FORMATS.items() if each.writable))
        case "--ignore":
            return _Value(lambda: CODES)
        case "--device":
            return _Value(lambda: ("cpu", "cuda"))
        case "--metric":
            return _Value(_metrics)
        case "--task":
            return _Value(_tasks)
        case "name" if command.name == "fetch":
            return _Value(lambda: HOMES)
    return _Value(paths=param.metavar not in _NO_PATHS)


def _schemas() -> Iterable[str]:
    from eventlang.schemas.reader import built_in_names

    return built_in_names()


def _metrics() -> Iterable[str]:
    from eventlang.scoring.text import METRICS

    return METRICS


def _tasks() -> Iterable[str]:
    from eventlang.training.settings import TASKS

    return TASKS
