"""How an extractor is scored on held-out sentences, and the threshold that follows from it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from eventlang.graph import EventGraph
from eventlang.scoring import score_graphs
from eventlang.training.backend import Backend, Passage, Prediction
from eventlang.training.examples import Example

MEASURE = "offset-free F1"
# Dropping unsure events raises F1. On held-out CG13 articles a compact model's best cut was near
# this share of its F1, which is steadier than searching a few hundred sentences for it.
_THRESHOLD_SHARE, _HIGHEST_THRESHOLD = 0.7, 0.4
_SEARCHED_THRESHOLDS = [hundredths / 100 for hundredths in range(30, 81, 5)]
_FEWEST_EVENTS_TO_SEARCH = 50


class Trial(NamedTuple):
    """Held-out graphs, and what a model made of their sentences."""

    gold: list[EventGraph]
    predictions: list[Prediction]

    def score(self, threshold: float = 0.0) -> tuple[float, int]:
        """As `Task.evaluate`."""
        predicted = [EventGraph(each.reaching(threshold)) for each in self.predictions]
        total = score_graphs(self.gold, predicted).total
        return total.f1, total.gold

    def compact_threshold(self) -> float:
        return round(min(_HIGHEST_THRESHOLD, _THRESHOLD_SHARE * self.score()[0] / 100), 2)

    def best_threshold(self) -> float:
        """For a pipeline, whose confidences go on rising with training when its F1 does not.

        A few hundred events give a jagged curve of F1, so the top of a parabola is taken.
        """
        if self.score()[1] < _FEWEST_EVENTS_TO_SEARCH:
            return _SEARCHED_THRESHOLDS[0]
        scores = [self.score(threshold)[0] for threshold in _SEARCHED_THRESHOLDS]
        parabola = np.polyfit(_SEARCHED_THRESHOLDS, scores, 2)
        # Rounding lets the lowest threshold win where all score the same.
        return _SEARCHED_THRESHOLDS[np.polyval(parabola, _SEARCHED_THRESHOLDS).round(6).argmax()]


def try_held_out(
    examples: Sequence[Example], backend_for: Callable[[str], Backend]
) -> Trial | None:
    """`backend_for` takes a schema's name."""
    trial = Trial([], [])
    for name in sorted({example.schema for example in examples}):
        backend = backend_for(name)
        fitting = [each for each in examples if each.schema == name and backend.fits(each.text)]
        trial.gold.extend(example.graph for example in fitting)
        trial.predictions.extend(backend.predict([Passage(example.text) for example in fitting]))
        # A back end may hold gigabytes of a GPU's memory, which the next one needs.
        del backend
    return trial if trial.gold else None
