"""How far long work has come, for whoever watches."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from .._rows.threads import in_threads

T = TypeVar("T")
# Given the items, a name for the work and their number if known, it yields the items.
Watcher = Callable[[Iterable[Any], str, int | None], Iterator[Any]]

_PATIENCE = 0.5  # Work that ends sooner than this shows nothing.
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(
    items: Iterable[T], what: str, verbose: bool = False, total: int | None = None
) -> Iterator[T]:
    """The items, shown to the present watcher. With none, `verbose` asks for bars."""
    watcher = _watcher.get() or (Bars() if verbose else None)
    total = len(items) if isinstance(items, range) else total
    return watcher(items, what, total) if watcher else iter(items)


def track_in_threads(
    task: Callable[[Any], T], items: list[Any], what: str, n_jobs: int | None
) -> Iterator[T]:
    """The tasks' results. If the caller is interrupted, each task ends at its next tracked step."""
    is_over = threading.Event()

    def until_over(steps: Iterable[Any], *_: Any) -> Iterator[Any]:
        for step in steps:
            if is_over.is_set():
                raise CancelledError
            yield step

    def run(item: Any) -> T:
        with watched_by(until_over):
            return task(item)

    with closing(in_threads(run, items, n_jobs, is_over.set)) as results:
        yield from track(results, what, total=len(items))


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class Bars:
    """On standard error: a bar for each piece of work on a terminal, and one line elsewhere."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self._console = Console(stderr=True)
        self._progress = Progress(console=self._console, transient=True, redirect_stdout=False)
        self._said: set[str] = set()
        self._first: float | None = None  # when the first piece of work began

    def __call__(self, items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
        started, bar = time.monotonic(), None
        self._first = self._first or started
        try:
            # The first item may take long, so a run that is slow already gets its bar at once.
            if self._console.is_terminal and started - self._first > _PATIENCE:
                bar = self._progress.add_task(what, total=total)
                self._show(what)
            for done, item in enumerate(items):
                if bar is not None:
                    self._progress.update(bar, completed=done)
                elif time.monotonic() - started > _PATIENCE:
                    bar = self._progress.add_task(what, total=total, completed=done)
                    self._show(what)
                yield item
        finally:
            if bar is not None:
                self._progress.remove_task(bar)
                if self._progress.live.is_started and not self._progress.tasks:
                    self._progress.stop()

    def _show(self, what: str) -> None:
        if self._console.is_terminal:
            self._progress.start()
        elif what not in self._said:
            self._said.add(what)
            self._console.print(f"{what}...")
