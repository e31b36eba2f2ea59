"""Join small groups, the most closely linked first, until only valleys and gaps part them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from .border import DEPTH, Border
from .cloud import Cloud
from .valley import valley_between

FEWEST_ROWS = 5  # A smaller group joins its neighbor untested.
_SURE_GAP = 3
_MOVES = 3  # of one boundary


def needed_z(base: float, share: float) -> float:
    """The bar for a test on a share of the rows. Small places are many, so they must show more."""
    return float(np.sqrt(base**2 - 1.3 * np.log(share)))


class Merger:
    def __init__(self, cloud: Cloud, group: np.ndarray) -> None:
        self.cloud, self.group = cloud, group.copy()
        self.apart = np.zeros((group.max() + 1,) * 2, bool)
        self.moves: Counter[tuple[int, int]] = Counter()  # for each pair that showed a valley

    def run(self) -> np.ndarray:
        while pairs := list(self.closest_pairs()):
            for a, b in pairs:
                self.settle(a, b)
        return np.unique(self.group, return_inverse=True)[1]

    def closest_pairs(self) -> Iterator[tuple[int, int]]:
        """Pairs that are about as closely linked as either has on offer, each group in one."""
        count = len(self.apart)
        links = self.cloud.links_between(self.group, count)
        first, second = np.nonzero((links > 0) & ~self.apart)
        size = np.bincount(self.group, minlength=count)
        affinity = links[first, second] / np.sqrt(size[first] * size[second])
        best = np.zeros(count)
        np.maximum.at(best, np.concatenate([first, second]), np.tile(affinity, 2))
        bar = np.maximum(0.7 * np.maximum(best[first], best[second]), 0.3 * best.max())
        ready = np.flatnonzero(affinity >= bar)
        busy: set[int] = set()
        for pair in ready[np.argsort(-affinity[ready], kind="stable")]:
            a, b = int(first[pair]), int(second[pair])
            if busy.isdisjoint((a, b)):
                busy.update((a, b))
                yield a, b

    def settle(self, a: int, b: int) -> None:
        """Merge two groups, or mark them as apart and move their boundary into the valley."""
        rows = np.flatnonzero((self.group == a) | (self.group == b))
        border = Border(self.cloud, rows, self.group[rows] == b)
        if border.smaller < FEWEST_ROWS:
            self.merge(a, b)
        elif border.gap() > _SURE_GAP:
            self.apart[a, b] = True
        else:
            valley = valley_between(border.X, border.second, DEPTH)
            if valley.z < needed_z(1.8, len(rows) / len(self.group)) or border.is_bend():
                self.merge(a, b)
            elif self.moves[a, b] == _MOVES:
                self.apart[a, b] = True
            else:
                self.moves[a, b] += 1
                self.group[rows] = np.where(valley.beyond, b, a)
                # A boundary that moved far is tested again where it now lies.
                self.apart[a, b] = np.mean(valley.beyond != border.second) <= 0.02

    def merge(self, a: int, b: int) -> None:
        self.group[self.group == b] = a
        self.apart[a, :] = self.apart[:, a] = False
