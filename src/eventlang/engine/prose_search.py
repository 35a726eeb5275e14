"""Beam search over the whole vocabulary, that works a list of mentions into the sentence.

While a mention is lacking, a sentence may not end. Beams are chosen by their likelihood, plus a
reward for the mentions written, less a charge that grows the longer the next one is put off.
Finished sentences are ranked by likelihood alone, so the one that reads best wins.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

from eventlang.constraint.mentions import Mentions, Standing
from eventlang.constraint.vocabulary import Vocabulary
from eventlang.engine.head import Choices, Head
from eventlang.engine.ragged import Indices
from eventlang.engine.scheduler import NO_CELLS, Job, Scheduler
from eventlang.engine.stepper import Row

# In nats. A smaller reward lets beams ramble, and a larger one crowds the mentions together.
_MENTION_REWARD = 5.0
_FREE_WAIT = 20
_WAIT_CHARGE = 0.3
# A phrase is repeated where its last two words, or this many characters, are followed alike.
_REPEAT_CHARACTERS = 32
_STOPS = (".", "?", "!")


class _Beam(NamedTuple):
    standing: Standing
    tokens: tuple[int, ...] = ()
    text: str = ""
    log_probability: float = 0.0
    charges: float = 0.0
    waited: int = 0
    """Tokens since a mention was last finished."""
    cells: Indices = NO_CELLS


class Draft(NamedTuple):
    tokens: tuple[int, ...]
    score: float
    """The mean log-probability of its tokens, EOS included."""
    cut_short: bool


@dataclass(kw_only=True)
class _Job(Job[_Beam]):
    mentions: Mentions
    budget: int
    finished: dict[str, Draft] = field(default_factory=dict)
    """By text, since several runs of tokens can spell one sentence."""


_Option = tuple[float, _Beam, Indices, int, float, float, Standing]


class ProseSearch(Scheduler[_Job]):
    def __init__(
        self,
        model: Any,
        half: bool,
        beams: int,
        rows: int | None,
        budget: int,
        head: Head,
        vocabulary: Vocabulary,
    ) -> None:
        super().__init__(model, half, beams, rows, budget)
        self._head = head
        self._pieces, self._end = vocabulary.pieces, vocabulary.eos

    def run(
        self, sources: Sequence[Sequence[int]], start: Callable[[int], tuple[Mentions, int]]
    ) -> Iterator[tuple[int, list[Draft]]]:
        """Each source's index and drafts, the best first. `start` gives mentions and a budget."""

        def job(index: int) -> _Job:
            mentions, budget = start(index)
            return _Job(alive=[_Beam(mentions.start)], mentions=mentions, budget=budget)

        for index, done in self._finished(sources, job):
            drafts = sorted(done.finished.values(), key=lambda each: (each.cut_short, -each.score))
            yield index, drafts[: self._beams]

    def _step(self, running: list[_Job]) -> None:
        jobs: list[_Job] = []
        rows: list[Row] = []
        for job in running:
            if rows and not self._has_room(job.alive):
                break
            jobs.append(job)
            for beam in job.alive:
                wanted = job.mentions.onward(beam.standing) or [self._end]
                rows.append(self._row(job, beam, wanted))
        # Two spare tokens stand in for those that are refused.
        choices = self._head.choices(self._stepper.states(rows), rows, self._beams + 2)
        answers = zip(rows, choices, strict=True)
        for job in jobs:
            options: list[_Option] = []
            for beam, (row, choice) in zip(job.alive, answers, strict=False):
                options += self._options(job, beam, row, choice)
            self._advance(job, options)

    def _options(self, job: _Job, beam: _Beam, row: Row, choices: Choices) -> Iterator[_Option]:
        mentions, before = job.mentions, beam.standing
        charge = _WAIT_CHARGE * max(0, beam.waited - _FREE_WAIT)
        room = job.budget - len(beam.tokens)
        last_call = room <= mentions.tokens_needed(before) + 2 * len(before.absent) + 2
        if last_call and before.lacking:
            token = max(
                row.candidates, key=lambda t: mentions.after(before, self._pieces[t]).progress
            )
            choices = {token: choices[token]}
        for token, likelihood in choices.items():
            total, charges = beam.log_probability + likelihood, beam.charges
            if token == self._end:
                if before.lacking or not beam.text.strip():
                    continue
                standing = before
            else:
                piece = self._pieces[token]
                standing = mentions.after(before, piece)
                if standing.lacking and standing.progress <= before.progress:
                    if last_call or piece.rstrip(')"').endswith(_STOPS):
                        continue
                    charges += charge
            rank = total + _MENTION_REWARD * standing.progress - charges
            yield rank, beam, row.target_cells, token, total, charges, standing

    def _advance(self, job: _Job, options: list[_Option]) -> None:
        options.sort(key=itemgetter(0), reverse=True)
        alive: list[_Beam] = []
        for _, beam, cells, token, total, charges, standing in options:
            if len(alive) == self._beams:
                break
            if token == self._end:
                self._finish(job, beam.text, beam.tokens, total, cut_short=False)
                continue
            piece = self._pieces[token]
            if standing.progress <= beam.standing.progress and _repeats(beam.text, piece):
                continue
            waited = 0 if len(standing.lacking) < len(beam.standing.lacking) else beam.waited + 1
            tokens = (*beam.tokens, token)
            alive.append(_Beam(standing, tokens, beam.text + piece, total, charges, waited, cells))
        if len(job.finished) >= self._beams:
            alive = []
        elif not alive or len(alive[0].tokens) >= job.budget:
            if not job.finished:
                whole = [each for each in alive if not each.standing.lacking]
                for beam in whole or alive or job.alive:
                    self._finish(job, beam.text, beam.tokens, beam.log_probability, cut_short=True)
            alive = []
        job.alive = alive

    def _finish(
        self, job: _Job, text: str, tokens: tuple[int, ...], total: float, cut_short: bool
    ) -> None:
        draft = Draft(tokens, total / (len(tokens) + 1), cut_short)
        key = " ".join(text.split())
        if key not in job.finished or draft.score > job.finished[key].score:
            job.finished[key] = draft


def _repeats(text: str, piece: str) -> bool:
    """Going by words lets a long name come twice, where a ban on runs of tokens would garble it."""
    if len(text) > _REPEAT_CHARACTERS and text[-_REPEAT_CHARACTERS:] + piece in text:
        return True
    if piece[0] != " ":
        return False
    if text.endswith(" "):
        return True
    start = text.rfind(" ", 0, max(0, text.rfind(" ")))
    return start > 0 and text[start:] + piece in text
