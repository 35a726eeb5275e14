"""Where shards run: in this process, in local processes, or on a Dask cluster."""

import logging
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, Protocol, cast
from uuid import uuid4

from eventlang.diagnostics import EventlangError
from eventlang.extras import require_extra
from eventlang.run.worker import Loader, run_with_model, start_local_worker

MEMORY_PER_WORKER = 1_500_000_000
CONNECT_SECONDS = 30


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many shards to keep in flight."""

    def submit[T](self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Run `task(backend, *arguments)` wherever the model is."""

    def close(self) -> None: ...


class InProcess:
    capacity = 1

    def __init__(self, loader: Loader) -> None:
        self._backend = loader(None)
        # A back end keeps state while it decodes, and a server's threads may share an extractor.
        self._lock = threading.Lock()

    def submit[T](self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            with self._lock:
                future.set_result(task(self._backend, *arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        pass


class LocalProcesses:
    """Processes on this machine, replaced if one dies.

    They come from loky, which does not run the main script again as multiprocessing does, so
    notebooks and scripts without a main guard are safe.
    """

    def __init__(self, loader: Loader, jobs: int) -> None:
        self._jobs = jobs
        self._threads = max(1, available_cores() // jobs)
        self._model = uuid4().hex, loader, self._threads
        self._executor = self._start()
        # One shard runs and one waits for each worker, so none idles behind a slower one.
        self.capacity = 2 * jobs

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        threads = str(self._threads)
        return ProcessPoolExecutor(
            self._jobs,
            initializer=start_local_worker,
            initargs=(os.getpid(), *self._model),
            env={
                "OMP_NUM_THREADS": threads,
                "MKL_NUM_THREADS": threads,
                "RAYON_NUM_THREADS": threads,
                # The first full batch would look like a leak, and cost a restart.
                "LOKY_MAX_MEMORY_LEAK_SIZE": "8e9",
            },
        )

    def submit[T](self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        call = run_with_model, *self._model, task, *arguments
        try:
            return cast(Future[T], self._executor.submit(*call))
        except BrokenExecutor:
            self.close()
            self._executor = self._start()
            return cast(Future[T], self._executor.submit(*call))

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


class Cluster:
    """The workers of a running Dask scheduler, which gives a dead worker's shards to the rest."""

    def __init__(self, loader: Loader, address: str) -> None:
        require_extra("cluster")
        from distributed import Client

        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EventlangError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._address = address
        self._executor = self._client.get_executor(pure=False)
        self._model = uuid4().hex, loader, 1
        if not self._client.nthreads():
            logging.getLogger("eventlang").warning("waiting for a worker to join %s", address)

    @property
    def capacity(self) -> int:
        # Asked each time, since a queue's workers come and go.
        return 2 * max(1, len(self._call(self._client.nthreads)))

    def submit[T](self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        # As a plain argument, Dask would search every passage for futures.
        def run(model: tuple[str, Loader, int] = self._model) -> T:
            return run_with_model(*model, task, *arguments)

        future: Future[T] = self._call(self._executor.submit, run)
        return future

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        # A client that is trying to reconnect accepts tasks, and never answers them.
        if self._client.status == "running":
            with suppress(OSError):
                return method(*arguments)
        raise EventlangError(f"lost the Dask scheduler at {self._address}")

    def close(self) -> None:
        self._client.close()


def available_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def most_useful_jobs(device: str | None) -> int:
    """One process for a GPU; else one for each core, as far as memory goes.

    torch would know best whether there is a GPU, but costs seconds and memory to import.
    """
    if device in (None, "auto"):
        visible = os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
        if visible and shutil.which("nvidia-smi"):
            return 1
    elif device != "cpu":
        return 1
    jobs = available_cores()
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        jobs = min(jobs, memory // MEMORY_PER_WORKER)
    return max(1, jobs)
