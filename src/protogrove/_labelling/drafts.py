"""Drafts, which are labels that nobody has checked: which look wrong, and how many are.

A row's class is inferred in two steps. Learners that never saw the row say which class its features
suggest, and that is weighed against its draft by the rate of errors that best explains all drafts.
A logistic regression on the checked rows then corrects the result, which lets it learn errors that
go with the features or with the drafted class.

Drafts and labels are class numbers, with -1 for none.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, softmax

from .._core.errors import Message, Option
from .._core.progress import track, track_in_threads
from .._core.wording import counted, share
from .._rows.threads import serial_blas
from .evaluation import Decisions, Design
from .intervals import Proportion
from .learners import Features

_FOLDS = 5
# Normal priors, as a mean and a standard deviation: of the log-odds that a draft is wrong, and of
# each learner's weight. The former is narrow, since errors that follow the features look like none.
_ERROR_PRIOR, _WEIGHT_PRIOR = (logit(0.15), 0.15), (0.0, 10.0)
# Standard deviations of the corrections to the weights of the learners and of the draft, and of the
# coefficients of the features and of the drafted class.
_OF_EVIDENCE, _OF_FEATURES, _OF_CLASS = np.array([0.2, 1.0]), 2.0, 0.5
_MOST_CONFUSIONS = 10


class DraftModel:
    """The probability of each class for each row of one table.

    The labels of `audit` rows enter only the second step, so that they can be hidden wholly.
    """

    def __init__(
        self,
        features: Features,
        drafts: np.ndarray,
        y: np.ndarray,
        audit: np.ndarray,
        n_classes: int,
        seed: int,
    ) -> None:
        self.drafts, self.y = drafts, y
        drafted = (drafts[:, None] == np.arange(n_classes)).astype(np.float32)
        scores = _out_of_fold(features, np.where((y >= 0) & ~audit, y, drafts), n_classes, seed)
        with serial_blas():
            weights, draft_weight = _calibrate(scores[:, drafts >= 0], drafts[drafts >= 0])
            self._evidence = np.stack([log_softmax(np.tensordot(weights, scores, 1), 1), drafted])
        self._weights = np.array([1, draft_weight])
        self._inputs = np.hstack([_OF_FEATURES * features.dense, _OF_CLASS * drafted])

    def probabilities(self, hidden: Any = ()) -> np.ndarray:
        """Of all rows, learned from all labels but those of the `hidden` rows."""
        checked = np.setdiff1d(np.flatnonzero(self.y >= 0), hidden).astype(np.intp)
        n_classes = self._evidence.shape[2]
        truth = self.y[checked, None] == np.arange(n_classes)
        evidence, inputs = self._evidence[:, checked], self._inputs[checked].astype(float)

        def logits(theta: np.ndarray, evidence: np.ndarray, inputs: np.ndarray) -> np.ndarray:
            weighed = np.tensordot(self._weights + _OF_EVIDENCE * theta[:2], evidence, 1)
            return weighed + inputs @ theta[2:].reshape(-1, n_classes)

        def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(logits(theta, evidence, inputs), 1)
            error = np.exp(log_p) - truth
            slopes = _OF_EVIDENCE * (evidence * error).sum(axis=(1, 2)), (inputs.T @ error).ravel()
            return theta @ theta / 2 - log_p[truth].sum(), theta + np.concatenate(slopes)

        theta = np.zeros(2 + inputs.shape[1] * n_classes)
        with serial_blas():
            if len(checked):
                theta = minimize(loss, theta, jac=True, method="L-BFGS-B", tol=1e-5).x
            return softmax(logits(theta, self._evidence, self._inputs), 1)

    def without_labels(
        self, trials: list[tuple[np.ndarray, np.ndarray]], what: str
    ) -> Iterator[Decisions]:
        """Each trial has the rows whose labels are hidden, and the rows to predict."""
        for hidden, rows in track(trials, what, total=len(trials)):
            yield Decisions.of(self.probabilities(hidden)[rows], None)


def most_doubtful(
    probabilities: np.ndarray, drafts: np.ndarray, free: np.ndarray, count: int
) -> np.ndarray:
    """The indices of at most `count` of the `free` rows, the likeliest to be wrong first.

    A row with no draft goes by its prediction.
    """
    rows = np.flatnonzero(free)
    said = np.where(drafts[rows] < 0, probabilities[rows].argmax(axis=1), drafts[rows])
    return rows[np.argsort(probabilities[rows, said], kind="stable")[:count]]


def _out_of_fold(features: Features, y: np.ndarray, n_classes: int, seed: int) -> np.ndarray:
    """Each learner's score for each row and class."""
    fold = np.random.default_rng(seed).permutation(len(y)) % _FOLDS
    scores = np.zeros((1 + features.suits_forest, len(y), n_classes))

    def score(number: int) -> None:
        train, test = np.flatnonzero((fold != number) & (y >= 0)), np.flatnonzero(fold == number)
        if not (len(train) and len(test)):
            return
        ridge = features.ridge(train, y[train, None] == np.arange(n_classes))
        scores[0, test] = ridge.predict(features.linear[test]).reshape(len(test), -1)
        if features.suits_forest:
            forest = features.forest(train, y[train], seed)
            scores[1][np.ix_(test, forest.classes_)] = forest.predict_proba(features.dense[test])

    with serial_blas():
        list(track_in_threads(score, list(range(_FOLDS)), "Learning from the drafts", None))
    return scores


def _calibrate(scores: np.ndarray, drafts: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights of the learners and of a draft, if drafts err at one rate and to any class."""
    rows, n_others = np.arange(len(drafts)), max(scores.shape[2] - 1, 1)
    mean, spread = np.array([_ERROR_PRIOR, *[_WEIGHT_PRIOR] * len(scores)]).T

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        rate, p = expit(theta[0]), softmax(np.tensordot(theta[1:], scores, 1), 1)
        own, z = p[rows, drafts], (theta - mean) / spread
        likelihood = (1 - rate) * own + rate * (1 - own) / n_others
        by_rate = rate * (1 - rate) * np.sum(((1 - own) / n_others - own) / likelihood)
        pull = (1 - rate - rate / n_others) * own / likelihood
        by_weight = (scores[:, rows, drafts] - (scores * p).sum(axis=2)) @ pull
        return z @ z / 2 - np.log(likelihood).sum(), z / spread - np.append(by_rate, by_weight)

    bounds = [(-10, 0), *[(0, None)] * len(scores)]
    theta = minimize(loss, np.append(mean[0], np.ones(len(scores))), jac=True, bounds=bounds).x
    return theta[1:], float(np.log(n_others) - theta[0])


class Confusion(NamedTuple):
    draft: int
    label: int
    corrected: int  # rows so far
    in_audit: Proportion | None  # of the audit rows with that draft


@dataclass(frozen=True, eq=False)
class DraftQuality:
    """What the checked labels say of the drafts. The arrays have all rows of the table."""

    column: str
    classes: np.ndarray
    drafts: np.ndarray
    y: np.ndarray
    predicted: np.ndarray
    design: Design

    @cached_property
    def accuracy(self) -> Proportion | None:
        """Of all drafts. Checked ones count as they are, and the audit stands for the others."""
        has, right = self.drafts >= 0, self._checked & ~self._wrong
        if not self._unchecked.any():
            known = float(right.sum() / max(has.sum(), 1))
            return Proportion(int(right.sum()), int(has.sum()), known, known) if has.any() else None
        if not self._audit.any():
            return None
        later = has * (0.0 if self.design.later is None else self.design.later)
        n_inside = np.sum(self._unchecked & self.design.population) + later.sum()
        outside = np.sum(self._unchecked & ~self.design.population) / has.sum()
        audit = Proportion.of(right[self._audit], round(n_inside))
        found = audit.scaled(n_inside / has.sum(), np.sum(right * (1 - later)) / has.sum())
        limits = right.sum() / has.sum(), 1 - self._wrong.sum() / has.sum()
        ends = found.low, found.high + outside, found.share + outside * audit.share
        return Proportion(audit.right, audit.tried, *np.clip(ends, *limits).tolist())

    @cached_property
    def confusions(self) -> list[Confusion]:
        """The commonest in the audit first."""
        pairs = pd.DataFrame({"draft": self.drafts, "label": self.y, "audit": self._audit})
        counts = pairs[self._wrong].groupby(["draft", "label"])["audit"].agg(["sum", "size"])
        counts = counts.sort_values(["sum", "size"], ascending=False).head(_MOST_CONFUSIONS)
        found = []
        for (draft, label), size in counts["size"].items():
            labels = self.y[self._audit & (self.drafts == draft)]
            rate = Proportion.of(labels == label) if len(labels) else None
            found.append(Confusion(draft, label, size, rate))
        return found

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.drafts[self.drafts >= 0], minlength=len(self.classes))

    @property
    def shares(self) -> np.ndarray:
        """Of each class among the drafts, uncorrected."""
        return self.counts / max(self.counts.sum(), 1)

    @property
    def n_overruled(self) -> int:
        return int(np.sum(self._unchecked & (self.predicted != self.drafts)))

    @property
    def _checked(self) -> np.ndarray:
        return (self.drafts >= 0) & (self.y >= 0)

    @property
    def _unchecked(self) -> np.ndarray:
        return (self.drafts >= 0) & (self.y < 0)

    @property
    def _wrong(self) -> np.ndarray:
        return self._checked & (self.drafts != self.y)

    @property
    def _audit(self) -> np.ndarray:
        return self._checked & self.design.audit

    def headline(self) -> tuple[str, str]:
        """The figure, and the rest of its sentence."""
        if not self.accuracy:
            return f"The accuracy of the drafts in {self.column!r} is unknown", ""
        figure, low, high = self.accuracy.percents()
        interval = f" (95% interval {low} to {high})" if self._unchecked.any() else ""
        return f"{figure} of the drafts in {self.column!r} are right", interval

    def sentences(self) -> Iterator[str]:
        for rows, how in [(self._audit, "at random"), (self._checked & ~self._audit, "by choice")]:
            if rows.any():
                wrong = int(np.sum(self._wrong & rows))
                yield (
                    f"Of {counted(rows.sum(), 'draft')} checked {how}, {wrong:,} "
                    f"{'was' if wrong == 1 else 'were'} wrong."
                )
        if self._unchecked.any():
            yield (
                f"Of the {counted(self._unchecked.sum(), 'unchecked draft')}, the prediction "
                f"overrules {self.n_overruled:,}."
            )

    def confusion_table(self) -> pd.DataFrame:
        """As text."""

        def in_audit(rate: Proportion | None) -> str:
            if not rate:
                return ""
            return "{:,} of {:,}: {} ({} to {})".format(*rate[:2], *rate.percents())

        lines = [
            [str(self.classes[draft]), str(self.classes[label]), f"{count:,}", in_audit(rate)]
            for draft, label, count, rate in self.confusions
        ]
        header = [
            "draft",
            "checked label",
            "corrected",
            "of such drafts in the audit (95% interval)",
        ]
        return pd.DataFrame(lines, columns=header).iloc[:, : 3 + int(self._audit.any())]

    @property
    def advice(self) -> str:
        if not self._unchecked.any():
            return "You can stop: every draft has been checked."
        if not self._audit.any():
            return Message(
                "Go on: only rows drawn at random tell how many drafts are wrong, and ",
                Option("audit", 100),
                " draws them.",
            )
        if not (recent := self._checked & self.design.recent).any():
            return "Go on: check the drafts that are likeliest to be wrong, which come first."
        rate = float(self._wrong[recent].mean())
        found = f"{share(rate, 1)} of the drafts in the last round were wrong"
        if rate > self._wrong[self._audit].mean():
            return f"Go on if you need more: {found}, which is more than in the audit."
        return f"You can stop: {found}, which is no more than in the audit."

    def facts(self) -> dict[str, Any]:
        accuracy, names = self.accuracy, list(map(str, self.classes))
        return {
            "column": self.column,
            "accuracy": accuracy and accuracy.share,
            "accuracy_interval": accuracy and (accuracy.low, accuracy.high),
            "checked": self._checked.sum(),
            "corrected": self._wrong.sum(),
            "overruled": self.n_overruled,
            "confusions": [
                {
                    "draft": names[draft],
                    "label": names[label],
                    "rows": count,
                    "share": rate and rate.share,
                    "interval": rate and (rate.low, rate.high),
                }
                for draft, label, count, rate in self.confusions
            ],
            "shares": dict(zip(names, self.shares)),
        }
