"""A fitted classifier, as commands, reports and figures see it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.judge import Verdicts

ByRow = Callable[[np.ndarray], np.ndarray]


class Reasons(NamedTuple):
    """What a method with a learned metric can say about the features."""

    importances: np.ndarray
    evidence: ByRow  # how much each feature of a row speaks for its class, against the rival


@dataclass(frozen=True, eq=False)
class Labelling:
    method: str
    prototypes: np.ndarray
    prototype_classes: np.ndarray  # as places in `classes`
    classes: np.ndarray
    unlabeled: Any
    probabilities: ByRow
    reasons: Reasons | None = None
    novelty: ByRow | None = None  # how unlike the training rows a row is, with 1 at their edge

    @property
    def unit_groups(self) -> np.ndarray:
        return np.arange(len(self.classes))

    def verdicts(self, X: np.ndarray) -> Verdicts:
        probabilities = self.probabilities(X)
        return Verdicts(probabilities.argmax(axis=1), 1 - probabilities.max(axis=1))
