import subprocess
import sys

import networkx
import pytest
from click.testing import CliRunner

from eventlang.cli.main import main

BINDING = "[binds | Binding][A | Protein | Theme = binds][B | Protein | Theme2 = binds]\n"


def build(*arguments, stdin=None):
    return CliRunner().invoke(main, ["kg", "build", *map(str, arguments)], input=stdin)


def test_the_summary_counts_what_is_left_out(example_corpus):
    assert build(example_corpus).stderr.splitlines() == [
        "10 nodes and 6 edges from 16 events in 6 documents",
        "Left out: 5 events with nothing to link",
        "Left out: 1 speculated link (see --status)",
    ]


@pytest.mark.parametrize("format", ["jsonl", "bioc-xml"])
def test_other_formats_give_the_same_table(example_corpus, tmp_path, format):
    from eventlang import read_documents, write_documents

    path = tmp_path / f"events.{format.removeprefix('bioc-')}"
    write_documents(read_documents(example_corpus), path, format)
    assert build(path, "--status", "all").stdout == build(example_corpus, "--status", "all").stdout


def test_from_stdin_to_graphml_on_stdout():
    result = build("-", "--to", "graphml", stdin=BINDING * 2)
    assert networkx.parse_graphml(result.stdout).edges["A", "B"]["count"] == 2


def test_faulty_input_stops_the_run_unless_it_is_skipped(tmp_path):
    source, out = tmp_path / "events.txt", tmp_path / "graph.tsv"
    source.write_text(BINDING + "[binds | Binding\n")
    result = build(source, "--out", out)
    assert (result.exit_code, out.exists()) == (1, False)
    assert "events.txt:2" in result.stderr
    result = build(source, "--out", out, "--skip-invalid")
    assert "Skipped 1 faulty document" in result.stderr
    assert out.read_text().splitlines()[1].startswith("A\tBinding\tB\t")


def test_an_input_is_never_overwritten(tmp_path):
    source = tmp_path / "events.tsv"
    source.write_text(BINDING)
    for given in (source, tmp_path):
        result = build(given, "--out", source)
        assert (result.exit_code, source.read_text()) == (2, BINDING)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "graph.png"], "use --to tsv or --to graphml"),
        (["--level", "types", "--status", "negated"], "are for --level names"),
        (["nowhere"], "no such file"),
    ],
)
def test_what_cannot_run(example_corpus, options, message):
    result = build(example_corpus, *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_building_needs_no_torch(example_corpus, tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, pykeen=None)\n"
        "from eventlang.cli.main import main; main()"
    )
    out = tmp_path / "graph.graphml"
    command = [sys.executable, "-c", script, "kg"]
    subprocess.run([*command, "build", example_corpus, "--out", out], check=True)
    assert len(networkx.read_graphml(out)) == 10
    result = subprocess.run([*command, "evaluate", example_corpus], capture_output=True, text=True)
    assert result.returncode == 2
    assert "needs the 'kg' extra" in result.stderr
    assert "pip install" in result.stderr


def test_plain_text_is_pointed_to_the_extractor(tmp_path):
    (tmp_path / "abstract.txt").write_text("A binds B.\n")
    assert "`eventlang extract`" in build(tmp_path / "abstract.txt").stderr
