"""Cross-validation of a classifier: its accuracy, its learning curve, and labels that look wrong.

Labels are class numbers or, with several a row, a matrix of 0 and 1. In both, -1 is not known.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._classify.prototype.classifier import CrossFitter, PrototypeClassifier
from .._classify.prototype.pseudo_labels import without
from .._core.progress import track
from .._rows.labels import duplicate_groups, strata
from .intervals import Estimate, MeanPrediction, Proportion, corrected_shares
from .selection import is_labelled

_FOLDS = 5
MANY_LABELS, _FOLDS_FOR_MANY = 10_000, 3
_COMMON_ROWS, _COMMON_SHARE = 10, 0.02  # Equal rows past both are a common case, and no copies.
_ANCHORS = 0.5  # On this most confident share of the rows, an error counts as a wrong label.
_FEW_LABELS = 15  # of one class
_SURE = 0.98  # A label with this much doubt is suspect, however few seem to be wrong.


class Decisions(NamedTuple):
    """What a classifier says of some rows. Both have a column for each class."""

    probabilities: np.ndarray
    chosen: np.ndarray
    multilabel: bool

    @classmethod
    def of(cls, probabilities: np.ndarray, threshold: float | None) -> "Decisions":
        """With no threshold, each row gets its likeliest class."""
        if threshold is not None:
            return cls(probabilities, probabilities > threshold, True)
        return cls(probabilities, indicator(probabilities.argmax(axis=1), probabilities) > 0, False)

    @property
    def confidence(self) -> np.ndarray:
        return self.belief_in(self.chosen)

    def belief_in(self, labels: np.ndarray) -> np.ndarray:
        """The probability of each row's class, or of its whole set of labels."""
        p = self.probabilities
        if self.multilabel:
            return np.select([labels > 0, labels == 0], [p, 1 - p], 1).prod(axis=1)
        return (p * (labels > 0)).sum(axis=1)

    def agree_with(self, labels: np.ndarray) -> np.ndarray:
        return ((labels == self.chosen) | (labels < 0)).all(axis=1)

    def doubt(self, labels: np.ndarray) -> np.ndarray:
        """How much likelier than a row's label the best alternative is, from -1 to 1."""
        p = self.probabilities
        if self.multilabel:
            return np.select([labels > 0, labels == 0], [1 - 2 * p, 2 * p - 1], -1).max(axis=1)
        own, rival = self.belief_in(labels), np.where(labels > 0, 0, p).max(axis=1)
        return (rival - own) / np.maximum(rival + own, 1e-30)

    def take(self, rows: np.ndarray) -> "Decisions":
        return Decisions(self.probabilities[rows], self.chosen[rows], self.multilabel)


def indicator(y: np.ndarray, like: np.ndarray | int) -> np.ndarray:
    """The labels as a matrix with a column for each class."""
    if y.ndim == 2:
        return y
    count = like if isinstance(like, int) else like.shape[1]
    return np.where(y[:, None] < 0, -1, y[:, None] == np.arange(count)).astype(np.int8)


# From the rows whose labels are hidden and the rows to predict, to what the model says of those.
HoldOut = Callable[[np.ndarray, np.ndarray], Decisions]


def holding_out(model: Any, X: np.ndarray, y: np.ndarray, n_classes: int) -> HoldOut:
    model = clone(model).set_params(unlabeled=-1)
    shared = CrossFitter(model, X, y) if isinstance(model, PrototypeClassifier) else None

    def predict(hidden: np.ndarray, rows: np.ndarray) -> Decisions:
        fitted = shared.fit(hidden) if shared else clone(model).fit(X, without(y, hidden))
        probabilities = np.zeros((len(rows), n_classes), np.float32)
        probabilities[:, fitted.classes_] = fitted.predict_proba(X[rows])
        return Decisions.of(probabilities, getattr(fitted, "threshold_", None))

    return predict


def copy_groups(X: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """A number for each row, which its copies share: they are hidden together, and count once.

    Equal rows are no copies where most of them are unlabelled. The model then meets such rows with
    labelled equals, and must be judged so.
    """
    group = duplicate_groups(X)
    size, with_label = np.bincount(group)[group], np.bincount(group, labelled)[group]
    is_common = size >= max(_COMMON_ROWS, _COMMON_SHARE * len(X))
    return np.where(is_common | (2 * with_label <= size), len(X) + np.arange(len(X)), group)


class LastRound(NamedTuple):
    labels: int  # that the last round added
    share: float  # of the predictions that they changed


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have a row for each labelled row, in order, or none if nothing can be tested."""

    counts: np.ndarray  # the labels of each class
    rows: np.ndarray
    given: np.ndarray  # with a column for each class
    held_out: Decisions  # while the row's own label was hidden
    scored: np.ndarray  # which rows the figures come from: the audit rows, or else all
    audited: bool = False
    n_others: int = 0  # the unlabelled rows that the audit stands for
    shares: Estimate | None = None  # of those
    curve: Sequence[tuple[int, float]] = ()  # accuracy by number of labels
    changed: LastRound | None = None

    @cached_property
    def right(self) -> np.ndarray:
        return self.held_out.agree_with(self.given)

    @cached_property
    def accuracy(self) -> Proportion | None:
        """With several labels a row, the share of rows in which all are right."""
        return Proportion.of(self.right[self.scored], self.n_others) if self.scored.any() else None

    @cached_property
    def recall(self) -> tuple[np.ndarray, np.ndarray]:
        """For each class, how many of its scored rows were found, and out of how many."""
        has = self.given[self.scored] > 0
        return (has & self.held_out.chosen[self.scored]).sum(axis=0), has.sum(axis=0)

    @cached_property
    def precision(self) -> tuple[np.ndarray, np.ndarray]:
        """For each class, how many predictions of it were right, and out of how many."""
        said = (self.held_out.chosen & (self.given >= 0))[self.scored]
        return self.recall[0], said.sum(axis=0)

    def interval(self, right: int, tried: int) -> Proportion | None:
        """For one entry of `recall` or `precision`."""
        others = round(self.n_others * tried / max(self.scored.sum(), 1))
        return Proportion.of(np.arange(tried) < right, others) if tried else None

    @property
    def largest_share(self) -> float:
        """The accuracy of always giving the commonest answer."""
        given = self.given[self.scored]
        if self.held_out.multilabel:
            return float(np.unique(given > 0, axis=0, return_counts=True)[1].max() / len(given))
        return float(self.recall[1].max() / len(given))

    def looks_wrong(self, said: Decisions, given: np.ndarray) -> np.ndarray:
        """For any labelled rows that the model had not seen.

        Labels of a small class that it mostly misses are spared, since it knows too little of them.
        """
        has = self.given > 0
        hits = (has & self.held_out.chosen).sum(axis=0)
        is_missed = (self.counts < _FEW_LABELS) & (2 * hits <= has.sum(axis=0))
        disputed = (given >= 0) & (given != said.chosen)
        spared = (disputed & (given > 0) & is_missed).any(axis=1)
        return disputed.any(axis=1) & ~spared & (said.doubt(given) >= self._least_doubt)

    def suspects(self) -> np.ndarray:
        """The indices of the labels that look wrong, the surest first.

        Audit rows are not among them: to correct just those that the model disputes would flatter
        it.
        """
        is_audit = self.scored & self.audited
        found = np.flatnonzero(self.looks_wrong(self.held_out, self.given) & ~is_audit)
        return found[np.argsort(-self.held_out.doubt(self.given)[found], kind="stable")]

    @cached_property
    def _least_doubt(self) -> float:
        """So that as many labels are suspect as seem to be wrong in all."""
        anchors = np.argsort(-self.held_out.confidence)[: int(_ANCHORS * len(self.rows))]
        count = round(np.count_nonzero(~self.right[anchors]) / _ANCHORS)
        doubts = np.sort(self.held_out.doubt(self.given))[::-1]
        return float(doubts[:count].min(initial=_SURE))


def evaluate(
    model: Any,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    audit: np.ndarray,
    recent: np.ndarray,
    population: np.ndarray,
    n_population: int,
    seed: int,
) -> Evaluation:
    """The masks mark the audit rows, the last round's, and the unlabelled rows that the audit
    stands for. X may hold only a sample of those, of which the table has `n_population`.
    """
    rng, labelled = np.random.default_rng(seed), is_labelled(y)
    group, rows = copy_groups(X, labelled), np.flatnonzero(labelled)
    given, multilabel = indicator(y[rows], len(counts)), y.ndim == 2
    is_first = ~pd.Index(group[rows]).duplicated()
    most = (given[is_first] > 0).sum(axis=0)
    # No class to mistake, or none to find again.
    if most.max() < 2 or (np.count_nonzero(most) < 2 and not multilabel):
        none = Decisions(given[:0].astype(float), given[:0] > 0, multilabel)
        return Evaluation(counts, rows[:0], given[:0], none, np.empty(0, bool))
    audited = bool(audit[rows].any())
    with_audit = np.isin(group[rows], group[rows[audit[rows]]]) if audited else labelled[rows]
    scored = audit[rows] if audited else with_audit.copy()
    scored[scored] = ~pd.Index(group[rows[scored]]).duplicated()
    predict, others = holding_out(model, X, y, len(counts)), np.flatnonzero(population & audited)
    held_out = Decisions(np.zeros(given.shape, np.float32), np.zeros(given.shape, bool), multilabel)
    stratum, means = strata(y[rows]), []
    # Apart, so that the models that are scored have every chosen label, as the final one has.
    for part, also in [(with_audit, others), (~with_audit, others[:0])]:
        count = _FOLDS if part.sum() < MANY_LABELS else _FOLDS_FOR_MANY
        folds = _folds(np.flatnonzero(part), group[rows], stratum, count, rng)
        for fold in track(folds, "Cross-validating", total=len(folds)):
            found = predict(rows[fold], np.concatenate([rows[fold], also]))
            held_out.probabilities[fold] = found.probabilities[: len(fold)]
            held_out.chosen[fold] = found.chosen[: len(fold)]
            if len(p := found.probabilities[len(fold) :].astype(float)):
                means.append([p.mean(axis=0), (p * (1 - p)).mean(axis=0)])
    result = Evaluation(counts, rows, given, held_out, scored, audited, n_population * audited)
    if means:
        probability, variance = np.mean(means, axis=0)
        mean = MeanPrediction(probability, variance, len(others))
        shares = corrected_shares(given[scored], held_out.probabilities[scored], mean, n_population)
        result = replace(result, shares=shares)
    assert result.accuracy
    curve, changed = [(len(rows), result.accuracy.share)], None
    if len(blank := np.flatnonzero(~labelled)) and len(rows) < MANY_LABELS:
        quarters = _folds(np.arange(len(rows)), group[rows], stratum, 4, rng)
        curve = [*_with_fewer_labels(predict, result, quarters), *curve]
        if 0 < len(last := rows[recent[rows]]) < len(rows):
            before, now = (predict(hidden, blank).chosen for hidden in (last, last[:0]))
            changed = LastRound(len(last), float((before != now).any(axis=1).mean()))
    return replace(result, curve=curve, changed=changed)


def _folds(
    rows: np.ndarray, group: np.ndarray, stratum: np.ndarray, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """At most `count` parts of the `rows`. Each has a share of every stratum, and whole groups."""
    _, first, inverse = np.unique(group[rows], return_index=True, return_inverse=True)
    order = rng.permutation(len(first))
    order = order[np.argsort(stratum[rows[first]][order], kind="stable")]
    fold = (np.argsort(order) % count)[inverse]
    return [rows[fold == number] for number in range(min(count, len(first)))]


def _with_fewer_labels(
    predict: HoldOut, found: Evaluation, quarters: list[np.ndarray]
) -> list[tuple[int, float]]:
    """The accuracy on the scored rows with a quarter and with half of the labels."""
    curve, n_classes = [], np.count_nonzero(found.counts)
    for size in track((1, 2), "Trying fewer labels", total=2):
        if len(quarters) < 4 or size * len(quarters[-1]) < 2 * n_classes:
            continue
        right = []
        for own, other in [(quarters[::2], quarters[1::2]), (quarters[1::2], quarters[::2])]:
            tested = np.concatenate(other)
            if len(tested := tested[found.scored[tested]]):
                hidden = np.delete(found.rows, np.concatenate(own[:size]))
                right.append(predict(hidden, found.rows[tested]).agree_with(found.given[tested]))
        curve.append((len(found.rows) * size // 4, float(np.concatenate(right).mean())))
    return curve
