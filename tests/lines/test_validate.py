import json
import shutil
import subprocess
import sys

import pytest

import eventlang
from eventlang.corpus import read_documents, write_documents
from eventlang.diagnostics import Diagnostic
from eventlang.reporting import format_diagnostic
from eventlang.run import validate
from eventlang.run.ordered import ordered_map

GOOD = "[binds | Binding][Aa | Protein | Theme = binds]"
TYPO = "[binds | Binding][Aa | Protein | Theme = bind]"
WARNED = "[binds | Binding | Polarity = None]"
A1 = "T1\tProtein 0 2\tAa\n"
A2 = "T2\tBinding 3 8\tbinds\nE1\tBinding:T2 Theme:T1\n"


def found(result):
    return [(d["path"], d["line"], d["code"]) for d in json.loads(result.stdout)]


@pytest.fixture
def check(cli):
    return lambda *arguments, **options: cli(
        "validate", "--output-format", "json", *arguments, **options
    )


@pytest.fixture
def corpus(write):
    for suffix, content in (("txt", "Aa binds.\n"), ("a1", A1), ("a2", A2)):
        write(f"corpus/train/d.{suffix}", content)
    return "corpus"


def test_full_output(cli, write):
    result = cli("validate", write("a.txt", f"{GOOD}\n{TYPO}\n"))
    head, source, carets, hint, _ = result.stdout.splitlines()
    assert head.startswith("a.txt:2:42: undefined-reference ")
    assert source == f" 2 | {TYPO}"
    assert carets == "   | " + " " * 41 + "^^^^"
    assert hint == "   = help: did you mean 'binds'?"
    assert (result.exit_code, result.stderr) == (1, "Found 1 error in 2 rows.\n")


def test_the_caret_stays_under_its_place_in_a_long_line():
    source = "x" * 500 + "细\te\u0301\x1b bad " + "y" * 500
    problem = Diagnostic("c", "error", "m", 1, source.index("bad") + 1, width=3)
    _, shown, carets = format_diagnostic(problem, source).splitlines()
    assert len(shown) < 130
    assert "\x1b" not in shown
    # One wide character and one combining accent cancel out.
    assert carets.index("^^^") == shown.index("bad")


def test_github_annotations_keep_text_as_text():
    problem = Diagnostic("c", "warning", "5%\n::error::x ##[y]", 2, 3, path="a,b:c.tsv", width=4)
    assert format_diagnostic(problem, style="github") == (
        "::warning title=eventlang (c),file=a%2Cb%3Ac.tsv,line=2,col=3,endColumn=7"
        "::a,b:c.tsv:2:3: c 5%25%0A::error::x ##\\x5by]"
    )


def test_colour_follows_the_environment(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in cli("validate", TYPO).stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in cli("validate", TYPO).stdout


@pytest.mark.parametrize(
    ("content", "options", "status"),
    [
        (GOOD, ["--strict"], 0),
        (WARNED, [], 0),
        (WARNED, ["--strict"], 1),
        (WARNED, ["--strict", "--ignore", "syntax,polarity-none"], 0),
        (TYPO, ["--ignore", "undefined-reference"], 0),
        (GOOD, ["--ignore", "polarity-nun"], 2),
        (GOOD, ["--ignore", "dropped-no-type"], 0),
        (GOOD, ["--schema", "nowhere.toml"], 2),
        (GOOD, ["--from", "nothing"], 2),
        (b"\xff", [], 2),
        ("prose", [], 1),
    ],
)
def test_exit_codes(cli, write, content, options, status):
    assert cli("validate", write("a.txt", content), *options).exit_code == status


def test_exit_code_is_taken_over_all_files(check, write):
    bad, good = write("bad.txt", TYPO), write("good.txt", GOOD)
    assert check(bad, good).exit_code == 1
    result = check("missing.txt", write("latin.txt", b"\xe9"), bad, good)
    assert (result.exit_code, found(result)) == (2, [(bad, 1, "undefined-reference")])


def test_no_matching_file_is_2(check, write):
    write("docs/README.txt", TYPO)
    write("docs/notes.txt", "Only prose.")
    assert check("docs").exit_code == 2


def test_statistics(cli, write):
    write("a.txt", f"{WARNED}\n{TYPO}\n{WARNED}\n")
    assert cli("validate", "a.txt", "--statistics").stdout == (
        "2  warning  polarity-none\n1  error    undefined-reference\n"
    )


def test_spans_are_checked_against_the_text(check, write):
    mentions = repr(["Aa'\" x", "it binds"])
    write("a.tsv", f"{GOOD}\tBb binds it\n{GOOD.replace('Aa', 'Aa' + chr(39))}\t{mentions}\n")
    assert found(check("a.tsv")) == [("a.tsv", 1, "span-not-in-text")]


def test_a_folder_of_everything(check, write, corpus):
    write("corpus/train/e.txt", "[Aa | b] is prose.")
    write("corpus/train/e.a2", "\nE1\tBinding:T9\n")
    write("corpus/rows/a.jsonl", json.dumps({"event": TYPO}))
    write("corpus/rows/b.txt", "[cut")
    for name in ("LICENSE.txt", ".git/a.txt", "a.py"):
        write(f"corpus/{name}", TYPO)
    write("corpus/scores.csv", "name,f1\nAa,0.5\n")
    result = check(corpus, "corpus/train/e.a2")
    assert found(result) == [
        ("corpus/rows/a.jsonl", 1, "undefined-reference"),
        ("corpus/rows/b.txt", 1, "syntax"),
        ("corpus/train/e.a2", 2, "undefined-reference"),
    ]
    assert result.stderr == (
        "Skipped 1 file with no events: corpus/scores.csv\n"
        "Found 3 errors in 2 rows and 2 documents.\n"
    )


def test_an_inferred_schema_holds_for_corpora_and_rows(cli, check, write, corpus):
    assert cli("schema", "infer", corpus, "--out", "s.toml").exit_code == 0
    assert cli("schema", "show", "s.toml").stdout == eventlang.Schema.load("s.toml").to_toml()
    assert check(corpus, GOOD, "--schema", "s.toml").exit_code == 0
    write("corpus/train/d.a2", A2.replace("Theme:T1", "Theme:T1 Cause:T1"))
    write_documents(read_documents("corpus/train"), "all.jsonl")
    graph = eventlang.parse("[a | Unknown]").to_json()
    assert found(check(corpus, "all.jsonl", write("g.jsonl", graph), "--schema", "s.toml")) == [
        ("corpus/train/d.a2", 2, "unknown-role"),
        ("all.jsonl", 1, "unknown-role"),
        ("g.jsonl", 1, "unknown-type"),
    ]


def test_an_entity_in_no_event_is_checked_and_inferred(cli, check, write, corpus):
    write("corpus/train/d.a1", A1 + "T3\tProtien 0 1\tA\n")
    result = check(corpus, "--schema", "ge11")
    assert (result.exit_code, found(result)) == (0, [("corpus/train/d.a1", 2, "unknown-type")])
    cli("schema", "infer", corpus, "--out", "s.toml")
    assert found(check(corpus, "--schema", "s.toml")) == []


def test_a_faulty_first_line_hides_no_json_rows(check, write):
    row = json.dumps({"output": TYPO})
    expected = [(1, "bad-row"), (2, "undefined-reference")]
    for result in (check("-", stdin=f"junk\n{row}"), check(write("a.jsonl", f"junk\n{row}"))):
        assert [each[1:] for each in found(result)] == expected


def test_a_json_array_is_refused_by_name(cli, write):
    result = cli("validate", write("a.json", json.dumps([{"event": GOOD}], indent=2)))
    assert result.exit_code == 2
    assert "is one JSON array" in result.stderr


def test_infer_writes_nothing_from_faulty_rows_unless_told(cli, write, tmp_path):
    write("a.txt", f"{TYPO}\n{GOOD}\n")
    assert cli("schema", "infer", "a.txt", "--out", "s.toml").exit_code == 1
    assert not (tmp_path / "s.toml").exists()
    assert "Binding" in cli("schema", "infer", "a.txt", "--skip-invalid").stdout
    assert cli("schema", "infer", "a.txt", "--skip-invalid", "--out", "a.txt").exit_code == 2


def test_schemas_are_listed(cli):
    assert "cg13" in cli("schema", "list").stdout.split()


def test_jobs_change_nothing(cli, write, corpus, monkeypatch):
    monkeypatch.setattr(validate, "_BATCH_ROWS", 7)
    write("a.tsv", f'"Aa\nbinds"\t{TYPO}\nAa binds\t{GOOD}\nbinds it\t{WARNED}\n' * 100)
    arguments = ("validate", "a.tsv", corpus, write("bad.txt", b"\xff"), "--schema", "ge11")
    one, two = cli(*arguments), cli(*arguments, "--jobs", 2)
    assert (one.exit_code, one.stdout, one.stderr) == (two.exit_code, two.stdout, two.stderr)
    assert one.stdout.count("undefined-reference") == 100


def test_a_script_with_no_main_guard_may_use_workers(write):
    write("a.txt", TYPO)
    write("b.txt", TYPO)
    script = """from eventlang.run.validate import validate_files
print(*(each.path for each in validate_files(["a.txt", "b.txt"], jobs=2)))"""
    done = subprocess.run([sys.executable, write("job.py", script)], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("a.txt b.txt\n", "")


def test_workers_read_ahead_only_a_little():
    tasks = iter(range(1000))
    results = ordered_map(str, tasks, 2)
    assert next(results) == "0"
    results.close()
    assert next(tasks) < 20


def test_the_library_call(write):
    (problem,) = validate.validate_files(write("a.txt", f"ND\n{TYPO}"))
    assert (problem.path, problem.line, problem.column) == ("a.txt", 2, 42)


def test_released_predictions_have_32_cut_off_lines(check, data):
    result = check(data / "predictions" / "extraction-preds.txt")
    errors = [d for d in json.loads(result.stdout) if d["severity"] == "error"]
    assert (result.exit_code, len({d["line"] for d in errors})) == (1, 32)
    assert sum("never closed" in d["message"] for d in errors) == 32
    assert "in 1,000 rows" in result.stderr


def test_released_files_are_valid_and_format_keeps_their_graphs(cli, data):
    shutil.copyfile(data / "linearized" / "biot2e-validation.tsv", "a.tsv")
    assert cli("validate", data / "linearized").exit_code == 0
    before = cli("parse", "-f", "a.tsv").stdout
    assert cli("format", "a.tsv").exit_code == 0
    assert cli("parse", stdin=cli("render", "--pretty", "-f", "a.tsv").stdout).stdout == before


@pytest.mark.parametrize(("code", "status"), [("cut-short", 0), ("dropped-no-tpye", 2)])
def test_ignore_takes_stored_codes_and_refuses_misspelt_ones(cli, code, status):
    assert cli("validate", "ND", "--ignore", code).exit_code == status
