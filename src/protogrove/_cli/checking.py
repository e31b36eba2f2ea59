"""How far to trust a classifier: hide some labels, and see whether it finds them again."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._progress import track
from .._rows import Block, subset
from .._tables.names import listed
from .._tables.target import Target

_FOLDS = 5
_MANY_LABELS, _FOLDS_FOR_MANY = 10_000, 3
_UNLABELLED_ROWS = 20_000  # More would slow the folds, and teach them little.
_ENOUGH, _ENOUGH_A_CLASS = 30, 5
_SURE = 0.9


@dataclass(frozen=True)
class Check:
    rows: pd.DataFrame  # given, predicted and confidence, for each row whose label was hidden
    target: Target

    @property
    def right(self) -> pd.Series:
        return self.rows["given"] == self.rows["predicted"]

    @property
    def accuracy(self) -> float | None:
        return float(self.right.mean()) if len(self.rows) else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        count, right, z = len(self.rows), int(self.right.sum()), 1.96
        middle, half = right + z**2 / 2, z * sqrt(right * (count - right) / count + z**2 / 4)
        return max((middle - half) / (count + z**2), 0), min((middle + half) / (count + z**2), 1)

    @property
    def doubt(self) -> str | None:
        """Why there are too few labels to trust the accuracy, if there are."""
        classes, counts = self.target.classes, self.target.counts
        if len(classes) == 1:
            return f"All labels are {str(classes[0])!r}, so every row gets it. Label other classes."
        if counts.sum() < _ENOUGH:
            cause = f"there are {counts.sum()}, and it takes about {_ENOUGH}"
        elif (rare := counts < _ENOUGH_A_CLASS).any():
            cause = (
                f"there are under {_ENOUGH_A_CLASS} of {listed(map(repr, map(str, classes[rare])))}"
            )
        else:
            return None
        return f"Too few labels to trust this: {cause}. `protogrove suggest` picks more to label."

    def suspects(self) -> pd.DataFrame:
        """The given labels that the other labels speak firmly against, the surest first."""
        # With its one or two fellows hidden too, a rare class's label would always look wrong.
        common = self.rows["given"].isin(self.target.classes[self.target.counts > 2])
        found = self.rows[~self.right & common & (self.rows["confidence"] >= _SURE)]
        return found.sort_values("confidence", ascending=False, kind="stable")

    def facts(self, place: str) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "accuracy_interval": self.interval if len(self.rows) else None,
            "too_few_labels": self.doubt is not None,
            "suspect_labels": self.suspects().round(4).reset_index(names=place).to_dict("records"),
        }


def cross_validate(model: Any, sample: Block, places: pd.Index, target: Target, seed: int) -> Check:
    """Rows keep their features while their labels are hidden, as the blank rows do."""
    rng = np.random.default_rng(seed)
    blank = np.flatnonzero(sample.labels < 0)
    labelled = rng.permutation(np.flatnonzero(sample.labels >= 0))
    labelled = labelled[np.argsort(sample.labels[labelled], kind="stable")]  # Folds share classes.
    if len(np.unique(sample.labels[labelled])) in (1, len(labelled)):
        labelled = labelled[:0]
    X, _, y = sample.take(
        np.concatenate([labelled, blank[subset(len(blank), _UNLABELLED_ROWS, rng)]])
    )
    assert y is not None
    folds = min(_FOLDS if len(labelled) < _MANY_LABELS else _FOLDS_FOR_MANY, len(labelled))
    predicted, confidence = np.zeros(len(labelled), np.intp), np.zeros(len(labelled))
    for fold in track(range(folds), "Cross-validating", True):
        hidden, shown = np.arange(fold, len(labelled), folds), y.copy()
        shown[hidden] = -1
        fitted = clone(model).set_params(unlabeled=-1).fit(X, shown)
        probability = fitted.predict_proba(X[hidden])
        predicted[hidden] = fitted.classes_[probability.argmax(axis=1)]
        confidence[hidden] = probability.max(axis=1)
    rows = {
        "given": target.classes[y[: len(labelled)]],
        "predicted": target.classes[predicted],
        "confidence": confidence,
    }
    return Check(pd.DataFrame(rows, places[labelled]).sort_index(), target)
