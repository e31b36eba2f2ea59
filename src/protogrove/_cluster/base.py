"""What the clusterers share."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from .._core.estimator import PrototypeEstimator
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._rows.array import ArrayRows
from .._rows.source import Block, Rows, total

Assign = Callable[[np.ndarray], np.ndarray]


class Clusterer(ClusterMixin, PrototypeEstimator):
    labels_: np.ndarray

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of X. `y` is ignored."""
        return self._fit_rows(ArrayRows(self._training_block(X, sample_weight), self.n_jobs))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each row. For the training rows, this is `labels_`."""
        self._check_fitted()
        return self._for_each_row(X, self._assigner())

    def _assigner(self) -> Assign:
        """The function from checked rows to their labels."""
        raise NotImplementedError


def nearest_of(prototypes: np.ndarray) -> Assign:
    codebook = Codebook(prototypes)
    return lambda X: codebook.nearest(X).prototype


def moments_of(rows: Rows, assign: Assign, prototypes: np.ndarray) -> Moments:
    """The moments of each prototype's rows."""
    return total(rows, lambda block: Moments.of(block.X, block.weight, assign(block.X), prototypes))


def census(rows: Rows, assign: Assign, prototypes: np.ndarray) -> tuple[Moments, np.ndarray | None]:
    """The moments of each prototype's rows and, for rows in memory, each row's prototype."""
    owners = np.empty(rows.n_rows, np.intp) if isinstance(rows, ArrayRows) else None
    moments, filled = None, 0
    for part, owner in rows.map(partial(_count, assign, prototypes, owners is not None)):
        moments = part if moments is None else moments + part
        if owners is not None:
            owners[filled : filled + len(owner)] = owner
            filled += len(owner)
    assert moments is not None
    return moments, owners


def _count(
    assign: Assign, prototypes: np.ndarray, keep_owners: bool, block: Block
) -> tuple[Moments, np.ndarray]:
    owner = assign(block.X)
    return Moments.of(block.X, block.weight, owner, prototypes), owner if keep_owners else owner[:0]
