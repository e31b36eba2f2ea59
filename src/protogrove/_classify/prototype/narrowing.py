"""Sparse or very wide rows, as dense rows of a width that can be learned in."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.extmath import randomized_svd

from ..._rows.sampling import subset

WIDTH = 256
_MOST_SPARSE, _MOST_DENSE = 512, 2_048  # columns that are taken as they are
_ROWS = 20_000


class Narrowing(NamedTuple):
    """Rows become `(X - center) / unit @ axes`. With no axes, they only become dense."""

    center: np.ndarray
    unit: np.ndarray
    axes: np.ndarray | None = None

    @classmethod
    def of(cls, X: Any, rng: np.random.Generator) -> Self:
        center = np.zeros(X.shape[1])
        if not is_wide(X):
            return cls(center, center + 1)
        X = X[subset(X.shape[0], _ROWS, rng)].astype(np.float64)
        if issparse(X):
            size = np.sqrt(X.multiply(X).sum(axis=0) / (X != 0).sum(axis=0).clip(min=1))
        else:
            center, size = X.mean(axis=0), X.std(axis=0)
        # Wide tables have one unit as a rule, but a few large columns must not drown the rest.
        unit = np.maximum(size / 3, np.median(size[size > 0]) if size.any() else 1)
        scaled = csr_array(X.multiply(1 / unit)) if issparse(X) else (X - center) / unit
        _, lengths, axes = randomized_svd(
            scaled.astype(np.float32), WIDTH, n_iter=3, random_state=int(rng.integers(2**32))
        )
        axes = np.ascontiguousarray(axes[lengths >= 1e-4 * lengths[0]].T)
        return cls(center, unit, axes)

    def enter(self, X: Any) -> np.ndarray:
        if self.axes is None:
            return dense(X)
        scaled = X.multiply(1 / self.unit) if issparse(X) else (X - self.center) / self.unit
        return scaled.astype(np.float32) @ self.axes

    def leave(self, points: np.ndarray) -> np.ndarray:
        return points if self.axes is None else self.center + points @ self.axes.T * self.unit

    def widened(self, metric: np.ndarray) -> np.ndarray:
        """The same map for rows that have not entered, up to a shift."""
        return metric if self.axes is None else self.axes @ metric / self.unit[:, None]


def is_wide(X: Any) -> bool:
    return bool(X.shape[1] > (_MOST_SPARSE if issparse(X) else _MOST_DENSE))


def dense(X: Any) -> np.ndarray:
    return X.toarray() if issparse(X) else X
