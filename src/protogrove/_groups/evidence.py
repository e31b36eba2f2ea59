"""The test that keeps two groups apart: a dip in density at their border, or a valley."""

from math import inf, log, sqrt

import numpy as np

from .borders import Border, Group, borders_of, groups_of
from .graph import Graph
from .valley import valley_along_line, valley_at_saddle

FEWEST_ROWS = 8
DIP = 1.5  # in the logarithm of density. Chance makes dips of about 1 among thousands of rows.
VALLEY = 1.1  # in standard errors, times the root of the log of the places where one could be
SADDLE = 1.2  # in standard errors
FEW_DIMENSIONS = 3.3  # Up to here, distances to neighbors measure density well.
LOOSEST = 0.3  # A group that sends more of its links' weight outside is a slice of a cloud.
NEARBY = 1.5  # Of the larger group, this many times the rows of the smaller take part.


class Evidence:
    def __init__(self, graph: Graph) -> None:
        self.X, self.volume = graph.X, 2 * graph.weights.sum()

    def parts(self, a: Group, b: Group, border: Border, is_main: bool) -> bool:
        """`is_main` says that one of the two has no heavier border than this."""
        smaller, dimension = min(len(a.rows), len(b.rows)), _dimension(a, b)
        if smaller < FEWEST_ROWS:
            return False
        is_loose = max(a.outside / a.volume, b.outside / b.volume) > LOOSEST
        if dimension > FEW_DIMENSIONS:
            # Here some line parts any two small groups, so modularity must agree. And a group
            # borders on dozens, one of which would show no valley by chance.
            if border.weight * self.volume > a.volume * b.volume:
                return False
            if not (is_main or is_loose):
                return True
        if _dip(a, b, border) > DIP:
            return True
        if is_loose:
            return False
        needed = VALLEY * sqrt(log(len(self.X) / smaller))
        return self.valley(a, b, border) > needed

    def valley(self, a: Group, b: Group, border: Border) -> float:
        """In standard errors."""
        A, B = sorted((self.X[a.rows], self.X[b.rows]), key=len)
        if (dimension := _dimension(a, b)) <= FEW_DIMENSIONS:
            saddle, most = self.X[border.saddle.row], int(NEARBY * len(A))
            if len(B) > most:  # The far side of a large shape would blur the view of the border.
                B = B[np.argpartition(((B - saddle) ** 2).sum(axis=1), most)[:most]]
            if valley_at_saddle(A, B, saddle, dimension) < SADDLE:
                return 0.0
        return valley_along_line(A, B)


def weakest_borders(graph: Graph, label: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` labels, the least evidence at any of its borders, in standard errors."""
    present, label = np.unique(label, return_inverse=True)
    groups, evidence = groups_of(graph, label), Evidence(graph)
    # An empty gap beside n rows is a count of 0 against one of n.
    least = np.sqrt([2.0 * len(group.rows) for group in groups])
    for a, b, border in borders_of(graph, label):
        sides = groups[a], groups[b], border
        found = _dip(*sides) * np.sqrt(graph.linked.shape[1]) / 2
        if found < max(least[a], least[b]):
            least[[a, b]] = least[[a, b]].clip(max=max(found, evidence.valley(*sides)))
    return np.bincount(present, least, count)


def _dimension(a: Group, b: Group) -> float:
    return max((len(a.rows) + len(b.rows)) / (a.spreading + b.spreading), 1)


def _dip(a: Group, b: Group, border: Border) -> float:
    """The fall in log density from the lower of the two peaks to the saddle."""
    if border.saddle.one_way:
        return inf
    return min(_dimension(a, b), FEW_DIMENSIONS) * log(border.saddle.radius / max(a.peak, b.peak))
