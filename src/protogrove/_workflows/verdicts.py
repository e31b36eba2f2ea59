"""Give every row of a table its result, and write them beside the user's own cells."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from .._core.judge import Verdicts
from .._report.sample import reserve_size
from .._report.study import LISTED_ROWS
from .._rows.source import Block
from .._tables import names
from .features import Features
from .job import Job
from .reserves import Reserves

_STANDOUTS = 200


class Outcome(NamedTuple):
    sizes: np.ndarray  # the rows of each leaf or class
    given: np.ndarray  # how many of those had their class as a label
    standouts: pd.DataFrame | None  # the rows that lie farthest out, or are least certain
    reserves: pd.DataFrame | None  # some rows of each cluster or class, by lot
    units: pd.Series | None  # every row's leaf, if they are not too many to keep
    n_accepted: int
    shifts: pd.Series  # from each place in the input on, how far rows move in the written table


class Writing(NamedTuple):
    n_units: int
    task: Callable[[Block], Verdicts]
    titles: Sequence[str]
    columns: Callable[[Verdicts], list[pa.Array]]  # A row with no result has the unit -1.
    clusters: np.ndarray | None = None  # of each unit, where those are leaves
    accepts: Callable[[Verdicts], np.ndarray] | None = None  # which rows, if they have no label


def write_results(job: Job, features: Features, writing: Writing) -> Outcome:
    further = [names.ACCEPTED] if writing.accepts else []
    titles = names.unused([*writing.titles, *further], job.table.names)
    sizes, given = np.zeros((2, writing.n_units), np.int64)
    standouts, units, accepted, shifts = _Standouts(), [], [], []
    groups = np.arange(writing.n_units) if writing.clusters is None else writing.clusters
    reserves = Reserves(groups.max() + 1, reserve_size(groups.max() + 1))

    def chunks() -> Iterator[pd.DataFrame]:
        written = 1  # the header
        for (cells, usable, block), verdicts in features.results(writing.task, "Writing"):
            unit, oddness = np.full(len(cells), -1), np.full(len(cells), np.nan)
            if verdicts:
                unit[usable], oddness[usable] = verdicts
                standouts.add(cells, oddness)
            reserves.add(cells, np.where(usable, groups[unit], -1))
            if writing.clusters is not None and features.survey.n_rows <= LISTED_ROWS:
                units.append(pd.Series(unit, cells.index))
            np.add.at(sizes, unit[unit >= 0], 1)
            if features.target:
                np.add.at(given, block.labels[block.labels >= 0], 1)
                # A label stands even in a row with no feature.
                unit[~usable] = features.target.codes(cells[~usable])
            added = writing.columns(Verdicts(unit, oddness))
            if writing.accepts:
                taken = writing.accepts(Verdicts(unit, oddness))
                taken[usable] &= block.labels < 0
                accepted.append(int(taken.sum()))
                added.append(pa.array(np.where(taken, "yes", "")))
            results = pa.table(added, titles).to_pandas(types_mapper=pd.ArrowDtype)
            shift = pd.Series(written + 1 + np.arange(len(cells)) - cells.index, cells.index)
            shifts.append(shift[shift.diff() != 0])
            written += len(cells)
            yield pd.concat([cells, results.set_axis(cells.index)], axis=1)

    job.write_table(chunks())
    leaves = pd.concat(units) if units else None
    return Outcome(
        sizes, given, standouts.rows, reserves.rows, leaves, sum(accepted), pd.concat(shifts)
    )


def by_unit(column: pa.Array, unit: np.ndarray) -> pa.Array:
    return column.take(pa.array(unit, mask=unit < 0))


class _Standouts:
    """The rows with the highest scores so far."""

    def __init__(self) -> None:
        self.rows: pd.DataFrame | None = None
        self._scores = np.empty(0)

    def add(self, rows: pd.DataFrame, scores: np.ndarray) -> None:
        best = np.flatnonzero(scores > (self._scores[-1] if self._is_full() else -np.inf))
        best = best[np.argsort(-scores[best], kind="stable")[:_STANDOUTS]]
        if len(best):
            scores = np.concatenate([self._scores, scores[best]])
            keep = np.argsort(-scores, kind="stable")[:_STANDOUTS]
            self.rows = pd.concat([self.rows, rows.iloc[best]]).iloc[keep]
            self._scores = scores[keep]

    def _is_full(self) -> bool:
        return len(self._scores) == _STANDOUTS
