import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import rule_backend
from click.testing import CliRunner
from rule_backend import RuleLoader, Rules, wait_for

from eventlang import extras
from eventlang.cli import extract as extract_module
from eventlang.cli.main import main
from eventlang.corpus import read_documents
from eventlang.corpus.formats import FORMATS
from eventlang.run import job, shards

COMMAND_WITH_RULES = """
import sys
from eventlang.cli import extract, main
from eventlang.run import shards
from rule_backend import RuleLoader
extract.ModelLoader, shards.SHARD_PASSAGES = RuleLoader, 4
try:
    main.main()
finally:
    assert "torch" not in sys.modules
"""
TEXTS = [f"A{n} binds B{n} blocked. We {'HOLD' if n == 9 else 'keep'} it." for n in range(16)]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(extract_module, "ModelLoader", RuleLoader)
    monkeypatch.setattr(shards, "SHARD_PASSAGES", 4)
    Path("model").mkdir()
    Path("model/config.json").write_text("{}")
    write_input(TEXTS)


def write_input(texts):
    rows = (json.dumps({"id": f"d{n:02}", "text": text}) + "\n" for n, text in enumerate(texts))
    Path("in.jsonl").write_text("".join(rows))


def extract(arguments, stdin=None):
    return CliRunner().invoke(main, ["extract", *arguments.split()], stdin, catch_exceptions=False)


def write_corpus(a1):
    Path("corpus").mkdir()
    Path("corpus/d.txt").write_text("Abc1 binds Def2.")
    Path("corpus/d.a1").write_text(a1)


def content(name):
    path = Path(name)
    return {p.name: p.read_bytes() for p in path.iterdir()} if path.is_dir() else path.read_bytes()


@contextmanager
def job_held_halfway(arguments):
    """A real process that is stuck in its fifth shard, and gets a kill -9 after the block."""
    Path("model/hold").touch()
    process = subprocess.Popen(
        [sys.executable, "-c", COMMAND_WITH_RULES, "extract", *arguments.split()],
        env=os.environ | {"PYTHONPATH": str(Path(rule_backend.__file__).parent)},
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_for(lambda: Path("model/holding").exists() or process.poll() is not None)
        assert process.poll() is None
        wait_for(lambda: len(list(Path().glob("*.unfinished/*.shard"))) >= 4)
        children = psutil.Process(process.pid).children(recursive=True)
        yield
        process.kill()
        wait_for(lambda: not any(map(is_alive, children)))
    finally:
        process.kill()
        process.wait()
        Path("model/hold").unlink()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def interrupt(target="out.jsonl"):
    def stop(documents, sentences):
        if len(list(Path().glob("*.unfinished/*.shard"))) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.extract_corpus(RuleLoader.of("model"), "in.jsonl", target, progress=stop)


def test_json_lines_go_to_stdout():
    result = extract("model -", stdin="Abc1 binds Def2.\n")
    assert (result.exit_code, result.stderr) == (0, "1 event in 1 document\n")
    *_, event = json.loads(result.stdout)["annotations"]
    assert (event["type"], round(event["confidence"], 1)) == ("Binding", 0.8)


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.writable])
def test_every_format_is_the_same_after_a_resume(name):
    assert extract(f"model in.jsonl --out whole --to {name}").exit_code == 0
    interrupt("resumed")
    assert not Path("resumed").exists()
    assert extract(f"model in.jsonl --out resumed --to {name} --resume").exit_code == 0
    assert content("resumed") == content("whole")
    assert sorted(os.listdir()) == ["in.jsonl", "model", "resumed", "whole"]


@pytest.mark.parametrize(("jobs", "target"), [(1, "out.jsonl"), (2, "out")])
def test_a_kill_loses_and_repeats_nothing_and_leaves_no_worker(jobs, target):
    assert extract(f"model in.jsonl --out whole-{target}").exit_code == 0
    with job_held_halfway(f"model in.jsonl --out {target} --jobs {jobs}"):
        assert "another job" in extract(f"model in.jsonl --out {target} --resume").stderr
    assert not Path(target).exists()
    finished = len(list(Path().glob("*.unfinished/*.shard")))
    Path("model/passages").unlink()
    assert extract(f"model in.jsonl --out {target} --resume").exit_code == 0
    assert content(target) == content(f"whole-{target}")
    assert len(Rules(Path("model")).passages()) == 2 * len(TEXTS) - 4 * finished
    assert sorted(os.listdir()) == ["in.jsonl", "model", target, f"whole-{target}"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda: None, "", "Continue it with --resume"),
        (lambda: None, "--resume --beams 2", "--beams was 1 and is now 2"),
        (lambda: Path("model/config.json").write_text("[]"), "--resume", "model's checksum was"),
        (lambda: write_input(["Other. Text.", *TEXTS[1:]]), "--resume", "input has changed"),
        (lambda: write_input(TEXTS[:2]), "--resume", "input has become shorter"),
        (
            lambda: Path("out.jsonl.unfinished/job.json").write_text('{"version": 99}'),
            "--resume",
            "newer version",
        ),
    ],
)
def test_an_unfinished_job_is_protected(change, options, message):
    interrupt()
    change()
    result = extract(f"model in.jsonl --out out.jsonl {options}")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert len(list(Path().glob("*.unfinished/*.shard"))) == 3
    assert not Path("out.jsonl").exists()


def test_a_torn_shard_is_run_again():
    interrupt()
    Path("out.jsonl.unfinished/00000001.shard").write_text('{"input": ')
    assert extract("model in.jsonl --out out.jsonl --resume").exit_code == 0
    assert Path("out.jsonl").read_text() == extract("model in.jsonl").stdout


def test_a_users_folder_is_not_taken_for_a_journal():
    Path("out.unfinished").mkdir()
    Path("out.unfinished/notes").write_text("mine")
    assert "in the way" in extract("model in.jsonl --out out").stderr
    assert content("out.unfinished") == {"notes": b"mine"}


def test_bad_documents_are_reported_and_the_job_goes_on():
    write_input(["A binds B.", "We RAISE it.", "Half \ud800.", "C binds D."])
    Path("in.jsonl").write_text(Path("in.jsonl").read_text() + '{"id": 7}\n')
    result = extract("model in.jsonl --out out.jsonl")
    assert result.exit_code == 1
    for part in ("document d01, characters 0 to 12", "U+D800", "in.jsonl:5"):
        assert part in result.stderr
    found = [(document.id, len(document.events)) for document in read_documents("out.jsonl")]
    assert found == [("d00", 1), ("d01", 0), ("d03", 1)]


def test_warnings_are_summed_up():
    write_input(["We CUT it."] * 8)
    result = extract("model in.jsonl")
    assert (result.exit_code, result.stderr.count("was cut short")) == (0, 5)
    assert "3 more warnings" in result.stderr


def test_entities_go_to_the_file_of_their_kind():
    write_corpus("T5\tProtein 0 4\tAbc1\n")
    assert extract("model corpus --out given --given-entities").exit_code == 0
    assert content("given") == content("corpus") | {
        "d.a2": b"T6\tBinding 5 10\tbinds\nE1\tBinding:T6 Theme:T5\n"
    }
    assert extract("model corpus --out found").exit_code == 0
    assert content("found/d.a1") == b""
    assert content("found/d.a2").count(b"Protein") == 2


@pytest.mark.parametrize(
    ("a1", "message"),
    [("", "has no given entities"), ("T1\tGene 0 4\tAbc1\n", "(Gene); its types are Protein")],
)
def test_useless_given_entities_are_refused(a1, message):
    write_corpus(a1)
    result = extract("model corpus --out out --given-entities")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert sorted(os.listdir()) == ["corpus", "in.jsonl", "model"]


def test_a_table_is_extracted_row_by_row():
    sentences = ["A binds B. Then C binds D.", "Nothing.", "E binds F."]
    gold = "[Nothing | Growth]"
    rows = "".join(f"{sentence}\t{gold}\n" for sentence in sentences)
    Path("rows.tsv").write_text(f"event_mention\tevent\n{rows}")
    assert extract("model rows.tsv --out out.tsv").exit_code == 0
    assert Rules(Path("model")).passages() == sentences
    found = [(row.text, len(row.events)) for row in read_documents("out.tsv")]
    assert found == list(zip(sentences, [2, 0, 1], strict=True))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent in.jsonl", "absent is not a folder"),
        (". in.jsonl", "not a model folder"),
        ("model absent.txt", "no such file"),
        ("model blank.txt", "holds no text"),
        ("model -", "holds no text"),
        ("model in.jsonl --out in.jsonl", "is an input"),
        ("model in.jsonl --resume", "--resume needs --out"),
        ("model in.jsonl --to standoff", "name it with --out"),
        ("model in.jsonl --to nonsense", "unknown format"),
        ("model in.jsonl --out blank.txt --to brat", "needs a folder"),
        ("model blank.txt --out .", "is an input"),
    ],
)
def test_a_job_that_cannot_run_says_why_before_loading_the_model(arguments, message):
    Path("blank.txt").write_text(" \n")
    result = extract(arguments, stdin="")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not Path("model/loads").exists()


def test_a_row_that_holds_an_abstract_is_split_but_stays_one_row():
    abstract = " ".join(["Here A binds B."] * 50)
    result = extract("model - --from tsv --to tsv", stdin=f"id\ttext\nx\t{abstract}\n")
    assert Rules(Path("model")).passages() == ["Here A binds B."] * 50
    assert len(result.stdout.splitlines()) == 2


def test_a_file_of_an_input_folder_is_not_overwritten():
    write_corpus("T1\tProtein 0 4\tAbc1\n")
    before = content("corpus")
    for name in ("d.txt", "d.a1"):
        assert "is an input" in extract(f"model corpus --out corpus/{name} --to jsonl").stderr
    assert content("corpus") == before


def test_a_missing_extra_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = extract("model in.jsonl")
    assert (result.exit_code, extras.install_line("model") in result.stderr) == (2, True)


@pytest.mark.parametrize(("characters", "in_process"), [(100_000, True), (100, False)])
def test_only_a_large_input_starts_processes(monkeypatch, characters, in_process):
    monkeypatch.setattr(job, "SHARD_CHARACTERS", characters)
    monkeypatch.setattr(job, "most_useful_jobs", lambda device: 2)
    assert extract("model in.jsonl").exit_code == 0
    assert (os.getpid() in Rules(Path("model")).pids()) == in_process
