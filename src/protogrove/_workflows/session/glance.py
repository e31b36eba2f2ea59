"""A first look at a table: its columns, and which of them hold labels."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow.compute as pc

from ..._core.wording import shortened
from ..._tables import cells, names, own
from .. import rounds
from ..job import TO_LABEL, Job, start
from ..settings import Settings, Source

_EXAMPLES, _EXAMPLE_ROWS = 4, 50


class Glance(NamedTuple):
    examples: dict[str, list[str]]  # of every column
    # These three are added to an export where the table lacks them:
    row: str
    mark: str
    label: str
    has_marks: bool  # that belong to these labels
    own: list[str]  # the columns that are neither the labels nor protogrove's

    @property
    def has_labels(self) -> bool:
        return self.label in self.examples


def glance(source: Source, settings: Settings, target: str | None) -> Glance:
    with only_reading(source, settings) as job:
        present, rows = job.table.names, next(job.table.chunks())
        if target:
            target = names.find(target, present) if target.isdecimal() else target
            target = names.lookup(target, present) or target
        earlier = rounds.columns_of(job.table, source.path, target if target in present else None)
    label = target or earlier.label or names.lookup(own.DEFAULT_TARGET, present)
    label = label or own.DEFAULT_TARGET
    row, mark = names.unused(names.SUGGEST_COLUMNS, [*present, label])
    added = {label, *own.added(rows, [label])}
    return Glance(
        {name: _examples(column) for name, column in rows.head(_EXAMPLE_ROWS).items()},
        earlier.row or row,
        earlier.mark or mark,
        label,
        bool(earlier.mark) and earlier.label == label,
        [name for name in present if name not in added],
    )


@contextmanager
def only_reading(source: Source, settings: Settings) -> Iterator[Job]:
    """A job that leaves no results."""
    with (
        tempfile.TemporaryDirectory(prefix="protogrove-") as folder,
        start("app", source, replace(settings, out=Path(folder)), [TO_LABEL]) as job,
    ):
        yield job


def _examples(column: pd.Series) -> list[str]:
    distinct = pc.unique(cells.as_text(column)).to_pylist()
    return [shortened(cell, 60) for cell in distinct if cell.strip()][:_EXAMPLES]
