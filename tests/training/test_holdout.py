"""What a base has learnt is never held out."""

from collections import Counter

import pytest

import eventlang
from eventlang.graph import EventGraph
from eventlang.run.train import train
from eventlang.training.examples import examples_of
from eventlang.training.holdout import Learnt, hold_out
from eventlang.training.settings import TrainSettings


@pytest.fixture
def examples(example_corpus):
    return list(examples_of(eventlang.read_documents(example_corpus), Counter()))


def recorded(folder, examples):
    Learnt.by(folder).write(folder, examples)
    return Learnt.by(folder)


@pytest.mark.parametrize("seed", range(5))
def test_a_second_run_holds_out_only_what_the_first_did(examples, tmp_path, seed):
    first_train, first_held = hold_out(examples, 0.5, 99)
    train, held = hold_out(examples, 0.5, seed, recorded(tmp_path, first_train))
    assert (train, held) == (first_train, first_held)
    assert held


def test_another_corpus_s_copy_of_a_sentence_counts_as_learnt(examples, tmp_path):
    copies = [each._replace(text=f" {each.text.upper()}", article="other") for each in examples]
    assert hold_out(examples, 0.5, 0, recorded(tmp_path, copies)) == (examples, [])


def test_another_summary_of_a_training_text_is_not_held_out(examples):
    summaries = [
        examples[0]._replace(text=f"Summary {row}", source=f"Text {row // 2}", article=str(row))
        for row in range(100)
    ]
    train, held = hold_out(summaries, 0.4, 0)
    assert held
    assert {each.source for each in held}.isdisjoint(each.source for each in train)


def test_a_learnt_heading_does_not_bar_its_article(examples, tmp_path):
    headings = [each._replace(text="Results", graph=EventGraph()) for each in examples]
    _, held = hold_out(examples + headings, 0.5, 0, recorded(tmp_path, headings))
    assert held
    assert "Results" not in {each.text for each in held}


def test_a_learnt_sentence_bars_its_article_even_with_no_event(examples, tmp_path):
    sentence = "The samples of article {} were kept frozen until they were used."
    plain = [e._replace(text=sentence.format(e.article), graph=EventGraph()) for e in examples]
    assert hold_out(examples + plain, 0.5, 0, recorded(tmp_path, plain))[1] == []


def test_a_learnt_source_counts_with_any_summary(examples, tmp_path):
    pair = examples[0]._replace(task="summarize", source="An abstract.", text="A title")
    learnt = recorded(tmp_path, [pair])
    assert pair._replace(text="Another title") in learnt
    assert pair._replace(text="Another title", source="Another abstract.") not in learnt


def test_a_run_says_when_its_base_leaves_nothing_to_hold_out(tiny_bases, example_corpus, tmp_path):
    def remarks(out, base, holdout):
        said, tasks = [], ("extract", "verbalize")
        settings = TrainSettings(tasks=tasks, base=str(base), steps=1, holdout=holdout)
        train(example_corpus, tmp_path / out, settings, say=said.append)
        return "\n".join(said)

    assert "has learnt" not in remarks("first", tiny_bases["t5"], 0)
    again = remarks("second", tmp_path / "first", 0.3)
    assert "first has learnt every article that could be held out" in again
    assert " 0 sentences held out" in again


def test_the_record_adds_to_that_of_the_base_and_holds_no_text(examples, tmp_path):
    first, second, third, *_ = examples
    recorded(tmp_path, [first])
    learnt = recorded(tmp_path, [second])
    assert [each in learnt for each in (first, second, third)] == [True, True, False]
    assert max(first.text.split(), key=len) not in (tmp_path / "learnt.json").read_text("utf-8")


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff[", b"{}", b'{"format_version": 1}', b'{"format_version": 2, "digests": []}'],
)
def test_a_record_that_cannot_be_read_is_refused_by_name(tmp_path, content):
    (tmp_path / "learnt.json").write_bytes(content)
    with pytest.raises(eventlang.EventlangError, match=r"learnt\.json is damaged, or from a later"):
        Learnt.by(tmp_path)
