"""Gaps: which are informative, and how the others are imputed.

A row takes its missing features from the nearest center of a fine k-means. A mean over several
would put a row between two groups wherever the missing feature is what parts them.
"""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, xlogy

from .._rows.sampling import subset
from .._rows.threads import serial_blas

_ROWS = 4_000
_ROWS_A_CENTER, _MOST_CENTERS, _MOST_CELLS = 8, 256, 2**19
_STEPS = 5
_FILLED_AT_ONCE = 1_024  # rows, whose distances then stay in the processor's cache
_FARTHEST = 1e6
_FALSE_ALARMS = 0.01  # the chance that any column's random gaps are taken as informative
_LEAST_EXPLAINED = 0.2  # of the entropy of a column's gaps, by the values of one other column
_MOST_PREDICTORS = 256


def informative(gaps: np.ndarray, bins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Which columns of `gaps` depend on a column of `labels`, or strongly on one of `bins`.

    Both hold small whole numbers, and -1 for unknown. So columns that are only missing together,
    as when a sensor is off, say nothing of each other. The test is the G-test, with Bonferroni's
    correction.
    """
    found = np.zeros(gaps.shape[1], bool)
    rows = subset(len(gaps), _ROWS, np.random.default_rng(0))
    predictors = bins[rows, :: bins.shape[1] // _MOST_PREDICTORS + 1]
    for own, columns, least in [(gaps, labels, 0), (gaps[rows], predictors, _LEAST_EXPLAINED)]:
        for column in columns.T:
            p, explained = _g_test(own, column)
            found |= (p * gaps.shape[1] * columns.shape[1] < _FALSE_ALARMS) & (explained >= least)
    return found


def _g_test(gaps: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column of gaps: the p-value, and the share of its entropy that groups explain."""

    def entropy(count: np.ndarray, size: np.ndarray) -> np.ndarray:
        return xlogy(size, size) - xlogy(count, count) - xlogy(size - count, size - count)

    rows = np.flatnonzero(groups >= 0)
    _, group, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
    members = sparse.csr_array((np.ones(len(rows)), (group, rows)), (len(sizes), len(gaps)))
    counts = members @ gaps
    whole = entropy(counts.sum(axis=0), sizes.sum())
    gain = (whole - entropy(counts, sizes[:, None]).sum(axis=0)).clip(min=0)
    return chdtrc(max(len(sizes) - 1, 1), 2 * gain), gain / whole.clip(min=1e-9)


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
            members = sparse.csr_array(np.unique(owner)[:, None] == owner, dtype=np.float64)
            with np.errstate(invalid="ignore"):
                centers = members @ zeroed / (members @ known)
        return _completed(centers, whole)


def fill(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """In place."""
    rows = np.flatnonzero(np.isnan(X).any(axis=1))
    with serial_blas():
        for start in range(0, len(rows), _FILLED_AT_ONCE):
            own = X[part := rows[start : start + _FILLED_AT_ONCE]]
            nearest = centers[_distances(own, centers).argmin(axis=1)]
            nearest[np.isnan(own).all(axis=1)] = centers.mean(axis=0)
            X[part] = np.where(np.isnan(own), nearest, own)
    return X


def _distances(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Squared, over each row's known features, and less a constant for the row."""
    offset, size = centers[0], np.ptp(centers, axis=0).max() or 1
    X, centers = ((X - offset) / size).clip(-_FARTHEST, _FARTHEST), (centers - offset) / size
    known = ~np.isnan(X)
    squared = np.hstack([known, np.where(known, X, 0)]) @ np.hstack([centers**2, -2 * centers]).T
    return squared.round(9, squared)  # So that a tie goes one way, whichever rows come along.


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
