"""A study's rows, with what the model makes of each."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from .._columns.aspect import Aspect, plain_aspects
from .._columns.encoder import Reader
from .._core.judge import Judge
from .._rows.sampling import turns
from .study import Study

STANDOUTS = 20
_TOP_UP_ROWS = 400  # for all small groups together
_ENOUGH_ROWS = 20  # to tell what a group is like


class Sample(NamedTuple):
    rows: pd.DataFrame
    values: np.ndarray  # one for each aspect, with NaN for a missing cell
    X: np.ndarray  # the features, as the model takes them
    leaf: np.ndarray  # each row's prototype or, for a classifier, its predicted class
    oddness: np.ndarray  # how far out it lies, or how unsure the classifier is
    fair: np.ndarray  # whether it was drawn at random, and so may count towards a figure

    @classmethod
    def of(cls, model: Judge, reader: Reader | None, rows: pd.DataFrame) -> Self:
        """The rows that have any feature."""
        if reader is None:
            X = values = check_array(rows, dtype=np.float64)
        else:
            reading = reader.read(rows)
            rows, values = rows[reading.usable], reading.values[reading.usable]
            X = reader.encoding.features(values)
        leaf, oddness = model.verdicts(X) if len(X) else (np.empty(0, np.intp), np.empty(0))
        return cls(rows, values, X, leaf, oddness, np.ones(len(X), bool))

    @classmethod
    def of_study(cls, study: Study) -> Self:
        rows = study.rows
        if study.standouts is not None and len(study.standouts):
            rows = pd.concat([rows, study.standouts])
            rows = rows[~rows.index.duplicated()]
        sample = cls.of(study.model, study.reader, rows)
        fair = sample.rows.index.isin(study.rows.index)
        # In a table of nearly nothing but blank rows, the standouts may be all that there is.
        return sample._replace(fair=fair | ~fair.any())

    def take(self, which: np.ndarray) -> "Sample":
        return Sample(self.rows.iloc[which], *(array[which] for array in self[1:]))

    def thinned(self, count: int, group: np.ndarray, wanted: np.ndarray) -> "Sample":
        """`count` fair rows, the `wanted` ones, and enough of each small group to describe it."""
        order = np.random.default_rng(0).permutation(len(group))
        order = order[np.argsort(~self.fair[order], kind="stable")]
        counted = np.zeros(len(group), bool)
        counted[order[: min(count, self.fair.sum())]] = True
        counted[order[top_up(group[order], min(count, _TOP_UP_ROWS))]] = True
        kept = counted.copy()
        kept[wanted] = True
        return self._replace(fair=counted).take(np.flatnonzero(kept))


def top_up(group: np.ndarray, most: int = _TOP_UP_ROWS) -> np.ndarray:
    """The first few rows of each group: at most `most` in all, and the same number of each."""
    turn = turns(group)
    return np.argsort(turn, kind="stable")[: min(most, np.count_nonzero(turn < _ENOUGH_ROWS))]


def highest(scores: np.ndarray, count: int = STANDOUTS) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]


def aspects_of(study: Study) -> tuple[list[Aspect], np.ndarray]:
    """What the values are, and which of them each feature stands for."""
    if study.reader is None:
        return plain_aspects(map(str, study.rows.columns)), np.arange(study.rows.shape[1])
    return study.reader.encoding.layout.aspects, study.reader.encoding.layout.owners


def in_table_units(study: Study, points: np.ndarray) -> np.ndarray:
    return points if study.reader is None else study.reader.encoding.values(points)
