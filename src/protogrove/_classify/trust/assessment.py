"""How accurate a model is on the rows with no label, and whether more labels would help."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._core.wording import share
from .accuracy import Accuracy
from .hiding import MANY_LABELS, cross_validated, guessed, with_fewer_labels

ENOUGH, ENOUGH_A_CLASS = 30, 5
_SURE = 0.9  # of another class, for a label to look wrong
_SETTLED = 0.02  # of accuracy, or of the predictions: a round that moves less changed little
_NAMED = 5


class Changed(NamedTuple):
    labels: int  # that the last round added
    share: float  # of the predictions that they changed


@dataclass(frozen=True, eq=False)
class Assessment:
    """The arrays have a cell for each labelled row, in order, or none if nothing can be tested."""

    counts: np.ndarray  # the labels of each class
    rows: np.ndarray
    given: np.ndarray
    predicted: np.ndarray  # while the row's own label was hidden
    confidence: np.ndarray
    judges: np.ndarray  # which rows the figures come from: the audit rows, or else all
    audited: bool
    accuracy: Accuracy | None = None
    curve: Sequence[tuple[int, float]] = ()  # accuracy by number of labels
    changed: Changed | None = None

    @property
    def right(self) -> np.ndarray:
        return self.given == self.predicted

    @property
    def recall(self) -> tuple[np.ndarray, np.ndarray]:
        """For each class, how many of its judged rows were found, and out of how many."""
        found, tried = self.given[self.judges & self.right], self.given[self.judges]
        return np.bincount(found, None, len(self.counts)), np.bincount(
            tried, None, len(self.counts)
        )

    @property
    def largest_share(self) -> float:
        """The accuracy of always naming the commonest class."""
        return float(self.recall[1].max() / self.judges.sum())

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

    def advice(self, classes: Sequence[Any], n_unreached: int = 0) -> str:
        """One sentence on whether to stop. `n_unreached` counts the clusters with no label."""
        if len(self.counts) == 1:
            return f"All labels are {str(classes[0])!r}, so every row gets it: label other classes."
        if n_unreached:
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


def assess(
    model: Any,
    X: np.ndarray,
    y: np.ndarray,
    audit: np.ndarray,
    recent: np.ndarray,
    seed: int,
    n_blank: int | None = None,
) -> Assessment:
    """`y` has class numbers, or -1. The masks mark the rows drawn by lot, and the last round's.

    `n_blank` is the number of rows with no label, where X holds only a sample of them.
    """
    rng, rows, blank = np.random.default_rng(seed), np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    counts = np.bincount(y[rows])
    if np.count_nonzero(counts) in (1, len(rows)):  # No class to mistake, or none to find again.
        none = rows[:0]
        return Assessment(counts, none, none, none, np.empty(0), np.empty(0, bool), False)
    audited = bool(audit[rows].any())
    judges = audit[rows] if audited else np.ones(len(rows), bool)
    predicted, confidence = np.zeros(len(rows), np.intp), np.zeros(len(rows))
    # Apart, so that the models that are judged have every chosen label, as the final one has.
    for part in (judges, ~judges):
        predicted[part], confidence[part] = cross_validated(model, X, y, rows[part], rng)
    others = (len(blank) if n_blank is None else n_blank) if audited else 0
    accuracy = Accuracy.of((predicted == y[rows])[judges], others)
    by_hand = len(blank) and len(rows) < MANY_LABELS  # Otherwise nobody asks whether to go on.
    curve = with_fewer_labels(model, X, y, rows[judges], rng) if by_hand else []
    curve.append((len(rows), accuracy.share))
    changed = _changed(model, X, y, rows[recent[rows]], blank)
    return Assessment(
        counts, rows, y[rows], predicted, confidence, judges, audited, accuracy, curve, changed
    )


def _changed(
    model: Any, X: np.ndarray, y: np.ndarray, recent: np.ndarray, blank: np.ndarray
) -> Changed | None:
    if not (len(blank) and 0 < len(recent) < len(y) - len(blank)):
        return None
    before, now = (guessed(model, X, y, hidden, blank).predicted for hidden in (recent, recent[:0]))
    return Changed(len(recent), float((before != now).mean()))
