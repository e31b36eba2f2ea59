"""Many small leaves, grown by SCENT's rules with nothing to stop them but a limit."""

import numpy as np

from .._geometry.kmeans import polish
from .._kernels.moments import Moments
from .._kernels.nearest import nearest
from .growth import Grower, Rules

_ROWS_A_LEAF = 16  # Growth only places the leaves roughly, so it needs few rows.
_GROWN = 32  # Past this many leaves, halving in batches places them as well, and is faster.


def fine_leaves(X: np.ndarray, count: int, rng: np.random.Generator, rounds: int) -> np.ndarray:
    """`count` polished prototypes for rows in a frame (float32), or one for each distinct row."""
    rules = Rules(
        growth_threshold=0,
        max_attempts=3,
        tolerance_ratio=1e6,  # Every leaf is dense, so it grows down, and all can at once.
        min_gain=0,
        min_total_gain=0,
        min_activity=0,
        min_rows_to_grow=1,
        learning_rate=0.1,
        max_leaves=min(count, _GROWN),
    )
    few = X[rng.permutation(len(X))[: _ROWS_A_LEAF * 64]].astype(np.float64)
    root = Grower(few, rules, rng).grow(range(4))
    points = np.array([leaf.position for leaf in root.leaves()], np.float32)
    while len(more := halved(X, points, count, rng)) > len(points):
        points = more
    return polish(X, points, rng, rounds)


def halved(X: np.ndarray, points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Towards `count` points: those with the most error give way to the means of two halves."""
    owner = nearest(X, points).prototype
    moments = Moments.of(X, None, owner, points)
    means = points + moments.shift
    room = count - np.count_nonzero(moments.weight)
    chosen = np.argsort(-moments.scatter, kind="stable")[: min(room, len(points) * 2 // 3 + 1)]
    offsets = X - means[owner].astype(np.float32)
    # One power step turns a random direction towards the leaf's longest axis.
    along = np.einsum("ij,ij->i", offsets, rng.standard_normal(points.shape, np.float32)[owner])
    axes = Moments.of(X, along, owner, means).offset
    second = np.isin(owner, chosen) & (np.einsum("ij,ij->i", offsets, axes[owner]) > 0)
    halves = Moments.of(X, None, owner + second * len(points), np.tile(means, (2, 1)))
    return (np.tile(means, (2, 1)) + halves.shift)[halves.weight > 0].astype(np.float32)
