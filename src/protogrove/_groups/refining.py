"""One pass over all rows: move the leaves to their means, and find the rare groups."""

import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from .._kernels.frame import Frame
from .._kernels.moments import Moments
from .._kernels.nearest import nearest, neighbors
from .._rows.source import Block, Rows
from .cloud import Cloud
from .leaves import Leaves
from .merging import find_groups
from .search import Survey

_FAR_SHARE = 0.01
_FAR_ROWS = 1_500  # About this many far rows are kept.
_SOLID = 15  # A leaf with fewer of the sample's rows may sit on a rare group, and hide it.
_SURE_GROUP = 25
_FEWEST_ROWS = 10  # of the kept far rows, for a new group


def refine(
    rows: Rows, found: Survey, leaves: Leaves, fewest: int, rng: np.random.Generator
) -> tuple[Leaves, list[np.ndarray]]:
    """At least `fewest` of the leaves, moved, and some rows of each rare group, in the frame."""
    X = found.X
    size = np.bincount(nearest(X, leaves.prototype).prototype, minlength=len(leaves.group))
    doubtful = _doubtful(np.bincount(leaves.group, size), rows.n_rows)[leaves.group]
    leaves = leaves.take(_solid(leaves.group, size * ~doubtful, fewest))
    points, share = leaves.prototype, _FAR_SHARE + size[doubtful].sum() / len(X)
    reach = _reach(found.frame.enter(rows.sample(len(found.sample), rng).X), points, share)
    stride = int(np.ceil(rows.n_rows * share / _FAR_ROWS))
    moments, parts = None, []
    for near, far in rows.map(partial(_sort_out, found.frame, points, reach**2, stride)):
        moments = near if moments is None else moments + near
        parts.append(far)
    assert moments is not None
    far = rng.permutation(np.concatenate(parts))[: 2 * _FAR_ROWS]
    rare = list(_rare_groups(far, points, reach + 1.5 * _largest_step(found.sample)))
    return leaves._replace(prototype=(points + moments.shift).astype(np.float32)), rare


def _doubtful(size: np.ndarray, n_rows: int) -> np.ndarray:
    """The groups with few rows in the sample, which must prove themselves on all rows."""
    small = size < _SURE_GROUP
    return small & (size[small].sum() < 2 * _FAR_SHARE * size.sum()) & (n_rows > 4 * size.sum())


def _solid(group: np.ndarray, size: np.ndarray, fewest: int) -> np.ndarray:
    """The leaves that are not small, with each group's largest and the `fewest` largest of all."""
    by_size = np.argsort(-size, kind="stable")
    kept = size >= min(_SOLID, np.median(size))
    kept[by_size[np.unique(group[by_size], return_index=True)[1]]] = True
    kept &= size > 0
    kept[by_size[:fewest]] = True
    return kept


def _reach(X: np.ndarray, points: np.ndarray, share: float) -> np.ndarray:
    """For each leaf, the distance past which `share` of all rows lie. Wide leaves reach far."""
    owner, squared = nearest(X, points)
    usual = max(float(np.median(squared)), 1e-12)
    # Clipped, so that neither a wild row nor a rare group widens its leaf much.
    spread = np.bincount(owner, squared.clip(max=3 * usual), len(points)) + 5 * usual
    spread /= np.bincount(owner, minlength=len(points)) + 5
    return np.sqrt(spread * np.quantile(squared / spread[owner], 1 - share))


def _sort_out(
    frame: Frame, points: np.ndarray, limit: np.ndarray, stride: int, block: Block
) -> tuple[Moments, np.ndarray]:
    """The moments of the near rows, and every `stride`th far one."""
    X = frame.enter(block.X)
    owner, squared = nearest(X, points)
    far = squared > limit[owner]
    weight = np.ones(len(X)) if block.weight is None else block.weight
    # A chunk may hold fewer far rows than one stride, so each starts at a place of its own.
    kept = np.flatnonzero(far & (weight > 0))[zlib.crc32(X[-1].tobytes()) % stride :: stride]
    return Moments.of(X, np.where(far, 0, weight), owner, points), X[kept]


def _largest_step(X: np.ndarray) -> float:
    """The coarsest rounding among the columns. Rows one step apart are still neighbors."""
    ordered = np.sort(X[:1_000], axis=0)
    gaps = np.diff(ordered, axis=0)
    varies = ordered[len(ordered) // 100] < ordered[-1 - len(ordered) // 100]
    return float(
        np.where(gaps > 0, gaps, np.inf).min(axis=0, initial=np.inf)[varies].max(initial=0)
    )


def _rare_groups(far: np.ndarray, points: np.ndarray, reach: np.ndarray) -> Iterator[np.ndarray]:
    """Most far rows are tails, which are densest where they begin. A group begins farther out."""
    if len(far) < _FEWEST_ROWS:
        return
    owner, squared = nearest(far, points)
    excess = np.sqrt(squared) - reach[owner]
    # The same test on each row's surroundings is quick, and usually shows that there is none.
    around, gaps = neighbors(far, far, _FEWEST_ROWS)
    promising = _stands_apart(excess[around], gaps[:, 1:] / 2, squared[around], far.shape[1])
    if promising[around].mean(axis=1).max() < 0.8:
        return
    cloud = Cloud.of(far, 1)
    group = find_groups(cloud.graph)
    for g in np.flatnonzero(np.bincount(group) >= _FEWEST_ROWS):
        own = cloud.source[group == g]
        spread = ((far[own] - far[own].mean(axis=0)) ** 2).sum(axis=1)
        if _stands_apart(excess[own], spread, squared[own], far.shape[1]):
            yield far[own]


def _stands_apart(
    excess: np.ndarray, spread: np.ndarray, remoteness: np.ndarray, columns: int
) -> np.ndarray:
    """Whether rows start well past the leaves' reach, and lie nearer each other than the leaves."""
    start, middle = np.quantile(excess, [0.1, 0.5], axis=-1)
    spread = np.median(spread, axis=-1)
    clear = start > np.maximum(middle - start, np.sqrt(spread / columns))
    return clear & (spread < 0.64 * np.median(remoteness, axis=-1))
