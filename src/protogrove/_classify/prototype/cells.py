"""A cloud cut into cells, and the clear groups that those form."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import euclidean_distances

from .cloud import Cloud
from .covering import cover

LEAST_ROWS = 3  # Fewer are strays, and no group.
_BRIDGE = 0.02  # Two cells are joined if this share of the smaller one's links leads to the other,
_GAP = 0.25  # or if less than this share of the way between their means is empty,
_BLUR = 0.1  # once this share of the cloud's radius is taken off: near copies leave small gaps.


class Cells(NamedTuple):
    cell: np.ndarray  # each row's. None is empty.
    members: csr_array  # cells by rows
    group: np.ndarray  # each cell's

    @classmethod
    def of(cls, cloud: Cloud, rng: np.random.Generator) -> Self:
        """About as many as the root of the rows."""
        count = int(np.sqrt(len(cloud.points)))
        owner = cover(cloud.points, count, rng, steps=3).owner
        # A small island must not share a cell with the shore.
        island = connected_components(cloud.graph, directed=False)[1]
        is_small = np.bincount(island)[island] < count / 2
        island[is_small] = np.bincount(island).argmax()
        cell = np.unique(island * count + owner, return_inverse=True)[1]
        members = csr_array((np.ones(len(cell)), (cell, np.arange(len(cell)))))
        links = (members @ cloud.graph @ members.T).toarray()
        volume = links.sum(axis=1)
        joined = links > _BRIDGE * np.minimum.outer(volume, volume)
        joined |= _touch(cloud.points, cell, members)
        return cls(cell, members, connected_components(csr_array(joined), directed=False)[1])

    def reached(self, labelled: np.ndarray) -> np.ndarray:
        """For each cell, whether its group holds a labelled row."""
        return np.isin(self.group, self.group[self.cell[labelled]])


def _touch(X: np.ndarray, cell: np.ndarray, members: csr_array) -> np.ndarray:
    """For each two cells, whether their rows leave little of the way between their means empty."""
    means = members @ X / np.bincount(cell)[:, None]
    squared = euclidean_distances(X, means, squared=True)
    lead = squared - squared[np.arange(len(X)), cell, None]
    least = np.array([lead[cell == own].min(axis=0) for own in range(len(means))])
    way = euclidean_distances(means) + 1e-9
    return (least + least.T) / (2 * way) < _GAP * way + _BLUR * np.sqrt(X.var(axis=0).sum())
