"""`eventlang stats`."""

import json

import click

from eventlang.cli.common import (
    from_option,
    json_option,
    print_diagnostics,
    schema_option,
    skip_invalid_option,
)
from eventlang.cli.progress import working
from eventlang.corpus.dataset import stats
from eventlang.corpus.dataset.display import format_stats
from eventlang.schema import Schema


@click.command("stats")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--tokenizer",
    metavar="MODEL",
    help="Count tokens in this model's vocabulary.  [default: words and punctuation]",
)
@from_option
@schema_option
@skip_invalid_option
@json_option
def command(
    paths: tuple[str, ...],
    tokenizer: str | None,
    source_format: str | None,
    schema: Schema | None,
    skip_invalid: bool,
    as_json: bool,
) -> None:
    """Count the events, types and sizes in corpora or dataset files.

    \b
    Example:
      eventlang stats cg13/train cg13/devel
    """
    with working("counting"):
        count_tokens = stats.load_token_counter(tokenizer) if tokenizer else stats.count_words
        found = stats.collect_stats(
            paths,
            format=source_format,
            schema=schema,
            count_tokens=count_tokens,
            on_error=(lambda error: print_diagnostics(error.diagnostics)) if skip_invalid else None,
        )
    print(json.dumps(stats.stats_to_dict(found)) if as_json else format_stats(found))
