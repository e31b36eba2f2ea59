"""How the values were spread when the encoder was fitted, to compare later rows with."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np

from .._core.fields import Floats, Integers
from .._core.records import Record
from .aspect import Aspect

_MARKS = np.array([0.02, *np.linspace(0.1, 0.9, 9), 0.98])
BINS = len(_MARKS) + 1  # After these comes one for the gaps.


class Baseline(Record):
    # The edges between the bins or, for a category, its commonest levels, with a bin for the rest.
    marks: Annotated[np.ndarray, Floats("aspects", len(_MARKS))]
    counts: Annotated[np.ndarray, Integers("aspects", BINS + 1)]

    @classmethod
    def of(cls, values: np.ndarray, aspects: Sequence[Aspect]) -> Self:
        marks = np.array([_marks(x[~np.isnan(x)], aspect) for x, aspect in zip(values.T, aspects)])
        return cls(marks=marks, counts=binned(values, aspects, marks))


def binned(values: np.ndarray, aspects: Sequence[Aspect], marks: np.ndarray) -> np.ndarray:
    """For each aspect, the rows in each bin."""
    counts = np.empty((len(aspects), BINS + 1), np.intp)
    for own, column, aspect, edges in zip(counts, values.T, aspects, marks):
        if aspect.kind == "category":
            place = np.column_stack([column[:, None] == edges, np.ones(len(column))]).argmax(axis=1)
        else:
            place = np.searchsorted(edges, column)
        own[:] = np.bincount(np.where(np.isnan(column), BINS, place), minlength=BINS + 1)
    return counts


def _marks(known: np.ndarray, aspect: Aspect) -> np.ndarray:
    if aspect.kind == "category":
        usual = known[known < len(aspect.levels) - 1]  # The last level stands for all others.
        counts = np.bincount(usual.astype(np.intp), minlength=len(_MARKS))
        return np.argsort(-counts, kind="stable")[: len(_MARKS)]
    return np.sort(known)[(_MARKS * len(known)).astype(np.intp)] if len(known) else 0 * _MARKS
