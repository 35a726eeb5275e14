"""`eventlang grammar`."""

import click

from eventlang.cli.common import note, out_file_option, schema_option, sentence_option
from eventlang.constraint.export import copies_triggers, export_grammar
from eventlang.files import atomic_write, open_text, refuse_overwrite, suffix
from eventlang.schema import Schema


@click.command("grammar")
@click.option(
    "--to",
    type=click.Choice(["gbnf", "llguidance"], case_sensitive=False),
    help="gbnf is for xgrammar and llama.cpp.  [default: llguidance for a .lark file, else gbnf]",
)
@schema_option
@sentence_option
@click.option("--file", "-f", metavar="FILE", help="Read the sentence from a file; - is stdin.")
@click.option(
    "--trigger",
    "triggers",
    metavar="SPAN",
    multiple=True,
    help="Allow only these triggers, and make every role name its own. May be repeated.",
)
@out_file_option
def command(
    to: str | None,
    schema: Schema | None,
    text: str | None,
    file: str | None,
    triggers: tuple[str, ...],
    out: str,
) -> None:
    """Export the bracket language as a grammar for llguidance, xgrammar or llama.cpp.

    The grammar holds a model to the brackets, the schema and the sentence's spans. Every role
    names its own trigger only with --trigger, or for llguidance with a sentence of at most 1,000
    characters. Otherwise the model's output may not parse until it has been through
    eventlang.constraint.tie_references. No grammar makes a model finish within its token limit.

    \b
    Examples:
      eventlang grammar --schema ge11 --out ge11.gbnf
      eventlang grammar --to llguidance --schema ge11 --sentence "Abc1 binds Def2."
    """
    if file is not None:
        if text is not None:
            raise click.UsageError("give --sentence or --file, not both")
        refuse_overwrite(out, [file])
        with open_text(file) as stream:
            text = stream.read().strip()
    to = to or ("llguidance" if suffix(out) == ".lark" else "gbnf")
    grammar = export_grammar(to, schema, text, triggers or None)
    with atomic_write(out) as target:
        target.write(grammar)
    if not triggers and not copies_triggers(to, text):
        note(
            "This grammar lets a role name any span, so output may not parse. Pass the output "
            "through eventlang.constraint.tie_references, list the triggers with --trigger, or "
            "use --to llguidance with a sentence of at most 1,000 characters."
        )
