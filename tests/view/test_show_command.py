import pytest

from eventlang.corpus import read_documents, write_documents

BINDS = "[binds | Binding][p53 | Protein | Theme = binds]"
TREE = "binds (Binding)\n└─ Theme: p53 (Protein)\n"


def test_a_string_is_a_tree(show):
    assert show(BINDS).stdout == TREE
    assert show(BINDS, "--sentence", "p53 binds.").stdout == "p53 binds.\n" + TREE
    assert show("ND").stdout == "no events\n"


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_stdin(show, arguments):
    assert show(*arguments, stdin=f"\ufeff{BINDS}\r\n").stdout == "# stdin-1\n" + TREE


@pytest.mark.parametrize(
    ("name", "format"),
    [("c", "brat"), ("c.jsonl", "jsonl"), ("c.tsv", "tsv"), ("c.txt", "brackets")],
)
def test_every_kind_of_input_makes_a_page(show, example_corpus, tmp_path, name, format):
    write_documents(read_documents(example_corpus), tmp_path / name, format)
    assert show(tmp_path / name, "--out", tmp_path / "page.html").exit_code == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert ">IFN-gamma<" in page
    assert ('<svg class="text"' in page) == (format != "brackets")
    assert f"<title>{name}</title>" in page


@pytest.mark.parametrize(
    ("name", "start"), [("a.HTML", "<!doctype"), ("a.svg", "<svg"), ("a.dot", "digraph")]
)
def test_the_suffix_chooses_the_format(show, tmp_path, name, start):
    show(BINDS, "--out", tmp_path / name)
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


def test_choosing_documents(show, example_corpus):
    def ids(*options):
        lines = show(example_corpus, *options).stdout.splitlines()
        return [line[2:] for line in lines if line.startswith("# ")]

    assert ids("--limit", 2) == ["demo-1", "demo-2"]
    assert ids("--id", "demo-5", "--id", "demo-3") == ["demo-3", "demo-5"]
    assert ids("--id", "demo-5", "--id", "demo-3", "--limit", 1) == ["demo-3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--id", "nope"], "no document has the id 'nope'; the ids are like 'demo-1'"),
        (["--id", "demo-1", "--id", "nope", "--limit", 1], "no document has the id 'nope'"),
        (["--out", "a.png"], "cannot tell a format"),
        (["--strict"], "--strict needs --gold"),
        (["--sentence", "x"], "--sentence goes with a bracket string"),
        (["--gold", "absent"], "absent: no such file"),
    ],
)
def test_refusals(show, example_corpus, options, message):
    result = show(example_corpus, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_faulty_row_stops_it_or_is_skipped(show, tmp_path):
    rows, page = tmp_path / "rows.txt", tmp_path / "page.html"
    rows.write_text(f"{BINDS}\n[binds | Binding\n")
    result = show(rows, "--out", page)
    assert (result.exit_code, page.exists()) == (1, False)
    assert "rows.txt:2" in result.stderr
    result = show(rows, "--skip-invalid")
    assert (result.exit_code, result.stdout) == (0, "# rows-1\n" + TREE)
    assert "Skipped 1 faulty document" in result.stderr


def test_it_never_overwrites_its_input(show, tmp_path):
    rows = tmp_path / "rows.txt"
    rows.write_text(BINDS)
    assert show(rows, "--to", "tree", "--out", rows).exit_code == 2
    assert rows.read_text() == BINDS


def test_a_broken_prediction_is_shown_as_a_miss(show, tmp_path):
    gold = tmp_path / "gold.txt"
    gold.write_text(f"{BINDS}\n{BINDS}\n")
    result = show("-", "--gold", gold, stdin=f"{BINDS}\n[binds | Bind\n")
    assert result.exit_code == 1
    assert "note: counted as empty" in result.stdout
    assert "<stdin>:2" in result.stderr
    assert "1 matched, 1 missed, 0 spurious; F1 66.67" in result.stderr


def test_two_strings_are_compared(show):
    result = show(BINDS.replace("p53", "Zelk"), "--gold", BINDS)
    assert "✗ binds (Binding) [spurious: arguments]" in result.stdout


def test_a_corpus_is_shown_with_all_its_sets(show, example_corpus, tmp_path):
    for part, name in (("train", "demo-1"), ("devel", "demo-2")):
        (tmp_path / "sets" / part).mkdir(parents=True)
        for file in example_corpus.glob(f"{name}.*"):
            file.copy_into(tmp_path / "sets" / part)
    lines = show(tmp_path / "sets").stdout.splitlines()
    assert [line for line in lines if line.startswith("#")] == ["# demo-1", "# demo-2"]


def test_a_file_of_strings_takes_a_sentence(show, tmp_path):
    (tmp_path / "answer.events").write_text(BINDS)
    shown = show(tmp_path / "answer.events", "--sentence", "p53 binds.").stdout
    assert shown == "# answer-1\np53 binds.\n" + TREE


def test_a_strings_sentence_leaves_the_files_beside_it_alone(show, tmp_path):
    rows = tmp_path / "rows.tsv"
    rows.write_text(f"text\tevent\np53 binds.\t{BINDS}\n")
    assert "1 matched" in show(BINDS, "--gold", rows, "--sentence", "p53 binds.").stderr
    shown = show(rows, BINDS, "--sentence", "p53 binds well.").stdout
    assert {"p53 binds.", "p53 binds well."} <= set(shown.splitlines())
