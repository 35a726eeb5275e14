"""What `parse` and `render` share: graphs in from a string or files, text out to stdout."""

import os
import sys
from collections.abc import Callable

import click

from eventlang.cli.common import note, print_diagnostics, print_error, use_color
from eventlang.cli.progress import progress
from eventlang.diagnostics import InputError
from eventlang.graph import EventGraph
from eventlang.reporting import format_diagnostic
from eventlang.schema import Schema

files_option = click.option(
    "--file",
    "-f",
    "files",
    metavar="PATH",
    multiple=True,
    help="Read this file or folder; may be repeated.  [default: stdin]",
)
keep_aligned_option = click.option(
    "--keep-aligned",
    is_flag=True,
    help="Write an empty graph for each faulty row, so that graph n is still row n.",
)


def write_string(
    string: str,
    files: tuple[str, ...],
    read: Callable[[str], EventGraph],
    write: Callable[[EventGraph], str],
    keep_aligned: bool,
) -> None:
    """Convert the one graph given on the command line."""
    if files:
        raise click.UsageError("give either a string or --file, not both")
    try:
        sys.stdout.write(write(read(string)))
    except InputError as error:
        from eventlang.records.record import LINE_END

        lines = LINE_END.split(string)
        for each in error.diagnostics:
            source = lines[each.line - 1] if 0 < each.line <= len(lines) else None
            print(format_diagnostic(each, source, "full", use_color(sys.stderr)), file=sys.stderr)
        if os.path.exists(string):
            note(f"To read the file of that name, use: -f {string}")
        sys.stdout.write(write(EventGraph()) if keep_aligned else "")
        sys.exit(1)


def write_files(
    files: tuple[str, ...],
    write: Callable[[EventGraph], str],
    schema: Schema | None,
    source_format: str | None,
    column: str | None,
    keep_aligned: bool,
) -> None:
    """Write each row's graph. A faulty row or file is reported, and the rest goes on."""
    from eventlang.cli.paths import note_skipped
    from eventlang.run.inputs import find_inputs, read_inputs

    status = 0

    def failed(error: Exception) -> None:
        nonlocal status
        status = 2
        print_error(error)

    inputs = find_inputs(files or ["-"], source_format, column=column, rows_only=True)
    note_skipped(inputs.skipped)
    for error in inputs.failures:
        failed(error)
    records = read_inputs(inputs.found, schema, column, failed)
    # A bar would be torn by results that go to the same terminal.
    for record in records if sys.stdout.isatty() else progress(records, unit="rows"):
        try:
            text = write(record.graph(schema))
        except InputError as error:
            status = status or 1
            print_diagnostics(
                each if each.path else record.locate([each])[0] for each in error.diagnostics
            )
            text = write(EventGraph()) if keep_aligned else ""
        sys.stdout.write(text)
    sys.exit(status)
