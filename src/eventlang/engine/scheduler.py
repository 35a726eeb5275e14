"""Keep the decoder's rows full: admit sources as others finish, within the cache's room."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import torch

from eventlang.diagnostics import EventlangError
from eventlang.engine.ragged import Indices
from eventlang.engine.stacks import start_tokens
from eventlang.engine.stepper import Row, Stepper
from eventlang.training.budgets import (
    MAX_PROMPT_TOKENS,
)

MAX_BEAMS = 16
NO_CELLS: Indices = np.zeros(0, np.int64)
_ROWS = {"cpu": 128, "cuda": 1024}
# Enough tokens to keep the encoder's matrix products efficient, few enough to stay in cache.
_ENCODER_TOKENS = {"cpu": 512, "cuda": 8192}
# Attention is bound by memory, which is far faster to read where a row's cells lie side by side.
_CELL_RUN = 16


class Prefix(Protocol):
    """The tokens written so far, and the cells of those that the model has read."""

    @property
    def tokens(self) -> tuple[int, ...]: ...
    @property
    def cells(self) -> Indices: ...


@dataclass(kw_only=True)
class Job[P: Prefix]:
    """The search for one source. It is over when nothing is alive."""

    alive: list[P]
    source_cells: Indices = field(default_factory=lambda: NO_CELLS)
    target_cells: list[int] = field(default_factory=list)
    used_cells: int = 0


class Scheduler[J: Job[Any]](ABC):
    def __init__(self, model: Any, half: bool, beams: int, rows: int | None, budget: int) -> None:
        """Takes `model` over. `budget` is the most tokens that any output may have."""
        if not 1 <= beams <= MAX_BEAMS:
            raise EventlangError(f"beams must be from 1 to {MAX_BEAMS}, not {beams}")
        self._beams = beams
        self._start_tokens = tuple(start_tokens(model))
        # The most target cells that one source can ever need.
        self._job_cells = beams * budget + len(self._start_tokens)
        self._stepper = Stepper(model, half, 2 * max(self._job_cells, MAX_PROMPT_TOKENS))
        pool = self._stepper.source_pool
        self._job_limit = max(1, (rows or _ROWS[pool.device.type]) // beams)
        # A batch overshoots by up to one source, and must still fit an empty pool.
        self._encoder_tokens = min(_ENCODER_TOKENS[pool.device.type], pool.size // 2)

    @abstractmethod
    def _step(self, running: list[J]) -> None:
        """Move the jobs on, the first at least."""

    @torch.inference_mode()
    def _finished(
        self, sources: Sequence[Sequence[int]], start: Callable[[int], J]
    ) -> Iterator[tuple[int, J]]:
        """Each source's index and job, as they finish."""
        stepper = self._stepper
        # An earlier run may have ended in an error, with its cells still taken.
        stepper.source_pool.release_all()
        stepper.target_pool.release_all()
        # Long sources tend to have long outputs, which should not be the last rows running.
        waiting = deque(sorted(range(len(sources)), key=lambda index: -len(sources[index])))
        running: dict[int, J] = {}
        while waiting or running:
            while admitted := self._admit(waiting, sources, len(running)):
                encoded = stepper.encode([sources[index] for index in admitted])
                for index, cells in zip(admitted, encoded, strict=True):
                    running[index] = start(index)
                    running[index].source_cells = cells
            self._step(list(running.values()))
            for index in [index for index, job in running.items() if not job.alive]:
                job = running.pop(index)
                stepper.source_pool.release(job.source_cells.tolist())
                stepper.target_pool.release(job.target_cells)
                yield index, job

    def _admit(self, waiting: deque[int], sources: Sequence[Sequence[int]], busy: int) -> list[int]:
        """The next sources to encode: a full encoder batch where the rows allow one."""
        admitted: list[int] = []
        tokens = 0
        for index in waiting:
            if tokens >= self._encoder_tokens or len(admitted) > self._job_limit // 4:
                break
            admitted.append(index)
            tokens += len(sources[index])
        if busy + len(admitted) > self._job_limit or tokens > self._stepper.source_pool.free:
            return []
        return [waiting.popleft() for _ in admitted]

    def _has_room(self, prefixes: Sequence[Prefix]) -> bool:
        """The oldest job can always finish from the reserve; when cells run short, others pause."""
        needed = sum(len(self._unseen(each)) for each in prefixes) + _CELL_RUN
        return self._stepper.target_pool.free - needed >= self._job_cells + _CELL_RUN

    def _unseen(self, prefix: Prefix) -> tuple[int, ...]:
        return (self._start_tokens + prefix.tokens)[len(prefix.cells) :]

    def _row(self, job: J, prefix: Prefix, candidates: Sequence[int]) -> Row:
        tokens = self._unseen(prefix)
        first, job.used_cells = job.used_cells, job.used_cells + len(tokens)
        if (missing := job.used_cells - len(job.target_cells)) > 0:
            job.target_cells += self._stepper.target_pool.take(missing + _CELL_RUN).tolist()
        cells = np.concatenate((prefix.cells, job.target_cells[first : job.used_cells]))
        return Row(job.source_cells, cells, tokens, candidates)
