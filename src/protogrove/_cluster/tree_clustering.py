"""The recommended clusterer."""

import warnings
from functools import partial
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from .._core.estimator import Seed
from .._core.fields import ABOVE_ZERO, Floats, Integers, Length, require
from .._groups.border import evidence_for
from .._groups.leaves import Leaves, at_least, leaves_within
from .._groups.refining import refine
from .._groups.search import Survey, leaf_count, survey
from .._kernels.nearest import Codebook
from .._rows.source import Rows
from .._tree.ward import ward_tree
from .base import Assign, Clusterer, TreeState, census, nearest_of
from .grouping import Findings, Grouping

_NEARBY_LEAVES = 4


class _ClusterState(TreeState):
    n_clusters_: Annotated[int, Length("clusters")]
    leaf_clusters_: Annotated[np.ndarray, Integers("prototypes", below="clusters")]
    cluster_strength_: Annotated[np.ndarray, Floats("clusters", least=0)]
    usual: Annotated[np.ndarray, Floats("prototypes", least=ABOVE_ZERO, key="usual_distance")]

    def check(self) -> None:
        super().check()
        count, clusters = self.n_clusters_, self.leaf_clusters_
        require(
            count == len(np.unique(clusters)) == len(set(zip(clusters, self.tree_.cut(count)))),
            "the clusters are not a cut of the tree",
        )


class TreeClustering(Clusterer):
    """Find the groups in a table and how they nest, with no number of clusters to choose.

    A fine tree is grown on a sample. Its leaves are merged until only valleys, gaps or changes of
    density part them, and refined over all rows. Data with no groups gives one cluster, and
    `tree_` is still there to explore.

    Parameters
    ----------
    n_clusters : int or None
        Cut the tree into this many clusters. None finds the number from the data.
    max_leaves : int or None
        A limit on the number of leaves. None gives up to about 200, and more for many clusters.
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
    cluster_strength_ : array of shape (n_clusters,)
        The evidence that parts each cluster from its closest neighbor, from 0 to 1. Below 0.5 is
        weak and above 0.9 is clear. A single cluster has 0.
    tree_ : Tree
        Binary, with every cluster as a subtree.
    prototypes_ : array of shape (n_leaves, n_features)
    leaf_labels_ : array of shape (n_rows,)
        The leaf of each training row.
    leaf_clusters_ : array of shape (n_leaves,)
        The cluster of each leaf.
    """

    _State = _ClusterState

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_leaves: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def cut(self, k: int, X: ArrayLike | None = None) -> np.ndarray:
        """The group of each training row, or of each row of X, among exactly `k` nested groups."""
        self._check_fitted()
        if X is None and not hasattr(self, "leaf_labels_"):
            raise ValueError("This model holds no results for its training rows. Pass X.")
        return self.tree_.cut(k)[self.leaf_labels_ if X is None else self.predict_leaf(X)]

    def predict_leaf(self, X: ArrayLike) -> np.ndarray:
        """The nearest leaf of each row."""
        self._check_fitted()
        return self._for_each_row(X, nearest_of(self.prototypes_))

    def outlier_score(self, X: ArrayLike) -> np.ndarray:
        """How far each row lies from the others: about 1 is usual for its group, above 3 is not."""
        self._check_fitted()
        return self._for_each_row(X, self._outlier_scorer())

    def _outlier_scorer(self) -> Assign:
        return partial(self._remoteness, Codebook(self.prototypes_), unit=self._usual)

    def _why_not_on_workers(self) -> None:
        return None

    def _judge(self) -> Grouping:
        scorer = partial(self._in_chunks, self._outlier_scorer())
        return Grouping(
            type(self).__name__,
            self.prototypes_,
            self.leaf_clusters_,
            partial(self._in_chunks, nearest_of(self.prototypes_)),
            self.tree_,
            findings=Findings(self.n_clusters is not None, self.cluster_strength_, scorer),
        )

    def _assigner(self) -> Assign:
        leaf_of, cluster = nearest_of(self.prototypes_), self.leaf_clusters_
        return lambda X: cluster[leaf_of(X)]

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        wanted = self.n_clusters or 1
        if wanted > rows.n_rows:
            raise ValueError(f"n_clusters is {wanted}, but X has n_samples={rows.n_rows} rows.")
        if wanted > (self.max_leaves or wanted):
            raise ValueError(f"n_clusters is {wanted}, but max_leaves is only {self.max_leaves}.")
        steps = self._track(range(3), "Finding groups")
        next(steps)
        found = survey(rows, 10 * wanted, rng, self.n_jobs)
        next(steps)
        leaves, rare = self._leaves(rows, found, wanted, rng)
        next(steps)
        links = found.cloud.links_between(found.group, found.group.max() + 1 + len(rare))
        self._build_tree(rows, Leaves(found.frame.leave(leaves.prototype), leaves.group), links)
        self._assess(found, rare)
        next(steps, None)

    def _leaves(
        self, rows: Rows, found: Survey, wanted: int, rng: np.random.Generator
    ) -> tuple[Leaves, list[np.ndarray]]:
        """The leaves in the survey's frame, and some rows of each group that the sample missed."""
        X, n_groups = found.sample[found.cloud.source], int(found.group.max()) + 1
        count = max(leaf_count(len(X), n_groups), 2 * wanted, min(len(X) // 2, 8))
        leaves = leaves_within(X, found.group, count, self.max_leaves, rng)
        leaves = at_least(wanted, leaves, found.sample)
        rare: list[np.ndarray] = []
        if len(found.sample) < rows.n_rows:
            leaves, rare = refine(rows, found, leaves, 2 * wanted, rng)
            rare = rare[: self.max_leaves and self.max_leaves - len(leaves.group)]
        for group, members in enumerate(rare, n_groups):
            leaves = leaves.plus(members.mean(axis=0), np.array(group))
        by_size = np.argsort(-np.bincount(found.group, minlength=n_groups + len(rare)))
        return leaves.take(np.argsort(np.argsort(by_size)[leaves.group], kind="stable")), rare

    def _build_tree(self, rows: Rows, leaves: Leaves, links: np.ndarray) -> None:
        while True:
            moments, owners = census(rows, nearest_of(leaves.prototype), leaves.prototype)
            if moments.weight.all():
                break
            leaves = leaves.take(moments.weight > 0)
        self.prototypes_ = leaves.prototype
        self.tree_ = ward_tree(leaves.prototype, leaves.group, moments, links)
        self.n_clusters_ = min(self.n_clusters or len(np.unique(leaves.group)), len(leaves.group))
        if self.n_clusters_ < (self.n_clusters or 0):
            warnings.warn(
                f"X has too few distinct rows, so there are {self.n_clusters_} clusters and not "
                f"{self.n_clusters}.",
                stacklevel=5,
            )
        self.leaf_clusters_ = self.tree_.cut(self.n_clusters_)
        if owners is not None:
            self.leaf_labels_, self.labels_ = owners, self.leaf_clusters_[owners]

    def _assess(self, found: Survey, rare: list[np.ndarray]) -> None:
        """Measure each cluster's strength, and how remote its rows usually are."""
        X = found.frame.leave(np.vstack([found.sample[found.cloud.source], *rare]))
        codebook, count = Codebook(self.prototypes_), self.n_clusters_
        cluster = self.leaf_clusters_[codebook.nearest(X).prototype]
        sampled, missed = np.split(cluster, [len(found.group)])
        # A rare group has shown that it lies apart, so all of its rows are evidence.
        only_missed = np.bincount(missed, minlength=count) > np.bincount(sampled, minlength=count)
        evidence = evidence_for(found.cloud, sampled, count)
        evidence[only_missed] = np.sqrt(np.bincount(missed, minlength=count))[only_missed]
        self.cluster_strength_ = (1 - 0.5 ** (evidence / 3) ** 2) * (count > 1)

        squared = self._remoteness(codebook, X, np.ones(len(self.prototypes_))) ** 2
        floor = squared.mean() / 400 or self.tree_.radius[-1] ** 2 / 1e4 or 1.0
        usual = np.bincount(cluster, squared, count) / np.bincount(cluster, minlength=count).clip(1)
        self._usual = np.sqrt(usual.clip(floor))[self.leaf_clusters_]

    def _remoteness(self, codebook: Codebook, X: np.ndarray, unit: np.ndarray) -> np.ndarray:
        """The root mean squared distance to an average leaf's worth of rows.

        The nearest leaf alone would not do: an outlier may have one to itself.
        """
        weight = self.tree_.weight[: len(self.prototypes_)]
        worth = np.minimum(np.bincount(self.leaf_clusters_, weight), weight.mean())
        leaf, squared = codebook.neighbors(X, _NEARBY_LEAVES)
        wanted, held = worth[self.leaf_clusters_[leaf[:, :1]]], weight[leaf]
        share = np.clip(wanted - held.cumsum(axis=1) + held, 0, held)
        return np.sqrt((share * squared).sum(axis=1) / share.sum(axis=1)) / unit[leaf[:, 0]]
