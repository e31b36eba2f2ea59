"""Give every row of a table its result, and write them beside the user's own cells."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import is_classifier

from .._rows.source import Block
from .._tables import names
from .._workflows.features import Features
from .job import Job

_STANDOUTS = 200


class Verdicts(NamedTuple):
    unit: np.ndarray  # each row's prototype or, for a classifier, its class number
    score: np.ndarray  # its outlier score, or the probability of that class


class Outcome(NamedTuple):
    sizes: np.ndarray  # the rows of each unit
    given: np.ndarray  # how many of those had their class as a label
    standouts: pd.DataFrame | None  # the rows that lie farthest out, or are least certain


def write_results(job: Job, features: Features, model: Any) -> Outcome:
    classifies = is_classifier(model)
    wanted = names.LABEL_COLUMNS if classifies else names.CLUSTER_COLUMNS
    titles = names.unused(wanted, job.table.names)
    per_unit = [pa.array(model.classes_)] if classifies else _leaf_columns(model)
    sizes, given = np.zeros((2, len(per_unit[0])), np.int64)
    standouts = _Standouts()

    def chunks() -> Iterator[pd.DataFrame]:
        task = partial(_classify if classifies else _place, model)
        for (cells, usable, block), verdicts in features.results(task, "Writing"):
            unit, score = np.full(len(cells), -1), np.full(len(cells), np.nan)
            if verdicts:
                unit[usable], score[usable] = verdicts
                standouts.add(cells, -score if classifies else score)
            np.add.at(sizes, unit[unit >= 0], 1)
            if features.target:
                np.add.at(given, block.labels[block.labels >= 0], 1)
                # A label stands even in a row with no feature.
                unit[~usable] = features.target.codes(cells[~usable])
            added = [column.take(pa.array(unit, mask=unit < 0)) for column in per_unit]
            added += [pa.array(score.round(4), from_pandas=True)] if classifies else []
            results = pa.table(added, titles).to_pandas(types_mapper=pd.ArrowDtype)
            yield pd.concat([cells, results.set_axis(cells.index)], axis=1)

    job.write_table(chunks())
    return Outcome(sizes, given, standouts.rows)


def leaves_of(model: Any, X: np.ndarray) -> np.ndarray:
    return model.predict_leaf(X) if hasattr(model, "predict_leaf") else model.predict(X)


def leaf_clusters(model: Any) -> np.ndarray:
    """In the published methods, every prototype is a cluster of its own."""
    return getattr(model, "leaf_clusters_", np.arange(len(model.prototypes_)))


def leaf_paths(model: Any) -> list[str]:
    """With no tree, the prototypes count as the children of the root."""
    count = len(model.prototypes_)
    paths = model.tree_.paths() if hasattr(model, "tree_") else []
    return paths[:count] if paths[1:] else [str(leaf + 1) for leaf in range(count)]


def _leaf_columns(model: Any) -> list[pa.Array]:
    columns = leaf_clusters(model), np.arange(len(model.prototypes_)), leaf_paths(model)
    return list(map(pa.array, columns))


def _place(model: Any, block: Block) -> Verdicts:
    scores = hasattr(model, "outlier_score")
    score = model.outlier_score(block.X) if scores else np.full(len(block.X), np.nan)
    return Verdicts(leaves_of(model, block.X), score)


def _classify(model: Any, block: Block) -> Verdicts:
    probability = model.predict_proba(block.X)
    unit = probability.argmax(axis=1)
    if block.y is not None:
        unit = np.where(block.y >= 0, block.y, unit)
    return Verdicts(unit, probability[np.arange(len(unit)), unit])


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
