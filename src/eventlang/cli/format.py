"""`eventlang format`."""

import sys

import click

from eventlang.cli.common import (
    column_option,
    from_option,
    note,
    print_diagnostics,
    print_error,
    schema_option,
)
from eventlang.cli.paths import note_skipped, paths_argument, split_arguments
from eventlang.cli.progress import progress
from eventlang.diagnostics import EventlangError
from eventlang.files import display_name, is_pipe
from eventlang.records.rewrite import format_file, format_record
from eventlang.reporting import plural, printable
from eventlang.run.inputs import find_inputs
from eventlang.schema import Schema


@click.command("format")
@paths_argument
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if a file would change.")
@schema_option
@from_option
@column_option
def command(
    paths: tuple[str, ...],
    check: bool,
    schema: Schema | None,
    source_format: str | None,
    column: str | None,
) -> None:
    """Rewrite the bracket strings in files in canonical form, and change nothing else.

    Files are changed in place. For - (stdin) or a bracket string, the result goes to stdout.
    A faulty row is reported and left as it is.

    \b
    Examples:
      eventlang format data/
      eventlang format --check events.tsv
    """
    strings, files = split_arguments(paths)
    findings = False
    for record in strings:
        formatted = format_record(record, schema)
        if check:
            findings |= formatted != record.source
        else:
            print(formatted)

    inputs = find_inputs(files, source_format, column=column, rows_only=True)
    changed_files = done = 0
    for path, layout, _ in progress(inputs.found, unit="files"):
        try:
            changed, faulty = format_file(
                path,
                schema,
                check=check,
                format=layout,
                column=column,
                on_problem=print_diagnostics,
            )
        except BrokenPipeError:
            raise
        except (EventlangError, OSError) as error:
            inputs.failures.append(error)
            continue
        done += 1
        changed_files += bool(changed)
        findings |= bool(faulty or (check and changed))
        if changed and (check or not is_pipe(path)):
            verb = "Would reformat" if check else "Reformatted"
            print(printable(f"{verb} {plural(changed, 'row')} of {display_name(path)}"))

    note_skipped(inputs.skipped)
    for failure in inputs.failures:
        print_error(failure)
    if done and not all(map(is_pipe, files)):
        verb = "would change" if check else "changed"
        note(f"{changed_files:,} of {plural(done, 'file')} {verb}.")
    sys.exit(2 if inputs.failures else int(findings))
