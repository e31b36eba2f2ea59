"""The region that the training rows occupy, and how far a new row lies outside it."""

from typing import Annotated, Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from ..._core.records import ABOVE_ZERO, Floats, Integers, Record, Value, between, require
from ..view import ByRow
from .graph import MIN_CLUSTER_ROWS, Cells
from .preprocessing import dense, is_wide

INLIER_SHARE = 0.99  # of the training rows, which lie within the threshold
MIN_THRESHOLD = 1.2  # in radii
MIN_RADIUS = 0.05  # as a share of the radius of all rows, for cells that hold only copies


class Support(Record):
    """A ball around the mean of each cell of rows. Distances are measured in `unit`s."""

    means: Annotated[np.ndarray, Floats("landmarks", "features", key="landmarks")]
    unit: Annotated[np.ndarray, Floats("features", least=ABOVE_ZERO)]
    radius: Annotated[np.ndarray, Floats("landmarks", least=ABOVE_ZERO)]
    has_label: Annotated[np.ndarray, Integers("landmarks", key="reached")]  # in its cluster
    threshold: Annotated[float, Value(between(MIN_THRESHOLD, 1e300), key="edge")]  # in radii

    def check(self) -> None:
        require(self.has_label.any(), "no label has reached any landmark")

    @classmethod
    def of(cls, X: Any, unit: np.ndarray, labelled: np.ndarray, cells: Cells) -> Self:
        """From dense or sparse rows."""
        cell, size = cells.cell, np.bincount(cells.cell)
        means = dense(cells.members @ X) / size[:, None]
        distance = np.sqrt(_Distances(means, unit).squared(X))
        own = np.arange(len(cell)), cell
        distance[own] *= (size / np.maximum(size - 1, 1))[cell]  # to the mean of the other rows
        local = np.array([np.median(distance[cell == c, c]) for c in range(len(size))])
        least = MIN_RADIUS * np.median(distance) or 1.0
        radius = np.sqrt(np.maximum(local, least) * max(np.median(distance[own]), least))
        has_label = cells.has_label(labelled)
        # The mean of a row or two would disclose them.
        kept = size >= min(MIN_CLUSTER_ROWS, size[has_label].max())
        threshold = np.quantile((distance / radius)[:, kept].min(axis=1), INLIER_SHARE)
        return cls(
            means=means[kept],
            unit=unit,
            radius=radius[kept],
            has_label=has_label[kept].astype(np.intp),
            threshold=max(float(threshold), MIN_THRESHOLD),
        )

    def novelty(self) -> ByRow:
        """The function from rows to their distance from the training rows, 1 at the threshold."""
        return _Distances(self.means, self.unit, self.radius * self.threshold).least

    def familiarity(self) -> ByRow:
        """The function that is 1 within the clusters that have a label, and falls to 0 outside."""
        kept, limit = self.has_label > 0, self.threshold
        radii = _Distances(self.means[kept], self.unit, self.radius[kept]).least
        return lambda X: (1 + ((radii(X) - limit) / (limit - 1)).clip(0, 20)) ** -3


class _Distances:
    """Distances from dense or sparse rows to points, each in its own radius."""

    def __init__(self, points: np.ndarray, unit: np.ndarray, radius: Any = 1.0) -> None:
        # Dense rows are moved to the origin first, or a large offset would cancel all digits.
        self.origin, self.unit, self.radius = points[0] / unit, unit, radius
        self.columns = np.ascontiguousarray((points / unit - self.origin).T)
        self.lengths, self.shift = (self.columns**2).sum(axis=0), self.origin @ self.columns

    def squared(self, X: Any) -> np.ndarray:
        if issparse(X) and is_wide(X):
            X = csr_array(X.multiply(1 / self.unit))
            lengths = X.multiply(X).sum(axis=1) - 2 * (X @ self.origin) + self.origin @ self.origin
            products = X @ self.columns - self.shift
        else:
            X = (dense(X) / self.unit - self.origin).clip(-1e100, 1e100)
            lengths, products = np.einsum("ij,ij->i", X, X), X @ self.columns
        return (self.lengths - 2 * products + lengths[:, None]).clip(min=0) / self.radius**2

    def least(self, X: Any) -> np.ndarray:
        return np.sqrt(self.squared(X).min(axis=1))
