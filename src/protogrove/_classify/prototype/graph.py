"""The structure of scaled rows, found without labels: a neighbor graph, cells and clusters."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components

from ..._geometry.components import narrowed
from ..._geometry.kmeans import greedy_seeds, lloyd
from ..._geometry.neighbors import nearest_others
from ..._kernels.flow import flow
from ..._kernels.nearest import nearest
from ..._rows.labels import duplicate_groups

N_NEIGHBORS = 10
MAX_DIMENSIONS = 128
COSINE_COLUMNS = 150  # From this many columns on, only a row's direction counts.
MAX_SPREADING_STEPS = 60
THREADED_CELLS = 50_000  # On fewer, threads would only wait for the interpreter.
MIN_CLUSTER_ROWS = 3
# Two cells are joined if this share of the smaller one's links leads to the other, or if the gap
# between them is under a share of the distance between their means plus one of all rows' radius.
MIN_LINK_SHARE, GAP_OF_DISTANCE, GAP_OF_RADIUS = 0.02, 0.25, 0.1


class Graph(NamedTuple):
    columns: np.ndarray  # the rows, with long tails compressed
    points: np.ndarray  # the same, in a bounded number of dimensions
    affinity: csr_array
    n_jobs: int | None  # for the work on it

    @classmethod
    def of(cls, X: np.ndarray, n_jobs: int | None = None) -> Self:
        columns = compress_tails(X)
        points = np.ascontiguousarray(narrowed(columns, MAX_DIMENSIONS), np.float32)
        if X.shape[1] >= COSINE_COLUMNS:  # Otherwise a short row would be a neighbor of all.
            length = np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-9)
            points = points * (length.mean() / length)
            points -= points.mean(axis=0)
        n_jobs = n_jobs if X.size > THREADED_CELLS else 1
        return cls(columns, points, knn_affinity(points, n_jobs), n_jobs)


def compress_tails(X: np.ndarray) -> np.ndarray:
    """The arcsinh of each column about its median, with the column's standard deviation kept."""
    offsets = X - np.sort(np.ascontiguousarray(X.T), axis=1)[:, len(X) // 2]
    drawn = np.arcsinh(offsets / (np.abs(offsets).mean(axis=0) + 1e-9))
    return (drawn - drawn.mean(axis=0)) * (X.std(axis=0) / (drawn.std(axis=0) + 1e-9))


def knn_affinity(X: np.ndarray, n_jobs: int | None) -> csr_array:
    """Gaussian weights with local scaling (Zelnik-Manor and Perona), normalized by degree.

    A copy of a row is linked to the first and to its neighbors, so that copies stay connected.
    """
    group = duplicate_groups(X)
    first = np.unique(group, return_index=True)[1]
    near, squared = nearest_others(X[first], N_NEIGHBORS, n_jobs)
    scale = np.sqrt(squared.max(axis=1, initial=0), dtype=np.float64) + 1e-9
    closeness = np.exp(-4 * squared / (scale[:, None] * scale[near])) + 1e-4
    is_copy = first[group] != np.arange(len(X))
    linked = np.column_stack([first[group], first[near][group]])
    weights = np.column_stack([is_copy + 1e-9, closeness[group]])
    starts = np.arange(len(X) + 1) * linked.shape[1]
    graph = csr_array((weights.ravel(), linked.ravel(), starts), shape=(len(X), len(X)))
    graph = graph + graph.T
    root = diags_array(graph.sum(axis=1) ** -0.5)
    return csr_array(root @ graph @ root, dtype=np.float32)


def spread(affinity: csr_array, sources: np.ndarray, alpha: float) -> np.ndarray:
    """Label spreading (Zhou and others). A walk continues with probability `alpha`."""
    n_steps = int(min(3 / (1 - alpha), MAX_SPREADING_STEPS))
    return flow(affinity.indptr, affinity.indices, alpha * affinity.data, sources, n_steps)


class Cells(NamedTuple):
    """A k-means partition of the rows. Cells that touch or are linked form a cluster."""

    cell: np.ndarray  # of each row. No cell is empty.
    members: csr_array  # cells by rows
    cluster: np.ndarray  # of each cell

    @classmethod
    def of(cls, graph: Graph, rng: np.random.Generator) -> Self:
        count = int(np.sqrt(len(graph.points)))
        centers = lloyd(graph.points, greedy_seeds(graph.points, count, rng, n_trials=4), 2)[0]
        owner = nearest(graph.points, centers).prototype
        # No cell spans two components of the graph, unless one of them is tiny.
        component = connected_components(graph.affinity, directed=False)[1]
        component[np.bincount(component)[component] < count / 2] = np.bincount(component).argmax()
        cell = np.unique(component * count + owner, return_inverse=True)[1]
        members = csr_array((np.ones(len(cell)), (cell, np.arange(len(cell)))))
        links = (members @ graph.affinity @ members.T).toarray()
        volume = links.sum(axis=1)
        joined = links > MIN_LINK_SHARE * np.minimum.outer(volume, volume)
        joined |= _touching(graph.points, cell, members)
        return cls(cell, members, connected_components(csr_array(joined), directed=False)[1])

    def has_label(self, labelled: np.ndarray) -> np.ndarray:
        """For each cell, whether its cluster holds a labelled row."""
        return np.isin(self.cluster, self.cluster[self.cell[labelled]])


def _touching(X: np.ndarray, cell: np.ndarray, members: csr_array) -> np.ndarray:
    """For each two cells, whether the gap along the line between their means is small."""
    from sklearn.metrics.pairwise import euclidean_distances  # `cluster` is spared this import.

    means = members @ X / np.bincount(cell)[:, None]
    squared = euclidean_distances(X, means, squared=True)
    lead = squared - squared[np.arange(len(X)), cell, None]
    least = np.array([lead[cell == own].min(axis=0) for own in range(len(means))])
    distance, radius = euclidean_distances(means) + 1e-9, np.sqrt(X.var(axis=0).sum())
    return (least + least.T) / (2 * distance) < GAP_OF_DISTANCE * distance + GAP_OF_RADIUS * radius
