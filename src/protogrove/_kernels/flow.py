"""Values that flow along the links of a graph."""

import numpy as np

from .jit import kernel, readonly
from .lanes import WIDTH, aligned, load, padded, splat, store


def flow(
    starts: np.ndarray, others: np.ndarray, weight: np.ndarray, sources: np.ndarray, steps: int
) -> np.ndarray:
    """`values = graph @ values + sources`, so many times, for a square graph in CSR form."""
    n_rows, n_columns = sources.shape
    given, values, after = (aligned((n_rows, padded(n_columns)), np.float32) for _ in range(3))
    given[:, :n_columns] = values[:, :n_columns] = sources
    # Unsigned, so that numba need not allow for indices that count from the end.
    graph = readonly(starts, np.uintp), readonly(others, np.uint32), readonly(weight, np.float32)
    for _ in range(steps):
        _step(*graph, given, values, after)
        values, after = after, values
    return values[:, :n_columns].copy()


@kernel
def _step(
    starts: np.ndarray,
    others: np.ndarray,
    weight: np.ndarray,
    given: np.ndarray,
    values: np.ndarray,
    after: np.ndarray,
) -> None:
    width = given.shape[1]
    for row in range(given.shape[0]):
        for at in range(0, width, WIDTH):
            total = load(given, row * width + at)
            for link in range(starts[row], starts[row + 1]):
                total = total + splat(weight[link]) * load(values, others[link] * width + at)
            store(after, row * width + at, total)
