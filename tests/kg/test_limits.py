"""The stated limits from both sides, and work that must not grow faster than its input."""

import tracemalloc
from collections import Counter

import numpy
import pytest

from eventlang import Document, Entity, Event, EventGraph, EventlangError, kg
from eventlang.diagnostics import InputError
from eventlang.kg import embedding, links
from eventlang.kg.settings import MODELS


def proteins(role, count):
    return [(role, Entity(f"{role}-{n}", "Protein")) for n in range(count)]


def edge_count(*events):
    return kg.build_graph([Document.from_graph("d", "", EventGraph(events))]).number_of_edges()


def path(length, roles=1):
    return Counter((f"n{n}", f"r{n % roles}", f"n{n + 1}") for n in range(length))


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_links_of_one_event():
    def wide(causes, themes):
        return Event("x", "Regulation", proteins("Cause", causes) + proteins("Theme", themes))

    assert edge_count(wide(100, 100)) == 10_000
    with pytest.raises(InputError, match="more than 10,000 links"):
        edge_count(wide(73, 137))


def test_the_paths_of_one_document(monkeypatch):
    def taking(theme, count):
        causes = proteins("Cause", count)
        return [Event("x", "Regulation", [cause, ("Theme", theme)]) for cause in causes]

    monkeypatch.setattr(links, "MAX_PATHS", 100)
    shared = Event("y", "Gene_expression", proteins("Theme", 20))
    assert edge_count(*taking(shared, 2)) == 40
    with pytest.raises(InputError, match="more than 100 paths"):
        edge_count(*taking(shared, 3))
    assert edge_count(*taking(Entity("A", "Protein"), 200)) == 200


def test_the_baseline_holds_no_table_of_roles_by_nodes():
    triples = path(2000, roles=2000)
    test = Counter(list(triples)[:5])
    assert peak_bytes(lambda: kg.evaluate(None, triples, test)) < 8_000_000


def test_saving_holds_one_vector_at_a_time(tmp_path):
    vectors = dict.fromkeys(map(str, range(500)), numpy.ones(64, numpy.float32))
    embeddings = kg.Embeddings("transe", 64, vectors, vectors)
    assert peak_bytes(lambda: embeddings.save(tmp_path / "vectors.json")) < 500_000
    assert kg.Embeddings.load(tmp_path / "vectors.json").roles.keys() == vectors.keys()


def test_too_many_numbers_are_refused_before_any_model_is_trained(monkeypatch):
    monkeypatch.setattr(embedding, "MAX_NUMBERS", 80)
    assert len(kg.embed(path(3), "simple", dimension=8, epochs=1).nodes) == 4
    with pytest.raises(EventlangError, match=r"SimplE .* at most 8$"):
        kg.compare_models(path(3), path(3), ["transe", "simple"], dimension=9, progress=pytest.fail)


def test_an_epoch_takes_few_steps_however_many_triples_there_are(monkeypatch):
    from eventlang.kg import fitting

    batches, losses = [], fitting._losses

    def counted(network, rows, sharpness):
        batches.append(len(rows))
        return losses(network, rows, sharpness)

    monkeypatch.setattr(fitting, "_BATCH", 2)
    monkeypatch.setattr(fitting, "_losses", counted)
    kg.embed(path(384), dimension=2, epochs=1)
    assert batches == [3] * 128


@pytest.mark.parametrize("model", MODELS)
def test_a_large_graphs_sparse_gradients_give_the_same_vectors(model, monkeypatch):
    from eventlang.kg import fitting

    def vectors(batch, most_steps):
        monkeypatch.setattr(fitting, "_BATCH", batch)
        monkeypatch.setattr(fitting, "_MOST_STEPS", most_steps)
        found = kg.embed(path(20, roles=3), model, dimension=8, epochs=1)
        return numpy.stack(list(found.nodes.values()))

    assert numpy.allclose(vectors(10, 128), vectors(1, 2), atol=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_scoring_in_pieces_gives_the_same_vectors(model, monkeypatch):
    from eventlang.kg import fitting

    def vectors():
        found = kg.embed(path(20, roles=3), model, dimension=8, epochs=2)
        return numpy.stack(list(found.nodes.values()))

    whole = vectors()
    monkeypatch.setattr(fitting, "_NUMBERS_AT_ONCE", 7 * 8)
    assert vectors() == pytest.approx(whole, abs=1e-3)
