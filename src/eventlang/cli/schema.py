"""`eventlang schema`."""

import click

from eventlang.cli.common import (
    column_option,
    from_option,
    note,
    out_file_option,
    print_diagnostics,
    skip_invalid_option,
)
from eventlang.cli.progress import progress
from eventlang.diagnostics import EventlangError, InputError
from eventlang.files import atomic_write
from eventlang.reporting import plural
from eventlang.schema import Schema


@click.group("schema")
def command() -> None:
    """Infer, show and list schemas.

    \b
    Examples:
      eventlang schema infer events.tsv --out schema.toml
      eventlang schema show ge11
    """


@command.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@out_file_option
@click.option("--name", metavar="NAME", default="", help="The schema's name.")
@from_option
@column_option
@skip_invalid_option
def infer(
    paths: tuple[str, ...],
    out: str,
    name: str,
    source_format: str | None,
    column: str | None,
    skip_invalid: bool,
) -> None:
    """Write the tightest schema that files and corpora satisfy.

    \b
    Example:
      eventlang schema infer corpus/train --name mine --out mine.toml
    """
    from eventlang.run.infer import infer_schema
    from eventlang.run.inputs import find_inputs, refuse_overwriting

    inputs = find_inputs(paths, source_format, column=column).checked()
    refuse_overwriting(out, [each.path for each in inputs])
    faulty = 0

    def report(error: InputError) -> None:
        nonlocal faulty
        faulty += 1
        print_diagnostics(error.diagnostics)

    schema = infer_schema(progress(inputs, unit="files"), name, column=column, on_error=report)
    if faulty and not skip_invalid:
        note(f"Wrote nothing: found {plural(faulty, 'faulty graph')}. See --skip-invalid.")
        raise click.exceptions.Exit(1)
    if faulty:
        note(f"Skipped {plural(faulty, 'faulty graph')}.")
    if not schema.events:
        raise EventlangError("found no event to infer a schema from")
    with atomic_write(out) as file:
        file.write(schema.to_toml())


@command.command()
@click.argument("name", metavar="NAME|FILE")
def show(name: str) -> None:
    """Print a built-in schema or an annotation.conf as TOML.

    \b
    Example:
      eventlang schema show cg13 > mine.toml
    """
    print(Schema.load(name).to_toml(), end="")


@command.command("list")
def list_schemas() -> None:
    """List the built-in schemas.

    \b
    Example:
      eventlang schema list
    """
    from eventlang.schemas.reader import built_in_names

    for name in built_in_names():
        schema = Schema.load(name)
        print(f"{name:<8}{len(schema.events):>4} event types{len(schema.entities):>5} entity types")
