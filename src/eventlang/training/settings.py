"""What a user can set about a training run."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from eventlang.diagnostics import EventlangError

Notation = Literal["compact", "brackets"]
Method = Literal["seq2seq", "pipeline"]
Head = Literal["linear", "bilstm"]
Fusion = Literal["none", "prior", "types", "role", "all"]
Mix = Literal["sqrt", "equal", "proportional"]

TASKS = ("extract", "verbalize", "summarize")
DEFAULT_EPOCHS = 20
DEFAULT_BASES = {
    "seq2seq": "google-t5/t5-small",
    "pipeline": "sentence-transformers/all-mpnet-base-v2",
}
_CHOICES = {"method": Method, "notation": Notation, "head": Head, "fusion": Fusion, "mix": Mix}
_ONLY_FOR = {"notation": "seq2seq", "head": "pipeline", "fusion": "pipeline"}


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    tasks: tuple[str, ...] = ("extract",)
    """Any of TASKS."""
    mix: Mix = "sqrt"
    """How tasks share the steps: by the square roots of their sizes, equally, or by their sizes."""
    method: Method = "seq2seq"
    base: str = ""
    """A Hub name or a folder. By default, the method's entry in DEFAULT_BASES."""
    notation: Notation = "compact"
    head: Head = "bilstm"
    """What the pipeline puts between its encoder and its tags."""
    fusion: Fusion = "none"
    """What the pipeline's role classifier is told of the training data's knowledge graph."""
    max_minutes: float | None = None
    epochs: float | None = None
    steps: int | None = None
    """Training ends at the first limit reached. With none, it runs DEFAULT_EPOCHS."""
    fraction: float = 1.0
    documents: int | None = None
    """The share, or the number, of each corpus's articles that is read."""
    batch_size: int = 16
    """Sentences in a step, for each process."""
    learning_rate: float = 5e-3
    """The peak step size, as a share of each weight matrix's typical value."""
    dropout: float = 0.1
    holdout: float = 0.05
    """The share of articles kept out of training to pick the best checkpoint."""
    seed: int = 0
    device: str | None = None
    precision: str = "auto"

    def __post_init__(self) -> None:
        self._check_tasks()
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) not in get_args(kind):
                raise EventlangError(f"unknown {name} {value!r}: use {' or '.join(get_args(kind))}")
        for name, method in _ONLY_FOR.items():
            if self.method != method and getattr(self, name) != getattr(TrainSettings, name):
                raise EventlangError(f"--{name} applies only to --method {method}")
        object.__setattr__(self, "base", self.base or DEFAULT_BASES[self.method])
        for name in ("max_minutes", "epochs", "steps", "documents", "batch_size", "learning_rate"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise EventlangError(f"{name.replace('_', ' ')} must be above 0, not {value}")
        for name in ("dropout", "holdout"):
            if not 0 <= (value := getattr(self, name)) < 1:
                raise EventlangError(f"{name} must be at least 0 and below 1, not {value}")
        if not 0 < self.fraction <= 1:
            raise EventlangError(f"fraction must be above 0 and at most 1, not {self.fraction}")
        if self.fraction < 1 and self.documents:
            raise EventlangError("give --fraction or --documents, not both")

    def _check_tasks(self) -> None:
        named = [self.tasks] if isinstance(self.tasks, str) else self.tasks
        for task in named or [""]:
            if task not in TASKS:
                raise EventlangError(
                    f"unknown task {task!r}: use any of {', '.join(TASKS)}; "
                    "a shared task such as cg13 is named with --schema"
                )
        object.__setattr__(self, "tasks", tuple(task for task in TASKS if task in named))
        if self.method == "pipeline" and self.tasks != ("extract",):
            raise EventlangError(
                f"a pipeline writes no text, so it cannot {self.tasks[-1]}: use --method seq2seq"
            )

    def progress(self, seconds: float, epochs: float, steps: int = 0) -> float:
        """How much of the run is spent, from 0 to 1. The learning rate follows it."""
        by_time = seconds / (60 * self.max_minutes) if self.max_minutes else 0.0
        by_steps = steps / self.steps if self.steps else 0.0
        limited = self.max_minutes or self.steps
        epoch_limit = self.epochs or (math.inf if limited else DEFAULT_EPOCHS)
        return min(1.0, max(by_time, by_steps, epochs / epoch_limit))
