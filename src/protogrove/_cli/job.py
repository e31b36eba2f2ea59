"""One run of a command on one table: its input, its workers and its results."""

import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numba.core import event

from .._core.progress import track
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.output import write_csv, write_parquet
from .._tables.survey import Survey, survey
from .._tables.table import Table
from .._tables.target import Target
from .._workflows.features import Spread
from .folder import check_free, staged
from .options import Settings
from .running import notice

LABELS, REPORT, MODEL = "labels.csv", "report.html", "model.npz"
_PARQUET_LABELS = "labels.parquet"


@dataclass(frozen=True)
class Job:
    title: str
    table: Table
    settings: Settings
    out: Path
    files: list[str]  # what it writes there
    drafts: Path
    spread: Spread | None

    def survey(self, target: Target | None = None) -> Survey:
        chunks = track(self.table.chunks(), "Reading", True)
        # A stream of its own, so that the lots have nothing to do with the estimator's draws.
        return survey(chunks, np.random.default_rng([self.settings.seed, 1]), target)

    def write_table(self, chunks: Iterable[pd.DataFrame]) -> None:
        write = write_parquet if self.files[0] == _PARQUET_LABELS else write_csv
        write(chunks, self.drafts / self.files[0])


@contextmanager
def start(
    command: str,
    file: Path,
    settings: Settings,
    files: Sequence[str],
    also_read: Sequence[Path] = (),
) -> Iterator[Job]:
    """Open the table. `files`, of which the first is a table, appear when the block ends well."""
    piped = str(file) == "-"
    title = "standard input" if piped else file.absolute().name
    stem = "stdin" if piped else Path(title.removesuffix(".gz")).stem
    out = settings.out or Path(f"{stem}-{command}")
    with ExitStack() as stack:
        options = ReadOptions(
            settings.sep, settings.decimal, settings.header, settings.sheet, settings.encoding
        )
        table = open_table(stack.enter_context(_rereadable(file)), options)
        names = [_PARQUET_LABELS if name == LABELS and table.schema else name for name in files]
        check_free(out, names, [Path("/dev/stdin") if piped else file, *also_read], settings.force)
        drafts = stack.enter_context(staged(out))
        stack.enter_context(event.install_listener("numba:compile", _CompileNotice()))
        spread = stack.enter_context(_spread(settings))
        yield Job(title, table, settings, out, names, drafts, spread)


@contextmanager
def _rereadable(file: Path) -> Iterator[Path]:
    """A table is read more than once, so a pipe is first copied to a file."""
    piped = str(file) == "-"
    if not piped and not file.exists():
        raise ValueError(f"There is no file {str(file)!r}.")
    if not piped and not stat.S_ISFIFO(file.stat().st_mode):
        yield file
        return
    if piped and sys.stdin.isatty():
        raise ValueError("FILE is -, but nothing is piped to standard input.")
    with tempfile.TemporaryDirectory(prefix="protogrove-") as folder:
        copy = Path(folder, "input")
        with sys.stdin.buffer if piped else file.open("rb") as source, copy.open("wb") as sink:
            shutil.copyfileobj(source, sink)
        yield copy


@contextmanager
def _spread(settings: Settings) -> Iterator[Spread | None]:
    if settings.workers and settings.scheduler:
        raise ValueError("Give --workers or --scheduler, not both.")
    if not (settings.workers or settings.scheduler):
        yield None
        return
    from .._rows.workers import client_for, on_workers

    with client_for(settings.workers, settings.scheduler) as client:
        yield partial(on_workers, client)


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            notice("Compiling for this computer's processor. Later runs skip this step.")

    def on_end(self, _: Any) -> None:
        pass
