"""The two views that go by density: merging patches up to the valleys, and HDBSCAN."""

import heapq
from collections.abc import Iterator
from math import inf, log, sqrt
from typing import NamedTuple

import numpy as np

from .._kernels.graph import excess_of_mass, local_moves
from .graph import FEWEST_ROWS, Graph

DIP = 1.3  # in the logarithm of density. Chance makes dips of about 1 among thousands of rows.
VALLEY = 0.8  # in standard errors, times the root of the log of the places where one could be
FEW_DIMENSIONS = 3.3  # Up to here, distances to neighbors measure density well.
ROWS_A_COLUMN = 4  # With this many, a covariance is trusted as much as a sphere.
WINDOW = 0.15  # the width of the smoothing, where the two means lie 1 apart
BALL_SHARE = 0.125  # of the smaller group's rows, by which a density is measured


def hdbscan(graph: Graph, share: float) -> np.ndarray:
    """HDBSCAN on the graph's links, for clusters of at least this share of the rows.

    Noise goes to the cluster that the spanning tree joins it to.
    """
    (n_rows, count), core = graph.linked.shape, graph.core_distances
    reach = np.maximum(graph.lengths, np.maximum(core[:, None], core[graph.linked])).ravel()
    here, there = np.arange(n_rows).repeat(count), graph.linked.ravel()
    once = np.flatnonzero(~graph.mutual.ravel() | (here < there))
    # The index in the low bits breaks ties, for a tenth of the time of a stable sort.
    keys = reach[once].astype(np.float32).view(np.uint32).astype(np.int64) * len(reach) + once
    order = np.sort(keys) % len(reach)
    level = 1 / reach[order].clip(min=share * np.median(reach))  # finite for duplicates
    smallest = max(int(share * n_rows), FEWEST_ROWS)
    return excess_of_mass(here[order], there[order], level, n_rows, smallest)


class Border(NamedTuple):
    """Between two groups. Of two borders, the lesser is the denser way across."""

    one_way: bool  # whether no link across it is mutual
    radius: float  # at its densest link, the saddle
    saddle: int  # the row there
    weight: float


class Evidence(NamedTuple):
    """That the density falls between two groups."""

    dip: float  # in log density, from the lower of the two peaks to the saddle
    valley: float  # in standard errors of the counts along the line between them
    significance: float  # the greater of the two as a multiple of its threshold


class Groups:
    """Groups of a graph's rows and the borders between them. Labels run from 0 with no gap."""

    def __init__(self, graph: Graph, label: np.ndarray) -> None:
        self.graph = graph
        by_label = np.split(np.argsort(label, kind="stable"), np.bincount(label).cumsum()[:-1])
        self.rows, self.volume = (
            dict(enumerate(by_label)),
            np.bincount(label, graph.degree).tolist(),
        )
        self.total, self.borders = sum(self.volume), [dict[int, Border]() for _ in by_label]
        for a, b, border in _borders(graph, label):
            self.borders[a][b] = self.borders[b][a] = border

    def merged(self, threshold: float = 1) -> np.ndarray:
        """Join neighbors by average linkage, unless their `significance` passes the threshold."""
        queue = [self._entry(a, b) for a in self.rows for b in self.borders[a] if a < b]
        heapq.heapify(queue)
        while queue:
            _, a, b = entry = heapq.heappop(queue)
            if b not in self.borders[a] or entry != self._entry(a, b):
                continue
            if self.evidence(a, b, threshold).significance <= threshold:
                self._join(a, b)
                for other in self.borders[a]:
                    heapq.heappush(queue, self._entry(a, other))
        label = np.empty(len(self.graph.X), np.intp)
        for number, rows in enumerate(self.rows.values()):
            label[rows] = number
        return label

    def _entry(self, a: int, b: int) -> tuple[float, int, int]:
        return self.volume[a] * self.volume[b] / self.borders[a][b].weight, a, b

    def _join(self, a: int, b: int) -> None:
        self.rows[a] = np.concatenate([self.rows[a], self.rows.pop(b)])
        self.volume[a] += self.volume[b]
        while self.borders[b]:
            other, border = self.borders[b].popitem()
            del self.borders[other][b]
            if own := self.borders[a].get(other):
                border = Border(*min(own, border)[:-1], own.weight + border.weight)
            if other != a:
                self.borders[a][other] = self.borders[other][a] = border

    def evidence(self, a: int, b: int, enough: float = inf) -> Evidence:
        """No valley is sought if the dip is significant `enough`."""
        graph, border = self.graph, self.borders[a][b]
        small, large = sorted((self.rows[a], self.rows[b]), key=len)
        inverse = graph.inverse_dimensions[small].sum() + graph.inverse_dimensions[large].sum()
        dimension = max((len(small) + len(large)) / inverse, 1)
        # With few rows a column, some line parts any two groups, so modularity must agree.
        is_scant = dimension > FEW_DIMENSIONS and len(small) <= ROWS_A_COLUMN * graph.X.shape[1]
        raises_modularity = border.weight * self.total > self.volume[a] * self.volume[b]
        if len(small) < FEWEST_ROWS or (is_scant and raises_modularity):
            return Evidence(0, 0, 0)
        peak = max(graph.radii[small].min(), graph.radii[large].min())
        # Radii count as in a plane at most, since a higher power would magnify their noise.
        dip = inf if border.one_way else min(dimension, 2) * log(border.radius / peak)
        if dip / DIP > enough or dip == inf:
            return Evidence(dip, 0, dip / DIP)
        A, B = graph.X[small], graph.X[large]
        if dimension <= FEW_DIMENSIONS and not is_sparser(graph.X[border.saddle], A, B, dimension):
            return Evidence(dip, 0, dip / DIP)
        valley = valley_along_line(A, B)
        chance = VALLEY * sqrt(log(len(graph.X) / len(small)))
        return Evidence(dip, valley, max(dip / DIP, valley / chance))

    def weakest_borders(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's least evidence against its two closest neighbors, and its conductance.

        The evidence is in standard errors. An empty gap beside n rows is a count of 0 against n.
        """
        least = np.sqrt([2.0 * len(rows) for rows in self.rows.values()])
        dip_error = 2 / sqrt(self.graph.linked.shape[1])
        for a, borders in enumerate(self.borders):
            for b in sorted(borders, key=lambda b: -self.borders[a][b].weight)[:2]:
                dip, valley, _ = self.evidence(a, b)
                least[a] = min(least[a], max(dip / dip_error, valley))
        leaving = [sum(border.weight for border in own.values()) for own in self.borders]
        return least, np.divide(leaving, self.volume)


def _borders(graph: Graph, label: np.ndarray) -> Iterator[tuple[int, int, Border]]:
    crossing, radii = label[graph.linked] != label[:, None], graph.radii
    here, there, one_way = np.nonzero(crossing)[0], graph.linked[crossing], ~graph.mutual[crossing]
    sparser = np.where(radii[here] > radii[there], here, there)
    low, high = np.minimum(label[here], label[there]), np.maximum(label[here], label[there])
    rank = np.argsort(np.argsort(radii, kind="stable"))[sparser] + len(label) * one_way
    order = np.argsort((low * len(label) + high) * 2 * len(label) + rank)
    starts = np.flatnonzero(np.diff((low * len(label) + high)[order], prepend=-1))
    best, weight = order[starts], np.add.reduceat(graph.weights[crossing][order], starts)
    fields = one_way[best], radii[sparser[best]], sparser[best], weight
    return zip(low[best].tolist(), high[best].tolist(), map(Border, *(f.tolist() for f in fields)))


def merged_patches(graph: Graph) -> np.ndarray:
    """Each row's group. Patches straddle borders, so rows then follow most of their links."""
    return local_moves(graph.adjacency, 0, Groups(graph, graph.patches).merged())


def valley_along_line(A: np.ndarray, B: np.ndarray) -> float:
    """How counts fall between the means, on Fisher's discriminant, in standard errors."""
    a, b = A.mean(axis=0), B.mean(axis=0)
    A, B = A - a, B - b
    within = (A.T @ A / len(A) + B.T @ B / len(B)) / 2
    ridge = ROWS_A_COLUMN * within.trace() * (1 / len(A) + 1 / len(B)) / 2 + 1e-18
    axis = np.linalg.solve(within + ridge * np.eye(len(a)), b - a)
    distance = (b - a) @ axis or 1
    along = np.concatenate([A @ axis / distance, B @ axis / distance + 1])
    grid = np.linspace(0, 1, 2 * round(1 / WINDOW) + 1)
    # Scaled by the root of 2, a smoothed count has its own value as its variance, like any count.
    counts = np.sqrt(2) * np.exp(-0.5 * ((grid[:, None] - along) / WINDOW) ** 2).sum(axis=1) + 0.5
    return sqrt(2 * min(counts[0], counts[-1])) - sqrt(2 * counts.min())


def is_sparser(saddle: np.ndarray, A: np.ndarray, B: np.ndarray, dimension: float) -> bool:
    """Whether rows are sparser at the saddle than at both means, by over a standard error.

    The two arms of a bent shape show a valley on the line between them, but none here.
    """
    rows, count = np.vstack([A, B]), int(max(BALL_SHARE * len(A), min(len(A) / 2, FEWEST_ROWS)))

    def radius(center: np.ndarray, rank: int) -> float:
        offsets = rows - center
        return sqrt(np.partition(np.einsum("ij,ij->i", offsets, offsets), rank)[rank]) + 1e-12

    inside = max(radius(A.mean(axis=0), count - 1), radius(B.mean(axis=0), count - 1))
    return dimension * log(radius(saddle, count) / inside) * sqrt(count) > 1
