"""How accurate a classifier is on the unlabelled rows, and whether more labels would help."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from .._cluster.tree_clustering import TreeClustering
from .._core.progress import track
from .._core.wording import share
from .._rows.sampling import subset

_Z = 1.96
_FOLDS = 5
MANY_LABELS, _FOLDS_FOR_MANY = 10_000, 3
ENOUGH, ENOUGH_A_CLASS = 30, 5
_SURE = 0.9  # of another class, for a label to look wrong
_SETTLED = 0.02  # of accuracy, or of the predictions: a round that moves less changed little
_NAMED = 5
_ROWS = 5_000
_SMALLEST, _SMALLEST_SHARE = 5, 0.01  # Less than this is a few strays, and no class.


class Accuracy(NamedTuple):
    right: int
    tried: int
    low: float  # of Wilson's interval, at 95%
    high: float

    @classmethod
    def of(cls, right: np.ndarray, others: int = 0) -> Self:
        """From a fair sample, for `others` further rows; or with 0, for endlessly many.

        A few other rows have luck of their own, which widens the interval.
        """
        share, size = float(right.mean()), 1 / (1 / len(right) + (1 / others if others else 0))
        middle, whole = share * size + _Z**2 / 2, size + _Z**2
        half = _Z * sqrt(share * (1 - share) * size + _Z**2 / 4)
        low = (middle - half) / whole if right.any() else 0.0
        high = 1.0 if right.all() else (middle + half) / whole
        return cls(int(right.sum()), len(right), low, high)

    @property
    def share(self) -> float:
        return self.right / self.tried

    def percents(self) -> list[str]:
        """The share and its bounds, with as many digits as the sample bears."""
        digits = 0 if self.tried < 500 else 1 if self.tried < 10_000 else 2
        return [f"{value:.{digits}%}" for value in (self.share, self.low, self.high)]


class OutOfFold(NamedTuple):
    predicted: np.ndarray
    confidence: np.ndarray


def predict_hidden(
    model: Any, X: np.ndarray, y: np.ndarray, hidden: np.ndarray, rows: np.ndarray
) -> OutOfFold:
    """For the `rows`, by a copy of the model that never saw the labels of the `hidden` ones."""
    shown = y.copy()
    shown[hidden] = -1
    fitted = clone(model).set_params(unlabeled=-1).fit(X, shown)
    probability = fitted.predict_proba(X[rows])
    return OutOfFold(fitted.classes_[probability.argmax(axis=1)], probability.max(axis=1))


def stratified_order(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows in the order of their classes, so that every n-th gives a share of each."""
    rows = rng.permutation(rows)
    return rows[np.argsort(y[rows], kind="stable")]


def cross_validated(
    model: Any, X: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> OutOfFold:
    """For each of the `rows`, while its label is hidden with a fifth of the others'."""
    folds = min(_FOLDS if len(rows) < MANY_LABELS else _FOLDS_FOR_MANY, len(rows))
    order = stratified_order(np.arange(len(rows)), y[rows], rng)
    predicted, confidence = np.zeros(len(rows), np.intp), np.zeros(len(rows))
    for fold in track(range(folds), "Cross-validating"):
        part = order[fold::folds]
        predicted[part], confidence[part] = predict_hidden(model, X, y, rows[part], rows[part])
    return OutOfFold(predicted, confidence)


def with_fewer_labels(
    model: Any, X: np.ndarray, y: np.ndarray, scored: np.ndarray, rng: np.random.Generator
) -> list[tuple[int, float]]:
    """The accuracy on the `scored` with a quarter and with half of all labels, by their number."""
    order, curve = stratified_order(np.flatnonzero(y >= 0), y, rng), []
    halves = order[::2], order[1::2]
    for step in track((2, 1), "Trying fewer labels", total=2):
        if len(order) < 4 * step * len(np.unique(y[order])):  # under two labels a class
            continue
        right = []
        for shown, other in (halves, halves[::-1]):
            if len(rows := np.intersect1d(other, scored)):
                hidden = np.setdiff1d(order, shown[::step])
                right.append(predict_hidden(model, X, y, hidden, rows).predicted == y[rows])
        curve.append((len(order) // (2 * step), float(np.concatenate(right).mean())))
    return curve


class LastRound(NamedTuple):
    labels: int  # that the last round added
    share: float  # of the predictions that they changed


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have a cell for each labelled row, in order, or none if nothing can be tested."""

    counts: np.ndarray  # the labels of each class
    rows: np.ndarray
    given: np.ndarray
    predicted: np.ndarray  # while the row's own label was hidden
    confidence: np.ndarray
    scored: np.ndarray  # which rows the figures come from: the audit rows, or else all
    audited: bool
    accuracy: Accuracy | None = None
    curve: Sequence[tuple[int, float]] = ()  # accuracy by number of labels
    changed: LastRound | None = None

    @property
    def right(self) -> np.ndarray:
        return self.given == self.predicted

    @property
    def recall(self) -> tuple[np.ndarray, np.ndarray]:
        """For each class, how many of its judged rows were found, and out of how many."""
        found, tried = self.given[self.scored & self.right], self.given[self.scored]
        return np.bincount(found, None, len(self.counts)), np.bincount(
            tried, None, len(self.counts)
        )

    @property
    def largest_share(self) -> float:
        """The accuracy of always naming the commonest class."""
        return float(self.recall[1].max() / self.scored.sum())

    @property
    def too_few_labels(self) -> bool:
        counts = self.counts
        return bool(len(counts) == 1 or counts.sum() < ENOUGH or counts.min() < ENOUGH_A_CLASS)

    def suspects(self) -> np.ndarray:
        """The places of the labels that the others speak firmly against, the surest first."""
        # With its one or two fellows hidden too, a rare class's label would always look wrong.
        firm = (self.confidence >= _SURE) & (self.counts[self.given] > 2)
        found = np.flatnonzero(~self.right & firm)
        return found[np.argsort(-self.confidence[found], kind="stable")]

    def advice(self, classes: Sequence[Any], n_unlabelled_clusters: int = 0) -> str:
        """One sentence on whether to stop."""
        if len(self.counts) == 1:
            return f"All labels are {str(classes[0])!r}, so every row gets it: label other classes."
        if n_unlabelled_clusters:
            return "Go on: a cluster with no label may be a class that you have not met."
        if (total := self.counts.sum()) < ENOUGH:
            return f"Too few labels to stop: there are {total}, and it takes about {ENOUGH}."
        if len(rare := np.flatnonzero(self.counts < ENOUGH_A_CLASS)):
            names = ", ".join(repr(str(classes[place])) for place in rare[:_NAMED])
            others = f" and {len(rare) - _NAMED:,} more" if len(rare) > _NAMED else ""
            return f"Too few labels to stop: there are under {ENOUGH_A_CLASS} of {names}{others}."
        if self.accuracy and self.audited and self.accuracy.low >= 0.95:
            return "You can stop: there is little accuracy left to gain."
        if len(self.curve) > 1 and (gain := self.curve[-1][1] - self.curve[-2][1]) > _SETTLED:
            return f"Go on if you need more: doubling the labels gained {100 * gain:.0f} points."
        if self.changed and self.changed.share > 2 * _SETTLED:
            changed = share(self.changed.share, 1)
            return f"Go on if you need more: the last round changed {changed} of the predictions."
        if not self.audited:
            return "Nothing here calls for more labels: measure the accuracy by an audit, and stop."
        return "You can stop: more labels now add little, and better features may add more."


def evaluate(
    model: Any,
    X: np.ndarray,
    y: np.ndarray,
    audit: np.ndarray,
    recent: np.ndarray,
    seed: int,
    n_blank: int | None = None,
) -> Evaluation:
    """`y` has class numbers, or -1. The masks mark the rows drawn by lot, and the last round's.

    `n_blank` is the number of rows with no label, where X holds only a sample of them.
    """
    rng, rows, blank = np.random.default_rng(seed), np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    counts = np.bincount(y[rows])
    if np.count_nonzero(counts) in (1, len(rows)):  # No class to mistake, or none to find again.
        none = rows[:0]
        return Evaluation(counts, none, none, none, np.empty(0), np.empty(0, bool), False)
    audited = bool(audit[rows].any())
    scored = audit[rows] if audited else np.ones(len(rows), bool)
    predicted, confidence = np.zeros(len(rows), np.intp), np.zeros(len(rows))
    # Apart, so that the models that are judged have every chosen label, as the final one has.
    for part in (scored, ~scored):
        predicted[part], confidence[part] = cross_validated(model, X, y, rows[part], rng)
    others = (len(blank) if n_blank is None else n_blank) if audited else 0
    accuracy = Accuracy.of((predicted == y[rows])[scored], others)
    by_hand = len(blank) and len(rows) < MANY_LABELS  # Otherwise nobody asks whether to go on.
    curve = with_fewer_labels(model, X, y, rows[scored], rng) if by_hand else []
    curve.append((len(rows), accuracy.share))
    changed = _changed(model, X, y, rows[recent[rows]], blank)
    return Evaluation(
        counts, rows, y[rows], predicted, confidence, scored, audited, accuracy, curve, changed
    )


def _changed(
    model: Any, X: np.ndarray, y: np.ndarray, recent: np.ndarray, blank: np.ndarray
) -> LastRound | None:
    if not (len(blank) and 0 < len(recent) < len(y) - len(blank)):
        return None
    before, now = (
        predict_hidden(model, X, y, hidden, blank).predicted for hidden in (recent, recent[:0])
    )
    return LastRound(len(recent), float((before != now).mean()))


def unlabelled_clusters(X: np.ndarray, labelled: np.ndarray, seed: int) -> list[np.ndarray]:
    """The places of the rows of each, the largest first."""
    smallest = max(_SMALLEST, _SMALLEST_SHARE * len(X))
    if np.count_nonzero(~labelled) < smallest:
        return []
    some = subset(len(X), _ROWS, np.random.default_rng(seed))
    cluster = TreeClustering(random_state=seed).fit(X[some]).predict(X)
    found = (np.flatnonzero(cluster == one) for one in np.setdiff1d(cluster, cluster[labelled]))
    return sorted((rows for rows in found if len(rows) >= smallest), key=len, reverse=True)
