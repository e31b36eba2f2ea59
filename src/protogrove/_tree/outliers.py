"""Outliers, which a neural tree does better not to learn from."""

import numpy as np
from scipy.spatial import KDTree

# A row is far at this multiple of the distance from the middle that holds this share of the rows.
_FAR, _MOST = 3, 0.95
_PROBES = 256


def without_outliers(X: np.ndarray, min_activity: float) -> np.ndarray:
    """X less the far rows that have too few neighbors to keep a leaf.

    No growth can remove their error, and beside it all other growth would look useless.
    """
    distance = np.linalg.norm(X - np.median(X[:: len(X) // 1_000 + 1], axis=0), axis=1)
    far = np.flatnonzero(distance > _FAR * np.quantile(distance, _MOST))
    if not len(far):
        return X
    probes = far[:: len(far) // _PROBES + 1]
    beside = KDTree(X[probes]).query_ball_point(X[far], distance[far] / 2, return_length=True)
    n_near = beside * len(far) / len(probes)
    return np.delete(X, far[n_near <= min_activity * len(X)], axis=0)
