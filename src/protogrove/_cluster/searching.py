"""The nearest leaves of rows that may be sparse."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from .._kernels.nearest import Codebook, Nearest

_COMPONENTS = 100  # Sparse rows of more columns are learned on this many components.


class Subspace(NamedTuple):
    """Where sparse rows are learned. Points in it keep their distances when they are lifted."""

    axes: np.ndarray | None  # None for narrow rows, which stay as they are

    @classmethod
    def of(cls, sample: sparse.csr_array) -> Self:
        if sample.shape[1] <= _COMPONENTS:
            return cls(None)
        axes = randomized_svd(sample.astype(np.float64), _COMPONENTS, n_iter=3, random_state=0)[2]
        return cls(np.ascontiguousarray(axes.T))

    def enter(self, X: sparse.csr_array) -> np.ndarray:
        return X.toarray() if self.axes is None else X @ self.axes

    def lift(self, points: np.ndarray) -> np.ndarray:
        return points if self.axes is None else points @ self.axes.T


class LeafSearch:
    def __init__(self, prototypes: np.ndarray) -> None:
        self.prototypes = prototypes

    def leaf(self, X: Any) -> np.ndarray:
        if _is_wide_and_sparse(X):
            return self._squared(X).argmin(axis=1)
        return self._codebook.nearest(_dense(X)).prototype

    def neighbors(self, X: Any, count: int) -> Nearest:
        if not _is_wide_and_sparse(X):
            return self._codebook.neighbors(_dense(X), count)
        squared = self._squared(X)
        leaf = np.argsort(squared, axis=1, kind="stable")[:, :count]
        return Nearest(leaf, np.take_along_axis(squared, leaf, axis=1))

    def _squared(self, X: sparse.csr_array) -> np.ndarray:
        X, (columns, lengths) = X.astype(np.float64), self._by_column
        return (X.power(2).sum(axis=1)[:, None] - 2 * (X @ columns) + lengths).clip(min=0)

    @cached_property
    def _codebook(self) -> Codebook:
        return Codebook(self.prototypes)

    @cached_property
    def _by_column(self) -> tuple[np.ndarray, np.ndarray]:
        points = self.prototypes
        return np.ascontiguousarray(points.T), np.einsum("ij,ij->i", points, points)


def _is_wide_and_sparse(X: Any) -> bool:
    return sparse.issparse(X) and X.shape[1] > _COMPONENTS


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X
