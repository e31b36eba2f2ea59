"""Ctrl-C and `kill` always stop a command, and let it clear away its drafts.

The exception alone is not enough: it is lost if it is raised in a destructor or a callback, and
some libraries turn it into another. So the signal is also noted, and looked for between steps.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._core.progress import Watcher

_STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_asked: list[int] = []


@contextmanager
def interruptible() -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(_asked.clear)
        if threading.current_thread() is threading.main_thread():
            for stop in _STOPS:
                if signal.getsignal(stop) not in (signal.SIG_IGN, None):  # as under `nohup`
                    stack.callback(signal.signal, stop, signal.signal(stop, _interrupt))
            stack.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
            sys.unraisablehook = _silenced(sys.unraisablehook)
        try:
            yield
        except Exception:
            _stop_if_asked()
            raise
        _stop_if_asked()


def checking_for_interrupts(watcher: "Watcher") -> "Watcher":
    def watch(items: Iterable[Any], what: str, total: int | None) -> Iterator[Any]:
        for item in watcher(items, what, total):
            _stop_if_asked()
            yield item

    return watch


def _interrupt(stop: int, _: Any) -> None:
    _asked.append(stop)
    raise KeyboardInterrupt


def _stop_if_asked() -> None:
    if _asked:
        raise KeyboardInterrupt


def _silenced(hook: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda lost: lost.exc_type is KeyboardInterrupt or hook(lost)
