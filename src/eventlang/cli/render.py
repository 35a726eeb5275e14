"""`eventlang render`."""

from functools import partial

import click

import eventlang
from eventlang.cli.common import column_option, from_option, schema_option
from eventlang.cli.streaming import files_option, keep_aligned_option, write_files, write_string
from eventlang.graph import EventGraph
from eventlang.records.plain import PrettyWriter
from eventlang.records.record import graph_of
from eventlang.schema import Schema


@click.command("render")
@click.argument("string", metavar="[JSON]", required=False)
@files_option
@click.option("--pretty", is_flag=True, help="A node on each line, a blank line between graphs.")
@schema_option
@from_option
@column_option
@keep_aligned_option
def command(
    string: str | None,
    files: tuple[str, ...],
    pretty: bool,
    schema: Schema | None,
    source_format: str | None,
    column: str | None,
    keep_aligned: bool,
) -> None:
    """Turn JSON graphs into bracket strings, one on each line.

    Reads JSON, files or stdin. It also takes all that `parse` reads, so it can pretty-print a
    bracket string or pull the strings out of a table.

    \b
    Examples:
      eventlang render -f graphs.jsonl
      eventlang parse -f events.tsv | eventlang render --pretty
    """
    writer = PrettyWriter()

    def write(graph: EventGraph) -> str:
        if pretty:
            return writer.block(graph, schema)
        return eventlang.render(graph, schema=schema) + "\n"

    if string is None or string == "-":
        write_files(files, write, schema, source_format, column, keep_aligned)
    else:
        write_string(string, files, partial(graph_of, schema=schema), write, keep_aligned)
