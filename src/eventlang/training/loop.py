"""The training loop: a schedule that fits the budget, evaluation and checkpoints."""

import math
import random
import sys
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from eventlang.diagnostics import EventlangError
from eventlang.training.checkpoint import Checkpoint, RunState
from eventlang.training.settings import TrainSettings

IGNORED = -100
"""The target that torch's losses skip."""

_WARM_UP = 0.05
# The rate decays to zero, so an early checkpoint wins only where a run overfits.
_EVALUATE_AT = (0.5, 0.75, 1.0)
_EARLY_EVALUATION_SHARE = 0.05
_CHECKPOINT_SECONDS = 180
_LOG_SECONDS = 60


class Task(nn.Module, ABC):
    """What a back end gives the loop."""

    measure: str
    """The name of what `evaluate` returns."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many training examples there are."""

    @abstractmethod
    def order(self, seed: int, skip: int, step_size: int) -> Iterator[int]:
        """Indices of examples without end, after the first `skip`."""

    @abstractmethod
    def parts(self, indices: Sequence[int]) -> list[tuple[list[int], float]]:
        """A step's examples in runs of bounded memory, each with its share of the loss."""

    @abstractmethod
    def forward(self, indices: Sequence[int], rng: random.Random) -> Tensor:
        """The loss on those examples."""

    @abstractmethod
    def step_scale(self, weight: Tensor) -> float:
        """What the learning rate is multiplied by for this weight."""

    @abstractmethod
    def evaluate(self) -> tuple[float, int] | None:
        """A percentage on the held-out examples, if there are any, and how many items it is of."""


def fit(
    task: Task,
    settings: TrainSettings,
    accelerator: Any,
    checkpoint: Checkpoint,
    say: Callable[[str], None] = lambda _: None,
) -> RunState:
    """Train, from the checkpoint if there is one. The main process ends with the best weights."""
    weights = {name: weight for name, weight in task.named_parameters() if weight.requires_grad}
    optimizer = _optimizer(task, list(weights.values()), settings)
    state, best = RunState(), dict[str, Tensor]()
    if checkpoint.path.exists():
        state, best = checkpoint.restore(weights, optimizer)
    network = accelerator.prepare_model(task.train(), device_placement=False)
    main, rank = accelerator.is_main_process, accelerator.process_index
    step_size = settings.batch_size * accelerator.num_processes
    order = task.order(settings.seed, state.sentences, step_size)

    def spent() -> float:
        return settings.progress(state.seconds, state.sentences / task.size, state.steps)

    started = time.monotonic() - state.seconds
    progress = saved_progress = spent()
    saved_seconds, logged_seconds, evaluation_seconds = state.seconds, state.seconds, 0.0
    if main and state.steps:
        say(f"resuming after step {state.steps:,}, at {progress:.0%}")

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    hidden = not (main and sys.stderr.isatty())
    with tqdm(desc="training", total=1, initial=progress, bar_format=layout, disable=hidden) as bar:
        while progress < 1:
            rng = random.Random(f"{settings.seed} {state.steps} {rank}")
            torch.manual_seed(rng.getrandbits(63))
            indices = list(islice(order, step_size))[rank :: accelerator.num_processes]
            loss = _accumulate(network, task.parts(indices), rng, accelerator)
            # Gradients are the same in every process, so all of them stop here together.
            if not nn.utils.clip_grad_norm_(weights.values(), 1.0).isfinite():
                raise EventlangError(
                    f"the loss is not a number (NaN) at step {state.steps + 1}: lower "
                    "--learning-rate, try --precision fp32, or check the base model's weights"
                )
            rate = min((progress + 1e-3) / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate * group["scale"] * min(1.0, rate)
            optimizer.step()
            optimizer.zero_grad()

            state.steps += 1
            state.sentences += step_size
            # Processes share one clock, or they would disagree on the rate and on the last step.
            clock = torch.tensor(time.monotonic() - started, device=loss.device)
            state.seconds = float(accelerator.reduce(clock, "mean"))
            before, progress = progress, spent()
            status = f"epoch {state.sentences / task.size:.1f}, loss {loss:.3f}"
            bar.set_postfix_str(status, False)
            bar.update(progress - before)
            if not main:
                continue
            if hidden and state.seconds - logged_seconds >= _LOG_SECONDS:
                # A batch job has no terminal, but its log should show that it is alive.
                say(f"training {progress:.0%}: {status}")
                logged_seconds = state.seconds

            due = any(before < mark <= progress for mark in _EVALUATE_AT)
            affordable = evaluation_seconds <= _EARLY_EVALUATION_SHARE * state.seconds
            if due and (affordable or progress == 1):
                evaluation_started = time.monotonic()
                if (score := task.evaluate()) and state.note_score(*score):
                    best = {n: w.detach().to("cpu", copy=True) for n, w in weights.items()}
                evaluation_seconds += time.monotonic() - evaluation_started
            overdue = state.seconds - saved_seconds > _CHECKPOINT_SECONDS
            if progress < 1 and (overdue or progress - saved_progress > 0.2):
                checkpoint.save(state, weights, best, optimizer)
                saved_seconds, saved_progress = state.seconds, progress

    with torch.no_grad():
        for name, value in best.items():
            weights[name].copy_(value)
    if main and best and state.kept_step != state.steps:
        # An evaluation also sets the threshold, which must be that of the weights that are kept.
        task.evaluate()
    return state


def _accumulate(
    network: nn.Module, parts: list[tuple[list[int], float]], rng: random.Random, accelerator: Any
) -> Tensor:
    losses = []
    for number, (indices, share) in enumerate(parts, 1):
        # Processes may have different numbers of parts, so they meet only after their last.
        with accelerator.no_sync(network) if number < len(parts) else nullcontext():
            loss = share * network(indices, rng)
            accelerator.backward(loss)
        losses.append(loss.detach())
    return torch.stack(losses).sum()


def _optimizer(task: Task, weights: list[Any], settings: TrainSettings) -> torch.optim.Optimizer:
    # Scales are rounded to half powers of two, so that a few fused updates cover all weights.
    groups = defaultdict(list)
    for weight in weights:
        scale = task.step_scale(weight)
        groups[2 ** (round(2 * math.log2(scale)) / 2) if 0 < scale < math.inf else 0].append(weight)
    return torch.optim.AdamW(
        [{"params": group, "scale": scale} for scale, group in groups.items()],
        betas=(0.9, 0.98),
        weight_decay=0.0,
        fused=True,
    )
