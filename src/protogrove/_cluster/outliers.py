"""How far a row lies from the others, for its cluster."""

from typing import Any

import numpy as np

from .._tree.tree import Tree
from .searching import LeafSearch

_NEARBY_LEAVES = 4
_FENCE = 1.5  # Tukey's, in interquartile ranges above the upper quartile


class OutlierScorer:
    def __init__(self, prototypes: np.ndarray, tree: Tree, leaf_clusters: np.ndarray) -> None:
        self.search, self.cluster = LeafSearch(prototypes), leaf_clusters
        self.weight, self.extent = tree.weight[: len(prototypes)], tree.radius[-1]

    def scores(self, X: Any, usual: np.ndarray) -> np.ndarray:
        leaf, distance = self._distances(X)
        return distance / usual[leaf]

    def usual(self, X: Any) -> np.ndarray:
        """For each leaf, the unit of the score: the usual distance among its cluster's rows."""
        leaf, distance = self._distances(X)
        cluster, count = self.cluster[leaf], self.cluster.max() + 1
        floor = (distance**2).mean() / 400 or self.extent**2 / 1e4 or 1.0
        mean = np.bincount(cluster, distance**2, count) / np.bincount(cluster, None, count).clip(1)
        return np.sqrt(mean.clip(floor))[self.cluster]

    def _distances(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The nearest leaf, and the root mean squared distance to an average leaf's worth of rows.

        The nearest leaf alone would not do: an outlier may have one to itself.
        """
        worth = np.minimum(np.bincount(self.cluster, self.weight), self.weight.mean())
        leaf, squared = self.search.neighbors(X, _NEARBY_LEAVES)
        wanted, held = worth[self.cluster[leaf[:, :1]]], self.weight[leaf]
        share = np.clip(wanted - held.cumsum(axis=1) + held, 0, held)
        return leaf[:, 0], np.sqrt((share * squared).sum(axis=1) / share.sum(axis=1))


def noise_limit(scores: np.ndarray) -> float:
    """The score past which a row is background. Scores spread less in more columns."""
    lower, upper = np.quantile(scores, [0.25, 0.75])
    return float(max(upper + _FENCE * (upper - lower), 1))
