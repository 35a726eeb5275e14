"""Corrections to click's Tab completion for each shell. Importing this registers them."""

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
)


@add_completion_class
class _Bash(BashComplete):
    """bash makes three words of `--schema=cg`, and replaces only the last."""

    def get_completion_args(self) -> tuple[list[str], str]:
        words, incomplete = super().get_completion_args()
        return [word for word in words if word != "="], incomplete.removeprefix("=")


class _WholeWords(ShellComplete):
    """These shells replace the whole word, so `--schema=cg` would turn into a bare `cg13`."""

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        items = super().get_completions(args, incomplete)
        option, equals, _ = incomplete.partition("=")
        if equals and option.startswith("--"):
            for item in items:
                item.value = f"{option}={item.value}"
        return items


@add_completion_class
class _Zsh(_WholeWords, ZshComplete):
    pass


@add_completion_class
class _Fish(_WholeWords, FishComplete):
    # It would cut a description at its first comma.
    source_template = FishComplete.source_template.replace('split ","', 'split --max 1 ","')
