"""What callers may ask of any fitted model, whatever its method."""

from typing import NamedTuple, Protocol

import numpy as np


class Verdicts(NamedTuple):
    unit: np.ndarray  # each row's leaf or, for a classifier, its class number
    oddness: np.ndarray  # how far out it lies, or how unsure the classifier is


class Judge(Protocol):
    """A clusterer's `Grouping` or a classifier's `Labelling`. It takes arrays of features."""

    @property
    def method(self) -> str:
        """The estimator's name."""

    @property
    def prototypes(self) -> np.ndarray: ...

    @property
    def unit_groups(self) -> np.ndarray:
        """The cluster of each leaf, or the number of each class."""

    def verdicts(self, X: np.ndarray) -> Verdicts: ...


def group_sizes(model: Judge, sizes: np.ndarray) -> list[int]:
    """The rows of each cluster or class, from those of each unit. Units past the last are noise."""
    return np.bincount(model.unit_groups, sizes[: len(model.unit_groups)]).astype(int).tolist()
