"""Bring prototypes close to the least quantization error: Lloyd's steps, and relocation."""

import numpy as np

from .._kernels.moments import Moments
from .._kernels.nearest import nearest, neighbors

# A relocated point lands this far along the way from its new neighbor to one of that one's rows.
_LANDING = 0.7


def polish(X: np.ndarray, points: np.ndarray, rng: np.random.Generator, rounds: int) -> np.ndarray:
    """Improve the points for rows in a frame (float32), and drop any that end with no row."""
    points, error = lloyd(X, points, 2)
    boldness = max(len(points) // 8, 1)
    for _ in range(rounds if len(points) > 1 else 0):
        moved, moved_error = lloyd(X, relocate(X, points, boldness, rng), 3)
        if moved_error < error:
            points, error = moved, moved_error
        else:
            boldness = max(boldness // 2, 1)
    points, _ = lloyd(X, points, 2)
    return points[np.unique(nearest(X, points).prototype)]


def lloyd(X: np.ndarray, points: np.ndarray, steps: int) -> tuple[np.ndarray, float]:
    """Move each point to the mean of its rows, `steps` times. Returns the error too."""
    for _ in range(steps):
        moments = Moments.of(X, None, nearest(X, points).prototype, points)
        points = (points + moments.shift).astype(np.float32)
    return points, float(moments.scatter.sum())


def relocate(X: np.ndarray, points: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Move up to `most` points that would be missed least to where the error is highest."""
    index, squared = neighbors(X, points, 2)
    owner, count = index[:, 0], len(points)
    error = np.bincount(owner, squared[:, 0], count)
    use = np.bincount(owner, squared[:, 1] - squared[:, 0], count)
    # A little noise, so that a move that failed is not tried for ever.
    needy = iter(np.argsort(-error * rng.lognormal(0, 0.3, count)))
    points, pinned = points.copy(), np.zeros(count, bool)
    for spare in np.argsort(use * rng.lognormal(0, 0.3, count))[: 2 * most]:
        if pinned[spare] or not most:
            continue
        target = next((j for j in needy if j != spare and not pinned[j]), None)
        if target is None or not error[target]:
            break
        rows = np.flatnonzero(owner == target)
        reach = np.cumsum(squared[rows, 0], dtype=np.float64)
        offset = X[rows[np.searchsorted(reach, rng.random() * reach[-1])]] - points[target]
        points[spare] = points[target] + _LANDING * offset
        # The points that inherit its rows are now more useful than was measured.
        pinned[[spare, target]] = pinned[index[owner == spare, 1]] = True
        most -= 1
    return points
