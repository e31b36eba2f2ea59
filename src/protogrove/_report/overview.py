"""All features in two dimensions, twice: on principal components, and on a map of neighbors."""

import numpy as np

from .._geometry.layout import Layout
from .._geometry.neighbors import nearest_others
from .._geometry.projection import Projection
from .._kernels.frame import Frame
from .columns import rounded
from .sample import Sample

_NEIGHBORS = 10
_WORTH_A_MAP = 0.05  # of the rows' neighbors. Short of that, axes that mean something are better.


class Overview:
    def __init__(self, sample: Sample) -> None:
        self.projection = _projection(sample.X[sample.fair])
        self._flat = self.projection(sample.X)
        # Up to two features are a picture as they are.
        self._layout = Layout.of(sample.X) if sample.X.shape[1] > 2 else None

    def rows(self) -> list[list[float | None]]:
        """The two components, and then the map's two directions."""
        layout = self._layout
        return _listed(self._flat, layout.points[layout.places]) if layout else []

    def others(self, X: np.ndarray) -> list[list[float | None]]:
        """The same for points that are no rows, such as prototypes."""
        return _listed(self.projection(X), self._layout(X)) if self._layout else []

    def needs_map(self, groups: np.ndarray) -> bool:
        """Whether the components mix the rows' groups noticeably more than the map does."""
        if self._layout is None:
            return False
        rows = np.unique(self._layout.places, return_index=True)[1]
        if len(rows) <= _NEIGHBORS:
            return False
        flat, mapped = (_mixing(P, groups[rows]) for P in (self._flat[rows], self._layout.points))
        return flat - mapped > _WORTH_A_MAP


def _projection(X: np.ndarray) -> Projection:
    """Made without the wildest rows, each of which could claim an axis for itself."""
    distance = np.linalg.norm(X - np.median(X, axis=0), axis=1)
    return Projection.of(X[distance <= 3 * np.quantile(distance, 0.95)])


def _listed(flat: np.ndarray, mapped: np.ndarray) -> list[list[float | None]]:
    return [*(rounded(axis, 4) for axis in flat.T), *mapped.T.round(2).tolist()]


def _mixing(points: np.ndarray, groups: np.ndarray) -> float:
    neighbors = nearest_others(Frame.around(points).enter(points), _NEIGHBORS).prototype
    return float(np.mean(groups[neighbors] != groups[:, None]))
