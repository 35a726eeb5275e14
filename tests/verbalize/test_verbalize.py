"""Verbalizing and summarizing, with small models that have learnt a few rows by heart."""

import json
import re
import shutil
from dataclasses import replace

import pytest
import torch
from click.testing import CliRunner

import eventlang
from eventlang.cli.main import main
from eventlang.diagnostics import EventlangError, ParseError
from eventlang.engine import stepper
from eventlang.model.loading import load_pretrained
from eventlang.run.summarizer import Summarizer
from eventlang.run.train import train
from eventlang.training.manifest import Manifest
from eventlang.training.settings import TASKS, TrainSettings
from eventlang.training.wording import Wording

BINDS = "[binds | Binding][NF-κB | Protein | Theme = binds]"
DENIED = "[binds | Binding | Polarity = Negative][NF-κB | Protein | Theme = binds]"
GROW = "[grow | Growth][Tumours | Cancer | Theme = grow]"
SENTENCES = {BINDS: "NF-κB binds here.", DENIED: "NF-κB never binds.", GROW: "Tumours grow fast."}
SUMMARIES = {
    "We fed mice on TGF-β for a week.": "TGF-β in mice",
    "Cells were frozen.": "Cold cells",
}
UNSEEN = (
    "[blocks | Regulation][[up-take | Transport | Theme = blocks]"
    "[α<1>  ~x | Drug | Theme = up-take][</s> | Drug | Theme2 = up-take]]"
    "[NF-kappaB | Protein | Cause = blocks][NF-κB | Protein | Cause = blocks]"
    "[E. coli 细胞 | Organism | Site = blocks]"
)
DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


def learn(base, folder, tasks, steps):
    rows = "".join(f"{graph}\t{text}\n" for graph, text in SENTENCES.items())
    (folder / "rows.tsv").write_text("event\tevent_mention\n" + rows, "utf-8")
    pairs = "".join(f"{text}\t{summary}\n" for text, summary in SUMMARIES.items())
    (folder / "pairs.tsv").write_text("source\ttarget\n" + pairs, "utf-8")
    paths = [folder / "rows.tsv", *([f"summarize={folder}/pairs.tsv"] * ("summarize" in tasks))]
    settings = TrainSettings(
        tasks=tasks,
        mix="equal",
        base=str(base),
        steps=steps,
        batch_size=3,
        learning_rate=0.05,
        dropout=0,
    )
    train(paths, folder / "model", settings)
    return folder / "model"


@pytest.fixture(scope="module")
def model(tiny_bases, tmp_path_factory):
    """A T5 model with all three tasks."""
    return learn(tiny_bases["t5"], tmp_path_factory.mktemp("all"), TASKS, 330)


@pytest.fixture(scope="module")
def bart(tiny_bases, tmp_path_factory):
    return learn(tiny_bases["bart"], tmp_path_factory.mktemp("bart"), ["verbalize"], 120)


@pytest.fixture(scope="module")
def verbalizer(model):
    return eventlang.Verbalizer.load(model)


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


def test_one_folder_serves_all_three_tasks(model, verbalizer):
    assert verbalizer.verbalize(SENTENCES) == list(SENTENCES.values())
    summaries = Summarizer.load(model).summarize([*SUMMARIES, " "])
    assert [summary.text for summary in summaries] == [*SUMMARIES.values(), ""]
    (found,) = eventlang.Extractor.load(model).extract([SENTENCES[GROW]])
    assert eventlang.render(found.graph.without_offsets()) == GROW


@pytest.mark.parametrize("device", DEVICES)
def test_bart_verbalizes_too(bart, device):
    verbalizer = eventlang.Verbalizer.load(bart, device=device)
    assert verbalizer.verbalize(SENTENCES) == list(SENTENCES.values())
    assert verbalizer.candidates(UNSEEN, 1)[0][0].missing == ()


def test_graphs_come_in_any_form_and_keep_their_order(verbalizer):
    graph = eventlang.parse(GROW)
    released = DENIED.replace("Negative", "None | Manner = Neutral")
    given = [graph, "ND", graph.to_json(), released, graph.events[0]]
    grow = SENTENCES[GROW]
    assert verbalizer.verbalize(given) == [grow, "", grow, SENTENCES[DENIED], grow]
    assert verbalizer.verbalize(GROW) == [grow]
    assert verbalizer.verbalize([]) == []


def test_every_name_comes_out_as_the_graph_has_it(verbalizer, caplog):
    names = {node.text for node in eventlang.parse(UNSEEN).nodes()}
    (beam,) = verbalizer.candidates(UNSEEN)
    for candidate in beam:
        assert [name for name in names if name not in candidate.text] == []
        # No sentence ends before the last of them.
        last = max(candidate.text.index(name) for name in names)
        assert not re.search(r"(?<!E)\. ", candidate.text[:last])
    assert "has not learnt these labels" in caplog.text
    assert verbalizer.candidates(UNSEEN, faithful=False)[0][0].missing


def test_a_name_is_not_lost_in_the_look_alike_of_another(verbalizer):
    graph = (
        BINDS
        + "[NF-kappaB site | Protein | Theme2 = binds][NF-κB dimer | Protein | Theme3 = binds]"
    )
    graph += "[kappaB | Protein | Theme4 = binds]"
    assert {each.missing for each in verbalizer.candidates(graph)[0]} == {()}


def test_one_beam_in_fp32_is_stock_generate(model):
    stock, tokenizer = load_pretrained(model)
    prompt = Wording(tokenizer, "verbalize: ").graph_prompt(eventlang.parse(GROW)).tokens
    output = stock.generate(
        torch.tensor([prompt]), output_logits=True, return_dict_in_generate=True
    )
    banned = list(tokenizer.get_added_vocab().values())
    logits = torch.cat(output.logits)[:, : len(tokenizer)]
    logits[:, [token for token in banned if token != tokenizer.eos_token_id]] = -torch.inf
    verbalizer = eventlang.Verbalizer.load(model, beams=1, precision="fp32")
    ((ours,),) = verbalizer.candidates(GROW, faithful=False)
    assert ours.text == tokenizer.decode(output.sequences[0], skip_special_tokens=True)
    expected = logits.log_softmax(1).amax(1).mean()
    assert ours.log_probability == pytest.approx(float(expected), abs=1e-3)


def test_a_small_cache_and_other_rows_change_nothing(model, monkeypatch):
    graphs = [GROW.replace("Tumours", f"Cyst {number}") for number in range(3)]
    alone = eventlang.Verbalizer.load(model, precision="fp32", batch_size=1).verbalize(graphs)
    monkeypatch.setitem(stepper._POOL_BYTES, "cpu", 1)
    assert eventlang.Verbalizer.load(model, precision="fp32").verbalize(graphs) == alone


class Reader:
    """An extractor that finds `graph` in one sentence, and its opposite in all others."""

    schema = eventlang.Schema.infer([eventlang.parse(DENIED)])

    def __init__(self, sentence):
        self.sentence = sentence

    def extract(self, texts):
        graphs = (eventlang.parse(DENIED if text == self.sentence else BINDS) for text in texts)
        return [eventlang.Document.from_graph("", "", graph) for graph in graphs]


def test_the_trip_back_picks_the_sentence_that_keeps_the_negation(verbalizer, monkeypatch):
    first, second, third, fourth = (each.text for each in verbalizer.candidates(DENIED)[0])
    monkeypatch.setattr(verbalizer, "extractor", Reader(third))
    ranked = [(each.text, each.round_trip) for each in verbalizer.candidates(DENIED)[0]]
    assert ranked == [(third, 100), (first, 50), (second, 50), (fourth, 50)]


def test_faulty_graphs_are_all_named_before_decoding(verbalizer):
    huge = "[a | Binding]" + "".join(f"[p{n} | Protein | Theme = a]" for n in range(200))
    with pytest.raises(ParseError) as caught:
        verbalizer.verbalize([GROW, GROW[:-1], huge])
    assert [(d.line, d.code) for d in caught.value.diagnostics] == [(2, "syntax"), (3, "limit")]
    with pytest.raises(EventlangError, match="from 1 to the 4 beams"):
        verbalizer.candidates(GROW, 5)


def test_the_schema_checks_graphs_of_every_form(model):
    schema = eventlang.Schema.infer([eventlang.parse(GROW)])
    graph = eventlang.parse(BINDS)
    with pytest.raises(ParseError) as caught:
        eventlang.Verbalizer.load(model, schema=schema).verbalize(
            [BINDS, GROW, graph, graph.to_json()]
        )
    assert {each.line for each in caught.value.diagnostics} == {1, 3, 4}


def test_the_schema_picks_among_those_of_the_extractor(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "two")
    manifest = Manifest.read(folder)
    (lesson,) = manifest.lessons.values()
    schema = replace(eventlang.Schema.infer([eventlang.parse(GROW)]), name="growth")
    manifest.lessons["growth"] = replace(lesson, schema=schema)
    manifest.write(folder)
    extractor = eventlang.Verbalizer.load(model, extractor=folder, schema=schema).extractor
    assert list(extractor.schema.events) == ["Growth"]


def test_the_command_keeps_a_line_for_each_row(model, tmp_path):
    rows = tmp_path / "rows.events"
    rows.write_text(f"{BINDS}\nND\n{GROW[:-1]}\n{GROW}\n", "utf-8")
    refused = run("verbalize", model, rows)
    assert (refused.exit_code, refused.stdout, "rows.events:3" in refused.stderr) == (1, "", True)
    lines = run("verbalize", model, rows, "--skip-invalid", "--n-best", 2).stdout.splitlines()
    assert lines[::2] == [SENTENCES[BINDS], "", "", SENTENCES[GROW]]
    assert len(set(lines)) == 5
    assert run("verbalize", model, rows, "--out", rows).exit_code == 2


def test_the_argument_may_be_the_graph_itself(model):
    for given in (GROW, eventlang.parse(GROW).to_json()):
        assert run("verbalize", model, given).stdout == SENTENCES[GROW] + "\n"
        for faulty in ([given[:-1]], [given, "--schema", "ge11"]):
            refused = run("verbalize", model, *faulty)
            assert (refused.exit_code, "<string>" in refused.stderr) == (1, True)


def test_the_command_reports_the_round_trip(model):
    given = eventlang.parse(GROW).to_json()
    result = run("verbalize", model, "-", "--extractor", model, "--json", input=given)
    (best,) = json.loads(result.stdout)["sentences"]
    assert (best["text"], best["round_trip"]) == (SENTENCES[GROW], 100)
    assert "mean round-trip score 100.0" in result.stderr


def test_a_corpus_gives_a_sentence_for_each_outermost_event(model, example_corpus):
    result = run("verbalize", model, example_corpus, "--json", "--beams", 1)
    rows = list(map(json.loads, result.stdout.splitlines()))
    documents = eventlang.read_documents(example_corpus)
    assert [row["document"] for row in rows] == [d.id for d in documents for _ in d.graph.roots()]
    assert all(row["sentences"][0]["missing"] == [] for row in rows)


def test_summarize_reads_pairs_and_plain_text(model):
    result = run("summarize", model, model.parent / "pairs.tsv")
    assert result.stdout.splitlines() == list(SUMMARIES.values())
    result = run("summarize", model, "-", "--json", input="Cells were frozen. " * 200)
    assert json.loads(result.stdout)["read_whole"] is False
    assert "1 too long, so only the start was read" in result.stderr


def test_a_folder_without_the_task_is_refused(bart, model, tiny_bases, example_corpus):
    for command in ("extract", "summarize"):
        result = run(command, bart, example_corpus)
        assert result.exit_code == 2
        assert f"was trained to verbalize, not to {command}" in result.stderr
    assert "eventlang did not train it" in run("verbalize", tiny_bases["t5"], GROW).stderr


def test_held_out_articles_choose_the_checkpoint(tiny_bases, example_corpus, tmp_path):
    arguments = ["--task", "verbalize,extract", "--steps", 4, "--holdout", 0.3, "--batch-size", 2]
    paths = ["--train", example_corpus, "--base", tiny_bases["t5"], "--out", tmp_path / "model"]
    result = run("train", *arguments, *paths)
    assert result.exit_code == 0, result.stderr
    assert "mean over the tasks of offset-free F1 and next-token accuracy" in result.stderr


def test_every_tensor_is_made_on_the_models_device(model):
    """With another default device, a tensor made without the model's cannot mix, as on CUDA."""
    verbalizer = eventlang.Verbalizer.load(model, device="cpu")
    extractor = eventlang.Extractor.load(model, device="cpu", beams=3)
    with torch.device("meta"):
        assert verbalizer.verbalize(SENTENCES) == list(SENTENCES.values())
        (found,) = extractor.extract([SENTENCES[GROW]])
    assert eventlang.render(found.graph.without_offsets()) == GROW
