"""The leaves of the tree: prototypes that each lie inside one group, rare groups included."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .._geometry.kmeans import kmeans, lloyd, means_of
from .._kernels.frame import Frame
from .._kernels.moments import Moments
from .._kernels.nearest import nearest, neighbors
from .._rows.source import Block, Rows
from .density import merged_patches
from .graph import FEWEST_ROWS
from .mixture import FIT_ROWS
from .preparation import COMPONENTS, Prepared
from .sample import Sample

LEAVES = 2.5  # times the root of the sample's rows
FAR_SHARE = 0.01  # of the rows, among which rare groups are sought


class Leaves(NamedTuple):
    prototype: np.ndarray
    group: np.ndarray

    def take(self, which: np.ndarray) -> "Leaves":
        return Leaves(self.prototype[which], self.group[which])

    def plus(self, prototype: np.ndarray, group: np.ndarray) -> "Leaves":
        return Leaves(np.vstack([self.prototype, prototype]), np.append(self.group, group))


def leaves_within(
    sample: Sample, group: np.ndarray, fewest: int, most: int | None, rng: np.random.Generator
) -> Leaves:
    """Leaves by k-means, in the sample's frame. One that straddles a border is cut along it."""
    X, n_groups = sample.X, group.max() + 1
    count = int(max(min(LEAVES * np.sqrt(len(X)) + n_groups, len(X) / 2), 2 * fewest))
    narrow = sample.graph.X.astype(np.float32) if X.shape[1] > COMPONENTS else X
    leaf = nearest(narrow, kmeans(narrow, min(count, most or count), rng, steps=0)).prototype
    piece, owner, size = np.unique(leaf * n_groups + group, return_inverse=True, return_counts=True)
    by_size = np.argsort(-size, kind="stable")
    # Kept first is each group's largest piece. A single row is kept only if it is a whole leaf.
    rank = np.where(size > 1, 1, 2)
    rank[by_size[np.unique((piece // n_groups)[by_size], return_index=True)[1]]] = 1
    rank[by_size[np.unique((piece % n_groups)[by_size], return_index=True)[1]]] = 0
    kept = np.lexsort((-size, rank))[: np.count_nonzero(rank < 2)][:most]
    leaves = Leaves(means_of(X, owner)[kept], piece[kept] % n_groups)
    for g in np.unique(leaves.group):
        own = leaves.group == g
        leaves.prototype[own] = lloyd(X[group == g], leaves.prototype[own], 2)[0]
    return _at_least(fewest, leaves, sample.drawn) if fewest > 1 else leaves


def _at_least(count: int, leaves: Leaves, X: np.ndarray) -> Leaves:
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


def refine(
    rows: Rows, sample: Sample, leaves: Leaves, fewest: int, rng: np.random.Generator
) -> tuple[Leaves, list[np.ndarray]]:
    """One pass over all rows: the leaves at their means, and some rows of each rare group."""
    size = np.bincount(nearest(sample.X, leaves.prototype).prototype, minlength=len(leaves.group))
    leaves = leaves.take(_well_filled(leaves.group, size, fewest))
    points, fresh = leaves.prototype, sample.frame.enter(rows.sample(len(sample.drawn), rng).X)
    reach, stride = _reach(fresh, points), int(np.ceil(rows.n_rows * FAR_SHARE / FIT_ROWS))
    moments, parts = None, []
    for near, far in rows.map(partial(_near_and_far, sample.frame, points, reach**2, stride)):
        moments = near if moments is None else moments + near
        parts.append(far)
    assert moments is not None
    far = rng.permutation(np.concatenate(parts))[: 2 * FIT_ROWS]
    rare = list(_rare_groups(far, points, reach + np.sqrt(2) * _largest_step(fresh[:FIT_ROWS])))
    return leaves._replace(prototype=(points + moments.shift).astype(np.float32)), rare


def _well_filled(group: np.ndarray, size: np.ndarray, fewest: int) -> np.ndarray:
    """A leaf with few rows may hide a rare group. Each group keeps its largest, though."""
    by_size = np.argsort(-size, kind="stable")
    kept = size >= min(2 * FEWEST_ROWS, np.median(size))
    kept[by_size[np.unique(group[by_size], return_index=True)[1]]] = True
    kept &= size > 0
    kept[by_size[:fewest]] = True
    return kept


def _reach(X: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each leaf, the distance past which `FAR_SHARE` of all rows lie. Wide leaves reach far."""
    owner, squared = nearest(X, points)
    usual = max(float(np.median(squared)), 1e-12)
    # Clipped and shrunk, so that neither an outlier nor a rare group widens its leaf much.
    spread = np.bincount(owner, squared.clip(max=2 * usual), len(points)) + FEWEST_ROWS * usual
    spread /= np.bincount(owner, minlength=len(points)) + FEWEST_ROWS
    return np.sqrt(spread * np.quantile(squared / spread[owner], 1 - FAR_SHARE))


def _near_and_far(
    frame: Frame, points: np.ndarray, limit: np.ndarray, stride: int, block: Block
) -> tuple[Moments, np.ndarray]:
    """The moments of the near rows, and every `stride`th far one."""
    X = frame.enter(block.X)
    owner, squared = nearest(X, points)
    far = squared > limit[owner]
    weight = np.ones(len(X)) if block.weight is None else block.weight
    # A chunk may hold fewer far rows than one stride, so each starts at an index of its own.
    kept = np.flatnonzero(far & (weight > 0))[zlib.crc32(X[-1].tobytes()) % stride :: stride]
    return Moments.of(X, np.where(far, 0, weight), owner, points), X[kept]


def _largest_step(X: np.ndarray) -> float:
    """The coarsest rounding among the columns. Rows one step apart are still neighbors."""
    ordered, rare = np.sort(X.T.copy()), int(FAR_SHARE * len(X))
    gaps, varies = np.diff(ordered), ordered[:, rare] < ordered[:, -1 - rare]
    return float(np.where(gaps > 0, gaps, np.inf).min(1, initial=np.inf)[varies].max(initial=0))


def _rare_groups(far: np.ndarray, points: np.ndarray, reach: np.ndarray) -> Iterator[np.ndarray]:
    """Most far rows are tails, which are densest where they begin. A group begins farther out."""
    if len(far) < FEWEST_ROWS:
        return
    owner, squared = nearest(far, points)
    excess = np.sqrt(squared) - reach[owner]
    # The same test on each row's neighbors is quick, and usually shows that there is no group.
    around, gaps = neighbors(far, far, FEWEST_ROWS + 2)
    promising = _stands_apart(excess[around], gaps[:, 1:] / 2, squared[around], far.shape[1])
    if (~promising[around]).sum(axis=1).min() > 2:
        return
    prepared = Prepared.of(far, 1)
    group = merged_patches(prepared.graph)
    for g in np.flatnonzero(np.bincount(group) > FEWEST_ROWS):
        own = prepared.kept[group == g]
        spread = ((far[own] - far[own].mean(axis=0)) ** 2).sum(axis=1)
        if _stands_apart(excess[own], spread, squared[own], far.shape[1]):
            yield far[own]


def _stands_apart(
    excess: np.ndarray, spread: np.ndarray, distance: np.ndarray, columns: int
) -> np.ndarray:
    """Whether rows start well past the leaves' reach, and lie nearer each other than the leaves."""
    start, middle = np.quantile(excess, [1 / FEWEST_ROWS, 0.5], axis=-1)
    spread = np.median(spread, axis=-1)
    clear = start > np.maximum(middle - start, np.sqrt(spread / columns))
    return clear & (spread < np.median(distance, axis=-1) / 2)
