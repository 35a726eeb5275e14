"""What `verbalize` and `summarize` share."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import click

from eventlang.cli.common import (
    device_option,
    from_option,
    json_option,
    out_file_option,
    precision_option,
    print_diagnostics,
    skip_invalid_option,
)
from eventlang.diagnostics import Diagnostic, InputError
from eventlang.reporting import printable

FORMAT_VERSION = 1

_OPTIONS = [
    click.argument("model"),
    click.argument("source", metavar="INPUT"),
    out_file_option,
    from_option,
    json_option,
    skip_invalid_option,
    click.option(
        "--beams",
        type=click.IntRange(min=1),
        metavar="N",
        help="Beam width; 1 is greedy.  [default: 4]",
    ),
    device_option,
    precision_option,
    click.option(
        "--batch-size", type=click.IntRange(min=1), metavar="N", help="Inputs decoded at once."
    ),
]


def writing_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def report_faults(problems: Iterable[Diagnostic], skip_invalid: bool) -> None:
    if (listed := list(problems)) and not skip_invalid:
        raise InputError(listed)
    print_diagnostics(listed)


def write_line(stream: TextIO, text: str) -> None:
    """A name may hold a line break, which would shift every line after it."""
    line = " ".join(text.splitlines())
    stream.write((printable(line) if stream.isatty() else line) + "\n")


def write_json(stream: TextIO, **fields: Any) -> None:
    stream.write(
        json.dumps({"format_version": FORMAT_VERSION, **fields}, ensure_ascii=False) + "\n"
    )
