"""The neighbor graph, and what it tells of the density and the dimension around each row."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from .._geometry.neighbors import nearest_others
from .._kernels.graph import communities, shared_neighbors

# Chance leaves a gap as wide as log2(rows) neighbors somewhere. These many more reach across it.
SPARE_LINKS = 4
PATCH_ROWS = 60  # Links stop paying for a patch's growth at about this size; most end far smaller.
_SWEEPS = 10


class Graph(NamedTuple):
    X: np.ndarray
    linked: np.ndarray  # each row's nearest other rows, nearest first
    lengths: np.ndarray  # the distances to them
    weights: np.ndarray  # how much each link binds
    mutual: np.ndarray  # whether it is returned

    @classmethod
    def of(cls, X: np.ndarray, n_jobs: int | None) -> Self:
        """For rows in a frame. A lone row is linked to itself."""
        count = min(int(np.log2(len(X)) + SPARE_LINKS), max(len(X) // 3, 1))
        linked, squared = nearest_others(X if len(X) > 1 else X[[0, 0]], count, n_jobs)
        linked, squared = linked[: len(X)] % len(X), squared[: len(X)]
        shared, mutual = shared_neighbors(linked)
        # Jaccard's share of the two neighborhoods, each of which holds its own row too.
        both = shared + 1 + mutual
        weights = both / (2 * (count + 1) - both) / (1 + mutual)
        lengths = np.sqrt(squared, dtype=np.float64).clip(min=1e-12)
        return cls(X.astype(np.float64), linked, lengths, weights, mutual)

    def radii(self) -> np.ndarray:
        """Each row's typical distance to its neighbors: small where rows are dense."""
        return np.sqrt((self.lengths**2).mean(axis=1))

    def spreading(self) -> np.ndarray:
        """How fast distance grows with rank, at each row. Its mean is 1 / intrinsic dimension.

        This is Levina and Bickel's estimate, on the outer half of the links, which copies spare.
        """
        count = self.linked.shape[1]
        half = (count + 1) // 2
        expected = (1 / np.arange(half, count)).sum() or 1
        return np.log(self.lengths[:, -1] / self.lengths[:, half - 1]).clip(1e-3, 1) / expected

    def patches(self) -> np.ndarray:
        """For each row, its community of about a dozen rows."""
        links = self._both_ways(self.weights)
        crowding = len(self.X) / PATCH_ROWS / links.sum()
        return communities(links.indptr, links.indices, links.data, crowding, _SWEEPS)

    def settled(self, group: np.ndarray) -> np.ndarray:
        """Each row goes to the group that has most of its links, since patches straddle borders."""
        links = self._both_ways(np.ones(self.linked.shape))
        return communities(links.indptr, links.indices, links.data, 0.0, _SWEEPS, group)

    def _both_ways(self, weights: np.ndarray) -> sparse.csr_array:
        n_rows, count = self.linked.shape
        starts = np.arange(0, self.linked.size + 1, count)
        links = sparse.csr_array((weights.ravel(), self.linked.ravel(), starts), (n_rows,) * 2)
        return links + links.T

    def links_between(self, group: np.ndarray, count: int) -> np.ndarray:
        """The weight of the links between each two groups, above the diagonal."""
        cell = group[:, None] * count + group[self.linked]
        links = np.bincount(cell.ravel(), self.weights.ravel(), count**2).reshape(count, count)
        return np.triu(links + links.T, 1)
