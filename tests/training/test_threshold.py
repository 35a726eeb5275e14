import json
import shutil

import pytest

from eventlang import Extractor, parse, read_documents
from eventlang.run.train import train
from eventlang.scoring import Counts
from eventlang.training import evaluation
from eventlang.training.backend import Prediction
from eventlang.training.manifest import Manifest
from eventlang.training.settings import TrainSettings


@pytest.mark.parametrize(
    ("notation", "matched", "expected"),
    [("compact", 4, 0.28), ("compact", 9, 0.4), ("brackets", 4, 0)],
)
def test_a_models_threshold_follows_its_held_out_score(
    tiny_bases, example_corpus, tmp_path, monkeypatch, notation, matched, expected
):
    class Scored:
        total = Counts(10, matched, 10, matched)

    monkeypatch.setattr(evaluation, "score_graphs", lambda *_: Scored)
    settings = TrainSettings(base=str(tiny_bases["t5"]), steps=1, holdout=0.3, notation=notation)
    train(example_corpus, tmp_path / "model", settings)
    assert Manifest.read(tmp_path / "model").threshold == expected


def trial_of(right, wrong):
    """A sentence for each confidence, with one gold event, which is found or mistaken."""
    gold, other = parse("[binds | Binding]"), parse("[dies | Death]")
    found = [*((gold, each) for each in right), *((other, each) for each in wrong)]
    predictions = [Prediction(graph, {graph.events[0]: sureness}) for graph, sureness in found]
    return evaluation.Trial([gold] * len(found), predictions)


SPREAD = [hundredths / 100 for hundredths in range(30, 100)]


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        (SPREAD, [], 0.3),
        ([], SPREAD, 0.3),
        ([0.95] * 50, [], 0.3),
        ([0.95] * 50, SPREAD, 0.8),
        ([0.95] * 5, SPREAD[::10], 0.3),
        (SPREAD[25:], SPREAD[:25] * 2, 0.5),
    ],
)
def test_a_pipelines_threshold_is_the_best_on_held_out_sentences(right, wrong, expected):
    assert trial_of(right, wrong).best_threshold() == expected


def test_an_event_goes_with_the_nested_one_that_it_takes():
    graph = parse("[causes | Regulation][[death | Death | Theme = causes]]")
    death, causes = graph.all_events()
    prediction = Prediction(graph, {death: 0.4, causes: 0.9})
    assert prediction.reaching(0.4) == {death: 0.4, causes: 0.9}
    assert prediction.reaching(0.5) == {}


def test_it_applies_unless_another_is_named(tiny_model, example_corpus, tmp_path):
    documents = list(read_documents(example_corpus))
    everything = Extractor.load(tiny_model).extract(documents)
    confidences = sorted(event.confidence for each in everything for event in each.events)
    middle = (confidences[0] + confidences[-1]) / 2

    manifest = shutil.copytree(tiny_model, tmp_path / "model") / "eventlang.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"threshold": middle}))
    extractor = Extractor.load(manifest.parent)
    assert min(e.confidence for each in extractor.extract(documents) for e in each.events) >= middle
    assert extractor.extract(documents, threshold=0) == everything
