"""The natural groups of a sample, which grows while they are too many for it."""

from typing import NamedTuple

import numpy as np

from .._kernels.frame import Frame
from .._rows.source import Rows
from .consensus import Candidate, natural_groups
from .graph import Graph
from .preparation import Prepared

SAMPLE_ROWS = 6_000  # More would cost time, and make shallow valleys significant.
SAMPLE_CELLS = 40_000  # In few columns rows are cheap, and thin shapes need them.
ROWS_A_GROUP = 40  # With fewer, the sample is doubled,
LARGEST_SAMPLE = 48_000  # until it has this many rows.


class Sample(NamedTuple):
    frame: Frame
    drawn: np.ndarray  # in the frame
    X: np.ndarray  # those rows, less duplicates and outliers
    graph: Graph  # over X
    natural: Candidate | None  # None for one cloud


def sample_of(
    rows: Rows, n_columns: int, at_least: int, rng: np.random.Generator, n_jobs: int | None
) -> Sample:
    size = max(SAMPLE_ROWS, SAMPLE_CELLS // max(n_columns, 2), at_least)
    while True:
        drawn = _in_a_fixed_order(rows.sample(size, rng).X)
        frame = Frame.around(drawn)
        graph, kept, clumped, share = Prepared.of(drawn := frame.enter(drawn), n_jobs)
        natural = natural_groups(graph, share, n_jobs)
        # What looks like near duplicates may be a few rows from each of very many groups.
        crowded = clumped or (natural and size < ROWS_A_GROUP * natural.label.max())
        if not (crowded and len(drawn) == size < LARGEST_SAMPLE):
            return Sample(frame, drawn, drawn[kept], graph, natural)
        size *= 2


def _in_a_fixed_order(X: np.ndarray) -> np.ndarray:
    """Shuffled, but in a way that depends on the rows alone and not on how they came."""
    rng = np.random.default_rng(0)
    order = np.argsort(X @ (rng.random(X.shape[1]) / X.shape[1]), kind="stable")
    return X[rng.permutation(order)]
