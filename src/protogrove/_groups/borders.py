"""Groups of a graph's rows, and the borders between them."""

from typing import NamedTuple

import numpy as np

from .._rows.sampling import rank_in_group
from .graph import Graph


class Group(NamedTuple):
    rows: np.ndarray
    volume: float  # the weight of its rows' links
    outside: float  # that of the links that leave it
    peak: float  # the least radius of its rows
    spreading: float  # summed over its rows

    def joined(self, other: "Group", border: "Border") -> "Group":
        return Group(
            np.concatenate([self.rows, other.rows]),
            self.volume + other.volume,
            self.outside + other.outside - 2 * border.weight,
            min(self.peak, other.peak),
            self.spreading + other.spreading,
        )


class Border(NamedTuple):
    weight: float
    mutual: bool  # whether any link across it is returned
    radius: float  # at its densest place, the saddle
    saddle: int  # the row there


class Borders:
    """One for each two labels that a link connects, as arrays, so that thousands join quickly."""

    def __init__(self, graph: Graph, label: np.ndarray) -> None:
        crossing = label[graph.linked] != label[:, None]
        here, there, radii = np.nonzero(crossing)[0], graph.linked[crossing], graph.radii()
        sparser, mutual = np.where(radii[here] > radii[there], here, there), graph.mutual[crossing]
        # The links are ranked as ways across: returned ones first, then the densest.
        by_rank = np.argsort(np.log(radii[sparser]) - 1e3 * mutual, kind="stable")
        ends = np.sort([label[here], label[there]], axis=0)[:, by_rank]
        pair = ends[0] * len(label) + ends[1]
        _, self._best, which = np.unique(pair, return_index=True, return_inverse=True)
        self.ends = ends[:, self._best].T
        self.weight = np.bincount(which, graph.weights[crossing][by_rank])
        self._rows, self._mutual = sparser[by_rank], mutual[by_rank]
        self._radii = radii[self._rows]

    def __getitem__(self, at: int) -> Border:
        link = self._best[at]
        return Border(self.weight[at], self._mutual[link], self._radii[link], self._rows[link])

    def radius(self, places: np.ndarray) -> np.ndarray:
        return self._radii[self._best[places]]

    def heaviest(self, count: int) -> np.ndarray:
        """The places of each label's `count` borders with the most weight."""
        by_weight = np.argsort(-self.weight, kind="stable")
        return by_weight[
            (rank_in_group(self.ends[by_weight].ravel()) < count).reshape(-1, 2).any(axis=1)
        ]

    def absorb(self, kept: np.ndarray, gone: np.ndarray) -> None:
        self.weight[kept] += self.weight[gone]
        self._best[kept] = np.minimum(self._best[kept], self._best[gone])


def groups_of(graph: Graph, label: np.ndarray) -> list[Group]:
    """One for each label from 0 up, all of which must occur."""
    order, size = np.argsort(label, kind="stable"), np.bincount(label)
    starts, there = size.cumsum() - size, label[graph.linked]

    def at_both_ends(weights: np.ndarray) -> list[float]:
        incoming = np.bincount(there.ravel(), weights.ravel(), len(size))
        return (np.bincount(label, weights.sum(axis=1)) + incoming).tolist()

    columns = (
        np.split(order, starts[1:]),
        at_both_ends(graph.weights),
        at_both_ends(graph.weights * (there != label[:, None])),
        np.minimum.reduceat(graph.radii()[order], starts).tolist(),
        np.bincount(label, graph.spreading()).tolist(),
    )
    return [Group(*fields) for fields in zip(*columns)]
