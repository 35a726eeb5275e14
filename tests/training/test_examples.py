from collections import Counter

import pytest

import eventlang
from eventlang.training.checkpoint import RunState
from eventlang.training.examples import examples_of
from eventlang.training.holdout import hold_out
from eventlang.training.settings import TrainSettings


@pytest.fixture
def examples(example_corpus):
    return list(examples_of(eventlang.read_documents(example_corpus), Counter()))


@pytest.mark.parametrize("seed", range(5))
def test_no_article_or_sentence_is_on_both_sides(examples, seed):
    twins = [example._replace(article="twin") for example in examples[:2]]
    train, held = hold_out(examples + twins, 0.5, seed)
    assert train and held
    assert not {each.article for each in train} & {each.article for each in held}
    assert not {each.text for each in train} & {each.text for each in held}


@pytest.mark.parametrize(
    ("limits", "progress"),
    [({}, 0.25), ({"max_minutes": 10}, 0.1), ({"max_minutes": 10, "epochs": 10}, 0.5)],
)
def test_the_first_limit_sets_the_schedule(limits, progress):
    assert TrainSettings(**limits).progress(seconds=60, epochs=5) == progress


@pytest.mark.parametrize(
    ("scores", "events", "kept"),
    [([46, 44, 45], 400, 3), ([46, 50, 45], 400, 2), ([46, 50, 45], 10, 3), ([50, 40, 45], 400, 1)],
)
def test_an_earlier_checkpoint_wins_only_by_more_than_chance(scores, events, kept):
    state = RunState()
    for f1 in scores:
        state.steps += 1
        state.note_score(f1, events)
    assert state.kept_step == kept
