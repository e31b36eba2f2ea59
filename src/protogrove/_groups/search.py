"""The groups of a sample, which grows while they are too many for it."""

from typing import NamedTuple

import numpy as np

from .._kernels.frame import Frame
from .._rows.source import Rows
from .cloud import Cloud
from .graph import Graph
from .merging import find_groups

SAMPLE_ROWS = 6_000  # More would cost time, and make shallow dips significant.
SAMPLE_CELLS = 40_000  # In few columns rows are cheap, and thin shapes need them.
_LARGEST_SAMPLE = 54_000
_ROWS_A_GROUP = 40


class Survey(NamedTuple):
    frame: Frame
    sample: np.ndarray  # in the frame
    X: np.ndarray  # the sample, less copies and wild rows
    graph: Graph  # over those rows
    group: np.ndarray  # for each of them


def survey(
    rows: Rows, n_columns: int, at_least: int, rng: np.random.Generator, n_jobs: int | None
) -> Survey:
    size = max(SAMPLE_ROWS, SAMPLE_CELLS // max(n_columns, 2), at_least)
    while True:
        sample = _in_a_fixed_order(rows.sample(size, rng).X)
        frame = Frame.around(sample)
        cloud = Cloud.of(sample := frame.enter(sample), n_jobs)
        group = find_groups(cloud.graph)
        # What looks like copies in a sample may be a few rows from each of very many groups.
        crowded = cloud.clumped or size < _ROWS_A_GROUP * group.max()
        if not (crowded and len(sample) == size < _LARGEST_SAMPLE):
            return Survey(frame, sample, sample[cloud.source], cloud.graph, group)
        size *= 3


def _in_a_fixed_order(X: np.ndarray) -> np.ndarray:
    """Shuffled, but in a way that depends on the rows alone and not on how they came."""
    rng = np.random.default_rng(0)
    places = np.argsort(X @ (rng.random(X.shape[1]) / X.shape[1]), kind="stable")
    return X[rng.permutation(places)]
