"""The `eventlang` command: loads each subcommand on demand and turns errors into exit codes."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from eventlang.cli.common import print_diagnostics, print_error
from eventlang.diagnostics import EventlangError, InputError
from eventlang.version import __version__

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# The summaries are here so that `eventlang --help` imports no command.
COMMANDS = {
    "parse": "Turn bracket strings into JSON graphs.",
    "render": "Turn JSON graphs into bracket strings.",
    "format": "Rewrite the bracket strings in files in canonical form.",
    "validate": "Report every problem in event files and corpora.",
    "schema": "Infer, show and list schemas.",
    "convert": "Convert a corpus to another format.",
    "stats": "Count what a corpus holds.",
    "dataset": "Build, compare and fetch datasets.",
    "score": "Score predicted events against gold events.",
    "roundtrip": "Measure what a corpus loses as bracket strings.",
    "train": "Fine-tune a model.",
    "extract": "Extract events from text with a trained model.",
    "verbalize": "Put events into words with a trained model.",
    "summarize": "Summarize texts with a trained model.",
    "show": "Draw events as a web page, SVG, DOT or a tree.",
    "kg": "Build knowledge graphs of events, and embed them.",
    "grammar": "Export the language for llguidance, xgrammar or llama.cpp.",
}

# What a shell reports for a process that these signals ended.
_INTERRUPTED, _BROKEN_PIPE = 130, 141

_LEAN_COMMANDS = ("extract", "verbalize", "summarize", "score")
# What other tools call these jobs. By spelling alone, `evaluate` would suggest `validate`.
_OTHER_NAMES = {
    "help": "--help",
    "version": "--version",
    "check": "validate",
    "eval": "score",
    "evaluate": "score",
    "predict": "extract",
    "view": "show",
}


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        if os.environ.get("_EVENTLANG_COMPLETE"):
            import_module("eventlang.cli.shells")
        # A program that passes its own arguments goes on afterwards, and keeps its libraries.
        elif args is None and sys.argv[1:] and sys.argv[1] in _LEAN_COMMANDS:
            from eventlang.run.startup import make_process_lean

            make_process_lean()
        return super().main(args, *more, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"eventlang.cli.{cmd_name}").command
            if ctx.resilient_parsing:
                from eventlang.cli.completion import complete_values

                complete_values(command)
            return command
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from eventlang.hints import did_you_mean

        meant = _OTHER_NAMES.get(cmd_name)
        hint = f"did you mean {meant!r}?" if meant else did_you_mean(cmd_name, COMMANDS)
        raise click.UsageError(f"No such command {cmd_name!r}" + (f"; {hint}" if hint else ""), ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """As click's own, which would import every command for its summary."""
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=COMMANDS[name]) for name in names] + options

    def invoke(self, ctx: click.Context) -> Any:
        _use_utf8()
        try:
            try:
                return super().invoke(ctx)
            finally:
                # A full disk or closed pipe must show here, while it can still set the exit code.
                sys.stdout.flush()
        except InputError as error:
            print_diagnostics(error.diagnostics)
            ctx.exit(1)
        except BrokenPipeError:
            _discard_stdout()
            ctx.exit(_BROKEN_PIPE)
        except (EventlangError, OSError) as error:
            print_error(error)
            _discard_stdout()
            ctx.exit(2)
        except click.ClickException as error:
            error.show()
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


def _use_utf8() -> None:
    """Spans hold Greek letters, whatever the locale says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _discard_stdout() -> None:
    """Drop output that cannot be written, or Python would complain of it again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands, name="eventlang", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="eventlang", message="%(prog)s %(version)s")
def main() -> None:
    """Parse, validate, score and extract biomedical event graphs.

    Every command exits with 0 when clean, 1 for findings in the input, and 2 when it could not
    run.

    \b
    Examples:
      eventlang show '[binds | Binding][p53 | Protein | Theme = binds]'
      eventlang train --help

    \b
    Tab completion (for zsh or fish, write zsh_source or fish_source):
      eval "$(_EVENTLANG_COMPLETE=bash_source eventlang)"
    """
