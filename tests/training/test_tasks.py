"""What each task learns from, and how tasks and documents are chosen."""

from collections import Counter
from itertools import islice, pairwise

import pytest
from click.testing import CliRunner

import eventlang
from eventlang.cli.main import main
from eventlang.diagnostics import EventlangError, InputError
from eventlang.run.summarizer import read_texts
from eventlang.training.curriculum import read_curriculum
from eventlang.training.examples import verbalizations_of
from eventlang.training.holdout import hold_out
from eventlang.training.order import mixed_order
from eventlang.training.pairs import read_pairs
from eventlang.training.settings import TrainSettings

BINDS = "[binds | Binding][Aa | Protein | Theme = binds]"
GROWS = "[grows | Growth][Aa | Protein | Theme = grows]"


def write_rows(path, *rows):
    path.write_text("event\tevent_mention\tarticle\n" + "".join(map("{}\n".format, rows)), "utf-8")
    return path


def test_rows_of_one_sentence_are_also_taught_together(tmp_path):
    text = "Aa binds and grows."
    rows = write_rows(tmp_path / "rows.tsv", *(f"{g}\t{text}\t1" for g in (BINDS, GROWS, "ND")))
    examples = verbalizations_of(eventlang.read_documents(rows), Counter())
    assert [(eventlang.render(each.graph), each.text) for each in examples] == [
        (BINDS, text),
        (GROWS, text),
        (f"{BINDS} {GROWS}", text),
    ]


def test_pairs_with_stray_quotes_are_not_merged_in_silence(tmp_path):
    table = tmp_path / "pairs.tsv"
    table.write_text('source\ttarget\n"Aa binds.\tAa\nBb grows."\tBb\nCc dies.\tCc\n', "utf-8")
    doubt, last = read_pairs(table)
    assert "stray quotes" in str(doubt)
    assert last[:2] == ("Cc dies.", "Cc")


def test_a_corpus_teaches_each_event_with_its_sentences(example_corpus):
    documents = list(eventlang.read_documents(example_corpus))
    examples = list(verbalizations_of(documents, Counter()))
    taught = {each.graph.events[0] for each in examples if len(each.graph.events) == 1}
    assert taught >= {e for d in documents for e in d.graph.without_offsets().events if e.arguments}
    assert all(node.text in each.text for each in examples for node in each.graph.nodes())


def test_smaller_choices_of_documents_lie_within_larger_ones(tmp_path):
    rows = write_rows(
        tmp_path / "rows.tsv", *(f"{BINDS}\tAa binds {n}.\t{n // 2}" for n in range(200))
    )

    def articles(**options):
        examples = read_curriculum([rows], [], settings=TrainSettings(**options)).examples
        assert set(Counter(each.article for each in examples).values()) == {2}
        return {each.article for each in examples}

    choices = [articles(fraction=0.001), articles(documents=3), articles(fraction=0.07), articles()]
    assert list(map(len, choices)) == [1, 3, 7, 100]
    assert all(smaller < larger for smaller, larger in pairwise(choices))
    assert articles(fraction=0.07, seed=1) != choices[2]
    assert articles(fraction=0.07, method="pipeline") == choices[2]


def test_a_faulty_devel_row_beside_the_training_sets_can_be_skipped(tmp_path):
    paths = []
    for name in "ab":
        (tmp_path / name).mkdir()
        paths.append(write_rows(tmp_path / name / "train.tsv", f"{BINDS}\tAa binds.\t{name}"))
    write_rows(tmp_path / "b" / "devel.tsv", f"{GROWS[:-1]}\tAa grows.\tc")
    errors = []
    assert len(read_curriculum(paths, [], on_error=errors.append).examples) == 2
    assert [error.diagnostics[0].line for error in errors] == [2]


def test_an_article_is_held_out_of_every_task(example_corpus):
    settings = TrainSettings(tasks=("extract", "verbalize"))
    train, held = hold_out(
        read_curriculum([example_corpus], [], settings=settings).examples, 0.3, 0
    )
    assert {each.task for each in held} == {"extract", "verbalize"}
    assert not {each.article for each in held} & {each.article for each in train}


@pytest.mark.parametrize(("mix", "steps"), [("equal", 30), ("sqrt", 20), ("proportional", 12)])
def test_tasks_share_the_steps_by_the_rule(mix, steps):
    order = list(islice(mixed_order([10, 40], mix, 0, 0, 4), 240))
    first = [index for index in order if index < 10]
    assert first == list(islice(mixed_order([10], mix, 0, 0, 4), 4 * steps))
    assert all(len({index < 10 for index in order[at : at + 4]}) == 1 for at in range(0, 240, 4))
    assert list(islice(mixed_order([10, 40], mix, 0, 100, 4), 140)) == order[100:]


@pytest.mark.parametrize(
    "content",
    [
        "source\ttarget\nLong, really\tShort\n",
        '\ufeffMy pairs\r\n\r\nSummary,Text\r\n,\r\nShort,"Long, really"\r\n',
        "article;abstract\nLong, really;Short",
        '\n{"Abstract": "Long, really", "title": "Short"}\n',
        '{"source": "pubmed", "text": "Long, really", "summary": "Short"}',
        "source;abstract;title\npubmed;Long, really;Short",
        "text;source;target\nA note;Long, really;Short",
    ],
)
def test_pairs_are_read_however_they_are_saved(tmp_path, content):
    (tmp_path / "pairs").write_bytes(content.encode())
    assert [pair[:2] for pair in read_pairs(tmp_path / "pairs")] == [("Long, really", "Short")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,abstract\n1,Aa binds.\n2,Bb grows.\n"),
        ("a.tsv", "Source\nAa binds.\nBb grows.\n"),
        ("a.csv", "Source,PubMed\ntext,summary\nAa binds.,\nBb grows.,Bb\n"),
        ("a.jsonl", '{"source": "Aa binds.", "target": null}\n{"source": "Bb grows."}\n'),
        ("a.jsonl", '{"text": "Aa binds.", "source": "pubmed"}\n{"text": "Bb grows."}\n'),
        ("a.tsv", f"event\tevent_mention\tarticle\n{BINDS}\tAa binds.\t1\nND\tBb grows.\t2\n"),
    ],
)
def test_texts_to_summarize_need_no_targets(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert [each.text for each in read_texts(tmp_path / name)] == ["Aa binds.", "Bb grows."]


def test_faulty_texts_to_summarize_are_named(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("source,target\na,b,c\nd,e\n", "utf-8")
    error, document = read_texts(path, "csv")
    assert (error.diagnostics[0].line, document.text) == (2, "d")
    path.write_text("left,right\na,b\n", "utf-8")
    with pytest.raises(EventlangError, match="name their column 'text'"):
        list(read_texts(path))


def test_faulty_pairs_are_placed(tmp_path):
    path = tmp_path / "pairs.jsonl"
    path.write_text('{"source": "a", "target": "b"}\n{"source": "a"}\n[\n', "utf-8")
    errors = [each for each in read_pairs(path) if isinstance(each, InputError)]
    assert [error.diagnostics[0].line for error in errors] == [2, 3]
    path.write_text("left,right\na,b\n", "utf-8")
    with pytest.raises(EventlangError, match="'source' and 'target'"):
        list(read_pairs(path))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task translate --train rows.tsv", "unknown task 'translate'"),
        ("--task verbalize --method pipeline --train rows.tsv", "cannot verbalize"),
        ("--task extract summarize --train rows.tsv", "add summarize=PATH"),
        ("--train rows.tsv verbalize=rows.tsv", "add verbalize to --task"),
        ("--task summarize --train rows.tsv", "holds no pairs of texts"),
        ("--train rows.tsv --fraction 10", "at most 1"),
        ("--train rows.tsv --fraction 0.5 --documents 3", "not both"),
    ],
)
def test_the_command_refuses_clearly(tmp_path, monkeypatch, arguments, message):
    write_rows(tmp_path / "rows.tsv", f"{BINDS}\tAa binds.\t1")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["train", "--out", "model", *arguments.split()])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_pair_that_nests_too_deep_costs_only_its_line(tmp_path):
    row = '{"source": "An abstract.", "target": "A title", "id": ID}\n'
    deep = '{"a":' * 45_000 + "1" + "}" * 45_000
    (tmp_path / "pairs.jsonl").write_text(row.replace("ID", deep) + row.replace("ID", "7"))
    refused, pair = read_pairs(tmp_path / "pairs.jsonl")
    assert "too deep" in str(refused)
    assert pair == ("An abstract.", "A title", "7")
