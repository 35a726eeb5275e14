"""`eventlang score`: predicted events or sentences against gold ones."""

import json
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from eventlang import scoring
from eventlang.cli.common import (
    json_option,
    note,
    offset_free_option,
    print_diagnostics,
    schema_option,
    seed_option,
)
from eventlang.cli.progress import working
from eventlang.diagnostics import Diagnostic
from eventlang.extras import install_line
from eventlang.reporting import plural
from eventlang.scoring import report
from eventlang.scoring.rules import MODES, TASKS

_TEXT_OPTIONS = ("metrics", "beam", "graphs", "bert_model", "bart_model")
_SHARED_OPTIONS = ("gold", "predicted", "text", "as_json")

_RULES_OPTIONS = (
    click.option(
        "--task",
        type=click.Choice(list(TASKS), case_sensitive=False),
        help="Whose rules to use.  [default: GE's if the gold has only GE's types, else CG's]",
    ),
    click.option("--subtask", type=click.IntRange(1, 3), help="GE's task 1, 2 or 3.  [default: 1]"),
    click.option(
        "--mode",
        type=click.Choice(list(MODES)),
        help="How closely spans and nested events must match.  [default: primary]",
    ),
    click.option("--strict", is_flag=True, help="Short for --mode strict."),
)


def rules_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_RULES_OPTIONS):
        function = option(function)
    return function


def chosen_mode(mode: str | None, strict: bool) -> str:
    if strict and mode not in (None, "strict"):
        raise click.UsageError(f"--strict cannot go with --mode {mode}")
    return "strict" if strict else mode or "primary"


@click.command("score")
@click.argument("gold")
@click.argument("predicted")
@rules_options
@offset_free_option
@schema_option
@click.option("--errors", is_flag=True, help="Add an error analysis.")
@click.option(
    "--examples",
    type=click.IntRange(min=0),
    default=2,
    show_default=True,
    help="How many mistakes --errors shows for each cell. JSON has them all.",
)
@click.option("--intervals", is_flag=True, help="Add 95% bootstrap intervals over documents.")
@click.option("--compare", metavar="OTHER", help="Add a paired test against another prediction.")
@click.option(
    "--samples",
    type=click.IntRange(1, 1_000_000),
    default=10_000,
    show_default=True,
    help="Samples for --intervals and --compare.",
)
@seed_option
@click.option("--text", is_flag=True, help="Score generated sentences instead of events.")
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="With --text: bleu, rouge-1, rouge-2, rouge-l, meteor, meteor-no-wordnet, bertscore, "
    "bartscore, abstractness, repetitiveness or coverage. Repeat it for several.  "
    "[default: all that need no model]",
)
@click.option(
    "--beam",
    "--n-best",
    "beam",
    type=click.IntRange(min=1),
    metavar="N",
    help="With --text: each row has N predicted lines, the most likely first.",
)
@click.option("--graphs", metavar="FILE", help="With --text: each row's graph, for coverage.")
@click.option("--bert-model", metavar="NAME|DIR", help="BERTScore's.  [default: roberta-large]")
@click.option("--bart-model", metavar="NAME|DIR", help="BARTScore's.  [default: bart-large-cnn]")
@json_option
@click.pass_context
def command(ctx: click.Context, /, gold: str, predicted: str, text: bool, **options: Any) -> None:
    """Score PREDICTED against GOLD: corpora, folders of .a2 files, or files of bracket strings.

    Events are matched by offsets, as the BioNLP organisers do, where both sides have them, and by
    their text otherwise. Missing and broken predictions count as misses, are listed, and make the
    exit code 1.

    \b
    Examples:
      eventlang score cg13/devel predictions --task cg13
      eventlang score targets.txt outputs.txt --errors --intervals
      eventlang score --text references.txt sentences.txt
    """
    for param in ctx.command.params:
        name = param.name or ""
        is_given = ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if is_given and name not in _SHARED_OPTIONS and (name in _TEXT_OPTIONS) != text:
            raise click.UsageError(
                f"{param.opts[0]} {'cannot go with' if text else 'needs'} --text"
            )
    with working("scoring"):
        output, problems = (_score_text if text else _score_events)(gold, predicted, options)
    print(output, flush=True)
    if problems:
        print_diagnostics(problems)
        note(f"{plural(len(problems), 'problem')} in the input")
    ctx.exit(int(any(problem.severity == "error" for problem in problems)))


def _score_text(gold: str, predicted: str, options: dict[str, Any]) -> tuple[str, list[Diagnostic]]:
    chosen = {name: options[name] for name in _TEXT_OPTIONS if options[name]}
    result = scoring.score_text_files(gold, predicted, **chosen)
    if result.left_out:
        note(f"left out {', '.join(result.left_out)}; for those, run: {install_line('metrics')}")
    if options["as_json"]:
        return json.dumps(result.to_dict()), result.problems
    return report.format_text_score(result), result.problems


def _score_events(
    gold: str, predicted: str, options: dict[str, Any]
) -> tuple[str, list[Diagnostic]]:
    if options["compare"] and gold == "-":
        raise click.UsageError("--compare reads GOLD twice, so it cannot be stdin")
    settings = {name: options[name] for name in ("task", "subtask", "offset_free", "schema")}
    settings["mode"] = chosen_mode(options["mode"], options["strict"])
    sampling = {"samples": options["samples"], "seed": options["seed"] % 2**64}
    result = scoring.score(gold, predicted, errors=options["errors"], **settings)
    problems = list(result.problems)
    data, sections = result.to_dict(), [report.format_score(result)]
    if options["intervals"]:
        intervals = scoring.bootstrap(result, **sampling)
        data["intervals"] = intervals._asdict()
        sections.append(report.format_intervals(intervals))
    if options["compare"]:
        other = scoring.score(gold, options["compare"], **settings)
        test = scoring.paired_test(result, other, **sampling)
        problems += other.problems
        data["comparison"] = test._asdict()
        sections.append(report.format_paired_test(test))
    if result.errors:
        sections.append(report.format_errors(result.errors, options["examples"]))
    return json.dumps(data) if options["as_json"] else "\n\n".join(sections), problems
