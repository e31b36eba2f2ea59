"""Principal components."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

_EXACT_COLUMNS = 512  # Past this, the covariance matrix would cost more than the rows do.


class Components(NamedTuple):
    center: np.ndarray
    axes: np.ndarray  # one in each column, the widest first, with its largest entry positive
    variance: np.ndarray  # along each axis
    total: float  # the variance in all directions

    @classmethod
    def of(cls, X: np.ndarray, count: int) -> Self:
        """The first `count`, or as many as there are columns. Too few rows leave some zero."""
        (n_rows, n_columns), center = X.shape, X.mean(axis=0, dtype=np.float64)
        centered, count = X - center, min(count, n_columns)
        if n_columns <= _EXACT_COLUMNS:
            variance, axes = np.linalg.eigh(centered.T @ centered / n_rows)
            variance, axes = variance[::-1][:count].clip(min=0), axes[:, ::-1][:, :count]
        else:
            _, lengths, rows = randomized_svd(centered, count, random_state=0)
            lacking = (0, count - len(lengths))
            variance, axes = np.pad(lengths**2 / n_rows, lacking), np.pad(rows.T, [(0, 0), lacking])
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
        return cls(center, axes, variance, float(np.vdot(centered, centered)) / n_rows)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.center) @ self.axes


def narrowed(X: np.ndarray, most: int) -> np.ndarray:
    """Rows of more than `most` columns on that many components, and others as they are."""
    return X if X.shape[1] <= most else Components.of(X, most)(X)
