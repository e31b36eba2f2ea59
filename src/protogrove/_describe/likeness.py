"""The labelled row that another is most like."""

import numpy as np

from .._kernels.nearest import Codebook


def nearest_labelled(X: np.ndarray, labelled: np.ndarray, own: np.ndarray) -> np.ndarray:
    """For each row of X a place in `labelled`, other than its `own` there; -1 stands for none."""
    if len(labelled) < 2:
        return np.where(own < 0, len(labelled) - 1, -1)
    nearest = Codebook(labelled).neighbors(X, 2).prototype
    return np.where(nearest[:, 0] == own, nearest[:, 1], nearest[:, 0])
