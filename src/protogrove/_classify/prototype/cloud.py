"""A sample's rows as points and as a graph of neighbors, and spreading values over that graph."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from ..._geometry.components import narrowed
from ..._geometry.neighbors import nearest_others
from ..._kernels.flow import flow

_NEIGHBORS = 10
_DIMENSIONS = 200
_MANY_COLUMNS = 150
_THREADED_CELLS = 50_000  # On fewer, threads would only wait for the interpreter.


class Cloud(NamedTuple):
    """What scaled rows show with no labels."""

    columns: np.ndarray  # the rows, with long tails drawn in
    points: np.ndarray  # the same, in a bounded number of dimensions
    graph: csr_array
    n_jobs: int | None  # for the work on it

    @classmethod
    def of(cls, X: np.ndarray, n_jobs: int | None = None) -> Self:
        columns = _tamed(X)
        points = np.ascontiguousarray(narrowed(columns, _DIMENSIONS), np.float32)
        if X.shape[1] >= _MANY_COLUMNS:
            # In many dimensions a short row is near to all others, so only directions count.
            length = np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-9)
            points = points * (length.mean() / length)
            points -= points.mean(axis=0)
        n_jobs = n_jobs if X.size > _THREADED_CELLS else 1
        return cls(columns, points, neighbor_graph(points, n_jobs), n_jobs)


def neighbor_graph(X: np.ndarray, n_jobs: int | None) -> csr_array:
    """Symmetric weights that fall with distance, on each row's own scale, normalized by degree.

    A copy of a row is linked to the first and to its neighbors, or copies would form islands.
    """
    keys = np.ascontiguousarray(X + 0).view(f"V{X.itemsize * X.shape[1]}").ravel()
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    near, squared = nearest_others(X[first], _NEIGHBORS, n_jobs)
    scale = np.sqrt(squared.max(axis=1, initial=0), dtype=np.float64) + 1e-9
    closeness = np.exp(-4 * squared / (scale[:, None] * scale[near])) + 1e-4
    is_copy = first[kind] != np.arange(len(X))
    linked = np.column_stack([first[kind], first[near][kind]])
    weights = np.column_stack([is_copy + 1e-9, closeness[kind]])
    starts = np.arange(len(X) + 1) * linked.shape[1]
    graph = csr_array((weights.ravel(), linked.ravel(), starts), shape=(len(X), len(X)))
    graph = graph + graph.T
    root = diags_array(graph.sum(axis=1) ** -0.5)
    return csr_array(root @ graph @ root, dtype=np.float32)


def spread(graph: csr_array, sources: np.ndarray, reach: float) -> np.ndarray:
    """Zhou's spreading. A walk goes on with probability `reach`, for at most 60 steps."""
    steps = int(min(3 / (1 - reach), 60))
    return flow(graph.indptr, graph.indices, reach * graph.data, sources, steps)


def _tamed(X: np.ndarray) -> np.ndarray:
    """Long tails drawn in, so that a few rows do not set the distances. Spreads stay."""
    offsets = X - np.median(X, axis=0)
    drawn = np.arcsinh(offsets / (np.abs(offsets).mean(axis=0) + 1e-9))
    return (drawn - drawn.mean(axis=0)) * (X.std(axis=0) / (drawn.std(axis=0) + 1e-9))
