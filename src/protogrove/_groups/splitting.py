"""A second look at each group. In many dimensions, joins can creep across a broad valley."""

import numpy as np

from .._geometry.components import Components
from .evidence import FEW_DIMENSIONS, FEWEST_ROWS
from .graph import Graph
from .valley import valley_along_line

STRAIGHT_VALLEY = 3  # in standard errors. The cut is chosen to show one, so it must show more.
_STEPS = 6


def with_straight_cuts(graph: Graph, label: np.ndarray) -> np.ndarray:
    """Halve each group by 2-means for as long as a valley and modularity both support it."""
    label, spreading = label.copy(), graph.spreading()
    pending = list(range(label.max() + 1))
    while pending:
        rows = np.flatnonzero(label == (group := pending.pop()))
        if spreading[rows].mean() * FEW_DIMENSIONS >= 1:
            continue
        X = graph.X[rows]
        second = _halves(X)
        if second is None or valley_along_line(X[second], X[~second]) < STRAIGHT_VALLEY:
            continue
        if _raises_modularity(graph, rows, second):
            label[rows[second]] = new = label.max() + 1
            pending += [group, new]
    return label


def _halves(X: np.ndarray) -> np.ndarray | None:
    second = Components.of(X, 1)(X)[:, 0] > 0
    for _ in range(_STEPS):
        if not FEWEST_ROWS <= np.count_nonzero(second) <= len(X) - FEWEST_ROWS:
            return None
        halves, (a, b) = second, (X[~second].mean(axis=0), X[second].mean(axis=0))
        second = (X - (a + b) / 2) @ (b - a) > 0
    return halves


def _raises_modularity(graph: Graph, rows: np.ndarray, second: np.ndarray) -> bool:
    side = np.full(len(graph.X), 2)
    side[rows] = second
    share = np.bincount(side, graph.weights.sum(axis=1)) / graph.weights.sum()
    return bool(graph.links_between(side, 3)[0, 1] < 2 * share[0] * share[1] * graph.weights.sum())
