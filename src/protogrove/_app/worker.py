"""Long work, in a process of its own: it cannot hold up the page, and can always be stopped.

Tasks go down a pipe to `_serve`, and None cancels one.
"""

import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeVar

from .._core.errors import USER_ERRORS, cause
from .._core.progress import watched_by
from .settings import as_control

T = TypeVar("T")

_PAUSE = 0.1  # between two reports of progress, and two looks for a cancel
_NICENESS = 10  # so that the server and the browser go first


class Progress(NamedTuple):
    what: str
    done: int = 0
    total: int | None = None


class Failure(NamedTuple):
    cause: str


_GRACE = 2.0  # seconds for a cancelled task to stop by itself, beyond what a new process would take
_WAITING = Progress("Waiting for other work")


@dataclass
class Job:
    status: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: Progress = _WAITING
    error: str | None = None

    def cancel(self) -> None:
        if self.status == "running":
            self.status = "cancelled"


class Worker:
    """It runs one job at a time."""

    def __init__(self, lock: "threading.RLock") -> None:
        self._lock, self._turns = lock, ThreadPoolExecutor(1)
        self._process: Any = None
        self._is_closing, self._startup = False, 0.0

    def start(self, task: Callable[[], T], then: Callable[[T], None]) -> Job:
        """The task must pickle. Unless it is cancelled, `then` gets its result under the lock."""
        self._turns.submit(self._run, job := Job(), task, then)
        return job

    def close(self) -> None:
        """Its jobs have ended or are cancelled."""
        self._is_closing = True
        self._turns.shutdown()
        self._kill()

    def _run(self, job: Job, task: Callable[[], T], then: Callable[[T], None]) -> None:
        if job.status != "running":
            return
        job.progress = Progress("Starting")
        try:
            result = self._result(job, task)
            with self._lock:
                if job.status == "running":
                    then(result)
                    job.status = "done"
        except Exception as error:
            if job.status == "running":
                job.error, job.status = _explained(error), "failed"

    def _result(self, job: Job, task: Callable[[], Any]) -> Any:
        try:
            self._connection().send(task)
            message = self._outcome(job, lambda: job.status == "running")
            if isinstance(message, Progress):
                self._pipe.send(None)
                limit = time.monotonic() + _GRACE + self._startup
                end = self._outcome(job, lambda: time.monotonic() < limit and not self._is_closing)
                if isinstance(end, Progress):
                    self._kill()
        except (EOFError, ConnectionError):
            self._kill()
            message = Failure("The work was stopped from outside, perhaps for lack of memory.")
        if isinstance(message, Failure):
            raise ValueError(message.cause)
        return message

    def _outcome(self, job: Job, is_patient: Callable[[], bool]) -> Any:
        """The task's result or failure; or its progress so far, once `is_patient` is false."""
        while is_patient():
            if self._pipe.poll(_PAUSE):
                if not isinstance(message := self._pipe.recv(), Progress):
                    return message
                job.progress = message
        return job.progress

    def _connection(self) -> Any:
        if not (self._process and self._process.is_alive()):
            context = multiprocessing.get_context("spawn")  # A fork would copy held locks.
            self._pipe, far_end = context.Pipe()
            self._process = context.Process(target=_serve, args=[far_end], daemon=True)
            with far_end:
                self._process.start()
            began = time.monotonic()
            while not self._pipe.poll(_PAUSE):
                if self._is_closing:
                    raise EOFError
            self._pipe.recv()
            self._startup = time.monotonic() - began
        return self._pipe

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _explained(error: Exception) -> str:
    if isinstance(error, USER_ERRORS):
        return cause(error, as_control)
    traceback.print_exception(error)
    return f"This is a fault in protogrove ({error!r}). The terminal has the details."


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    warnings.simplefilter("ignore", UserWarning)  # They would be repeated after every label.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import_module(".tasks", __package__)
    pipe.send("ready")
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
            pipe.send(Failure(_explained(error)))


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
        self._due = time.monotonic() + _PAUSE
