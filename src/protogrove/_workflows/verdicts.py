"""Give every row of a table its result, and write them beside the user's own cells."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from .._classify.labelling import Labelling
from .._cluster.grouping import Grouping
from .._core.judge import Verdicts
from .._rows.source import Block
from .._tables import names
from .features import Features
from .job import Job

_STANDOUTS = 200


class Outcome(NamedTuple):
    sizes: np.ndarray  # the rows of each leaf or class
    given: np.ndarray  # how many of those had their class as a label
    standouts: pd.DataFrame | None  # the rows that lie farthest out, or are least certain


class _Writing(NamedTuple):
    n_units: int
    task: Callable[[Block], Verdicts]
    titles: Sequence[str]
    columns: Callable[[Verdicts], list[pa.Array]]  # A row with no result has the unit -1.


def write_clusters(job: Job, features: Features, model: Grouping) -> Outcome:
    count = len(model.prototypes)
    by_leaf = [pa.array(column) for column in (model.unit_groups, np.arange(count), model.paths())]

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        return [_by_unit(column, verdicts.unit) for column in by_leaf]

    task = partial(_place, model)
    return _write(job, features, _Writing(count, task, names.CLUSTER_COLUMNS, columns))


def write_classes(job: Job, features: Features, model: Labelling) -> Outcome:
    classes = pa.array(model.classes)

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        confidence = pa.array((1 - verdicts.oddness).round(4), from_pandas=True)
        return [_by_unit(classes, verdicts.unit), confidence]

    task = partial(_classify, model)
    return _write(job, features, _Writing(len(classes), task, names.LABEL_COLUMNS, columns))


def _write(job: Job, features: Features, writing: _Writing) -> Outcome:
    titles = names.unused(writing.titles, job.table.names)
    sizes, given = np.zeros((2, writing.n_units), np.int64)
    standouts = _Standouts()

    def chunks() -> Iterator[pd.DataFrame]:
        for (cells, usable, block), verdicts in features.results(writing.task, "Writing"):
            unit, oddness = np.full(len(cells), -1), np.full(len(cells), np.nan)
            if verdicts:
                unit[usable], oddness[usable] = verdicts
                standouts.add(cells, oddness)
            np.add.at(sizes, unit[unit >= 0], 1)
            if features.target:
                np.add.at(given, block.labels[block.labels >= 0], 1)
                # A label stands even in a row with no feature.
                unit[~usable] = features.target.codes(cells[~usable])
            added = pa.table(writing.columns(Verdicts(unit, oddness)), titles)
            results = added.to_pandas(types_mapper=pd.ArrowDtype)
            yield pd.concat([cells, results.set_axis(cells.index)], axis=1)

    job.write_table(chunks())
    return Outcome(sizes, given, standouts.rows)


def _by_unit(column: pa.Array, unit: np.ndarray) -> pa.Array:
    return column.take(pa.array(unit, mask=unit < 0))


def _place(model: Grouping, block: Block) -> Verdicts:
    return model.verdicts(block.X)


def _classify(model: Labelling, block: Block) -> Verdicts:
    """A given label stands, with the probability that the model has for it."""
    probability = model.probabilities(block.X)
    unit = probability.argmax(axis=1)
    if block.y is not None:
        unit = np.where(block.y >= 0, block.y, unit)
    return Verdicts(unit, 1 - probability[np.arange(len(unit)), unit])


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
