"""Gaps as unknown: a row takes its missing features from the rows that it otherwise resembles.

They come from the one nearest center of a fine k-means. A mean over several would put a row
between two groups wherever the missing feature is what parts them.
"""

import numpy as np

from .._rows.sampling import subset
from .._rows.threads import serial_blas

_ROWS = 4_000
_ROWS_A_CENTER, _MOST_CENTERS, _MOST_CELLS = 8, 256, 2**19
_STEPS = 5
_FARTHEST = 1e6


def centers_for(X: np.ndarray) -> np.ndarray:
    """For scaled features with gaps."""
    rng = np.random.default_rng(0)
    count = max(min(len(X) // _ROWS_A_CENTER, _MOST_CENTERS, _MOST_CELLS // X.shape[1]), 1)
    whole = np.nanmean(X, axis=0)
    X = X[subset(len(X), _ROWS, rng)]
    known, zeroed, centers = ~np.isnan(X), np.nan_to_num(X), X[subset(len(X), count, rng)]
    with serial_blas():
        for _ in range(_STEPS):
            owner = _distances(X, _completed(centers, whole)).argmin(axis=1)
            members = (np.unique(owner)[:, None] == owner).astype(np.float64)
            with np.errstate(invalid="ignore"):
                centers = members @ zeroed / (members @ known)
        return _completed(centers, whole)


def fill(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """In place."""
    rows = np.flatnonzero(np.isnan(X).any(axis=1))
    with serial_blas():
        for start in range(0, len(rows), _ROWS):
            own = X[part := rows[start : start + _ROWS]]
            nearest = centers[_distances(own, centers).argmin(axis=1)]
            nearest[np.isnan(own).all(axis=1)] = centers.mean(axis=0)
            X[part] = np.where(np.isnan(own), nearest, own)
    return X


def _distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Squared, over each row's known features, and less a constant for the row."""
    offset, size = centers[0], np.ptp(centers, axis=0).max() or 1
    X, centers = ((X - offset) / size).clip(-_FARTHEST, _FARTHEST), (centers - offset) / size
    squared = ~np.isnan(X) @ (centers**2).T - 2 * np.nan_to_num(X) @ centers.T
    return squared.round(9)  # So that a tie goes one way, whichever rows come along.


def _completed(centers: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """A center that lacks a feature has it from the nearest that does not."""
    gaps = np.isnan(centers)
    complete = np.where(gaps, whole, centers)
    if gaps.any():
        distances = _distances(centers, complete)
        for feature in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
            lacking = gaps[:, feature]
            donor = distances[lacking][:, ~lacking].argmin(axis=1)
            complete[lacking, feature] = centers[~lacking, feature][donor]
    return complete
