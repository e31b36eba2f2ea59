"""Where the training rows lie, and which of those places a label has reached."""

from typing import Annotated, Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from ..._core.records import ABOVE_ZERO, Floats, Integers, Record, Value, between, require
from ..view import ByRow
from .cells import LEAST_ROWS, Cells
from .narrowing import dense, is_wide

_USUAL = 0.99  # This share of the training rows lies within the edge.
_LEAST_EDGE = 1.2  # in radii
_LEAST_RADIUS = 0.05  # as a share of the radius of all rows, for cells that hold only copies


class Territory(Record):
    """A landmark at the mean of each cell of rows. Distances are measured in `unit`s."""

    landmarks: Annotated[np.ndarray, Floats("landmarks", "features")]
    unit: Annotated[np.ndarray, Floats("features", least=ABOVE_ZERO)]
    radius: Annotated[np.ndarray, Floats("landmarks", least=ABOVE_ZERO)]
    reached: Annotated[np.ndarray, Integers("landmarks")]  # 1 where a label is in the same group
    edge: Annotated[float, Value(between(_LEAST_EDGE, 1e300))]  # in radii

    def check(self) -> None:
        require(self.reached.any(), "no label has reached any landmark")

    @classmethod
    def of(cls, X: Any, unit: np.ndarray, labelled: np.ndarray, cells: Cells) -> Self:
        """From dense or sparse rows."""
        cell, size = cells.cell, np.bincount(cells.cell)
        landmarks = dense(cells.members @ X) / size[:, None]
        distance = np.sqrt(_Ruler(landmarks, unit).squared(X))
        # A row has drawn its own landmark towards it, which a new row has not.
        own = np.arange(len(cell)), cell
        distance[own] *= (size / np.maximum(size - 1, 1))[cell]
        local = np.array([np.median(distance[cell == c, c]) for c in range(len(size))])
        least = _LEAST_RADIUS * np.median(distance) or 1.0
        radius = np.sqrt(np.maximum(local, least) * max(np.median(distance[own]), least))
        has_label = cells.reached(labelled)
        # A landmark for a row or two would keep them in the model.
        kept = size >= min(LEAST_ROWS, size[has_label].max())
        edge = np.quantile((distance / radius)[:, kept].min(axis=1), _USUAL)
        return cls(
            landmarks=landmarks[kept],
            unit=unit,
            radius=radius[kept],
            reached=has_label[kept].astype(np.intp),
            edge=max(float(edge), _LEAST_EDGE),
        )

    def novelty(self) -> ByRow:
        """The function from rows to their distance from the training rows, 1 at their edge."""
        return _Ruler(self.landmarks, self.unit, self.radius * self.edge).least

    def familiarity(self) -> ByRow:
        """The function that is 1 within the edge of the groups with a label, and falls beyond."""
        reached, edge = self.reached > 0, self.edge
        radii = _Ruler(self.landmarks[reached], self.unit, self.radius[reached]).least
        return lambda X: (1 + ((radii(X) - edge) / (edge - 1)).clip(0, 20)) ** -3


class _Ruler:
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
