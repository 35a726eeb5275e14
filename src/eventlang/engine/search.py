"""Constrained beam search, greedy at one beam, that refills rows as they finish."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import pairwise
from math import log
from operator import itemgetter
from typing import NamedTuple, Protocol, Self

from eventlang.engine.ragged import Indices
from eventlang.engine.scheduler import NO_CELLS, Job, Scheduler
from eventlang.engine.stepper import Row

_FREE_ROWS = 8
_FEW_CANDIDATES = 6


class Walk(Protocol):
    """A position under the constraint."""

    @property
    def finished(self) -> bool: ...
    def allowed(self) -> Sequence[int]: ...
    def advance(self, token: int) -> Self: ...


class Hypothesis(NamedTuple):
    walk: Walk
    tokens: tuple[int, ...] = ()
    probabilities: tuple[float, ...] = ()
    """Of each token, among those that the constraint allowed."""
    score: float = 0.0
    cells: Indices = NO_CELLS

    def extended(self, token: int, probability: float, score: float, cells: Indices) -> Self:
        """With this token, and those after it that have no rival and so need no scores."""
        walk, tokens = self.walk.advance(token), [token]
        while not walk.finished and len(allowed := walk.allowed()) == 1:
            walk = walk.advance(allowed[0])
            tokens.append(allowed[0])
        probabilities = (*self.probabilities, probability, *[1.0] * (len(tokens) - 1))
        return type(self)(walk, (*self.tokens, *tokens), probabilities, score, cells)


@dataclass(kw_only=True)
class _Job(Job[Hypothesis]):
    source: Sequence[int]
    best: Hypothesis | None = None
    scored: dict[tuple[int, ...], tuple[Row, list[float]]] = field(default_factory=dict)
    """The model's answers in this step, by prefix."""

    def guesses(self, hypothesis: Hypothesis, candidates: Sequence[int]) -> Sequence[int]:
        """Likely next tokens: any of a few, or else those that go on copying the source."""
        if len(candidates) <= _FEW_CANDIDATES:
            return candidates
        last = hypothesis.tokens[-1:]
        following = dict.fromkeys(b for a, b in pairwise(self.source) if a in last)
        return [token for token in following if token in candidates]

    def advance(self, beams: int) -> None:
        options = []
        for each in self.alive:
            row, shares = self.scored[each.tokens]
            for place in nlargest(beams, range(len(shares)), key=shares.__getitem__):
                if share := shares[place]:
                    options.append((each.score + log(share), each, row, place, share))
        chosen = [
            each.extended(row.candidates[place], share, score, row.target_cells)
            for score, each, row, place, share in nlargest(beams, options, key=itemgetter(0))
        ]
        for each in chosen:
            if each.walk.finished and (not self.best or each.score > self.best.score):
                self.best = each
        # Scores only fall, so whatever is behind a finished hypothesis can never win.
        self.alive = [each for each in chosen if not self.best or each.score > self.best.score]


class Search(Scheduler[_Job]):
    def run(
        self, sources: Sequence[Sequence[int]], start: Callable[[int], Walk]
    ) -> list[Hypothesis]:
        """The best output for each source. `start` gives the walk for a source's index."""

        def job(index: int) -> _Job:
            return _Job(source=sources[index], alive=[Hypothesis(start(index))])

        results = {index: done.best for index, done in self._finished(sources, job) if done.best}
        return [results[index] for index in range(len(sources))]

    def _step(self, running: list[_Job]) -> None:
        asked: list[tuple[_Job, Hypothesis, Row]] = []
        for job in running:
            if asked and not self._has_room(job.alive):
                break
            asked += [(job, each, self._row(job, each, each.walk.allowed())) for each in job.alive]

        # A few more rows cost next to nothing, and each right guess saves a whole step.
        # Guesses join the list as it is read, so they are guessed from in turn.
        for job, each, row in asked:
            if len(asked) >= _FREE_ROWS:
                break
            for token in job.guesses(each, row.candidates)[: _FREE_ROWS - len(asked)]:
                guess = each.extended(token, 1.0, 0.0, row.target_cells)
                if not guess.walk.finished and self._has_room([guess]):
                    asked.append((job, guess, self._row(job, guess, guess.walk.allowed())))

        answers = self._stepper.step([row for _, _, row in asked])
        for (job, each, row), shares in zip(asked, answers, strict=True):
            job.scored[each.tokens] = row, shares
        for job in running:
            while job.alive and all(each.tokens in job.scored for each in job.alive):
                job.advance(self._beams)
            job.scored.clear()
