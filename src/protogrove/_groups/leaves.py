"""Leaves that each lie inside one group, so that the nearest leaf gives a row's group."""

from typing import NamedTuple

import numpy as np

from .._geometry.kmeans import lloyd
from .._kernels.moments import Moments
from .._kernels.nearest import nearest
from .._tree.fine import fine_leaves

_SMALLEST_PIECE = 2


class Leaves(NamedTuple):
    prototype: np.ndarray
    group: np.ndarray

    def take(self, which: np.ndarray) -> "Leaves":
        return Leaves(self.prototype[which], self.group[which])

    def plus(self, prototype: np.ndarray, group: np.ndarray) -> "Leaves":
        return Leaves(np.vstack([self.prototype, prototype]), np.append(self.group, group))


def leaf_count(n_rows: int, n_groups: int) -> int:
    return int(max(min(n_rows / 6, max(2.5 * np.sqrt(n_rows), 64, 4 * n_groups)), 2))


def leaves_within(
    X: np.ndarray,
    sketch: np.ndarray,
    group: np.ndarray,
    count: int,
    most: int | None,
    rng: np.random.Generator,
) -> Leaves:
    """About `count` leaves for rows in a frame. One that straddles a border is cut along it.

    They are first placed on a `sketch` of the rows, which may have fewer columns.
    """
    n_groups = group.max() + 1
    leaf = nearest(sketch, fine_leaves(sketch, min(count, most or count), rng, 1)).prototype
    piece, owner, size = np.unique(leaf * n_groups + group, return_inverse=True, return_counts=True)
    means = Moments.of(X, None, owner, np.zeros((len(piece), X.shape[1]))).shift
    by_size = np.argsort(-size, kind="stable")
    rank = np.where(size >= _SMALLEST_PIECE, 1, 2)
    rank[by_size[np.unique((piece // n_groups)[by_size], return_index=True)[1]]] = 1
    rank[by_size[np.unique((piece % n_groups)[by_size], return_index=True)[1]]] = 0
    kept = np.lexsort((-size, rank))[: np.count_nonzero(rank < 2)][:most]
    leaves = Leaves(means[kept].astype(np.float32), piece[kept] % n_groups)
    for g in np.unique(leaves.group):
        own = leaves.group == g
        leaves.prototype[own] = lloyd(X[group == g], leaves.prototype[own], 2)[0]
    return leaves


def at_least(count: int, leaves: Leaves, X: np.ndarray) -> Leaves:
    """Drop empty leaves; make the farthest rows leaves until there are `count`, if rows allow."""
    while True:
        owner, squared = nearest(X, leaves.prototype)
        filled = np.unique(owner)
        if len(filled) >= count or not squared.any():
            return leaves.take(filled)
        by_distance = np.argsort(-squared, kind="stable")[: np.count_nonzero(squared)]
        farthest = by_distance[np.sort(np.unique(owner[by_distance], return_index=True)[1])]
        farthest = farthest[: count - len(filled)]
        leaves = leaves.take(filled).plus(X[farthest], leaves.group[owner[farthest]])
