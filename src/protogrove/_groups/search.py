"""The groups of a sample: many small leaves, merged, then split where they hide a seam."""

from typing import NamedTuple

import numpy as np

from .._kernels.frame import Frame
from .._kernels.nearest import nearest
from .._rows import Rows
from .._tree.fine import fine_leaves
from .cloud import Cloud
from .merging import FEWEST_ROWS, Merger
from .splitting import split_all

# More rows than this would only make shallow dips significant, and change the answer.
_SAMPLE_ROWS = 6_000
_LARGEST_SAMPLE = 54_000
_ROWS_A_GROUP = 60
_TRIES = 5


class Survey(NamedTuple):
    frame: Frame
    sample: np.ndarray  # in the frame
    cloud: Cloud
    group: np.ndarray  # for each row of the cloud


def survey(rows: Rows, at_least: int, rng: np.random.Generator, n_jobs: int | None) -> Survey:
    """Find the groups of a sample, and again with more rows and leaves if they are very many."""
    size, expected = max(_SAMPLE_ROWS, at_least), 0
    while True:
        sample = rng.permutation(rows.sample(size, rng).X)
        frame = Frame.around(sample)
        cloud = Cloud.of(sample := frame.enter(sample), rng, n_jobs)
        count = leaf_count(len(cloud.X), expected)
        group = find_groups(cloud, count, rng)
        expected = int(group.max()) + 1
        if len(sample) == size < _LARGEST_SAMPLE and size < _ROWS_A_GROUP * expected:
            size *= 3
        elif leaf_count(len(cloud.X), expected) < 1.5 * count:
            return Survey(frame, sample, cloud, group)


def leaf_count(n_rows: int, n_groups: int = 0) -> int:
    return int(max(min(n_rows / 6, max(2.5 * np.sqrt(n_rows), 64, 4 * n_groups)), 2))


def find_groups(cloud: Cloud, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's group. Chance sways close calls, so this is the most typical of a few tries."""
    if len(cloud.X) < 2 * FEWEST_ROWS:
        return np.zeros(len(cloud.X), np.intp)
    tries = [one_try(cloud, count, rng)]
    if len(cloud.X) > 2_000 and tries[0].any() and _is_clear_cut(cloud, tries[0]):
        return tries[0]
    agreement = np.eye(_TRIES)
    while len(tries) < _TRIES and (agreement > 0.98).sum(axis=1).max() < 3:
        new, last = one_try(cloud, count, rng), len(tries)
        agreement[last, :last] = agreement[:last, last] = [_agreement(new, old) for old in tries]
        tries.append(new)
    return tries[agreement.sum(axis=1).argmax()]


def one_try(cloud: Cloud, count: int, rng: np.random.Generator) -> np.ndarray:
    X = cloud.X.astype(np.float32)
    leaf = nearest(X, fine_leaves(X, count, rng, 3)).prototype
    return split_all(cloud, Merger(cloud, leaf).run())


def _is_clear_cut(cloud: Cloud, group: np.ndarray) -> bool:
    return bool(np.mean(group[cloud.linked] != group[:, None]) < 0.002)


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Of the pairs of rows that either puts together, the share that both do."""
    both, first, second = ((np.bincount(g) ** 2).sum() for g in (a * (b.max() + 1) + b, a, b))
    return float(both / (first + second - both))
