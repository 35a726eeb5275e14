"""What runs next to the model, in this process or in a worker."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from eventlang.diagnostics import EventlangError
from eventlang.run.lifetime import follow_parent
from eventlang.run.windows import excerpts, merge, window_spans
from eventlang.schema import Schema
from eventlang.training.backend import Backend, Passage, Prediction

Loader = Callable[[int | None], Backend]
"""Loads a back end that uses this many threads. It must pickle, to reach other processes."""


class LoadError(EventlangError):
    """A worker could not load the model."""


def read_schema(backend: Backend) -> Schema:
    return backend.schema


def predict(backend: Backend, passages: Sequence[Passage]) -> list[Prediction]:
    """One prediction for each passage, however long it is."""
    passages = [_with_known_types(passage, backend.schema) for passage in passages]
    spans = [window_spans(passage, backend.fits) for passage in passages]
    windows = [w for pair in zip(passages, spans, strict=True) for w in excerpts(*pair)]
    predictions = iter(backend.predict(windows) if windows else ())
    return [merge(list(zip(s, islice(predictions, len(s)), strict=True))) for s in spans]


def _with_known_types(passage: Passage, schema: Schema) -> Passage:
    if passage.entities is None:
        return passage
    return Passage(passage.text, tuple(e for e in passage.entities if e.type in schema.entities))


# A cluster's worker can have several threads, and can outlive a job.
_lock = threading.Lock()
_loaded: dict[str, Backend] = {}


def run_with_model[T](
    key: str, loader: Loader, threads: int, task: Callable[..., T], *arguments: Any
) -> T:
    """Call `task(backend, *arguments)`, loading the back end once for each process and key."""
    with _lock:
        if key not in _loaded:
            _loaded.clear()
            try:
                _loaded[key] = loader(threads)
            except EventlangError as error:
                raise LoadError(str(error)) from error
            except Exception as error:
                raise LoadError(f"a worker could not load the model: {error!r}") from error
        return task(_loaded[key], *arguments)


def start_local_worker(parent: int, key: str, loader: Loader, threads: int) -> None:
    """Tie this process's life to its parent's, and load the model ahead of the first shard."""
    follow_parent(parent)
    # Raised here, the message would be lost. The first task meets it again and passes it on.
    with suppress(LoadError):
        run_with_model(key, loader, threads, read_schema)
