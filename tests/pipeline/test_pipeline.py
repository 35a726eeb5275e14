"""The pipeline behind `train` and `extract`."""

import shutil
from dataclasses import replace

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file

from eventlang import EventlangError, Extractor, Schema, read_documents, score, write_documents
from eventlang.cli.main import main
from eventlang.corpus.document import EventAnnotation
from eventlang.graph import Entity
from eventlang.pipeline.backend import PipelineBackend
from eventlang.pipeline.folder import load_heads
from eventlang.run.train import train
from eventlang.training import loop
from eventlang.training.backend import Passage
from eventlang.training.evaluation import Trial
from eventlang.training.manifest import Manifest
from eventlang.training.settings import TrainSettings


def cli(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def trained(corpora, out, base, schemas="ge11", **settings):
    settings = {"steps": 2, "batch_size": 4, "precision": "fp32", **settings}
    train(
        corpora, out, TrainSettings(method="pipeline", base=str(base), **settings), schemas=schemas
    )
    return out


@pytest.fixture(scope="module")
def model(tiny_encoders, example_corpus, tmp_path_factory):
    """It has learnt the example corpus by heart, with the graph's embeddings of types and roles."""
    out = tmp_path_factory.mktemp("pipeline") / "model"
    settings = {"steps": 150, "learning_rate": 0.02, "dropout": 0, "fusion": "all"}
    return trained(example_corpus, out, tiny_encoders["bert"], **settings)


@pytest.fixture(scope="module")
def extractor(model):
    return Extractor.load(model, precision="fp32")


@pytest.fixture(scope="module")
def gold(example_corpus):
    return list(read_documents(example_corpus))


@pytest.mark.parametrize("flags", [[], ["--given-entities"]], ids=["found", "given"])
def test_the_command_finds_the_events_and_modifiers_that_it_learnt(
    model, example_corpus, tmp_path, flags
):
    out = tmp_path / "out"
    assert cli("extract", model, example_corpus, "--out", out, "--jobs", 1, *flags).exit_code == 0
    assert cli("validate", out, "--schema", "ge11").exit_code == 0
    result = score(example_corpus, out, task="cg13")
    assert result.total.f1 > 90
    assert result.by_type["Negation"].f1 == 100


@pytest.mark.parametrize("given", [False, True])
def test_changing_the_gold_roles_of_the_input_changes_no_prediction(extractor, gold, given):
    def swapped(annotation):
        if not isinstance(annotation, EventAnnotation):
            return annotation
        arguments = [("Cause" if r == "Theme" else "Theme", to) for r, to in annotation.arguments]
        return replace(annotation, arguments=tuple(arguments))

    altered = [replace(d, annotations=tuple(map(swapped, d.annotations))) for d in gold]
    assert altered != gold
    found = extractor.extract(gold, given_entities=given)
    assert all(document.events for document in found)
    assert extractor.extract(altered, given_entities=given) == found


def test_the_graph_knows_nothing_of_held_out_documents(tiny_encoders, gold, tmp_path):
    from eventlang.training.curriculum import read_curriculum
    from eventlang.training.holdout import hold_out

    write_documents(gold, tmp_path / "all", "standoff")
    examples = read_curriculum([tmp_path / "all"], [Schema.load("ge11")]).examples
    articles = {example.article for example in hold_out(examples, 0.4, 0)[0]}
    assert 0 < len(articles) < len(gold)
    write_documents([d for d in gold if d.id in articles], tmp_path / "part", "standoff")

    def prior(name, holdout):
        out = tmp_path / f"{name}-{holdout}"
        trained(tmp_path / name, out, tiny_encoders["bert"], fusion="prior", holdout=holdout)
        return load_file(out / "heads.safetensors")["linker.fusion.log_prior"]

    assert torch.equal(prior("all", 0.4), part := prior("part", 0))
    assert not torch.equal(prior("all", 0), part)


def test_a_sentence_gets_the_same_events_in_any_company(model, gold):
    backend = PipelineBackend.load(model, Manifest.read(model), precision="fp32")
    passages = [Passage(document.text) for document in gold] + [Passage(""), Passage("\u200b")]
    for passage, prediction in zip(passages, backend.predict(passages), strict=True):
        (alone,) = backend.predict([passage])
        assert alone.graph == prediction.graph
        assert alone.confidences == pytest.approx(prediction.confidences, abs=1e-3)


def test_long_and_odd_texts_give_valid_events_at_true_offsets(extractor, gold):
    run_on = " ".join(document.text for document in gold).replace(".", ",") * 6
    texts = [run_on, "", " \n", "x" * 3000, "\0🧬 [SEP] " + gold[0].text]
    found = extractor.extract(texts)
    assert max(mention.offsets[0][0] for mention in found[0].mentions) > 0.9 * len(run_on)
    assert found[-1].events
    for document in found:
        assert document.diagnostics == ()
        assert extractor.schema.check(document.graph) == []
        assert all(document.text[slice(*m.offsets[0])] == m.text for m in document.mentions)


def test_a_given_entity_may_be_in_fragments_but_not_empty(model, gold):
    backend = PipelineBackend.load(model, Manifest.read(model), precision="fp32")
    text, entities = gold[0].text, gold[0].given_entities

    def linked(places):
        given = tuple(Entity(e.text, e.type, places(*e.offsets[0])) for e in entities)
        (prediction,) = backend.predict([Passage(text, given)])
        return {e.offsets for e in prediction.graph.entities() if e.type == "Protein"}

    def fragments(start, end):
        return (start, start + 1), (end - 1, end)

    whole = linked(lambda start, end: ((start, end),))
    assert whole
    assert linked(fragments) == {fragments(*span) for (span,) in whole}
    assert linked(lambda start, _: ((start + 1, start + 1),)) == set()


def test_rows_without_offsets_teach_what_their_documents_do(tiny_encoders, gold, tmp_path):
    write_documents(gold, tmp_path / "rows.tsv")
    settings = TrainSettings(method="pipeline", base=str(tiny_encoders["bert"]), steps=1, holdout=0)
    report = train(tmp_path / "rows.tsv", tmp_path / "model", settings, schemas="ge11")
    assert report.train_events == sum(len(document.graph.all_events()) for document in gold)


def test_a_narrower_schema_keeps_only_its_events(model, gold):
    whole = Schema.load("ge11")
    narrow = replace(whole, events={"Binding": whole.events["Binding"]})
    found = Extractor.load(model, schema=narrow).extract(gold)
    assert {event.type for document in found for event in document.events} == {"Binding"}


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("roberta", {"head": "linear", "fusion": "types"}),
        ("mpnet", {"precision": "bf16", "fusion": "none"}),
        ("distilbert", {"fusion": "role", "precision": "bf16"}),
    ],
)
def test_other_encoders_and_heads_train_and_load(
    tiny_encoders, example_corpus, gold, tmp_path, family, settings
):
    out = trained(example_corpus, tmp_path / "model", tiny_encoders[family], (), **settings)
    heads = load_heads(out, 32)
    assert (heads.reader is None) == (settings.get("head") == "linear")
    assert heads.fusion == settings["fusion"]
    found = Extractor.load(out).extract([*gold, gold[0].text.replace(".", "") * 9])
    assert all(each.severity == "warning" for d in found for each in d.diagnostics)


def test_a_pipeline_as_the_base_keeps_what_it_learnt_and_gains_labels(
    model, example_corpus, gold, tmp_path
):
    wider = Schema.union([Schema.load("ge11"), Schema.load("epi11")], "wider")
    out = trained(example_corpus, tmp_path / "m", model, wider, fusion="all", learning_rate=1e-5)
    assert "Acetylation" in load_heads(out, 32).labels.types
    assert score(gold, Extractor.load(out).extract(gold), task="cg13").total.f1 > 80


def test_a_run_holds_out_nothing_that_its_base_has_learnt(
    model, tiny_encoders, example_corpus, tmp_path
):
    def held_out(name, base):
        card = trained(example_corpus, tmp_path / name, base, holdout=0.3) / "README.md"
        return "Held out: 0 " not in card.read_text("utf-8")

    assert held_out("fresh", tiny_encoders["bert"])
    assert not held_out("again", model)


def test_the_threshold_is_that_of_the_checkpoint_that_is_kept(
    tiny_encoders, example_corpus, tmp_path, monkeypatch
):
    """The half-time checkpoint scores best, and is evaluated again once it is restored."""
    scores, thresholds = iter([90, 10, 10, 90]), iter([0.4, 0.5, 0.6, 0.4])
    monkeypatch.setattr(loop, "_EARLY_EVALUATION_SHARE", 1e9)
    monkeypatch.setattr(Trial, "score", lambda *_: (next(scores), 100))
    monkeypatch.setattr(Trial, "best_threshold", lambda _: next(thresholds))
    out = trained(example_corpus, tmp_path / "m", tiny_encoders["bert"], steps=4, holdout=0.3)
    assert Extractor.load(out).threshold == 0.4


def test_the_wrong_kind_of_base_is_refused_with_the_way_out(
    tiny_bases, tiny_encoders, example_corpus, tmp_path
):
    with pytest.raises(EventlangError, match="a pipeline needs an encoder"):
        trained(example_corpus, tmp_path / "a", tiny_bases["t5"])
    with pytest.raises(EventlangError, match="--method pipeline"):
        train(example_corpus, tmp_path / "b", TrainSettings(base=str(tiny_encoders["bert"])))
    with pytest.raises(EventlangError, match="--fusion applies only to --method pipeline"):
        TrainSettings(fusion="role")


def test_decoding_options_and_damaged_heads_are_refused(model, tmp_path):
    with pytest.raises(EventlangError, match="takes no beams"):
        Extractor.load(model, beams=2)
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "heads.safetensors").write_bytes(b"cut")
    with pytest.raises(EventlangError, match=r"heads\.safetensors is missing or damaged"):
        Extractor.load(copy)


def test_every_tensor_is_made_on_the_models_device(model, gold):
    """With another default device, a tensor made without the model's cannot mix, as on CUDA."""
    backend = PipelineBackend.load(model, Manifest.read(model), device="cpu")
    passages = [Passage(document.text) for document in gold]
    expected = backend.predict(passages)
    with torch.device("meta"):
        assert backend.predict(passages) == expected
