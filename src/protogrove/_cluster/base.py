"""What the clusterers share."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import PrototypeEstimator, PrototypeState
from .._core.records import ABOVE_ZERO, Floats, Integers, Parts, require
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._rows.source import ArrayRows, Rows, total
from .._tree.tree import Tree
from .view import ClustererView

Assign = Callable[[np.ndarray], np.ndarray]


class TreeState(PrototypeState):
    tree_: Annotated[
        Tree,
        Parts(
            Tree,
            parent=Integers("nodes", below="nodes", least=-1),
            prototype=Floats("nodes", "features"),
            radius=Floats("nodes", least=0),
            height=Floats("nodes", least=0),
            weight=Floats("nodes", least=ABOVE_ZERO),
        ),
    ]

    def check(self) -> None:
        parent, n_leaves = self.tree_.parent, len(self.prototypes_)
        nodes = np.arange(len(parent))
        require(parent[-1] == -1 and (parent > nodes)[:-1].all(), "a node stands after its parent")
        require(
            n_leaves <= len(nodes) and np.array_equal(np.unique(parent[:-1]), nodes[n_leaves:]),
            "the tree's leaves are not its prototypes",
        )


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

    def _view(self) -> ClustererView:
        leaves, count = partial(self._in_chunks, self._assigner()), len(self.prototypes_)
        return ClustererView(type(self).__name__, self.prototypes_, np.arange(count), leaves)


def clusterer_view(model: Clusterer) -> ClustererView:
    check_is_fitted(model)
    return model._view()


def nearest_of(prototypes: np.ndarray) -> Assign:
    codebook = Codebook(prototypes)
    return lambda X: codebook.nearest(X).prototype


def moments_of(rows: Rows, assign: Assign, prototypes: np.ndarray) -> Moments:
    """The moments of each prototype's rows."""
    return total(rows, lambda block: Moments.of(block.X, block.weight, assign(block.X), prototypes))
