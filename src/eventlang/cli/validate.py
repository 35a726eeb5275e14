"""`eventlang validate`."""

import json
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import click

from eventlang.cli.common import (
    column_option,
    erase_bar,
    from_option,
    jobs_option,
    note,
    print_error,
    schema_option,
    use_color,
)
from eventlang.cli.paths import note_skipped, paths_argument, split_arguments
from eventlang.cli.progress import counting
from eventlang.diagnostics import CODES
from eventlang.hints import did_you_mean
from eventlang.reporting import STYLES, Style, format_diagnostic, plural
from eventlang.run.inputs import find_inputs
from eventlang.run.validate import Findings, Validator
from eventlang.schema import Schema


def _known_codes(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> set[str]:
    codes = {code for value in values for code in value.lower().replace(",", " ").split()}
    if code := min(codes - CODES.keys(), default=None):
        hint = did_you_mean(code, CODES) or f"the codes are {', '.join(CODES)}"
        raise click.BadParameter(f"{code!r} is no code; {hint}")
    return codes


@click.command("validate")
@paths_argument
@schema_option
@click.option(
    "--output-format",
    "style",
    type=click.Choice(STYLES),
    default="full",
    show_default=True,
    help="How to print problems.",
)
@click.option("--json", "as_json", is_flag=True, help="Short for --output-format json.")
@click.option("--statistics", is_flag=True, help="Print a count for each code instead.")
@click.option(
    "--ignore",
    metavar="CODE",
    multiple=True,
    callback=_known_codes,
    help="Leave out these codes (commas, or repeat).",
)
@click.option("--strict", is_flag=True, help="Exit with 1 for warnings too.")
@jobs_option
@from_option
@column_option
def command(
    paths: tuple[str, ...],
    schema: Schema | None,
    style: Style,
    as_json: bool,
    statistics: bool,
    ignore: set[str],
    strict: bool,
    jobs: int,
    source_format: str | None,
    column: str | None,
) -> None:
    """Report every problem in event files and corpora.

    A PATH is a file, a folder, - for stdin, or a bracket string. Exits with 1 for errors, and
    with 2 if a file could not be read or none was found.

    \b
    Examples:
      eventlang validate events.tsv
      eventlang validate corpus/ --schema ge11 --strict --output-format github
    """
    if as_json:
        if style not in ("full", "json"):
            raise click.UsageError(f"--json cannot go with --output-format {style}")
        style = "json"
    strings, files = split_arguments(paths)
    inputs = find_inputs(files, source_format, column=column)
    present = partial(format_diagnostic, style=style, color=use_color(sys.stdout))
    validator = Validator(present, schema, ignore, column)
    total: Findings[str] = Findings(failures=inputs.failures)
    parts = chain([validator.check_records(strings)], validator.check(inputs.found, jobs))
    problems = _count_into(total, parts)
    if statistics:
        for _ in problems:
            pass
        _print_statistics(total, style)
    else:
        _print_problems(problems, style)

    sys.stdout.flush()
    note_skipped(inputs.skipped)
    for failure in total.failures:
        print_error(failure)
    if total.rows or total.documents or not total.failures:
        note(_summary(total))
    failed = total.count("error") or (strict and total.count("warning"))
    sys.exit(2 if total.failures else 1 if failed else 0)


def _count_into(total: Findings[str], parts: Iterable[Findings[str]]) -> Iterator[list[str]]:
    """Each part's problems, with a running count on stderr if that is a terminal."""
    with counting("", "checked") as advance:
        for part in parts:
            total.add_totals(part)
            if part.problems:
                erase_bar()
                yield part.problems
            advance(part.rows + part.documents)


def _print_problems(batches: Iterable[list[str]], style: Style) -> None:
    if style == "json":
        opening = "[\n  "
        for batch in batches:
            sys.stdout.write(opening + ",\n  ".join(batch))
            opening = ",\n  "
        print("\n]" if opening[0] == "," else "[]")
        return
    end = "\n\n" if style == "full" else "\n"
    for batch in batches:
        sys.stdout.write(end.join(batch) + end)


def _print_statistics(total: Findings[str], style: Style) -> None:
    rows = sorted(total.counts.items(), key=lambda item: (-item[1], item[0]))
    if style == "json":
        objects = [{"code": code, "severity": level, "count": n} for (code, level), n in rows]
        print(json.dumps(objects, indent=2))
        return
    for (code, severity), count in rows:
        print(f"{count:>{len(str(rows[0][1]))}}  {severity:<7}  {code}")


def _summary(total: Findings[str]) -> str:
    counts = {"error": total.count("error"), "warning": total.count("warning")}
    sizes = {"row": total.rows, "document": total.documents}
    found = " and ".join(plural(count, noun) for noun, count in counts.items() if count)
    checked = " and ".join(plural(count, noun) for noun, count in sizes.items() if count)
    return f"Found {found or 'no problems'} in {checked or '0 rows'}."
