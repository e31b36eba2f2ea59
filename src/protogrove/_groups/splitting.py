"""A second look at each group. In many dimensions, joins can creep across a broad valley."""

import numpy as np

from .evidence import FEW_DIMENSIONS, FEWEST_ROWS
from .graph import Graph
from .valley import valley_along_line

STRAIGHT_VALLEY = 3  # in standard errors. The cut is chosen to show one, so it must show more.
_STEPS = 6


def with_straight_cuts(graph: Graph, label: np.ndarray) -> np.ndarray:
    """Halve each group by 2-means for as long as a valley and modularity both support it."""
    label, spreading, total = label.copy(), graph.spreading(), graph.weights.sum()
    pending = list(range(label.max() + 1))
    while pending:
        rows = np.flatnonzero(label == (group := pending.pop()))
        if spreading[rows].mean() * FEW_DIMENSIONS >= 1:
            continue
        X = graph.X[rows]
        second = _halves(X)
        if second is None or not _raises_modularity(graph, rows, second, total):
            continue
        if valley_along_line(X[second], X[~second]) >= STRAIGHT_VALLEY:
            label[rows[second]] = new = label.max() + 1
            pending += [group, new]
    return label


def _halves(X: np.ndarray) -> np.ndarray | None:
    """2-means, from a cut across the longest axis."""
    X = X - X.mean(axis=0)
    scatter = X.T @ X
    for _ in range(_STEPS):  # A high power has little but that axis left in its columns.
        scatter /= scatter.trace() or 1
        scatter = scatter @ scatter
    second = X @ scatter[scatter.diagonal().argmax()] > 0
    for _ in range(_STEPS):
        if not FEWEST_ROWS <= (size := np.count_nonzero(second)) <= len(X) - FEWEST_ROWS:
            return None
        # The rows are centered, so both means lie on the line of one half's sum.
        halves, axis = second, second @ X
        second = X @ axis > axis @ axis * (1 / size - 1 / (len(X) - size)) / 2
        if np.array_equal(second, halves):
            break
    return halves


def _raises_modularity(graph: Graph, rows: np.ndarray, second: np.ndarray, total: float) -> bool:
    side, weights = np.full(len(graph.X), 2, np.int8), graph.weights[rows]
    side[rows] = second
    across = weights[side[graph.linked[rows]] + second[:, None] == 1].sum()
    return bool(across * total < 2 * np.bincount(second, weights.sum(axis=1)).prod())
