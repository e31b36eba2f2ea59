"""Wild rows, which a neural tree does better not to learn from."""

import numpy as np
from scipy.spatial import KDTree

# A row is far at this multiple of the distance from the middle that holds this share of the rows.
_FAR, _MOST = 3, 0.95
_WITNESSES = 256


def without_strays(X: np.ndarray, min_activity: float) -> np.ndarray:
    """X less the far rows that have too little company to keep a leaf.

    No growth can remove their error, and beside it all other growth would look useless.
    """
    distance = np.linalg.norm(X - np.median(X[:: len(X) // 1_000 + 1], axis=0), axis=1)
    far = np.flatnonzero(distance > _FAR * np.quantile(distance, _MOST))
    if not len(far):
        return X
    witnesses = far[:: len(far) // _WITNESSES + 1]
    beside = KDTree(X[witnesses]).query_ball_point(X[far], distance[far] / 2, return_length=True)
    company = beside * len(far) / len(witnesses)
    return np.delete(X, far[company <= min_activity * len(X)], axis=0)
