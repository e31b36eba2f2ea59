"""The recommended clusterer."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Annotated, Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags

from .._core import parameters
from .._core.estimator import Seed, state_of, with_state
from .._core.records import (
    ABOVE_ZERO,
    Floats,
    Integers,
    Length,
    Record,
    Value,
    between,
    is_flag,
    require,
)
from .._groups.continuation import Earlier
from .._groups.segments import Constraints
from .._rows.source import Rows, gather, total
from .._rows.threads import serial_blas
from .._tree.tree import regrouped
from .base import Assign, Clusterer, TreeState
from .fitting import N_STEPS, Settings, fit_tree
from .outliers import OutlierScorer, noise_limit
from .searching import LeafSearch
from .view import ClustererView, ClusterEvidence, Separation


class _ClusterState(TreeState):
    n_clusters_: Annotated[int, Length("clusters")]
    leaf_clusters_: Annotated[np.ndarray, Integers("prototypes", below="clusters")]
    cluster_strength_: Annotated[np.ndarray, Floats("clusters", least=0)]
    separation_: Annotated[Separation, Value(get_args(Separation).__contains__)]
    usual: Annotated[np.ndarray, Floats("prototypes", least=ABOVE_ZERO, key="usual_distance")]
    cluster_stability_: Annotated[np.ndarray | None, Floats("clusters", least=0)] = None
    levels_: Annotated[np.ndarray | None, Integers("levels", least=1)] = None
    noise_limit: Annotated[float | None, Value(between(1, np.inf))] = None
    by_hand: Annotated[bool | None, Value(is_flag)] = None

    def check(self) -> None:
        super().check()
        count, clusters = self.n_clusters_, self.leaf_clusters_
        require(
            count == len(np.unique(clusters)) == len(set(zip(clusters, self.tree_.cut(count)))),
            "the clusters are not a cut of the tree",
        )
        numbers = self.notes.numbers if self.notes else None
        require(
            numbers is None or len(set(numbers)) == len(numbers) == count,
            "the clusters' numbers do not fit them",
        )
        require(
            self.levels_ is None or self.levels_.max() <= len(clusters),
            "a level has more clusters than the tree has leaves",
        )


class TreeClustering(Clusterer):
    """Find the groups in a table and how they nest, with no number of clusters to choose.

    The clusters are the partition that views by density, modularity and a Gaussian mixture agree
    on most. Data with no groups gives one cluster, and a best division. X may be sparse.

    Parameters
    ----------
    n_clusters : int, (int, int) or None
        That many clusters, or the best number from the first to the second. None finds the number
        from the data. Where no valley parts the rows, clusters are compact segments.
    min_cluster_size : int, float or None
        The fewest rows in a cluster, noise included, or below 1 their share.
    noise : bool
        Label rows that lie far from their cluster -1.
    max_leaves : int or None
        A limit on the number of leaves. None gives about 2.5 times the root of the sampled rows.
    random_state : int, NumPy generator or None
    n_jobs : int or None
        Threads. None means every core that joblib and threadpoolctl allow.
    verbose : bool
        Show progress on standard error.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        The cluster of each training row. Cluster 0 is the largest.
    n_clusters_ : int
    separation_ : {"separate", "overlapping", "none"}
        Whether the clusters stand apart, overlap, or are one cloud or only a division of it.
    cluster_strength_ : array of shape (n_clusters,)
        The evidence of a valley between each cluster and its neighbors, from 0 to 1. Below 0.5
        is weak and above 0.9 is clear. A single cluster has 0.
    cluster_stability_ : array of shape (n_clusters,)
        How well each cluster comes back when a fifth of the rows are left out, from 0 to 1. It is
        measured when it is first read, or when the model is saved or pickled.
    levels_ : array
        Numbers of clusters worth a look with `cut`, best first. The first is `n_clusters_`. If
        the rows are one cloud, the second is its best division.
    tree_ : Tree
        Binary, with every cluster as a subtree.
    prototypes_ : array of shape (n_leaves, n_features)
    leaf_labels_ : array of shape (n_rows,)
        The leaf of each training row.
    leaf_clusters_ : array of shape (n_leaves,)
        The cluster of each leaf.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import TreeClustering
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> model = TreeClustering(random_state=0).fit(X)
    >>> model.n_clusters_, model.separation_
    (3, 'separate')
    >>> len(set(model.cut(7)))
    7
    """

    _State = _ClusterState
    _noise_limit: float | None = None
    _by_hand: bool | None = None
    _earlier: Earlier | None = None  # only during a fit that continues an earlier one
    _stability: Callable[[], np.ndarray] | None = None  # It holds a sample, until it is called.

    def __init__(
        self,
        n_clusters: int | tuple[int, int] | None = None,
        *,
        min_cluster_size: float | None = None,
        noise: bool = False,
        max_leaves: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_cluster_size = min_cluster_size
        self.noise = noise
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @cached_property
    def cluster_stability_(self) -> np.ndarray:
        if (measure := self._stability) is None:
            raise AttributeError("This model has no cluster_stability_. Fit it first.")
        with serial_blas():
            found = measure()
        self.__dict__.pop("_stability", None)
        return found

    def cut(self, k: int, X: ArrayLike | None = None) -> np.ndarray:
        """The group of each training row, or of each row of X, among exactly `k` nested groups."""
        self._check_fitted()
        if X is None and not hasattr(self, "leaf_labels_"):
            raise ValueError("This model holds no results for its training rows. Pass X.")
        return self.tree_.cut(k)[self.leaf_labels_ if X is None else self.predict_leaf(X)]

    def predict_leaf(self, X: ArrayLike) -> np.ndarray:
        """The nearest leaf of each row."""
        self._check_fitted()
        return self._for_each_row(X, LeafSearch(self.prototypes_).leaf)

    def outlier_score(self, X: ArrayLike) -> np.ndarray:
        """How far each row lies from the others: about 1 is usual for its group, above 3 is not."""
        self._check_fitted()
        return self._for_each_row(X, self._outlier_scorer())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        getattr(self, "cluster_stability_", None)
        return super().__getstate__()

    def _state(self) -> Record:
        getattr(self, "cluster_stability_", None)
        return super()._state()

    def _scorer(self) -> OutlierScorer:
        return OutlierScorer(self.prototypes_, self.tree_, self.leaf_clusters_)

    def _outlier_scorer(self) -> Assign:
        return partial(self._scorer().scores, usual=self._usual)

    def _noise_finder(self) -> Assign | None:
        score, limit = self._outlier_scorer(), self._noise_limit
        return None if limit is None else lambda X: score(X) > limit

    def _assigner(self) -> Assign:
        leaf_of, cluster = LeafSearch(self.prototypes_).leaf, self.leaf_clusters_
        if numbers := self._notes and self._notes.numbers:
            cluster = np.array(numbers)[cluster]
        if is_noise := self._noise_finder():
            return lambda X: np.where(is_noise(X), -1, cluster[leaf_of(X)])
        return lambda X: cluster[leaf_of(X)]

    def _why_not_on_workers(self) -> None:
        return None

    def _view(self) -> ClustererView:
        is_noise = self._noise_finder()
        findings = ClusterEvidence(
            self.n_clusters is not None,
            self.cluster_strength_,
            partial(self._in_chunks, self._outlier_scorer()),
            getattr(self, "cluster_stability_", None),
            getattr(self, "levels_", None),
            partial(self._in_chunks, is_noise) if is_noise else None,
            self.separation_,
            bool(self._by_hand),
        )
        leaves = partial(self._in_chunks, LeafSearch(self.prototypes_).leaf)
        name, units = type(self).__name__, self.leaf_clusters_
        return ClustererView(
            name,
            self.prototypes_,
            units,
            leaves,
            self.tree_,
            evidence=findings,
            given_numbers=self._notes.numbers if self._notes else None,
        )

    def _check_parameters(self) -> None:
        parameters.check(**self.get_params() | {"noise": 0})  # SCENT's is an amount.
        if not isinstance(self.noise, bool | np.bool_):
            raise ValueError(f"noise must be True or False, not {self.noise!r}.")

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        asked, steps = self._constraints(rows), self._track(range(N_STEPS), "Finding groups")
        settings = Settings(asked, self.max_leaves, self.n_jobs, steps, self._earlier)
        fitted = fit_tree(rows, self.n_features_in_, settings, rng)
        self.prototypes_, self.tree_, self.leaf_clusters_ = fitted[:3]
        self.n_clusters_ = count = int(fitted.leaf_clusters.max()) + 1
        self.cluster_strength_, self._stability = fitted.strength, fitted.stability
        self.__dict__.pop("cluster_stability_", None)
        self._by_hand = None
        self.levels_, self.separation_ = fitted.levels, fitted.separation
        self._usual, self._noise_limit = self._scorer().usual(fitted.typical), None
        if self.noise:
            self._noise_limit = noise_limit(self._outlier_scorer()(fitted.typical))
        if fitted.owners is not None:
            self.leaf_labels_, self.labels_ = fitted.owners, fitted.leaf_clusters[fitted.owners]
            if is_noise := self._noise_finder():
                self.labels_[gather(rows, lambda block: is_noise(block.X))] = -1
        next(steps, None)
        if count < asked.fewest:
            cause = "distinct rows" + " for clusters of that size" * bool(asked.least)
            message = (
                f"X has too few {cause}, so there are {count} clusters and not {asked.fewest}."
            )
            warnings.warn(message, stacklevel=4)

    def _constraints(self, rows: Rows) -> Constraints:
        asked: Any = self.n_clusters
        is_range = isinstance(asked, tuple | list)
        fewest, most = asked if is_range else (asked or 1, asked)
        if fewest > rows.n_rows:
            raise ValueError(f"n_clusters is {asked}, but X has n_samples={rows.n_rows} rows.")
        if fewest > (self.max_leaves or fewest):
            raise ValueError(f"n_clusters is {asked}, but max_leaves is only {self.max_leaves}.")
        least = float(self.min_cluster_size or 0)
        if isinstance(self.min_cluster_size, Integral):
            least /= total(rows, lambda b: b.n_rows if b.weight is None else b.weight.sum())
            least -= 1e-15  # A cluster of just that size must not fail by rounding.
        if fewest * least > 1:
            raise ValueError(
                f"X has too few rows for {fewest} cluster{'s' * (fewest > 1)} with "
                f"min_cluster_size={self.min_cluster_size}."
            )
        return Constraints(fewest, most and min(most, self.max_leaves or most), least, is_range)


def with_leaf_clusters(model: TreeClustering, leaf_clusters: np.ndarray) -> TreeClustering:
    """A copy with clusters that a person chose. Their strength and stability are not measured."""
    count, tree = int(leaf_clusters.max()) + 1, model.tree_
    levels = [level for level in getattr(model, "levels_", ()) if level != count]
    if len(set(zip(leaf_clusters, tree.cut(count)))) > count:
        tree, levels = regrouped(tree, leaf_clusters), []
    state = replace(
        cast(_ClusterState, state_of(model)),
        tree_=tree,
        n_clusters_=count,
        leaf_clusters_=leaf_clusters,
        cluster_strength_=np.zeros(count),
        cluster_stability_=None,
        separation_="none",
        levels_=np.array([count, *levels]),
        by_hand=True,
        notes=None,
    )
    return with_state(clone(model).set_params(n_clusters=count), state)


@contextmanager
def continuing(model: TreeClustering, earlier: Earlier) -> Iterator[None]:
    """A fit within this block keeps the earlier clusters where the rows allow it."""
    model._earlier = earlier
    try:
        yield
    finally:
        del model._earlier
