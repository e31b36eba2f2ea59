"""What a workflow needs from the terminal: its input as a file, and a place to show progress."""

import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core import event

from .._core.progress import Bars, watched_by
from .._workflows.settings import Source
from .interrupts import heeding
from .running import notice


@contextmanager
def in_terminal(file: Path) -> Iterator[Source]:
    with (
        _rereadable(file) as source,
        event.install_listener("numba:compile", _CompileNotice()),
        watched_by(heeding(Bars())),
    ):
        yield source


@contextmanager
def _rereadable(file: Path) -> Iterator[Source]:
    """A table is read more than once, so a pipe is first copied to a file."""
    piped = str(file) == "-"
    source = (
        Source(file, "standard input", "stdin", Path("/dev/stdin")) if piped else Source.of(file)
    )
    if not piped and not file.exists():
        raise ValueError(f"There is no file {str(file)!r}.")
    if not piped and not stat.S_ISFIFO(file.stat().st_mode):
        yield source
        return
    if piped and sys.stdin.isatty():
        raise ValueError("FILE is -, but nothing is piped to standard input.")
    with tempfile.TemporaryDirectory(prefix="protogrove-") as folder:
        copy = Path(folder, "input")
        with sys.stdin.buffer if piped else file.open("rb") as pipe, copy.open("wb") as sink:
            shutil.copyfileobj(pipe, sink)
        yield source._replace(path=copy)


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            notice("Compiling for this computer's processor. Later runs skip this step.")

    def on_end(self, _: Any) -> None:
        pass
