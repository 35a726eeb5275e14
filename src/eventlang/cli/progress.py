"""Signs of life on stderr, if that is a terminal. Otherwise tqdm is not even imported."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_QUIET_SECONDS = 1
"""Work that ends sooner shows no progress."""


def progress[T](items: Iterable[T], description: str = "", unit: str = "it") -> Iterable[T]:
    """The items, behind a bar."""
    return _bar(description, iterable=items, unit=f" {unit}") if sys.stderr.isatty() else items


@contextmanager
def counting(
    description: str, unit: str, total: int | None = None, *, at_once: bool = False
) -> Iterator[Callable[..., None]]:
    """A bar for work that reports to a callback. Gives `advance(count, remark="")`.

    A bar is drawn only as it moves, so work in long steps wants it `at_once`.
    """
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    # Batches finish in bursts, so the rate is taken over many of them.
    with _bar(description, at_once, total=total, unit=f" {unit}", smoothing=0.05) as bar:

        def advance(count: int, remark: str = "") -> None:
            bar.set_postfix_str(remark, refresh=False)
            bar.update(count)

        yield advance


@contextmanager
def working(description: str) -> Iterator[Callable[[], None]]:
    """A running clock, for work that gives no count. Gives the function that stops it early."""
    with ExitStack() as stack:
        if sys.stderr.isatty():
            import threading

            bar = stack.enter_context(_bar(description, bar_format="{desc}: {elapsed}"))
            done = threading.Event()

            def tick() -> None:
                while not done.wait(0.25):
                    bar.update()

            clock = threading.Thread(target=tick, daemon=True)
            clock.start()
            stack.callback(clock.join)
            stack.callback(done.set)
        yield stack.close


def _bar(description: str, at_once: bool = False, **settings: Any) -> Any:
    from tqdm import tqdm

    return tqdm(desc=description, leave=False, delay=0 if at_once else _QUIET_SECONDS, **settings)
