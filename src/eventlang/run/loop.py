"""The shard loop: a bounded number in flight, results in order, and failures contained."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass

from eventlang.diagnostics import Diagnostic, EventlangError
from eventlang.graph import EventGraph
from eventlang.run.journal import Journal
from eventlang.run.pools import Pool
from eventlang.run.shards import Shard
from eventlang.run.worker import LoadError, predict
from eventlang.training.backend import Passage, Prediction

FAILED = "extraction-failed"
_HARMLESS = Passage("The cells were washed.")


@dataclass
class _Task:
    shard: Shard
    future: Future[list[Prediction]]
    recorded: bool = False


def run_shards(
    shards: Iterable[Shard], pool: Pool, journal: Journal | None = None
) -> Iterator[tuple[Shard, list[Prediction]]]:
    """Each shard with its predictions, in order. Those in the journal are not run again."""
    tasks: deque[_Task] = deque()
    # Unfinished shards are left to `pool.close`: loky logs a traceback over cancelled ones.
    for shard in shards:
        tasks.append(_start(shard, pool, journal))
        while tasks and (tasks[0].recorded or len(tasks) >= pool.capacity):
            yield _finish_first(tasks, pool, journal)
    if journal:
        journal.check_all_used()
    while tasks:
        yield _finish_first(tasks, pool, journal)


def _start(shard: Shard, pool: Pool, journal: Journal | None) -> _Task:
    earlier = journal.lookup(shard) if journal else None
    if earlier is None:
        return _Task(shard, pool.submit(predict, shard.passages))
    future: Future[list[Prediction]] = Future()
    future.set_result(earlier)
    return _Task(shard, future, recorded=True)


def _finish_first(
    tasks: deque[_Task], pool: Pool, journal: Journal | None
) -> tuple[Shard, list[Prediction]]:
    first = tasks[0]
    # Shards that overtake the first are recorded at once, so a kill does not cost them.
    while journal and not first.future.done():
        running = [task.future for task in tasks if not task.future.done()]
        wait(running if first.future in running else (), return_when=FIRST_COMPLETED)
        for task in tasks:
            if not task.recorded and task.future.done() and not _failed(task.future):
                journal.record(task.shard, task.future.result())
                task.recorded = True
    tasks.popleft()
    try:
        predictions = first.future.result()
    except Exception:
        # With nothing else running, a second failure can only be this shard's own.
        wait([task.future for task in tasks])
        predictions = _salvage(first.shard.passages, pool)
        # A local worker's death fails every shard in flight, not just its own.
        for task in tasks:
            if task.future.done() and _failed(task.future):
                task.future = pool.submit(predict, task.shard.passages)
    if journal and not first.recorded:
        journal.record(first.shard, predictions)
    return first.shard, predictions


def _failed(future: Future[list[Prediction]]) -> bool:
    return future.cancelled() or future.exception() is not None


def _salvage(passages: Sequence[Passage], pool: Pool) -> list[Prediction]:
    """Run a failed shard again; if it fails again, find the passages that are to blame."""
    outcome = _attempt(passages, pool)
    if not isinstance(outcome, Exception):
        return outcome
    if isinstance(error := _attempt([_HARMLESS], pool), Exception):
        raise EventlangError(f"the model fails on any text: {explain(error)}") from error
    return _bisect(passages, outcome, pool)


def _bisect(passages: Sequence[Passage], error: Exception, pool: Pool) -> list[Prediction]:
    if len(passages) == 1:
        problem = Diagnostic(FAILED, "error", f"no events were extracted: {explain(error)}")
        return [Prediction(EventGraph(), {}, diagnostics=(problem,))]
    middle = len(passages) // 2
    predictions = []
    for half in (passages[:middle], passages[middle:]):
        outcome = _attempt(half, pool)
        predictions += _bisect(half, outcome, pool) if isinstance(outcome, Exception) else outcome
    return predictions


def _attempt(passages: Sequence[Passage], pool: Pool) -> list[Prediction] | Exception:
    future = pool.submit(predict, passages)
    try:
        return future.result()
    except LoadError:
        raise
    except Exception as error:
        # Its traceback would keep the failed batch's tensors alive through the retries.
        return error.with_traceback(None)


def explain(error: Exception) -> str:
    """A worker's failure in one line."""
    if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
        return "the worker process died (if memory ran out, use fewer jobs or a smaller batch size)"
    detail = str(error).partition("\n")[0]
    return detail if isinstance(error, EventlangError) else f"{type(error).__name__}: {detail}"
