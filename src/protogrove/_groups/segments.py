"""Compact segments by k-means, for when the rows must be divided where no valley parts them."""

import numpy as np

from .._geometry.kmeans import lloyd, polish
from .._kernels.moments import Moments
from .._kernels.nearest import nearest, neighbors

LARGEST_SHARE = 0.7  # A segment with more of the rows is of little use.
_STARTS = 10
_START_ROWS = 3_000  # The starts compete on this many rows, and the winner then settles on all.


def segments(X: np.ndarray, count: int, least: float) -> np.ndarray:
    """Each row's segment. Those of a useful size come first in the choice, then compact ones.

    `least` is a share of the rows. The same rows give the same segments, whatever the seed.
    """
    rng, few = np.random.default_rng(0), X[:_START_ROWS]

    def faults(centers: np.ndarray) -> tuple[int, float]:
        owner, squared = nearest(few, centers)
        return count - len(centers) + misfits(np.bincount(owner), least), squared.sum()

    starts = (few[rng.permutation(len(few))[:count]] for _ in range(_STARTS))
    # Relocation finds the least error, but may spend a segment on a few far rows.
    rough = [lloyd(few, start, 10)[0] for start in starts]
    best = min([*rough, *(polish(few, centers, rng, 4) for centers in rough)], key=faults)
    return np.unique(nearest(X, lloyd(X, best, 20)[0]).prototype, return_inverse=True)[1]


def divided(X: np.ndarray, group: np.ndarray, count: int, least: float) -> np.ndarray:
    """The groups, cut into `count` segments in all. The most scattered are cut the most."""
    size, pieces = np.bincount(group), np.ones(group.max() + 1, np.intp)
    scatter = Moments.of(X, None, group, means_of(X, group)).scatter
    for _ in range(count - len(pieces)):
        has_room = size >= (pieces + 1) * max(least * len(X), 1)
        pieces[np.argmax(has_room * scatter / pieces)] += 1
    label = group.copy()
    for g in np.flatnonzero(pieces > 1):
        own = segments(X[group == g], pieces[g], least * len(X) / size[g])
        label[group == g] = np.where(own > 0, label.max() + own, g)
    return label


def misfits(size: np.ndarray, least: float) -> int:
    """How many segments are too small or too large."""
    share = size / size.sum()
    return int(np.count_nonzero((share < least) | (share > LARGEST_SHARE)))


def compactness(X: np.ndarray, label: np.ndarray, weight: np.ndarray | None = None) -> float:
    """The silhouette from 0 to 1, by distances to the two nearest means."""
    squared = neighbors(X, means_of(X, label, weight), 2).squared
    return float(
        np.average(1 - np.sqrt(squared[:, 0] / squared[:, -1].clip(1e-30)), weights=weight)
    )


def means_of(X: np.ndarray, label: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    origin = np.zeros((label.max() + 1, X.shape[1]))
    return Moments.of(X, weight, label, origin).shift.astype(np.float32)
