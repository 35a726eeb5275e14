"""A run's paths: which task each teaches, its name, and which of its documents are taken."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from eventlang.corpus.dataset.sources import PARTS
from eventlang.diagnostics import EventlangError
from eventlang.files import StrPath
from eventlang.training.settings import TASKS, TrainSettings

TRAINING_SPLITS = {name for name, part in PARTS.items() if part == "train"}
SCORING_SPLITS = {*PARTS, "eval"} - TRAINING_SPLITS


class Source(NamedTuple):
    path: StrPath
    tasks: tuple[str, ...]

    @property
    def has_events(self) -> bool:
        return "summarize" not in self.tasks


def assign_tasks(paths: Iterable[StrPath], tasks: Sequence[str]) -> list[Source]:
    """`TASK=PATH` teaches that task. A bare path teaches those with events, if there are any."""
    usual = tuple(task for task in tasks if task != "summarize") or ("summarize",)
    sources = []
    for path in paths:
        task, _, rest = os.fspath(path).partition("=")
        if task not in TASKS or not rest or os.path.exists(path):
            sources.append(Source(path, usual))
        elif task in tasks:
            sources.append(Source(os.path.expanduser(rest), (task,)))
        else:
            raise EventlangError(f"{path} is for a task that is not trained: add {task} to --task")
    for task in tasks:
        if not any(task in source.tasks for source in sources):
            raise EventlangError(f"there is no data to {task}: add {task}=PATH to --train")
    return sources


def select[Item](
    items: Iterable[Item], article_of: Callable[[Item], str], settings: TrainSettings
) -> Iterable[Item]:
    """The items of the chosen articles. Under one seed, a larger choice holds each smaller one."""
    if settings.fraction == 1 and settings.documents is None:
        return items
    items = list(items)
    articles = sorted(
        set(map(article_of, items)),
        key=lambda article: hashlib.sha256(f"{settings.seed} {article!r}".encode()).digest(),
    )
    # Rounding first keeps 0.07 of 100 from becoming 8.
    count = settings.documents or max(1, math.ceil(round(settings.fraction * len(articles), 6)))
    chosen = set(articles[:count])
    return [item for item in items if article_of(item) in chosen]


def corpus_title(path: StrPath) -> str:
    """`cg13/train` for `corpora/cg13/train`, and `mine` for `corpora/mine.tsv`."""
    place = Path(path).resolve()
    name = place.name.partition(".")[0]
    is_split = name.lower() in TRAINING_SPLITS | SCORING_SPLITS
    parts = [place.parent.name, name] if is_split else [name]
    return "/".join(map(plain_name, parts))


def plain_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-") or "corpus"
