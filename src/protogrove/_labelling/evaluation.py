"""Cross-validation of a classifier: its accuracy, its learning curve, and labels that look wrong.

Labels are class numbers or, with several a row, a matrix of 0 and 1. In both, -1 is not known.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from math import ceil
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._classify.prototype.classifier import CrossFitter, PrototypeClassifier
from .._classify.prototype.pseudo_labels import without
from .._core.progress import track_in_threads
from .._rows.labels import duplicate_groups, strata
from .._rows.threads import serial_blas
from .intervals import Estimate, MeanPrediction, Proportion, corrected_shares
from .selection import is_labelled

_FOLDS, _FEWER_FOLDS = 5, 3  # The latter are for many labels, and for those beside an audit.
MANY_LABELS = 10_000
_COMMON_ROWS, _COMMON_SHARE = 10, 0.02  # Equal rows past both are a common case, and no copies.
# Of each side of a 95% interval. The folds' errors are correlated, and their models are not the
# final one, so with 2.5% the interval holds the truth too seldom.
_TAIL = 0.02
_ANCHORS = 0.5  # On this most confident share of the rows, an error counts as a wrong label.
_FEW_LABELS = 15  # of one class
_SURE_OF_ONE = 0.9  # The doubt from which one of several labels is suspect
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


@runtime_checkable
class HidesLabels(Protocol):
    """A model that knows its rows, and does the work of `HoldOut` itself."""

    def without_labels(
        self, trials: list[tuple[np.ndarray, np.ndarray]], what: str
    ) -> Iterator[Decisions]: ...


class HoldOut:
    """Fits copies of a model with some labels hidden, several at a time."""

    def __init__(self, model: Any, X: np.ndarray, y: np.ndarray, n_classes: int) -> None:
        self._model, self._n_jobs = clone(model).set_params(unlabeled=-1, n_jobs=1), model.n_jobs
        self._X, self._y, self._n_classes = X, y, n_classes
        is_ours = isinstance(model, PrototypeClassifier)
        self._shared = CrossFitter(self._model, X, y) if is_ours else None

    def without_labels(
        self, trials: list[tuple[np.ndarray, np.ndarray]], what: str
    ) -> Iterator[Decisions]:
        """Each trial has the rows whose labels are hidden, and the rows to predict."""
        with serial_blas():
            yield from track_in_threads(self._one, trials, what, self._n_jobs)

    def _one(self, trial: tuple[np.ndarray, np.ndarray]) -> Decisions:
        hidden, rows = trial
        if self._shared:
            fitted = self._shared.fit(hidden)
        else:
            fitted = clone(self._model).fit(self._X, without(self._y, hidden))
        probabilities = np.zeros((len(rows), self._n_classes), np.float32)
        probabilities[:, fitted.classes_] = fitted.predict_proba(self._X[rows])
        return Decisions.of(probabilities, getattr(fitted, "threshold_", None))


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
    later: np.ndarray | float = 0.0  # how far the audit stands for each row that was chosen since
    copies: float = 1.0  # how often the table holds a scored row, on average

    def distinct(self, n_rows: float) -> int:
        """Copies are right or wrong together, so an interval must take them for one row."""
        return ceil(round(n_rows) / self.copies)

    @cached_property
    def right(self) -> np.ndarray:
        return self.held_out.agree_with(self.given)

    @cached_property
    def accuracy(self) -> Proportion | None:
        """With several labels a row, the share of rows in which all are right."""
        if not self.scored.any():
            return None
        if not (self.n_others and (n_later := float(np.sum(self.later)))):
            return self._proportion(self.right[self.scored], self.n_others)
        # The audit was drawn from the rows that were chosen since as well, and those are known.
        both = self._proportion(self.right[self.scored], self.n_others + n_later)
        known = float(np.sum(self.later * self.right))
        return both.scaled(1 + n_later / self.n_others, -known / self.n_others)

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
        others = self.n_others * tried / max(self.scored.sum(), 1)
        return self._proportion(np.arange(tried) < right, others) if tried else None

    def _proportion(self, right: np.ndarray, n_others: float) -> Proportion:
        return Proportion.of(right, self.distinct(n_others), _TAIL)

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
        if self.held_out.multilabel:  # Even its surest rows often have one label wrong.
            return _SURE_OF_ONE
        anchors = np.argsort(-self.held_out.confidence)[: int(_ANCHORS * len(self.rows))]
        count = round(np.count_nonzero(~self.right[anchors]) / _ANCHORS)
        doubts = np.sort(self.held_out.doubt(self.given))[::-1]
        return float(doubts[:count].min(initial=_SURE))


class Design(NamedTuple):
    """How the rows came to be labelled. The first three are masks."""

    audit: np.ndarray
    recent: np.ndarray  # the last round's suggested rows
    population: np.ndarray  # the unlabelled rows that the audit stands for, or a sample of them
    n_population: int
    later: np.ndarray | None = None  # from `since_audit`, where the order of the rows is known


def evaluate(
    model: Any,
    X: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    design: Design,
    final: Decisions,
    seed: int,
    with_curve: bool = True,
) -> Evaluation:
    """`final` is what the model, fitted on all labels, says of the unlabelled rows of X.

    Without `with_curve`, it spares the fits that only say whether to go on.
    """
    rng, labelled = np.random.default_rng(seed), is_labelled(y)
    rows = np.flatnonzero(labelled)
    group, given = copy_groups(X, labelled)[rows], indicator(y[rows], len(counts))
    distinct = (given[~pd.Index(group).duplicated()] > 0).sum(axis=0)
    # No class to mistake, or none to find again.
    if distinct.max() < 2 or (np.count_nonzero(distinct) < 2 and not final.multilabel):
        return Evaluation(counts, rows[:0], given[:0], final.take(rows[:0]), np.empty(0, bool))
    audited = bool(design.audit[rows].any())
    scored = design.audit[rows] if audited else labelled[rows]
    with_scored = np.isin(group, group[scored])
    scored[scored] = ~pd.Index(group[scored]).duplicated()
    split = partial(_folds, group=group, stratum=strata(y[rows]), rng=rng)
    # Apart, so that the models that are scored have every chosen label, as the final one has.
    count = _FOLDS if with_scored.sum() < MANY_LABELS else _FEWER_FOLDS
    main = split(np.flatnonzero(with_scored), count)
    folds = main + split(np.flatnonzero(~with_scored), _FEWER_FOLDS)
    hold_out = model if isinstance(model, HidesLabels) else HoldOut(model, X, y, len(counts))
    others = np.flatnonzero(design.population & audited)
    held_out, mean = _cross_validate(hold_out, rows, folds, [others] * len(main))
    found = Evaluation(
        counts, rows, given, held_out, scored, audited, design.n_population * audited
    )
    later = 0.0 if design.later is None else design.later[rows]
    found = replace(found, later=later, copies=float(with_scored.sum() / scored.sum()))
    found = replace(found, shares=_shares(found, mean) if mean else None)
    assert found.accuracy
    found = replace(found, curve=[(len(rows), found.accuracy.share)])
    if labelled.all() or len(rows) >= MANY_LABELS or not with_curve:
        return found
    quarters, recent = split(np.arange(len(rows)), 4), rows[design.recent[rows]]
    return _with_learning_curve(found, hold_out, quarters, recent, np.flatnonzero(~labelled), final)


def _shares(found: Evaluation, mean: MeanPrediction) -> Estimate:
    """Of the unlabelled rows. The audit also stands for the rows that were chosen since."""
    later, p = np.broadcast_to(found.later, len(found.rows)), found.held_out.probabilities
    n, n_all = found.n_others, found.n_others + later.sum()
    both = MeanPrediction(
        (n * mean.probability + later @ p) / n_all,
        (n * mean.bernoulli_variance + later @ (p * (1 - p))) / n_all,
        found.distinct(mean.n_rows + later.sum()),
    )
    audit = found.given[found.scored], p[found.scored]
    shares = corrected_shares(*audit, both, found.distinct(n_all))
    known = later @ (found.given > 0)
    return Estimate(*(((one * n_all - known) / n).clip(0, 1) for one in shares))


def _cross_validate(
    hold_out: HidesLabels, rows: np.ndarray, folds: list[np.ndarray], others: list[np.ndarray]
) -> tuple[Decisions, MeanPrediction | None]:
    """The first folds' models also predict the `others`."""
    extra = zip_longest(folds, others, fillvalue=rows[:0])
    trials = [(rows[fold], np.concatenate([rows[fold], also])) for fold, also in extra]
    parts, means = [], []
    for found, fold in zip(hold_out.without_labels(trials, "Cross-validating"), folds):
        parts.append(found.take(np.arange(len(fold))))
        if len(p := found.probabilities[len(fold) :].astype(float)):
            means.append([p.mean(axis=0), (p * (1 - p)).mean(axis=0)])
    probabilities, chosen, multilabel = zip(*parts)
    joined = Decisions(np.vstack(probabilities), np.vstack(chosen), multilabel[0])
    mean = MeanPrediction(*np.mean(means, axis=0), n_rows=len(others[0])) if means else None  # type: ignore[misc]
    return joined.take(np.argsort(np.concatenate(folds))), mean


def _folds(
    rows: np.ndarray, count: int, group: np.ndarray, stratum: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """At most `count` parts of the `rows`. Each has a share of every stratum, and whole groups."""
    _, first, inverse = np.unique(group[rows], return_index=True, return_inverse=True)
    order = rng.permutation(len(first))
    order = order[np.argsort(stratum[rows[first]][order], kind="stable")]
    fold = (np.argsort(order) % count)[inverse]
    return [rows[fold == number] for number in range(min(count, len(first)))]


def _with_learning_curve(
    found: Evaluation,
    hold_out: HidesLabels,
    quarters: list[np.ndarray],
    recent: np.ndarray,
    blank: np.ndarray,
    final: Decisions,
) -> Evaluation:
    """Adds the accuracy with a quarter and half of the labels, and what the last round changed."""
    rows, trials, tests = found.rows, [], []
    for shown in [quarters[:1], quarters[::2], quarters[1::2]] if len(quarters) == 4 else []:
        hidden = np.delete(np.arange(len(rows)), np.concatenate(shown))
        has_enough = len(shown) * len(quarters[-1]) >= 2 * np.count_nonzero(found.counts)
        if has_enough and len(tested := hidden[found.scored[hidden]]):
            trials.append((rows[hidden], rows[tested]))
            tests.append((len(rows) * len(shown) // 4, tested))
    has_round = 0 < len(recent) < len(rows)
    said = list(
        hold_out.without_labels(trials + [(recent, blank)] * has_round, "Trying fewer labels")
    )
    right: dict[int, list[bool]] = {}
    for (count, tested), one in zip(tests, said):
        right.setdefault(count, []).extend(one.agree_with(found.given[tested]))
    curve = [*((count, float(np.mean(own))) for count, own in right.items()), *found.curve]
    changed = float(1 - said[-1].agree_with(final.chosen).mean()) if has_round else 0
    return replace(
        found, curve=curve, changed=LastRound(len(recent), changed) if has_round else None
    )
