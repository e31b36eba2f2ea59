"""The neighbor graph: each row's links to its nearest others.

Many rows are first sorted into cells, and a cell's rows search only the cells around them. That is
approximate; `benchmarks/speed.py` measures its recall.
"""

import numpy as np

from .._kernels.nearest import Nearest, nearest, neighbors
from .._rows.threads import in_threads

EXACT_ROWS = 8_000
_ROWS_A_CELL = 128
_CELLS_A_ROW = 4  # A cell is searched if it is among this many nearest of any row that asks.
_TASKS = 8


def nearest_others(X: np.ndarray, count: int, n_jobs: int | None = 1) -> Nearest:
    """For rows of moderate size, such as those in a frame: `count` others, the nearest first."""
    X = np.ascontiguousarray(X, np.float32)
    search = exactly if len(X) <= EXACT_ROWS else _by_cells
    return Nearest(*(column[:, 1:].copy() for column in search(X, count + 1, n_jobs)))


def exactly(X: np.ndarray, count: int, n_jobs: int | None) -> Nearest:
    """Each row's `count` nearest, itself among them."""
    parts = np.array_split(X, _TASKS if len(X) > 8 * _ROWS_A_CELL else 1)
    found = in_threads(lambda part: neighbors(part, X, count), parts, n_jobs)
    return Nearest(*map(np.concatenate, zip(*found)))


def _by_cells(X: np.ndarray, count: int, n_jobs: int | None) -> Nearest:
    centers = X[np.random.default_rng(0).permutation(len(X))[: len(X) // _ROWS_A_CELL]]
    centers = centers[np.unique(nearest(centers, centers).prototype)]  # Copies would stay empty.
    around = neighbors(X, centers, _CELLS_A_ROW).prototype
    cell = around[:, 0]
    members = np.split(np.argsort(cell, kind="stable"), np.bincount(cell).cumsum()[:-1])
    found = Nearest(np.empty((len(X), count), np.intp), np.empty((len(X), count), np.float32))

    def search(cells: range) -> None:
        for own in (members[c] for c in cells):
            # The likeliest rows come first, so that few of the later ones need sorting in.
            cells_around, first = np.unique(around[own].T, return_index=True)
            rows = np.concatenate([members[c] for c in cells_around[first.argsort()]])
            rows = rows if len(rows) >= count else np.arange(len(X))
            index, found.squared[own] = neighbors(X[own], X[rows], count)
            found.prototype[own] = rows[index]

    list(in_threads(search, [range(c, len(members), _TASKS) for c in range(_TASKS)], n_jobs))
    return found
