"""Long work, in a process of its own: it cannot hold up the page, and can always be stopped."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from .working import PAUSE, Failure, Progress, explained, serve

T = TypeVar("T")

_GRACE = 2.0  # for a cancelled task to stop by itself, which saves starting a new process
_WAITING = Progress("Waiting for other work")


@dataclass
class Errand:
    status: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: Progress = _WAITING
    error: str | None = None

    def cancel(self) -> None:
        if self.status == "running":
            self.status = "cancelled"


class Worker:
    """It runs one errand at a time."""

    def __init__(self, lock: "threading.RLock") -> None:
        self._lock, self._turns = lock, ThreadPoolExecutor(1)
        self._process: Any = None
        self._grace = _GRACE

    def start(self, task: Callable[[], T], then: Callable[[T], None]) -> Errand:
        """The task must pickle. Unless it is cancelled, `then` gets its result under the lock."""
        self._turns.submit(self._run, errand := Errand(), task, then)
        return errand

    def close(self) -> None:
        """Its errands have ended or are cancelled."""
        self._grace = 0
        self._turns.shutdown()
        self._kill()

    def _run(self, errand: Errand, task: Callable[[], T], then: Callable[[T], None]) -> None:
        if errand.status != "running":
            return
        errand.progress = Progress("Starting")
        try:
            result = self._result(errand, task)
            with self._lock:
                if errand.status == "running":
                    then(result)
                    errand.status = "done"
        except Exception as error:
            if errand.status == "running":
                errand.error, errand.status = explained(error), "failed"

    def _result(self, errand: Errand, task: Callable[[], Any]) -> Any:
        try:
            self._awake().send(task)
            message = self._outcome(errand, lambda: errand.status == "running")
            if isinstance(message, Progress):
                self._pipe.send(None)
                asked = time.monotonic()
                end = self._outcome(errand, lambda: time.monotonic() - asked < self._grace)
                if isinstance(end, Progress):
                    self._kill()
        except (EOFError, ConnectionError):
            self._kill()
            message = Failure("The work was stopped from outside, perhaps for lack of memory.")
        if isinstance(message, Failure):
            raise ValueError(message.cause)
        return message

    def _outcome(self, errand: Errand, is_patient: Callable[[], bool]) -> Any:
        """Or the progress so far, if patience ends first."""
        while is_patient():
            if self._pipe.poll(PAUSE):
                if not isinstance(message := self._pipe.recv(), Progress):
                    return message
                errand.progress = message
        return errand.progress

    def _awake(self) -> Any:
        if not (self._process and self._process.is_alive()):
            context = multiprocessing.get_context("spawn")  # A fork would copy held locks.
            self._pipe, far_end = context.Pipe()
            self._process = context.Process(target=serve, args=[far_end], daemon=True)
            with far_end:
                self._process.start()
        return self._pipe

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None
