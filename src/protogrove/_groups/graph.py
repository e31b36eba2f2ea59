"""The nearest-neighbor graph, and its communities by modularity."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from .._geometry.neighbors import nearest_others
from .._kernels.graph import local_moves, shared_neighbors

# Chance leaves a gap as wide as log2(rows) neighbors somewhere. These many more reach across it.
SPARE_LINKS = 4
FEWEST_ROWS = 8  # of any group
PATCH_ROWS = 100  # Patches are the communities at a resolution of about the rows over this.
CORE_NEIGHBORS = 4  # A row's core distance is that to this neighbor.


class Graph:
    """Each row's `linked` nearest other rows, nearest first, at the distances `lengths`."""

    def __init__(self, X: np.ndarray, linked: np.ndarray, lengths: np.ndarray) -> None:
        self.X, self.linked, self.lengths = X, linked, lengths
        shared, self.mutual = shared_neighbors(linked)
        # The Jaccard index of the two neighborhoods, each of which holds its own row too.
        both = shared + 1 + self.mutual
        self.weights = both / (2 * (linked.shape[1] + 1) - both) / (1 + self.mutual)

    @classmethod
    def of(cls, X: np.ndarray, n_jobs: int | None) -> Self:
        """For rows in a frame. A lone row is linked to itself."""
        count = min(int(np.log2(len(X)) + SPARE_LINKS), max(len(X) // 3, 1))
        linked, squared = nearest_others(X if len(X) > 1 else X[[0, 0]], count, n_jobs)
        lengths = np.sqrt(squared[: len(X)], dtype=np.float64).clip(min=1e-12)
        return cls(X.astype(np.float64), linked[: len(X)] % len(X), lengths)

    def subgraph(self, rows: np.ndarray) -> "Graph":
        """The graph of some rows, with no new search. A row short of links repeats its last."""
        number = np.full(len(self.X), -1)
        number[rows] = np.arange(len(rows))
        linked = number[self.linked[rows]]
        count = max(round(linked.shape[1] * len(rows) / len(number)), 1)
        last = (np.count_nonzero(linked >= 0, axis=1) - 1).clip(min=0)
        ranks = np.minimum(np.arange(count), last[:, None])
        which = np.take_along_axis(np.argsort(linked < 0, axis=1, kind="stable"), ranks, axis=1)
        linked, lengths = (np.take_along_axis(a, which, 1) for a in (linked, self.lengths[rows]))
        return Graph(self.X[rows], np.where(linked < 0, number[rows, None], linked), lengths)

    @property
    def core_distances(self) -> np.ndarray:
        return self.lengths[:, :CORE_NEIGHBORS][:, -1]

    @cached_property
    def radii(self) -> np.ndarray:
        """Each row's typical distance to its neighbors: small where rows are dense."""
        return np.sqrt((self.lengths**2).mean(axis=1))

    @cached_property
    def inverse_dimensions(self) -> np.ndarray:
        """Levina and Bickel's estimate at each row, on the outer half of its links."""
        count = self.linked.shape[1]
        half = (count + 1) // 2
        expected = (1 / np.arange(half, count)).sum() or 1
        return np.log(self.lengths[:, -1] / self.lengths[:, half - 1]).clip(1e-6, 1) / expected

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        starts, shape = np.arange(0, self.linked.size + 1, self.linked.shape[1]), (len(self.X),) * 2
        links = sparse.csr_array((self.weights.ravel(), self.linked.ravel(), starts), shape)
        return links + links.T

    @cached_property
    def degree(self) -> np.ndarray:
        return self.adjacency.sum(axis=1)

    @cached_property
    def patches(self) -> np.ndarray:
        """For each row, its community of a few dozen rows."""
        return louvain(self.adjacency, 2 + len(self.X) / PATCH_ROWS)

    @cached_property
    def patch_adjacency(self) -> sparse.csr_array:
        return aggregated(self.adjacency, self.patches)

    def communities(self, resolution: float) -> np.ndarray:
        """Each row's community by the Louvain method, starting from the patches."""
        coarse = louvain(self.patch_adjacency, resolution)
        return local_moves(self.adjacency, resolution, coarse[self.patches])

    def links_between(self, group: np.ndarray, count: int) -> np.ndarray:
        """The weight of the links between each two groups, above the diagonal."""
        cell = group[:, None] * count + group[self.linked]
        links = np.bincount(cell.ravel(), self.weights.ravel(), count**2).reshape(count, count)
        return np.triu(links + links.T, 1)


def louvain(adjacency: sparse.csr_array, resolution: float) -> np.ndarray:
    """The Louvain method, with Rotta and Noack's refinement on the way back through the levels."""
    label = local_moves(adjacency, resolution)
    if label.max() + 1 == len(label):
        return label
    coarse = louvain(aggregated(adjacency, label), resolution)
    return local_moves(adjacency, resolution, coarse[label])


def aggregated(adjacency: sparse.csr_array, label: np.ndarray) -> sparse.csr_array:
    """The graph with one node for each label. Links inside a label go to the diagonal."""
    parts = np.ones(len(label)), label, np.arange(len(label) + 1)
    members = sparse.csr_array(parts)
    return members.T.tocsr() @ (adjacency @ members)
