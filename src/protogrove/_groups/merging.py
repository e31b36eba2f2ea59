"""From patches to groups: neighbors join, the closest first, unless evidence parts them."""

import numpy as np

from .borders import Borders, groups_of
from .evidence import Evidence
from .graph import Graph
from .splitting import with_straight_cuts

DENSE_FIRST = 6  # The power of the saddle's radius in the order, so that cores form before rims.


def find_groups(graph: Graph) -> np.ndarray:
    """Each row's group."""
    return graph.settled(with_straight_cuts(graph, _Merger(graph).run()))


class _Merger:
    def __init__(self, graph: Graph) -> None:
        patch = graph.patches()
        self.evidence, self.borders = Evidence(graph), Borders(graph, patch)
        self.groups = dict(enumerate(groups_of(graph, patch)))
        self.volume = np.array([group.volume for group in self.groups.values()])
        ends = self.borders.ends.ravel()
        by_group = np.argsort(ends, kind="stable") // 2
        self.around = np.split(by_group, np.bincount(ends, minlength=len(self.groups)).cumsum())
        self.exists = np.ones(len(self.borders.ends), bool)
        self.distance = self._distances(np.flatnonzero(self.exists))

    def run(self) -> np.ndarray:
        """Two groups that were kept apart are tested again when either has grown."""
        while len(self.distance) and self.distance[at := int(self.distance.argmin())] < np.inf:
            (a, b), border = self.borders.ends[at].tolist(), self.borders[at]
            self.distance[at] = np.inf
            if not self.evidence.parts(self.groups[a], self.groups[b], border):
                self.exists[at] = False
                self.groups[a] = self.groups[a].joined(self.groups.pop(b), border)
                self._hand_over(a, b)
        label = np.empty(len(self.evidence.X), np.intp)
        for number, group in enumerate(self.groups.values()):
            label[group.rows] = number
        return label

    def _hand_over(self, a: int, b: int) -> None:
        """Give b's borders to a. Where both had one with a third group, the two become one."""
        (own, neighbors), (given, others) = self._borders_of(a), self._borders_of(b)
        border_with = np.full(len(self.volume), -1)
        border_with[neighbors] = own
        is_twin = border_with[others] >= 0
        self.borders.absorb(border_with[others[is_twin]], twins := given[is_twin])
        self.exists[twins], self.distance[twins] = False, np.inf
        self.borders.ends[given, 0], self.borders.ends[given, 1] = a, others
        self.around[a] = np.concatenate([own, given[~is_twin]])
        self.volume[a] = self.groups[a].volume
        self.distance[self.around[a]] = self._distances(self.around[a])

    def _borders_of(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """Their places, and the group beyond each."""
        places = self.around[group][self.exists[self.around[group]]]
        return places, self.borders.ends[places].sum(axis=1) - group

    def _distances(self, places: np.ndarray) -> np.ndarray:
        """The inverse of average linkage, and larger where the saddle is sparse."""
        chance = self.volume[self.borders.ends[places]].prod(axis=1)
        sparseness = np.log(self.borders.radius(places))
        return np.log(chance / self.borders.weight[places]) + DENSE_FIRST * sparseness
