"""A parallel `map` that keeps order and reads ahead only a little."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from eventlang.diagnostics import EventlangError
from eventlang.run.lifetime import follow_parent

_TASKS_PER_WORKER = 3
_work: Callable[[Any], Any]


def ordered_map[T, R](work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    """`map(work, tasks)` in up to `jobs` processes. `work` is sent to each of them once."""
    tasks = iter(tasks)
    first = list(islice(tasks, jobs))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    from concurrent.futures import BrokenExecutor, Future

    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    from loky import ProcessPoolExecutor

    workers = len(first)
    pending: deque[Future[R]] = deque()
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(), work))
    try:
        for task in chain(first, tasks):
            pending.append(pool.submit(_run, task))
            if len(pending) >= workers * _TASKS_PER_WORKER:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor:
        raise EventlangError("a worker process died, perhaps for lack of memory") from None
    finally:
        for future in pending:
            future.cancel()
        pool.shutdown()


def _start_worker(parent: int, work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    follow_parent(parent)


def _run(task: object) -> Any:
    return _work(task)
