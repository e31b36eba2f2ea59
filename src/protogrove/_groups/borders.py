"""Groups of a graph's rows, and the borders between them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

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


class Saddle(NamedTuple):
    """The densest place on a border. Of two, the lesser is the better way across."""

    one_way: bool  # No link across the border is returned.
    radius: float
    row: int


class Border(NamedTuple):
    weight: float
    saddle: Saddle

    def joined(self, other: "Border") -> "Border":
        return Border(self.weight + other.weight, min(self.saddle, other.saddle))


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


def borders_of(graph: Graph, label: np.ndarray) -> Iterator[tuple[int, int, Border]]:
    """Each two labels that a link connects, the lower first."""
    crossing = label[graph.linked] != label[:, None]
    here, there, radii = np.nonzero(crossing)[0], graph.linked[crossing], graph.radii()
    sparser = np.where(radii[here] > radii[there], here, there)
    ends = np.sort([label[here], label[there]], axis=0)
    pair, one_way = ends[0] * len(label) + ends[1], ~graph.mutual[crossing]
    order = np.lexsort((radii[sparser], 2 * pair + one_way))
    starts = np.flatnonzero(np.diff(pair[order], prepend=-1))
    best, weight = order[starts], np.add.reduceat(graph.weights[crossing][order], starts)
    columns = *ends[:, best], weight, one_way[best], radii[sparser[best]], sparser[best]
    for a, b, total, *saddle in zip(*(column.tolist() for column in columns)):
        yield a, b, Border(total, Saddle(*saddle))
