"""What the commands share: options, and the printing of problems."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import click

from eventlang.diagnostics import Diagnostic
from eventlang.reporting import describe_error, format_diagnostic, printable
from eventlang.schema import Schema


def _load_schema(ctx: click.Context, param: click.Parameter, value: str | None) -> Schema | None:
    return None if value is None else Schema.load(value)


schema_option = click.option(
    "--schema",
    metavar="NAME|FILE",
    callback=_load_schema,
    help="A built-in schema (see `eventlang schema list`), a TOML file or an annotation.conf.",
)
"""Passes `schema: Schema | None`."""

from_option = click.option(
    "--from", "source_format", metavar="FORMAT", help="The input's format.  [default: detected]"
)
column_option = click.option(
    "--column",
    metavar="NAME",
    help="The column or key of the event strings, or the column's number.  [default: detected]",
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    default=1,
    show_default=True,
    help="Worker processes.",
)
seed_option = click.option(
    "--seed", type=int, default=0, show_default=True, help="Seed for every random choice."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
skip_invalid_option = click.option(
    "--skip-invalid", is_flag=True, help="Skip and count faulty input instead of stopping."
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Drop events whose confidence is below P.",
)
device_option = click.option(
    "--device", metavar="NAME", help="cpu, cuda or cuda:N.  [default: a GPU, if any]"
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["auto", "bf16", "fp32"]),
    default="auto",
    show_default=True,
    help="auto is bf16 where the hardware has it.",
)
sentence_option = click.option(
    "--sentence", "text", metavar="TEXT", help="The sentence in which the events' spans occur."
)
offset_free_option = click.option(
    "--offset-free", is_flag=True, help="Match by text, even where there are offsets."
)


def out_option(metavar: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option("--out", "-o", metavar=metavar, help=help, **settings)


out_file_option = out_option("FILE", "The file to write.  [default: stdout]", default="-")


def use_color(stream: TextIO) -> bool:
    """Follow no-color.org and force-color.org, and otherwise colour only a terminal."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Print a line for each to stderr."""
    color = use_color(sys.stderr)
    for diagnostic in diagnostics:
        _print_line(format_diagnostic(diagnostic, style="concise", color=color))


def print_error(error: Exception) -> None:
    """Say on stderr why something could not run."""
    note(f"error: {describe_error(error)}")


def note(message: str) -> None:
    """Print a remark to stderr, which keeps stdout for results."""
    _print_line("\n".join(map(printable, message.split("\n"))))


def erase_bar() -> None:
    """Text would run on from a progress bar. The bar draws itself again."""
    if "tqdm" in sys.modules and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        sys.stderr.write("\r\x1b[K")
        sys.stderr.flush()


def _print_line(text: str) -> None:
    erase_bar()
    sys.stderr.write(f"{text}\n")
