"""Is there a valley between two sets of rows, seen along the line that parts them best?"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

_BINS = 128
_MIDDLES = np.arange(_BINS) + 0.5
# The median with one standard deviation either way, then the places to try for a peak.
_QUANTILES = np.array([0.5, 0.16, 0.84, 0.2, 0.35, 0.5, 0.65, 0.8])
# Valleys are tried at 17 places between the peaks, in 3 widths.
_ALONG = np.tile(np.linspace(0.1, 0.9, 17), 3)
_WIDENING = np.repeat([0, 0.5, 1], 17)
_FROM_THE_MIDDLE = np.array(sorted(np.linspace(-0.7, 0.7, 15), key=abs))
# A parabolic window's sum varies as a count of this many times its size would.
_COUNTS = 1.25


class Valley(NamedTuple):
    z: float  # how surely the valley is there, in standard deviations
    beyond: np.ndarray  # for each row, whether it lies on the second side of the valley


def valley_between(X: np.ndarray, second: np.ndarray, depth: float) -> Valley:
    """The surer valley of those along the two `discriminants`."""
    found = (valley_along(line, second, depth) for line in discriminants(X, second))
    return max(found, key=lambda valley: valley.z)


def discriminants(X: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's place on a shrunken discriminant axis, and on the line through the two means.

    A row is placed on an axis that was fitted without it. Otherwise, with many columns, any two
    halves of one cloud would seem to lie apart.
    """
    n_rows, n_columns = X.shape
    X, side = X - X.mean(axis=0), second - second.mean()
    scatter, axes = np.linalg.eigh(X.T @ X)
    X = X @ axes
    pull = side @ X
    within = max(scatter.sum() - pull @ pull / (side @ side), 1e-9 * scatter.sum(), 1e-200)
    ridges = np.array([[3 * n_columns / n_rows + 0.002], [30]]) * within / n_columns
    inverse = 1 / (scatter.clip(min=0) + ridges)
    leverage = inverse @ (X * X).T
    return ((inverse * pull) @ X.T - leverage * side) / (1 - leverage)


def valley_along(line: np.ndarray, second: np.ndarray, depth: float) -> Valley:
    """Look for a window that is less than `depth` times as dense as a peak on either side."""
    marks = np.array([_quantiles(line[~second]), _quantiles(line[second])])
    spread = (marks[:, 2] - marks[:, 1]) / 2
    if marks[0, 0] >= marks[1, 0]:
        return Valley(0.0, second)
    reach = 3 * np.maximum(spread, (marks[1, 0] - marks[0, 0]) / _BINS)
    start = marks[0, 0] - reach[0]
    scale = _BINS / (marks[1, 0] + reach[1] - start)
    place = (line - start) * scale
    counts = np.bincount(place[(place >= 0) & (place < _BINS)].astype(np.intp), minlength=_BINS)
    spread = np.maximum(spread * scale, 1.5)

    tops = (marks[:, 3:] - start) * scale
    heights = _in_windows(counts, tops, spread[:, None])
    left, right = tops[[0, 1], heights.argmax(axis=1)]
    if left >= right:
        return Valley(0.0, second)
    narrow = 0.9 * spread.min()
    widths = narrow * max(0.42 * (right - left) / narrow, 1) ** _WIDENING
    middles = left + (right - left) * _ALONG
    floors = _in_windows(counts, middles, widths)
    share = depth * widths / (depth * widths + spread[:, None])
    evidence = _shortfall(floors, heights.max(axis=1)[:, None], share).min(axis=0)
    best = evidence.argmax()
    if evidence[best] <= 0:
        return Valley(0.0, second)
    cuts = middles[best] + widths[best] * _FROM_THE_MIDDLE
    cut = cuts[_in_windows(counts, cuts, np.sqrt(narrow * widths[best])).argmin()]
    return Valley(float(np.sqrt(evidence[best])), place > cut)


def _quantiles(values: np.ndarray) -> np.ndarray:
    return np.sort(values)[(_QUANTILES * len(values)).astype(np.intp)]


def _in_windows(counts: np.ndarray, middles: np.ndarray, widths: np.ndarray) -> np.ndarray:
    offsets = (_MIDDLES - middles[..., None]) / widths[..., None]
    return np.maximum(1 - offsets * offsets, 0) @ counts * _COUNTS


def _shortfall(valley: np.ndarray, peak: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The G statistic against the valley's holding its `share` of both counts; 0 if it does."""
    due = (valley + peak) * share + 1e-12
    g = 2 * (xlogy(valley, valley / due) + xlogy(peak, peak / (valley + peak - due + 2e-12)))
    return np.where(valley < due, g, 0)
