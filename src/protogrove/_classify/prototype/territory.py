"""Where the training rows lie, and which of those places a label has reached."""

from typing import Annotated, Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.sparse.csgraph import connected_components

from ..._core.fields import ABOVE_ZERO, Floats, Integers, Value, between, require
from ..._core.records import Record
from .cloud import Cloud
from .covering import cover

_USUAL = 0.99  # This share of the training rows lies within the edge.
_LEAST_EDGE = 1.2  # in radii
_LEAST_RADIUS = 0.05  # as a share of the radius of all rows, for cells that hold only copies
_LEAST_ROWS = 3  # in a cell with a landmark. Fewer are strays, and the model keeps no rows.
_BRIDGE = 0.02  # Two cells are joined if this share of the smaller one's links leads to the other.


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
    def of(
        cls, X: Any, unit: np.ndarray, labelled: np.ndarray, cloud: Cloud, rng: np.random.Generator
    ) -> Self:
        """From dense or sparse rows, and their cloud."""
        cell = cells(cloud, rng)
        size, members = np.bincount(cell), _members(cell)
        landmarks = _dense(members @ X) / size[:, None]
        distance = _distances(X, landmarks, unit)
        # A row has drawn its own landmark towards it, which a new row has not.
        own = np.arange(len(cell)), cell
        distance[own] *= (size / np.maximum(size - 1, 1))[cell]
        local = np.array([np.median(distance[cell == c, c]) for c in range(len(size))])
        least = _LEAST_RADIUS * np.median(distance) or 1.0
        radius = np.sqrt(np.maximum(local, least) * max(np.median(distance[own]), least))
        group = groups(cloud, cell)
        has_label = np.isin(group, group[cell[labelled]])
        kept = size >= min(_LEAST_ROWS, size[has_label].max())
        edge = np.quantile((distance / radius)[:, kept].min(axis=1), _USUAL)
        return cls(
            landmarks=landmarks[kept],
            unit=unit,
            radius=radius[kept],
            reached=has_label[kept].astype(np.intp),
            edge=max(float(edge), _LEAST_EDGE),
        )

    def novelty(self, X: Any) -> np.ndarray:
        """The distance to the training rows, with 1 at their edge."""
        return self._radii(X, slice(None)) / self.edge

    def familiarity(self, X: Any) -> np.ndarray:
        """1 within the edge of the groups that have a label, and falling towards 0 beyond it."""
        beyond = (self._radii(X, self.reached > 0) - self.edge) / (self.edge - 1)
        return (1 + beyond.clip(0, 20)) ** -3

    def _radii(self, X: Any, which: np.ndarray | slice) -> np.ndarray:
        return (_distances(X, self.landmarks[which], self.unit) / self.radius[which]).min(axis=1)


def cells(cloud: Cloud, rng: np.random.Generator) -> np.ndarray:
    """Each row's cell, of about the root of the rows. None is empty."""
    owner = cover(cloud.points, int(np.sqrt(len(cloud.points))), rng, steps=3).owner
    return np.unique(owner, return_inverse=True)[1]


def groups(cloud: Cloud, cell: np.ndarray) -> np.ndarray:
    """Each cell's clear group: the cells that the graph joins, leaving out its stray links."""
    members = _members(cell)
    links = (members @ cloud.graph @ members.T).toarray()
    volume = links.sum(axis=1)
    joined = links > _BRIDGE * np.minimum.outer(volume, volume)
    return connected_components(csr_array(joined), directed=False)[1]


def _members(cell: np.ndarray) -> csr_array:
    return csr_array((np.ones(len(cell)), (cell, np.arange(len(cell)))))


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if issparse(X) else X


def _distances(X: Any, points: np.ndarray, unit: np.ndarray) -> np.ndarray:
    if issparse(X):
        X, points = csr_array(X.multiply(1 / unit)), points / unit
        lengths = X.multiply(X).sum(axis=1)
    else:
        X, points = ((X - points[0]) / unit).clip(-1e100, 1e100), (points - points[0]) / unit
        lengths = np.einsum("ij,ij->i", X, X)
    squared = X @ (-2 * points.T) + lengths[:, None] + (points**2).sum(axis=1)
    return np.sqrt(squared.clip(min=0))
