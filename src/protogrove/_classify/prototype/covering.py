"""Centers that stand for the rows: a weighted k-means, beside centers that are there already."""

from typing import NamedTuple

import numpy as np

from ..._kernels.moments import Moments
from ..._kernels.nearest import nearest

_TRIALS = 8


class Cover(NamedTuple):
    centers: np.ndarray
    owner: np.ndarray  # each row's nearest center
    gain: np.ndarray  # by how much each center lowers the error


def cover(
    X: np.ndarray,
    count: int,
    rng: np.random.Generator,
    steps: int,
    weight: np.ndarray | None = None,
    before: np.ndarray | None = None,
) -> Cover:
    """For centered float32 rows. `before` is their squared distance to the old centers."""
    weight = np.ones(len(X)) if weight is None else weight
    lengths = np.einsum("ij,ij->i", X, X)
    before = np.full(len(X), 4 * lengths.max()) if before is None else before
    squared, centers = before, np.empty((count, X.shape[1]), np.float32)
    for center in centers:  # Greedy k-means++
        edges = np.cumsum(weight * squared)
        trials = np.searchsorted(edges, rng.random(_TRIALS) * edges[-1])
        after = (lengths[trials, None] + lengths - 2 * (X @ X[trials].T).T).clip(0, squared)
        best = (after @ weight).argmin()
        center[:], squared = X[trials[best]], after[best]
    for _ in range(steps):
        owner, squared = nearest(X, centers)
        won = weight * (squared <= before)
        centers = (centers + Moments.of(X, won, owner, centers).shift).astype(np.float32)
    return Cover(centers, owner, np.bincount(owner, won * (before - squared), count))
