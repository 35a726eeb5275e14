"""`eventlang train`."""

import os
from typing import Any, get_args

import click
from click.shell_completion import CompletionItem

from eventlang.cli.common import (
    device_option,
    from_option,
    note,
    out_option,
    precision_option,
    print_diagnostics,
    seed_option,
    skip_invalid_option,
)
from eventlang.cli.progress import working
from eventlang.training.settings import (
    DEFAULT_BASES,
    DEFAULT_EPOCHS,
    Fusion,
    Head,
    Method,
    Mix,
    Notation,
    TrainSettings,
)

_DEFAULTS = TrainSettings()
_LIST_OPTIONS = ("--task", "--train", "--schema")
_LAST_OPTION = "eventlang.last_option"


class _ListOptionCommand(click.Command):
    """Reads `--train a b` as `--train a --train b`, which is what a shell's glob needs."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-") and word != "-":
                option = word.partition("=")[0]
            elif option in _LIST_OPTIONS and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(word)
        ctx.meta[_LAST_OPTION] = option
        return super().parse_args(ctx, spelled_out)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """A bare word can only be one more value of a list."""
        option = ctx.meta[_LAST_OPTION]
        if option in _LIST_OPTIONS and not incomplete.startswith("-"):
            listed = next(param for param in self.params if option in param.opts)
            return listed.shell_complete(ctx, incomplete)
        return super().shell_complete(ctx, incomplete)


@click.command("train", cls=_ListOptionCommand, context_settings={"show_default": True})
@click.option(
    "--task",
    "tasks",
    metavar="TASK...",
    multiple=True,
    default=_DEFAULTS.tasks,
    callback=lambda _, __, words: tuple(",".join(words).split(",")),
    help="What the model learns: any of extract, verbalize and summarize.",
)
@click.option(
    "--mix",
    type=click.Choice(get_args(Mix)),
    default=_DEFAULTS.mix,
    help="How tasks share the steps: by the roots of their sizes, equally, or by their sizes.",
)
@click.option(
    "--method",
    type=click.Choice(get_args(Method)),
    default=_DEFAULTS.method,
    help="seq2seq writes events with T5 or BART; pipeline tags and links them with an encoder.",
)
@click.option(
    "--train",
    "corpora",
    metavar="PATH...",
    multiple=True,
    required=True,
    help="Corpora, in any format that eventlang reads. TASK=PATH teaches only that task.",
)
@out_option("DIR", "The model folder to write.", required=True)
@click.option(
    "--base",
    metavar="NAME|DIR",
    default="",
    show_default=False,
    help=f"The model to start from: a Hub name or a folder.  [default: {DEFAULT_BASES['seq2seq']}; "
    f"for a pipeline, {DEFAULT_BASES['pipeline']}]",
)
@click.option(
    "--schema",
    "schemas",
    metavar="NAME|FILE...",
    multiple=True,
    help="One for all corpora, or one for each.  [default: inferred]",
)
@click.option(
    "--notation",
    type=click.Choice(get_args(Notation)),
    default=_DEFAULTS.notation,
    help="How the model spells events.",
)
@click.option(
    "--head",
    type=click.Choice(get_args(Head)),
    default=_DEFAULTS.head,
    help="What a pipeline tags words with.",
)
@click.option(
    "--fusion",
    type=click.Choice(get_args(Fusion)),
    default=_DEFAULTS.fusion,
    help="What a pipeline takes from the knowledge graph: counts, or embeddings of types or roles.",
)
@click.option("--max-minutes", type=float, help="Train this long, on a schedule that fits.")
@click.option(
    "--epochs",
    type=float,
    help=f"Passes over the data.  [default: {DEFAULT_EPOCHS} without another limit]",
)
@click.option("--steps", type=int, help="Stop after this many steps, on a schedule that fits.")
@click.option("--fraction", default=_DEFAULTS.fraction, help="Use this share of each corpus.")
@click.option("--documents", type=int, help="Use this many documents of each corpus.")
@click.option("--batch-size", default=_DEFAULTS.batch_size, help="Sentences a step, per process.")
@click.option(
    "--learning-rate",
    default=_DEFAULTS.learning_rate,
    help="Peak step, relative to each weight's size.",
)
@click.option("--dropout", default=_DEFAULTS.dropout, help="Dropout rate.")
@click.option("--holdout", default=_DEFAULTS.holdout, help="Share kept out to pick a checkpoint.")
@device_option
@precision_option
@click.option("--resume", is_flag=True, help="Go on from DIR.checkpoint, if there is one.")
@from_option
@seed_option
@skip_invalid_option
def command(
    corpora: tuple[str, ...],
    out: str,
    schemas: tuple[str, ...],
    resume: bool,
    source_format: str | None,
    skip_invalid: bool,
    **settings: Any,
) -> None:
    """Fine-tune a model to extract events, put them into words, or summarize.

    Needs the model extra.

    \b
    Examples:
      eventlang train --train cg13/train --schema cg13 --max-minutes 15 --out cg13-model
      eventlang train --task verbalize --train bioe2t-train.tsv --max-minutes 40 --out writer
      eventlang train --task extract summarize --train cg13/train summarize=pairs.tsv --out both
    """
    from eventlang.run.train import train

    with working("loading the data and the model") as stop_clock:
        # Of several processes, only the first will say something.
        if os.environ.get("RANK", "0") != "0":
            stop_clock()

        def say(remark: str) -> None:
            stop_clock()
            note(remark)

        train(
            corpora,
            out,
            TrainSettings(**settings),
            schemas=schemas,
            source_format=source_format,
            resume=resume,
            on_error=(lambda error: print_diagnostics(error.diagnostics)) if skip_invalid else None,
            say=say,
        )
