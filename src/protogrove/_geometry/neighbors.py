"""The neighbor graph: each row's links to its nearest others."""

import numpy as np

from .._kernels.nearest import Nearest, neighbors
from .._rows.threads import in_threads

_ROWS_A_TASK = 1_024


def nearest_others(X: np.ndarray, count: int, n_jobs: int | None = 1) -> Nearest:
    """For rows of moderate size, such as those in a frame: `count` others, the nearest first."""
    X = np.ascontiguousarray(X, np.float32)
    parts = np.array_split(X, len(X) // _ROWS_A_TASK + 1)
    found = list(in_threads(lambda part: neighbors(part, X, count + 1), parts, n_jobs))
    return Nearest(*(np.concatenate(column)[:, 1:] for column in zip(*found)))
