"""Clusters in which no row has a label."""

import numpy as np

from ..._cluster.tree_clustering import TreeClustering
from ..._rows.sampling import subset

_ROWS = 5_000
_SMALLEST, _SMALLEST_SHARE = 5, 0.01  # Less than this is a few strays, and no class.


def unreached(X: np.ndarray, labelled: np.ndarray, seed: int) -> list[np.ndarray]:
    """The places of the rows of each, the largest first."""
    smallest = max(_SMALLEST, _SMALLEST_SHARE * len(X))
    if np.count_nonzero(~labelled) < smallest:
        return []
    some = subset(len(X), _ROWS, np.random.default_rng(seed))
    cluster = TreeClustering(random_state=seed).fit(X[some]).predict(X)
    found = (np.flatnonzero(cluster == one) for one in np.setdiff1d(cluster, cluster[labelled]))
    return sorted((rows for rows in found if len(rows) >= smallest), key=len, reverse=True)
