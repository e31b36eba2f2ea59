"""A fitted model as workflows and reports see it, whatever its method."""

from typing import Annotated, NamedTuple, Protocol, Self

import numpy as np

from .records import Floats, Record, Value, between, is_count, is_texts


class Predictions(NamedTuple):
    """With an entry for each row. One with no feature has the leaf -1 and the score NaN."""

    leaf: np.ndarray  # or, for a classifier, the class number
    score: np.ndarray  # the outlier score or, for a classifier, one minus the confidence
    noise: np.ndarray  # whether it is in no cluster, though it has a nearest leaf

    @classmethod
    def none(cls, n_rows: int) -> Self:
        return cls(np.full(n_rows, -1), np.full(n_rows, np.nan), np.zeros(n_rows, bool))

    def scattered(self, usable: np.ndarray) -> "Predictions":
        """For all rows, from those for the rows that the mask marks."""
        whole = Predictions.none(len(usable))
        for target, part in zip(whole, self):
            target[usable] = part
        return whole


class ModelView(Protocol):
    """What every fitted model has. It takes arrays of features."""

    @property
    def method(self) -> str:
        """The estimator's name."""

    @property
    def prototypes(self) -> np.ndarray: ...

    @property
    def classes(self) -> np.ndarray | None:
        """None for a clusterer."""

    @property
    def leaf_groups(self) -> np.ndarray:
        """The cluster of each leaf, or the number of each class."""

    def predict(self, X: np.ndarray) -> Predictions: ...


def _are_counts(value: object) -> bool:
    return isinstance(value, list) and all(map(is_count, value))


class ModelNotes(Record):
    """What a workflow learned of a fitted model, and keeps with it."""

    # Of the table that it learned from: the rows of each cluster or class,
    sizes: Annotated[list[int] | None, Value(_are_counts)] = None
    # a blurred sample of its features, in one form or two, and the deviation of that noise,
    reference: Annotated[
        np.ndarray | None, Floats("forms", "reference rows", "features", dtype="<f4")
    ] = None
    noise: Annotated[float, Value(between(0, 1e300))] = 0.0
    # and a distance from that sample, or else from the prototypes, that `far_share` of them pass.
    reach: Annotated[float | None, Value(between(0, 1e300))] = None
    far_share: Annotated[float, Value(between(0, 1))] = 0.0
    # Of the clusters: the names that people gave them, and those made from their traits,
    names: Annotated[list[str] | None, Value(is_texts)] = None
    default_names: Annotated[list[str] | None, Value(is_texts)] = None
    # and, if they go on from an earlier model, their numbers and the first that was never used.
    numbers: Annotated[list[int] | None, Value(_are_counts)] = None
    next_number: Annotated[int | None, Value(is_count)] = None
    # Of a classifier: the accuracy that an audit supports, from this confidence up.
    accepted_accuracy: Annotated[float | None, Value(between(0, 1))] = None
    accepted_confidence: Annotated[float | None, Value(between(0, 1))] = None
