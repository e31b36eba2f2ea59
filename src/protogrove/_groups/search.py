"""The groups of a sample: many small leaves, merged, then split where they hide a seam."""

from typing import NamedTuple

import numpy as np

from .._kernels.frame import Frame
from .._kernels.nearest import nearest
from .._rows.source import Rows
from .._tree.fine import fine_leaves
from .cloud import Cloud
from .merging import FEWEST_ROWS, Merger
from .splitting import split_all

# More rows than this would only make shallow dips significant, and change the answer.
_SAMPLE_ROWS = 6_000
_LARGEST_SAMPLE = 54_000
_ROWS_A_GROUP = 40
_TRIES = 5


class Survey(NamedTuple):
    frame: Frame
    sample: np.ndarray  # in the frame
    cloud: Cloud
    group: np.ndarray  # for each row of the cloud


class Try(NamedTuple):
    group: np.ndarray
    valleys: int  # how many pairs of groups showed one on the way


def survey(rows: Rows, at_least: int, rng: np.random.Generator, n_jobs: int | None) -> Survey:
    """Find the groups of a sample, and again with more rows and leaves if they are very many."""
    size, expected = max(_SAMPLE_ROWS, at_least), 0
    while True:
        sample = rng.permutation(rows.sample(size, rng).X)
        frame = Frame.around(sample)
        cloud = Cloud.of(sample := frame.enter(sample), rng, n_jobs)
        count = leaf_count(len(cloud.X), expected)
        group, valleys = find_groups(cloud, count, rng)
        expected = int(group.max()) + 1
        # Valleys everywhere that did not last are the mark of many groups, seen too faintly.
        faint = size == _SAMPLE_ROWS and valleys > count / 3 + 4 * expected and _is_dense(cloud)
        crowded = faint or size < _ROWS_A_GROUP * expected
        if crowded and len(sample) == size < _LARGEST_SAMPLE:
            size *= 3
        elif leaf_count(len(cloud.X), expected) < 1.5 * count:
            return Survey(frame, sample, cloud, group)


def leaf_count(n_rows: int, n_groups: int = 0) -> int:
    return int(max(min(n_rows / 6, max(2.5 * np.sqrt(n_rows), 64, 4 * n_groups)), 2))


def find_groups(cloud: Cloud, count: int, rng: np.random.Generator) -> Try:
    """Each row's group. Chance sways close calls, so this is the most typical of a few tries."""
    if len(cloud.X) < 2 * FEWEST_ROWS:
        return Try(np.zeros(len(cloud.X), np.intp), 0)
    tries: list[Try] = []
    agreement = np.eye(_TRIES)
    while len(tries) < _TRIES and (agreement > 0.98).sum(axis=1).max() < 3:
        merger, last = fresh_merger(cloud, count, rng), len(tries)
        group = split_all(cloud, merger.run())
        agreement[last, :last] = [_agreement(group, old.group) for old in tries]
        agreement[:last, last] = agreement[last, :last]
        tries.append(Try(group, len(merger.moves)))
        if not last and len(group) > 2_000 and group.any() and _is_clear_cut(cloud, group):
            break
    return tries[agreement.sum(axis=1).argmax()]


def fresh_merger(cloud: Cloud, count: int, rng: np.random.Generator) -> Merger:
    X = cloud.X.astype(np.float32)
    return Merger(cloud, nearest(X, fine_leaves(X, count, rng, 3)).prototype)


def _is_dense(cloud: Cloud) -> bool:
    """Whether neighbors are much nearer than other rows. With many columns, they are not."""
    return bool(np.median(cloud.lengths[:, -1]) ** 2 < 0.1 * cloud.X.var(axis=0).sum())


def _is_clear_cut(cloud: Cloud, group: np.ndarray) -> bool:
    return bool(np.mean(group[cloud.linked] != group[:, None]) < 0.002)


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Of the pairs of rows that either puts together, the share that both do."""
    both, first, second = ((np.bincount(g) ** 2).sum() for g in (a * (b.max() + 1) + b, a, b))
    return float(both / (first + second - both))
