"""A fitted classifier, as workflows, reports and figures see it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.view import Predictions

ByRow = Callable[[np.ndarray], np.ndarray]


class FeatureEvidence(NamedTuple):
    """What a method with a learned metric can say about the features."""

    importances: np.ndarray
    evidence: ByRow  # how much each feature of a row speaks for its class, against the rival


@dataclass(frozen=True, eq=False)
class ClassifierView:
    method: str
    prototypes: np.ndarray
    prototype_classes: np.ndarray  # as indices of `classes`
    classes: np.ndarray
    unlabeled: Any
    probabilities: ByRow
    reasons: FeatureEvidence | None = None
    novelty: ByRow | None = None  # how unlike the training rows a row is, with 1 at their edge
    threshold: float | None = None  # with several labels a row: above it, a label is predicted

    @property
    def multilabel(self) -> bool:
        """If so, `probabilities` has one for each label, and `predict` gives the likeliest."""
        return self.threshold is not None

    @property
    def leaf_groups(self) -> np.ndarray:
        return np.arange(len(self.classes))

    def predict(self, X: np.ndarray, given: np.ndarray | None = None) -> Predictions:
        """A `given` class number stands, with the model's probability for it. -1 is none."""
        probabilities = self.probabilities(X)
        code = probabilities.argmax(axis=1)
        if given is not None:
            code = np.where(given >= 0, given, code)
        return Predictions(code, 1 - probabilities[np.arange(len(X)), code], np.zeros(len(X), bool))
