"""Hide some labels, and see what a model makes of their rows.

The rows themselves stay in training, as a table's blank rows do. In `y`, -1 marks no label.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ..._core.progress import track

_FOLDS = 5
MANY_LABELS, _FOLDS_FOR_MANY = 10_000, 3


class Guesses(NamedTuple):
    predicted: np.ndarray
    confidence: np.ndarray


def guessed(
    model: Any, X: np.ndarray, y: np.ndarray, hidden: np.ndarray, rows: np.ndarray
) -> Guesses:
    """For the `rows`, by a copy of the model that never saw the labels of the `hidden` ones."""
    shown = y.copy()
    shown[hidden] = -1
    fitted = clone(model).set_params(unlabeled=-1).fit(X, shown)
    probability = fitted.predict_proba(X[rows])
    return Guesses(fitted.classes_[probability.argmax(axis=1)], probability.max(axis=1))


def in_turn(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows in the order of their classes, so that every n-th gives a share of each."""
    rows = rng.permutation(rows)
    return rows[np.argsort(y[rows], kind="stable")]


def cross_validated(
    model: Any, X: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> Guesses:
    """For each of the `rows`, while its label is hidden with a fifth of the others'."""
    folds = min(_FOLDS if len(rows) < MANY_LABELS else _FOLDS_FOR_MANY, len(rows))
    order = in_turn(np.arange(len(rows)), y[rows], rng)
    predicted, confidence = np.zeros(len(rows), np.intp), np.zeros(len(rows))
    for fold in track(range(folds), "Cross-validating"):
        part = order[fold::folds]
        predicted[part], confidence[part] = guessed(model, X, y, rows[part], rows[part])
    return Guesses(predicted, confidence)


def with_fewer_labels(
    model: Any, X: np.ndarray, y: np.ndarray, judges: np.ndarray, rng: np.random.Generator
) -> list[tuple[int, float]]:
    """The accuracy on the `judges` with a quarter and with half of all labels, by their number."""
    order, curve = in_turn(np.flatnonzero(y >= 0), y, rng), []
    halves = order[::2], order[1::2]
    for step in track((2, 1), "Trying fewer labels", total=2):
        if len(order) < 4 * step * len(np.unique(y[order])):  # under two labels a class
            continue
        right = []
        for shown, other in (halves, halves[::-1]):
            if len(rows := np.intersect1d(other, judges)):
                hidden = np.setdiff1d(order, shown[::step])
                right.append(guessed(model, X, y, hidden, rows).predicted == y[rows])
        curve.append((len(order) // (2 * step), float(np.concatenate(right).mean())))
    return curve
