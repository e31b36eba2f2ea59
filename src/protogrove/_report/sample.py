"""A study's rows, with what the model makes of each."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from .._columns.encoder import TableEncoder
from .._rows.sampling import turns
from .study import Study

STANDOUTS = 20
_TOP_UP_ROWS = 400  # for all small groups together
_ENOUGH_ROWS = 20  # to tell what a group is like


class Sample(NamedTuple):
    rows: pd.DataFrame
    values: np.ndarray  # the features in the table's units, with NaN for a missing cell
    X: np.ndarray  # the same, as the model takes them
    leaf: np.ndarray  # each row's prototype or, for a classifier, its predicted class
    oddness: np.ndarray  # how far out it lies, or how unsure the classifier is
    fair: np.ndarray  # whether it was drawn at random, and so may count towards a figure

    @classmethod
    def of(cls, model: Any, encoder: TableEncoder | None, rows: pd.DataFrame) -> Self:
        """The rows that have any feature."""
        if encoder is None:
            X = values = rows.to_numpy(np.float64)
        else:
            values = encoder._read(rows).values
            usable = ~np.isnan(values).all(axis=1)
            rows, values = rows[usable], values[usable]
            X = encoder._scaled(values)
        leaf, oddness = _verdicts(model, X) if len(X) else (np.empty(0, np.intp), np.empty(0))
        return cls(rows, values, X, leaf, oddness, np.ones(len(X), bool))

    @classmethod
    def of_study(cls, study: Study) -> Self:
        rows = study.rows
        if study.standouts is not None and len(study.standouts):
            rows = pd.concat([rows, study.standouts])
            rows = rows[~rows.index.duplicated()]
        sample = cls.of(study.model, study.encoder, rows)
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


def named_for(model: Any, X: np.ndarray) -> Any:
    """X with the column names that the model was fitted with, if it had any."""
    names = getattr(model, "feature_names_in_", None)
    return X if names is None else pd.DataFrame(X, columns=names, copy=False)


def feature_names(study: Study) -> list[str]:
    if study.encoder is None:
        return [str(name) for name in study.rows.columns]
    return list(study.encoder.get_feature_names_out())


def in_table_units(study: Study, points: np.ndarray) -> np.ndarray:
    return points if study.encoder is None else study.encoder.inverse_transform(points)


def _verdicts(model: Any, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    table = named_for(model, X)
    if is_classifier(model):
        probabilities = model.predict_proba(table)
        return probabilities.argmax(axis=1), 1 - probabilities.max(axis=1)
    if hasattr(model, "outlier_score"):
        return model.predict_leaf(table), model.outlier_score(table)
    leaf = model.predict(table)
    return leaf, np.linalg.norm(X - model.prototypes_[leaf], axis=1)
