"""Undo the false structure that rounding and copying put into a table."""

import numpy as np

# A gap up to this many times its neighbors is a step of the scale. A wider one is a real hole.
_WIDEST_STEP = 1.8
_MOST_STEPS = 500  # A finer scale is as good as continuous.


def without_copies(X: np.ndarray) -> np.ndarray:
    """The places of the rows to keep. Copies of a row would count as evidence again and again.

    Repeated rows are copies if they are common, and the columns have too many values for rows to
    coincide by chance.
    """
    ordered = np.sort(X[:, :32], axis=0)
    values = np.sort(1 + np.count_nonzero(np.diff(ordered, axis=0), axis=0))
    if len(values) > 1 and 20 <= values[-1] <= 0.9 * len(X):
        rows = np.ascontiguousarray(X).view(f"V{X.itemsize * X.shape[1]}").ravel()
        first = np.sort(np.unique(rows, return_index=True)[1])
        room = np.prod(values[-4:], dtype=float)
        if len(first) < min(0.7 * len(X), 0.05 * room) and values[-2] > max(0.1 * len(first), 15):
            return first
    return np.arange(len(X))


def maybe_rounded(X: np.ndarray) -> np.ndarray:
    """The places of the columns, less those whose first rows already show too fine a scale."""
    first = np.sort(X[: _MOST_STEPS * 5 // 4].T, axis=1)
    return np.flatnonzero(np.count_nonzero(np.diff(first), axis=1) < _MOST_STEPS)


def spread_over_steps(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each repeated value over the interval that was rounded to it.

    Between two whole numbers lies a perfect valley, which says nothing about groups.
    """
    spread = X.copy()
    for column, ordered in zip(spread.T, np.sort(X.T, axis=1)):
        fresh = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        if not 1 < np.count_nonzero(fresh) < min(0.9 * len(X), _MOST_STEPS):
            continue
        values, counts = ordered[fresh], np.diff(np.flatnonzero(fresh), append=len(X))
        steps = _steps(np.diff(values.astype(np.float64)))
        which = np.searchsorted(values, column)
        below, above = steps[which], steps[which + 1]
        column += (counts[which] > 1) * (rng.random(len(X)) * (below + above) - below) / 2
        # The column must not gain weight by it. Where one value fills nearly all of the column,
        # the step is many standard deviations and the spreading is nearly all noise.
        variety = min(2 * (1 - ((counts / len(X)) ** 2).sum()), 1)
        column *= min(np.sqrt(variety) * ordered.std(dtype=float) / column.std(dtype=float), 1)
    return spread


def _steps(gaps: np.ndarray) -> np.ndarray:
    """The step of the scale below each value, and above the last."""
    if len(gaps) > 1:
        beside = np.maximum(np.append(gaps[1:], 0), np.append(0, gaps[:-1]))
        gaps = np.where(gaps <= _WIDEST_STEP * beside, gaps, beside)
    return np.concatenate([gaps[:1], gaps, gaps[-1:]])
