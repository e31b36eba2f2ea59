"""Which cuts of a tree are worth a look."""

import numpy as np
from scipy.spatial.distance import cdist

from .._tree.tree import Tree
from .segments import misfits

_LEVELS = 4
_FINEST = 12  # With no range given, cuts of up to this many clusters are weighed.


def levels(tree: Tree, chosen: int, fewest: int, most: int | None, least: float) -> np.ndarray:
    """The chosen number, then the cuts with the best silhouette, those of useful sizes first."""
    n_leaves = tree.n_leaves
    weight, spread = tree.weight[:n_leaves], tree.radius[:n_leaves] ** 2
    points = tree.prototype[:n_leaves]
    # The root mean squared distance between the rows of two leaves.
    apart = np.sqrt(cdist(points, points, "sqeuclidean") + spread + spread[:, None])

    def merit(count: int) -> tuple[bool, float]:
        cluster = tree.cut(count)
        size = np.bincount(cluster, weight)
        return not misfits(size, least), _silhouette(apart, weight, cluster)

    counts = range(max(fewest, 2), min(most or _FINEST, n_leaves) + 1)
    others = sorted((count for count in counts if count != chosen), key=merit, reverse=True)
    return np.array([chosen, *others][:_LEVELS])


def _silhouette(apart: np.ndarray, weight: np.ndarray, cluster: np.ndarray) -> float:
    members = np.eye(cluster.max() + 1)[cluster] * weight[:, None]
    mean = apart @ (members / members.sum(axis=0))
    own, other = mean[members > 0], np.where(members > 0, np.inf, mean).min(axis=1)
    return float(np.average((other - own) / np.maximum(own, other).clip(1e-300), weights=weight))
