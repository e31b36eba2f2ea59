"""The table that `suggest` writes: the offered rows on top, and three columns in front."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._columns.codec import Spelling
from .._columns.vector import Vector
from .._core.progress import track
from .._tables import cells, own
from .._tables.sheet import Form
from .._tables.stowed import references, stow
from .._tables.vectors import vector_width
from .features import Features
from .job import Job
from .rounds import settled_marks

# Vectors with more numbers than this, in a column or in a cell, go into a file of their own.
_INLINE_NUMBERS, _INLINE_LENGTH = 100_000, 1_000


class Layout(NamedTuple):
    row: str
    mark: str
    label: str
    old_mark: str | None  # the column whose marks still hold
    dropped: list[str]


def write_to_label(job: Job, features: Features, layout: Layout, offers: pd.Series) -> pd.Series:
    """`offers` holds the new marks, by the rows' index. Returns the `row` of those rows."""
    stowed = _stowed_vectors(job, features)

    def arranged(rows: pd.DataFrame, marks: np.ndarray) -> pd.DataFrame:
        """Row numbers of an earlier round and given labels stay."""
        front = {
            layout.row: rows.get(layout.row, job.table.row_numbers(rows.index)),
            layout.mark: pd.array(marks, cells.TEXT),
            layout.label: rows.get(layout.label, pd.array([""] * len(rows), cells.TEXT)),
        }
        rest = rows.drop(columns=[*front, *layout.dropped], errors="ignore")
        for name, refer in stowed.items():
            rest[name] = pd.array(refer(rows.index), cells.TEXT)
        return pd.concat([pd.DataFrame(front, rows.index), rest], axis=1)

    def chunks() -> Iterator[pd.DataFrame]:
        yield top
        for rows, _, _ in features.batches("Writing"):
            rows = rows[~rows.index.isin(offers.index)]
            marks = settled_marks(rows, layout.old_mark, features.target)
            yield arranged(rows, np.where(marks == own.CHOSEN, "", marks))

    top = arranged(features.survey.rows.loc[offers.index], offers.to_numpy())
    classes = features.target.classes.tolist() if features.target else []
    job.write_table(chunks(), Form(layout.label, classes))
    job.stage.target = layout.label
    return top[layout.row]


def _stowed_vectors(job: Job, features: Features) -> dict[str, Callable[[pd.Index], list[str]]]:
    """For each column that is stowed, the function from rows to their references."""
    found = {}
    for name, column in features.survey.rows.items() if job.format != "parquet" else ():
        length = vector_width(column)
        if length > _INLINE_LENGTH or length * features.survey.n_rows > _INLINE_NUMBERS:
            with suppress(ValueError):  # Lists of several lengths stay where they are.
                found[name] = _stowed(job, Vector(name=name, length=length), features.survey.n_rows)
    return found


def _stowed(job: Job, codec: Vector, n_rows: int) -> Callable[[pd.Index], list[str]]:
    indexes = []

    def blocks() -> Iterator[np.ndarray]:
        for chunk in track(job.table.chunks(), "Stowing vectors"):
            indexes.append(chunk.index)
            yield codec.read(chunk[codec.name], Spelling()).values

    file = stow(blocks(), (n_rows, codec.length), job.drafts)
    job.files.append(file)
    order = np.concatenate(indexes)
    return lambda index: references(file, np.searchsorted(order, index))
