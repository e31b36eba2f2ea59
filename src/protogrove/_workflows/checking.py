"""How far to trust a classifier: hide some labels, and see whether it finds them again."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._core.progress import track
from .._rows.sampling import subset
from .._rows.source import Block
from .._tables.names import listed
from .._tables.target import Target
from .features import Features

_FOLDS = 5
_MANY_LABELS, _FOLDS_FOR_MANY = 10_000, 3
_UNLABELLED_ROWS = 20_000  # More would slow the folds, and teach them little.
_ENOUGH, _ENOUGH_A_CLASS = 30, 5
_SURE = 0.9


@dataclass(frozen=True)
class Check:
    given: pd.Series  # the labels of the sample, by their place in the file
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


def cross_validate(model: Any, features: Features, target: Target, seed: int) -> Check:
    """Check the model on the survey's sample."""
    cells, usable, sample = features.of(features.survey.rows)
    places, rng = cells.index[usable], np.random.default_rng(seed)
    labelled, blank = np.flatnonzero(sample.labels >= 0), np.flatnonzero(sample.labels < 0)
    if not len(labelled):
        raise ValueError(
            f"No row has both features and a label in {target.name!r}. `protogrove suggest` says "
            "which rows to label first."
        )
    given = pd.Series(target.classes[sample.labels[labelled]], places[labelled])
    # In the order of the classes, so that every fold gets its share of each.
    tried = rng.permutation(labelled)
    tried = tried[np.argsort(sample.labels[tried], kind="stable")]
    if given.nunique() in (1, len(given)):  # There is no class to mistake, or none to find again.
        tried = tried[:0]
    sample = sample.take(np.concatenate([tried, blank[subset(len(blank), _UNLABELLED_ROWS, rng)]]))
    predicted, confidence = _guesses(model, sample, len(tried))
    rows = {
        "given": target.classes[sample.labels[: len(tried)]],
        "predicted": target.classes[predicted],
        "confidence": confidence,
    }
    return Check(given, pd.DataFrame(rows, places[tried]).sort_index(), target)


def _guesses(model: Any, sample: Block, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The class of each of the first `count` rows, with its probability, while its label is hidden.

    The rows themselves stay in training, as the table's blank rows do.
    """
    folds = min(_FOLDS if count < _MANY_LABELS else _FOLDS_FOR_MANY, count)
    predicted, confidence = np.zeros(count, np.intp), np.zeros(count)
    for fold in track(range(folds), "Cross-validating"):
        hidden, shown = np.arange(fold, count, folds), sample.labels.copy()
        shown[hidden] = -1
        fitted = clone(model).set_params(unlabeled=-1).fit(sample.X, shown)
        probability = fitted.predict_proba(sample.X[hidden])
        predicted[hidden] = fitted.classes_[probability.argmax(axis=1)]
        confidence[hidden] = probability.max(axis=1)
    return predicted, confidence
