"""The rules that every command keeps, so that a new one cannot break them unnoticed."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import click
import pytest
from click.testing import CliRunner

from eventlang import Schema, extras
from eventlang.cli import common, progress
from eventlang.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
TWO_MEANINGS = {"--task", "--strict"}
# The values that these take, and so their help, depend on the command.
OWN_WORDING = {
    *("--out", "--to", "--schema", "--json", "--jobs", "--file", "--model"),
    *("--epochs", "--batch-size", "--beams", "--n-best", "--resume"),
}


def walk(command, path=()):
    yield " ".join(path), command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from walk(command.get_command(context, name), (*path, name))


EVERY = dict(walk(main))
every_command = pytest.mark.parametrize("name", EVERY, ids=lambda name: name or "eventlang")


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def options_of(command):
    return [param for param in command.params if isinstance(param, click.Option)]


def calls_in(line):
    """The arguments of each eventlang command in a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="|>")
    lexer.whitespace_split = True
    for _, words in groupby(lexer, lambda word: word in ("|", ">")):
        program, *arguments = words
        if program == "eventlang":
            yield arguments
        for word in arguments:
            if word.startswith("$("):
                yield from calls_in(word[2:-1])


def check_usage(arguments):
    """Parse without running. Returns the command's name."""
    name = max((each for each in EVERY if arguments[: len(each.split())] == each.split()), key=len)
    if "--help" not in arguments:
        assert not isinstance(EVERY[name], click.Group), arguments
        # A command keeps the help option of its first context, so that needs the root's settings.
        with patch.object(Schema, "load"):
            EVERY[name].make_context(name, arguments[len(name.split()) :], **main.context_settings)
    return name


@every_command
def test_help_has_examples_that_parse(name):
    result = invoke(*name.split(), "-h")
    assert result.exit_code == 0
    examples = result.stdout.partition("Example")[2].split("\n\n")[0].splitlines()[1:]
    shown = [check_usage(call) for line in examples for call in calls_in(line)]
    assert any(each.startswith(name) for each in shown)


@every_command
def test_help_explains_every_option_and_subcommand(name):
    assert [o.name for o in options_of(EVERY[name]) if (o.help or "[").startswith("[")] == []
    listing = invoke(*name.split(), "--help").stdout.partition("\nCommands:\n")[2]
    assert "..." not in listing


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_commands_that_the_docs_cannot_run_still_parse(page):
    blocks = page.read_text(encoding="utf-8").replace("\\\n", "").split("```sh\n")[1:]
    for block in blocks:
        for line in block.partition("```")[0].splitlines():
            for call in calls_in(line):
                check_usage(call)


def test_an_option_is_the_same_everywhere():
    shapes, wordings = defaultdict(set), defaultdict(set)
    for command in EVERY.values():
        for option in options_of(command):
            short = tuple(each for each in option.opts if not each.startswith("--"))
            for spelling in set(option.opts) - TWO_MEANINGS:
                shapes[spelling].add((option.is_flag, short, short and option.opts[0]))
                wordings[spelling].add(option.help)
    assert {name: found for name, found in shapes.items() if len(found) > 1} == {}
    varied = {name for name, found in wordings.items() if len(found) > 1 and name.startswith("--")}
    assert varied <= OWN_WORDING


def test_the_manual_lists_every_command_and_ambiguous_option():
    table = MANUAL.partition("\n\nResults")[0]
    assert [name for name in COMMANDS if f"`{name}`" not in table] == []
    assert [name for name in TWO_MEANINGS if f"\n| `{name}` |" not in MANUAL] == []


def test_a_shared_task_given_to_train_points_to_the_schema():
    result = invoke("train", "--task", "CG13", "--train", "a", "--out", "b")
    assert (result.exit_code, "named with --schema" in result.stderr) == (2, True)


def test_validate_takes_json_like_the_others():
    short = invoke("validate", "[a | B", "--json")
    assert short.stdout == invoke("validate", "[a | B", "--output-format", "json").stdout
    assert '"syntax"' in short.stdout
    assert invoke("validate", "[a | B", "--json", "--output-format", "github").exit_code == 2


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ("model", "train --train corpus --out new"),
        ("model", "extract model corpus"),
        ("model", "verbalize model corpus"),
        ("model", "summarize model corpus"),
        ("model", "stats corpus --tokenizer model"),
        ("kg", "kg embed corpus --out vectors.json"),
        ("kg", "kg evaluate corpus"),
        ("metrics", "score --text a.txt a.txt --metric rouge-1"),
        ("metrics", "score --text a.txt a.txt --metric bertscore"),
    ],
)
def test_a_missing_extra_gives_its_install_line(extra, line, example_corpus, tmp_path, monkeypatch):
    shutil.copytree(example_corpus, tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    Path("a.txt").write_text("Zelk1 binds Marp2.\n")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = invoke(*line.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert extras.install_line(extra) in result.stderr


def test_the_install_line_follows_where_the_package_came_from(tmp_path, monkeypatch):
    def line(**origin):
        monkeypatch.setattr(extras, "_origin", lambda: origin)
        return shlex.split(extras.install_line("kg"))[2:]

    wheel = tmp_path / "my files" / "eventlang.whl"
    assert line(url=wheel.as_uri()) == line()
    assert " ".join(line()) == ".[kg] in a checkout of eventlang"
    wheel.parent.mkdir()
    wheel.touch()
    assert line(url=wheel.as_uri()) == [f"{wheel}[kg]"]
    assert line(url=tmp_path.as_uri(), dir_info={"editable": True}) == ["-e", f"{tmp_path}[kg]"]
    assert line(url="https://example.org/e.whl") == ["eventlang[kg] @ https://example.org/e.whl"]
    assert line(url="https://example.org/e", vcs_info={"vcs": "git", "commit_id": "abc"}) == [
        "eventlang[kg] @ git+https://example.org/e@abc"
    ]


@pytest.mark.parametrize(
    ("typed", "meant"), [("evaluate", "score"), ("scor", "score"), ("help", "--help")]
)
def test_an_unknown_command_suggests_the_right_one(typed, meant):
    assert f"did you mean '{meant}'?" in invoke(typed).stderr


@pytest.mark.parametrize("target", ["corpus/demo-1.txt", "corpus/demo-1.a1", "corpus/demo-1.a2"])
@pytest.mark.parametrize("source", ["corpus", "corpus/demo-1.a2"])
@pytest.mark.parametrize(
    "line",
    [
        "show --to tree",
        "show --to tree other --gold",
        "schema infer",
        "kg build --to tsv",
        "verbalize model",
        "summarize model",
    ],
)
def test_no_file_of_an_input_is_overwritten(
    line, source, target, example_corpus, tmp_path, monkeypatch
):
    shutil.copytree(example_corpus, tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)
    result = invoke(*line.split(), source, "--out", target)
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)
    assert Path(target).read_bytes() == (example_corpus / Path(target).name).read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "convert in in/b.jsonl --skip-invalid",
        "convert sets sets/train/a.txt --to jsonl --skip-invalid",
        "extract model in --out in/b.jsonl",
        "summarize model in --skip-invalid --out in/b.jsonl",
    ],
)
def test_a_faulty_file_of_an_input_is_not_overwritten(line, tmp_path, monkeypatch):
    files = {
        "model/config.json": "{}",
        "in/a.jsonl": '{"text": "It binds."}',
        "in/b.jsonl": '{"text": 5}',
        "sets/train/a.txt": "It binds.",
        "sets/train/a.a1": "T1\tProtein 0 99\tIt",
        "sets/train/b.txt": "It rests.",
    }
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    result = invoke(*line.split())
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)
    assert {name: Path(name).read_text() for name in files} == files


@pytest.mark.parametrize(
    "line", ["convert in out.jsonl", "stats in", "show in", "score in in", "kg build in"]
)
def test_documents_in_a_subfolder_are_not_left_out_silently(line, example_corpus, tmp_path):
    shutil.copytree(example_corpus, tmp_path / "in")
    shutil.copytree(example_corpus, tmp_path / "in/more/deeper")
    (tmp_path / "in/empty").mkdir()
    command = [sys.executable, "-m", "eventlang", *line.split()]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True
    )
    assert f"subfolder not read: {Path('in/more/deeper')}\n" in result.stderr


@pytest.mark.parametrize("line", ["show . -o page.html", "kg build . -o network.graphml"])
def test_an_output_beside_the_input_can_be_written_again(
    line, example_corpus, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(example_corpus, tmp_path / "corpus"))
    assert [invoke(*line.split()).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("line", "installed"),
    [
        ("", ""),
        ("validate train", ""),
        ("train", ""),
        ("train --help", ""),
        ("train --train a", "model"),
        ("train --train a --fusion prior", "model"),
        ("train --fusion=role --train a", "model,kg"),
        ("extract m a --scheduler s", "model,cluster"),
        ("verbalize m a", "model"),
        ("summarize m a", "model"),
        ("stats a --tokenizer t", "model"),
        ("kg build a", ""),
        ("kg embed a", "kg"),
        ("score a b", ""),
        ("score --text a b", "metrics"),
    ],
)
def test_the_run_script_installs_what_the_command_needs(line, installed, tmp_path):
    for stub in (tmp_path / "scripts" / "setup", tmp_path / ".venv" / "bin" / "eventlang"):
        stub.parent.mkdir(parents=True)
        stub.write_text('#!/bin/sh\necho "$@"\n')
        stub.chmod(0o755)
    script = shutil.copy(ROOT / "scripts" / "run", tmp_path / "scripts")
    output = subprocess.check_output([script, *line.split()], encoding="utf-8")
    assert output.splitlines() == [installed, line]


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if text.strip():
            self.written.set()
        return super().write(text)


@pytest.mark.parametrize(
    ("line", "sign"),
    [
        ("validate corpus", "checked"),
        ("parse -f events.tsv", "rows"),
        ("render -f events.tsv", "rows"),
        ("format events.tsv", "files"),
        ("schema infer corpus", "files"),
        ("convert corpus new.jsonl", "converting"),
        ("stats corpus", "counting"),
        ("dataset build corpus -o new", "documents"),
        ("dataset overlap corpus corpus", "comparing"),
        ("score corpus corpus", "scoring"),
        ("roundtrip corpus", "placing"),
        ("show corpus -o new.html", "drawing"),
        ("show corpus --gold corpus -o new.html", "scoring"),
        ("kg build corpus", "documents"),
    ],
)
def test_long_work_shows_progress_on_a_terminal(line, sign, example_corpus, tmp_path, monkeypatch):
    import tqdm

    shutil.copytree(example_corpus.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    drawn = Terminal()

    class AtOnce(tqdm.tqdm):
        def __init__(self, *arguments, **settings):
            super().__init__(*arguments, **{**settings, "delay": 0, "file": drawn})

    monkeypatch.setattr(tqdm, "tqdm", AtOnce)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(SystemExit) as end:
        main(line.split())
    assert end.value.code in (0, 1)
    assert sign in drawn.getvalue()


@pytest.mark.parametrize(
    ("line", "slow"),
    [
        ("extract model corpus -o new.jsonl", "eventlang.run.job.Extractor"),
        ("train --train corpus -o new", "eventlang.run.train.train"),
        ("kg embed corpus -o new.json", "eventlang.kg.embed"),
        ("stats corpus --tokenizer t", "eventlang.corpus.dataset.stats.load_token_counter"),
    ],
)
def test_a_clock_runs_while_torch_loads(line, slow, example_corpus, tmp_path, monkeypatch):
    shutil.copytree(example_corpus, tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    terminal = Terminal()

    def load(*arguments, **settings):
        terminal.written.clear()
        terminal.written.wait(60)
        raise KeyboardInterrupt

    monkeypatch.setattr(slow, load)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    with pytest.raises(SystemExit, match="130"):
        main(line.split())
    assert re.search(r"(loading [\w ]+|counting): \d\d:\d\d", terminal.getvalue())


def test_the_clock_runs_by_itself_and_gives_way_to_remarks(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    monkeypatch.setenv("TERM", "xterm")
    with progress.working("scoring"):
        assert terminal.written.wait(60)
        common.note("a remark")
    assert "scoring: 00:" in terminal.getvalue()
    assert "\r\x1b[Ka remark\n" in terminal.getvalue()


COMPLETIONS = {
    "s": "schema stats score summarize show",
    "kg e": "embed evaluate",
    "validate --sch": "--schema",
    "validate --schema ge1": "ge11 ge13",
    "validate --schema ./": "<paths>",
    "validate --ignore undefined-r": "undefined-reference",
    "validate ex": "<paths>",
    "convert a b --from bioc": "bioc-xml bioc-json",
    "convert a b --to g": "",
    "parse --from c": "csv",
    "dataset fetch c": "cg13",
    "score a b --task c": "cg13",
    "score --metric rouge": "rouge-1 rouge-2 rouge-l",
    "train --task v": "verbalize",
    "train --task extract ver": "verbalize",
    "train --schema cg13 pc": "pc13",
    "validate --ignore syntax,undefined-r": "syntax,undefined-reference",
    "train --train a b": "<paths>",
    "kg build a -o ": "<paths>",
    "show a --id ": "",
    # bash parts words at an equals sign.
    "validate --schema = ge1": "ge11 ge13",
    "train --device =": "cpu cuda",
    "validate --schema = ge11 --ignore undefined-r": "undefined-reference",
    "train --train verbalize = ex": "<paths>",
}


def test_completion_in_bash():
    setup = 'eval "$(_EVENTLANG_COMPLETE=bash_source eventlang)"'
    assert setup in MANUAL
    # The real compopt works only while a key press is being completed.
    script = [setup, "compopt() { COMPREPLY=('<paths>'); }"]
    for line in COMPLETIONS:
        words = ["eventlang", *line.split(" ")]
        script.append(
            f"COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}; COMPREPLY=(); "
            '_eventlang_completion eventlang; echo "${COMPREPLY[*]}"'
        )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = subprocess.check_output(
        ["bash", "-c", "\n".join(script)], env={**os.environ, "PATH": path}, encoding="utf-8"
    )
    assert dict(zip(COMPLETIONS, output.splitlines(), strict=True)) == COMPLETIONS


@pytest.mark.parametrize(
    ("shell", "position", "answer"),
    [("zsh", "2", "plain\n--schema=cg13\n_\n"), ("fish", "--schema=cg", "plain,--schema=cg13\n")],
)
def test_completing_after_an_equals_sign_keeps_the_option(shell, position, answer):
    env = {
        "_EVENTLANG_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": "eventlang validate --schema=cg",
        "COMP_CWORD": position,
    }
    assert CliRunner().invoke(main, env=env).stdout == answer


def test_fish_keeps_the_commas_of_a_description():
    script = CliRunner().invoke(main, env={"_EVENTLANG_COMPLETE": "fish_source"}).stdout
    assert 'string split --max 1 ","' in script
