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
from .._rows.threads import ahead
from .._tables.cell_types import CellTypes
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.output import write_csv, write_parquet
from .._tables.sheet import Form, check_size, write_xlsx
from .._tables.stowed import with_vectors
from .._tables.survey import Survey, survey
from .._tables.table import Table
from .._tables.target import Target
from .folder import Stage, staged
from .settings import Settings, Source

LABELS, TO_LABEL, REPORT, MODEL = "labels.csv", "to-label.csv", "report.html", "model.npz"
_ADDED_COLUMNS = 3  # about; the writer counts them again


@dataclass
class Job:
    title: str
    table: Table
    settings: Settings
    out: Path
    files: list[str]  # what it writes there
    stage: Stage
    spread: Spread | None
    may_open_garbled: bool = False  # whether a spreadsheet is likely to misread the CSV

    def __post_init__(self) -> None:
        self._types = CellTypes(self.table)

    @property
    def drafts(self) -> Path:
        return self.stage.drafts

    @property
    def format(self) -> str:
        return Path(self.files[0]).suffix[1:]

    def survey(self, target: Target | None = None) -> Survey:
        chunks = track(ahead(self.table.chunks()), "Reading")
        if self.format != "csv":
            chunks = self._types.watch(chunks, but=target.name if target else None)
        # A stream of its own, so that the lots have nothing to do with the estimator's draws.
        found = survey(chunks, np.random.default_rng([self.settings.seed, 1]), target)
        if self.format == "xlsx":
            check_size(found.n_rows, len(self.table.names) + _ADDED_COLUMNS)
        return found

    def write_table(self, chunks: Iterable[pd.DataFrame], form: Form | None = None) -> None:
        path = self.drafts / self.files[0]
        if self.format == "xlsx":
            write_xlsx((self._types.typed(chunk, mixed=True) for chunk in chunks), path, form)
        elif self.format == "parquet":
            write_parquet((self._types.typed(chunk, mixed=False) for chunk in chunks), path)
        else:
            is_ascii = write_csv(chunks, path)
            foreign = any(word in self.table.form for word in ("workbook", "semicolons"))
            self.may_open_garbled = foreign or not is_ascii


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
    table = with_vectors(open_table(source.path, options), source.path)
    table = source.amended(table) if source.amended else table
    format = settings.format or ("parquet" if table.schema and files[0] == LABELS else "csv")
    names = [
        f"{Path(name).stem}.{format}" if name in (LABELS, TO_LABEL) else name for name in files
    ]
    with (
        staged(out, names, [source.origin, *also_read], settings.force) as stage,
        _spread(settings) as spread,
    ):
        yield Job(source.title, table, settings, out, names, stage, spread)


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
