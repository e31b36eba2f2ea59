"""The leaves of the tree: prototypes that each lie inside one group, rare groups included."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from .._geometry.assignment import assigned
from .._geometry.kmeans import lloyd, means_of, seeds
from .._kernels.frame import Frame
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook, nearest, neighbors
from .._rows.source import Block, Rows
from .density import merged_patches
from .graph import FEWEST_ROWS
from .mixture import FIT_ROWS
from .preparation import COMPONENTS, Prepared
from .sample import Sample

LEAVES = 2.5  # times the root of the sample's rows
LVQ_STEPS = 4
FAR_SHARE = 0.01  # of the rows, among which rare groups are sought


class Leaves(NamedTuple):
    prototype: np.ndarray
    group: np.ndarray

    def take(self, which: np.ndarray) -> "Leaves":
        return Leaves(self.prototype[which], self.group[which])

    def plus(self, prototype: np.ndarray, group: np.ndarray) -> "Leaves":
        return Leaves(np.vstack([self.prototype, prototype]), np.append(self.group, group))

    def in_units(self, frame: Frame) -> "Leaves":
        return Leaves(frame.leave(self.prototype), self.group)


def leaves_within(
    sample: Sample, group: np.ndarray, fewest: int, most: int | None, rng: np.random.Generator
) -> Leaves:
    """Leaves by k-means, in the sample's frame. One that straddles a border is cut along it."""
    X, n_groups = sample.X, group.max() + 1
    count = int(
        max(
            min(LEAVES * np.sqrt(len(X)) + n_groups, len(X) / FEWEST_ROWS),
            2 * fewest,
            min(len(X) / 2, FEWEST_ROWS),
        )
    )
    narrow = sample.graph.X.astype(np.float32) if X.shape[1] > COMPONENTS else X
    # In many columns, a seed that is a row would keep only that row. So seeds are local means.
    smooth = (sample.graph.adjacency @ narrow / sample.graph.degree[:, None]).astype(np.float32)
    centers = lloyd(narrow, seeds(smooth, min(count, most or count), rng), 2)[0]
    leaf = nearest(narrow, centers).prototype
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
    leaves = _lvq(X, group, leaves)
    return _at_least(fewest, leaves, sample.drawn) if fewest > 1 else leaves


def _lvq(X: np.ndarray, group: np.ndarray, leaves: Leaves) -> Leaves:
    """Batch LVQ2: a row nearest to another group's leaf repels it, and attracts one of its own."""
    points, count = leaves.prototype, len(leaves.group)
    for _ in range(LVQ_STEPS):
        owner = nearest(X, points).prototype
        wrong = np.flatnonzero((leaves.group[owner] != group) & np.isin(group, leaves.group))
        apart = (points**2).sum(axis=1) - 2 * X[wrong] @ points.T
        own = np.where(leaves.group == group[wrong, None], apart, np.inf).argmin(axis=1)
        pull, push = (Moments.of(X[wrong], None, leaf, points) for leaf in (own, owner[wrong]))
        inertia = 2 * (np.bincount(owner, minlength=count) + pull.weight) + FEWEST_ROWS
        points = (points + (pull.offset - push.offset) / inertia[:, None]).astype(np.float32)
    return Leaves(points, leaves.group)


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


class Counted(NamedTuple):
    leaves: Leaves  # in the units of X
    moments: Moments
    owners: np.ndarray | None  # the leaf of each row, for rows in memory
    far: np.ndarray  # some of the rows beyond their leaf's reach


def counted(rows: Rows, leaves: Leaves, reach: np.ndarray | None = None) -> Counted:
    """Assign all rows to leaves in the units of X, and drop the leaves that get none."""
    limit = np.full(len(leaves.group), np.inf) if reach is None else reach**2
    stride = int(np.ceil(rows.n_rows * FAR_SHARE / FIT_ROWS))
    codebook = Codebook(leaves.prototype)
    task = partial(_owners_and_far_rows, codebook, limit, stride)
    moments, owners, far = assigned(rows, task, codebook.prototypes)
    if not (has_rows := moments.weight > 0).all():
        return counted(rows, leaves.take(has_rows))._replace(far=far)
    return Counted(leaves, moments, owners, far)


def _owners_and_far_rows(
    codebook: Codebook, limit: np.ndarray, stride: int, block: Block
) -> tuple[np.ndarray, np.ndarray]:
    owner, squared = codebook.nearest(block.X)
    is_far = (squared > limit[owner]) & (block.weight is None or block.weight > 0)
    # A chunk may hold fewer far rows than one stride, so each starts at an index of its own.
    far = np.flatnonzero(is_far)[zlib.crc32(block.X[-1].tobytes()) % stride :: stride]
    return owner, block.X[far]


def with_rare_groups(
    rows: Rows,
    sample: Sample,
    leaves: Leaves,
    fewest: int,
    room: int | None,
    rng: np.random.Generator,
) -> tuple[Counted, list[np.ndarray]]:
    """`counted`, with a new leaf for each of up to `room` groups that the sample missed.

    Some rows of each such group are returned too, in the frame. Without any, this is one pass.
    """
    frame, n_groups = sample.frame, leaves.group.max() + 1
    size = np.bincount(nearest(sample.X, leaves.prototype).prototype, minlength=len(leaves.group))
    leaves = leaves.take(_well_filled(leaves.group, size, fewest))
    points, fresh = leaves.prototype, frame.enter(rows.sample(len(sample.drawn), rng).X)
    reach = _reach(fresh, points)
    found = counted(rows, leaves.in_units(frame), reach / frame.scale)
    far = frame.enter(rng.permutation(found.far)[: 2 * FIT_ROWS])
    rare = list(_rare_groups(far, points, reach + np.sqrt(2) * _largest_step(fresh)))[:room]
    for group, members in enumerate(rare, n_groups):
        leaves = leaves.plus(members.mean(axis=0), np.array(group))
    return counted(rows, leaves.in_units(frame)) if rare else found, rare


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
    start, middle = np.quantile(excess, [0.1, 0.5], axis=-1)
    spread = np.median(spread, axis=-1)
    clear = start > np.maximum(middle - start, np.sqrt(spread / columns))
    return clear & (spread < np.median(distance, axis=-1) / 2)
