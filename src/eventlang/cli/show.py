"""`eventlang show`: events as a web page, SVG, DOT or a tree."""

import sys
from collections.abc import Iterable
from typing import Any

import click

from eventlang.cli.common import (
    from_option,
    note,
    offset_free_option,
    out_file_option,
    print_diagnostics,
    schema_option,
    sentence_option,
    skip_invalid_option,
    use_color,
)
from eventlang.cli.paths import split_arguments
from eventlang.cli.progress import progress, working
from eventlang.cli.score import chosen_mode, rules_options
from eventlang.corpus import Document
from eventlang.diagnostics import InputError
from eventlang.files import STDIO
from eventlang.records import Record
from eventlang.reporting import plural
from eventlang.run.inputs import refuse_overwriting
from eventlang.run.show import (
    FORMATS,
    Comparison,
    compare,
    documents_of,
    output_format,
    select,
    show,
    title_of,
)
from eventlang.view.scene import Sheet

_GOLD_OPTIONS = ("task", "subtask", "mode", "strict", "offset_free")


@click.command("show")
@click.argument("inputs", metavar="INPUT...", nargs=-1)
@out_file_option
@click.option(
    "--to",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="The output's format.  [default: by the suffix of --out, else tree]",
)
@click.option(
    "--id", "ids", metavar="ID", multiple=True, help="Only this document. May be repeated."
)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N documents."
)
@sentence_option
@click.option("--title", metavar="TEXT", help="The page's title.  [default: the input's name]")
@from_option
@schema_option
@skip_invalid_option
@click.option("--gold", metavar="GOLD", help="Mark matched, missed and spurious events.")
@rules_options
@offset_free_option
@click.pass_context
def command(
    ctx: click.Context, /, inputs: tuple[str, ...], out: str, gold: str | None, **options: Any
) -> None:
    """Draw the events of corpora, files of rows, bracket strings or stdin.

    A page needs no server or network. With --gold, INPUT is a prediction, and its events are
    judged as `eventlang score` judges them.

    \b
    Examples:
      eventlang show '[binds | Binding][p53 | Protein | Theme = binds]'
      eventlang show cg13/devel --out page.html
      eventlang show predictions --gold cg13/devel --out errors.html
      eventlang show cg13/devel --id PMID-1331932 --out figure.svg
    """
    to = output_format(out, options["to"])
    strings, paths = split_arguments(inputs)
    refuse_overwriting(out, [*paths, gold] if gold else paths)
    options["text"] = options["text"] or ""
    skipped: list[InputError] = []
    comparison = None
    found: Iterable[Document | Sheet]
    if gold is None:
        if given := [name for name in _GOLD_OPTIONS if options[name]]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} needs --gold")
        found = documents_of(
            [*strings, *paths],
            options["source_format"],
            skipped.append if options["skip_invalid"] else None,
            schema=options["schema"],
            text=options["text"],
        )
    else:
        with working("scoring"):
            found = comparison = _compare(gold, [*strings, *paths], options)
    show(
        progress(select(found, options["ids"], options["limit"]), "drawing", "documents"),
        out,
        to,
        title=options["title"] or title_of(paths),
        summary=comparison.summary if comparison else None,
        color=out == STDIO and use_color(sys.stdout),
    )
    if skipped:
        print_diagnostics(problem for error in skipped for problem in error.diagnostics)
        note(f"Skipped {plural(len(skipped), 'faulty document')}")
    if comparison:
        total, problems = comparison.summary.total, comparison.score.problems
        print_diagnostics(problems)
        note(
            f"{total.matched:,} matched, {total.missed:,} missed, {total.spurious:,} spurious; "
            f"F1 {total.f1:.2f}"
        )
        ctx.exit(int(any(problem.severity == "error" for problem in problems)))


def _compare(gold: str, inputs: list[Record | str], options: dict[str, Any]) -> Comparison:
    if len(inputs) > 1:
        raise click.UsageError("--gold goes with one INPUT")
    strings, paths = split_arguments([gold])
    schema, text = options["schema"], options["text"]

    has_string = bool(strings) or isinstance(inputs[0], Record)

    def side(source: Record | str, format: str | None) -> str | list[Document]:
        own_text = "" if has_string and isinstance(source, str) else text
        if isinstance(source, str) and format is None and not own_text:
            return source
        return list(documents_of([source], format, schema=schema, text=own_text))

    return compare(
        side(strings[0] if strings else paths[0], None),
        side(inputs[0], options["source_format"]),
        mode=chosen_mode(options["mode"], options["strict"]),
        **{name: options[name] for name in ("task", "subtask", "offset_free", "schema")},
    )
