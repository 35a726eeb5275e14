"""What a base has learnt is never held out."""

from collections import Counter

import pytest

import eventlang
from eventlang.graph import EventGraph
from eventlang.training.examples import examples_of
from eventlang.training.holdout import Learnt, hold_out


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


def test_a_learnt_heading_does_not_bar_its_article(examples, tmp_path):
    headings = [each._replace(text="Results", graph=EventGraph()) for each in examples]
    _, held = hold_out(examples + headings, 0.5, 0, recorded(tmp_path, headings))
    assert held
    assert "Results" not in {each.text for each in held}


def test_the_record_adds_to_that_of_the_base_and_holds_no_text(examples, tmp_path):
    first, second, third, *_ = examples
    recorded(tmp_path, [first])
    learnt = recorded(tmp_path, [second])
    assert [each in learnt for each in (first, second, third)] == [True, True, False]
    assert max(first.text.split(), key=len) not in (tmp_path / "learnt.json").read_text("utf-8")


@pytest.mark.parametrize("content", [b"", b"\xff[", b'{"format_version": 2, "digests": []}'])
def test_a_record_that_cannot_be_read_is_refused_by_name(tmp_path, content):
    (tmp_path / "learnt.json").write_bytes(content)
    with pytest.raises(eventlang.EventlangError, match=r"learnt\.json is damaged, or from a later"):
        Learnt.by(tmp_path)
