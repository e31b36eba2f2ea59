"""Weighted k-means, optionally beside centers that are fixed."""

from typing import NamedTuple

import numpy as np

from ..._kernels.moments import Moments
from ..._kernels.nearest import nearest


class KMeansResult(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray  # each row's nearest center
    gain: np.ndarray  # by how much each center lowers the squared error


def kmeans(
    X: np.ndarray,
    count: int,
    rng: np.random.Generator,
    n_steps: int,
    weight: np.ndarray | None = None,
    fixed: np.ndarray | None = None,
    n_trials: int = 8,
) -> KMeansResult:
    """Lloyd's steps from k-means++, for centered float32 rows.

    `fixed` is each row's squared distance to the nearest fixed center. Each starting center is
    the best of `n_trials` draws.
    """
    weight = np.ones(len(X)) if weight is None else weight
    lengths = np.einsum("ij,ij->i", X, X)
    fixed = np.full(len(X), 4 * lengths.max()) if fixed is None else fixed
    squared, centers = fixed, np.empty((count, X.shape[1]), np.float32)
    for center in centers:
        edges = np.cumsum(weight * squared)
        trials = np.searchsorted(edges, rng.random(n_trials) * edges[-1])
        after = (lengths[trials, None] + lengths - 2 * (X @ X[trials].T).T).clip(0, squared)
        best = (after @ weight).argmin()
        center[:], squared = X[trials[best]], after[best]
    for _ in range(n_steps):
        labels, squared = nearest(X, centers)
        won = weight * (squared <= fixed)
        centers = (centers + Moments.of(X, won, labels, centers).shift).astype(np.float32)
    return KMeansResult(centers, labels, np.bincount(labels, won * (fixed - squared), count))
