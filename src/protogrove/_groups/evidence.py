"""The test that keeps two groups apart: a dip in density at their border, or a valley."""

from math import inf, log, sqrt

import numpy as np

from .borders import Border, Borders, Group, groups_of
from .graph import Graph
from .valley import share_along_line, valley_along_line, valley_at_saddle

FEWEST_ROWS = 8
DIP = 1.5  # in the logarithm of density. Chance makes dips of about 1 among thousands of rows.
LEAST_DIP = 0.1  # A valley that the neighbors' distances hardly show counts half.
VALLEY = 1.1  # in standard errors, times the root of the log of the places where one could be
SADDLE = 1.2  # in standard errors
FEW_DIMENSIONS = 3.3  # Up to here, distances to neighbors measure density well.
ROWS_A_COLUMN = 5  # With fewer, some line parts any two groups, so modularity must agree.
ROD = 1.5  # Groups with this many times their share of variance along the line form a rod.
THIN = 0.7  # In many dimensions no cut of a cloud weighs less, in links of one row,
SLIGHT = 0.25  # and is also less than this share of a group's links to the outside.
LOOSEST = 0.3  # A group that sends more of its links' weight outside is a slice of a cloud.
NEARBY = 1.5  # In few dimensions, the larger group is cut to this many times the smaller.
_RIVALS = 2  # A cluster's strength is tested against this many of its most linked neighbors.


class Evidence:
    def __init__(self, graph: Graph) -> None:
        self.X, self.volume = graph.X, 2 * graph.weights.sum()
        self.thin = THIN * graph.linked.shape[1]

    def parts(self, a: Group, b: Group, border: Border) -> bool:
        smaller, dimension = min(len(a.rows), len(b.rows)), _dimension(a, b)
        if smaller < FEWEST_ROWS:
            return False
        is_loose = max(a.outside / a.volume, b.outside / b.volume) > LOOSEST
        if dimension > FEW_DIMENSIONS:
            is_small = smaller <= ROWS_A_COLUMN * self.X.shape[1]
            if is_small and border.weight * self.volume > a.volume * b.volume:
                return False
            if border.weight < min(self.thin, SLIGHT * max(a.outside, b.outside)) and not is_loose:
                return True
        if _dip(a, b, border) > DIP:
            return True
        if is_loose:
            return False
        return self.valley(a, b, border) > VALLEY * sqrt(log(len(self.X) / smaller))

    def valley(self, a: Group, b: Group, border: Border) -> float:
        """In standard errors."""
        A, B = sorted((self.X[a.rows], self.X[b.rows]), key=len)
        if (dimension := _dimension(a, b)) <= FEW_DIMENSIONS:
            saddle, most = self.X[border.saddle], int(NEARBY * len(A))
            if len(B) > most:  # The far side of a large shape would blur the view of the border.
                B = B[np.argpartition(((B - saddle) ** 2).sum(axis=1), most)[:most]]
            if valley_at_saddle(A, B, saddle, dimension) < SADDLE:
                return 0.0
        # Any rod has a thinnest place, and the joins have left just that one to the last.
        is_rod = share_along_line(A, B) * max(dimension, 2) > ROD
        is_doubtful = is_rod or _dip(a, b, border) < LEAST_DIP
        return valley_along_line(A, B) / (2 if is_doubtful else 1)


def weakest_borders(graph: Graph, label: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` labels, the least evidence at its main borders, in standard errors."""
    present, label = np.unique(label, return_inverse=True)
    groups, evidence = groups_of(graph, label), Evidence(graph)
    # An empty gap beside n rows is a count of 0 against one of n.
    least = np.sqrt([2.0 * len(group.rows) for group in groups])
    borders = Borders(graph, label)
    for at in borders.heaviest(_RIVALS):
        a, b = borders.ends[at].tolist()
        sides = groups[a], groups[b], borders[at]
        found = _dip(*sides) * np.sqrt(graph.linked.shape[1]) / 2
        if found < max(least[a], least[b]):  # Otherwise the slower test could change nothing.
            least[[a, b]] = least[[a, b]].clip(max=max(found, evidence.valley(*sides)))
    return np.bincount(present, least, count)


def _dimension(a: Group, b: Group) -> float:
    return max((len(a.rows) + len(b.rows)) / (a.spreading + b.spreading), 1)


def _dip(a: Group, b: Group, border: Border) -> float:
    """The fall in log density from the lower of the two peaks to the saddle.

    Radii count as in a plane at most, since a higher power would magnify their noise.
    """
    if not border.mutual:
        return inf
    return min(_dimension(a, b), 2) * log(border.radius / max(a.peak, b.peak))
