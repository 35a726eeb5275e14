"""`eventlang convert`: a corpus from one format to another."""

from functools import partial

import click

from eventlang.cli.common import (
    from_option,
    note,
    print_diagnostics,
    schema_option,
    skip_invalid_option,
)
from eventlang.cli.progress import progress
from eventlang.corpus.formats.conversion import convert
from eventlang.reporting import plural
from eventlang.schema import Schema


@click.command("convert")
@click.argument("source")
@click.argument("target")
@from_option
@click.option(
    "--to",
    "target_format",
    metavar="FORMAT",
    help="The output's format.  [default: by TARGET's suffix; standoff for a folder]",
)
@skip_invalid_option
@schema_option
def command(
    source: str,
    target: str,
    source_format: str | None,
    target_format: str | None,
    skip_invalid: bool,
    schema: Schema | None,
) -> None:
    """Convert a corpus, and say what the new format cannot hold.

    \b
    Read and written: standoff, brat, jsonl, tsv (BioT2E), bioe2t, brackets,
                      text, bioc-xml, bioc-json, pubannotation, bigbio
    Read only:        genia, pubtator, graphs

    A faulty document stops the command, and nothing is written. Event strings are read and
    written with the modifiers of --schema.

    \b
    Examples:
      eventlang convert cg13/train corpus.jsonl
      eventlang convert corpus.jsonl annotated --to brat
    """
    result = convert(
        source,
        target,
        source_format,
        target_format,
        skip_invalid=skip_invalid,
        schema=schema,
        progress=partial(progress, description="converting", unit="documents"),
    )
    print_diagnostics(problem for error in result.skipped for problem in error.diagnostics)
    report = result.report
    skipped = f"; skipped {len(result.skipped):,} with faults" if result.skipped else ""
    note(f"wrote {plural(report.documents, 'document')} as {report.format}{skipped}")
    for code, count in sorted(result.warnings.items()):
        note(f"  warnings in the source: {code}: {count:,}")
    for line in report.lines():
        note(f"  {line}")
