"""What goes on inside a worker's process. Tasks come down a pipe, and None cancels one."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from ..._core.progress import watched_by
from ..failures import FAILURES, cause

T = TypeVar("T")

PAUSE = 0.1  # between two reports of progress, and two looks for a cancel
_NICENESS = 10  # so that the server and the browser go first


class Progress(NamedTuple):
    what: str
    done: int = 0
    total: int | None = None


class Failure(NamedTuple):
    cause: str


def explained(error: Exception) -> str:
    if isinstance(error, FAILURES):
        return cause(error)
    traceback.print_exception(error)
    return f"This is a fault in protogrove ({error!r}). The terminal has the details."


def serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    warnings.simplefilter("ignore", UserWarning)  # They would be repeated after every label.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            task = pipe.recv()
        except (EOFError, ConnectionError):
            return
        if task is None:  # a cancel that came too late
            continue
        try:
            with watched_by(_Reporter(pipe)):
                pipe.send(task())
        except Exception as error:
            pipe.send(Failure(explained(error)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


class _Reporter:
    """Of work within work, it tells of the outer."""

    def __init__(self, pipe: Any) -> None:
        self._pipe, self._depth, self._due = pipe, 0, 0.0

    def __call__(self, items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
        outermost = not self._depth
        self._depth += 1
        try:
            for done, item in enumerate(items):
                is_due = time.monotonic() > self._due
                if outermost:
                    self._progress = Progress(what, done, total)
                if is_due or (outermost and not done):
                    self._report()
                yield item
        finally:
            self._depth -= 1

    def _report(self) -> None:
        if self._pipe.poll():
            raise ValueError("The work was cancelled.")
        self._pipe.send(self._progress)
        self._due = time.monotonic() + PAUSE
