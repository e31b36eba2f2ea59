"""One run of a workflow on one table: its input, its workers and its results."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .._core.progress import track
from .._rows.streamed import Spread
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.output import write_csv, write_parquet
from .._tables.survey import Survey, survey
from .._tables.table import Table
from .._tables.target import Target
from .folder import check_free, staged
from .settings import Settings, Source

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
        chunks = track(self.table.chunks(), "Reading")
        # A stream of its own, so that the lots have nothing to do with the estimator's draws.
        return survey(chunks, np.random.default_rng([self.settings.seed, 1]), target)

    def write_table(self, chunks: Iterable[pd.DataFrame]) -> None:
        write = write_parquet if self.files[0] == _PARQUET_LABELS else write_csv
        write(chunks, self.drafts / self.files[0])


@contextmanager
def start(
    workflow: str,
    source: Source,
    settings: Settings,
    files: Sequence[str],
    also_read: Sequence[Path] = (),
) -> Iterator[Job]:
    """Open the table. `files`, of which the first is a table, appear when the block ends well."""
    out = settings.out or Path(f"{source.stem}-{workflow}")
    options = ReadOptions(
        settings.sep, settings.decimal, settings.header, settings.sheet, settings.encoding
    )
    table = open_table(source.path, options)
    names = [_PARQUET_LABELS if name == LABELS and table.schema else name for name in files]
    check_free(out, names, [source.origin, *also_read], settings.force)
    with staged(out) as drafts, _spread(settings) as spread:
        yield Job(source.title, table, settings, out, names, drafts, spread)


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
