"""`eventlang roundtrip`: what a corpus loses as bracket strings."""

import json

import click

from eventlang.cli.common import json_option, out_option
from eventlang.cli.progress import working
from eventlang.cli.score import chosen_mode, rules_options
from eventlang.run.roundtrip import CAUSES, roundtrip
from eventlang.scoring.report import format_losses, format_score


@click.command("roundtrip")
@click.argument("corpus")
@out_option("DIR", "Write the result here, as standoff that `score` reads.")
@rules_options
@json_option
def command(
    corpus: str,
    out: str | None,
    task: str | None,
    subtask: int | None,
    mode: str | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Write CORPUS's events as bracket strings, place them again, and score the result.

    Only the strings, the text and the .a1 entities are used to place them. The score is the
    ceiling for a model that writes such strings sentence by sentence.

    \b
    Example:
      eventlang roundtrip cg13/devel --out restored
    """
    with working("placing and scoring"):
        result = roundtrip(corpus, out, task=task, mode=chosen_mode(mode, strict), subtask=subtask)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        losses = format_losses(result.causes, CAUSES, result.score.total.gold)
        print(f"{format_score(result.score)}\n\n{losses}")
