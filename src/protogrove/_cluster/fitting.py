"""The steps of `TreeClustering`, from rows to a tree of leaves with its clusters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._groups.continuation import Earlier, continued
from .._groups.density import Groups
from .._groups.leaves import Leaves, counted, leaves_within, with_rare_groups
from .._groups.sample import SAMPLE_ROWS, Sample, sample_of
from .._groups.segments import Constraints, Partition, large_enough, levels, partition, stability
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._rows.source import ArrayRows, Rows, gather
from .._tree.tree import Tree
from .._tree.ward import ward_tree
from .searching import LeafSearch, Subspace
from .view import Separation

N_STEPS = 4
_SEPARATE = 0.01  # Clusters stand apart if less than this share of each one's links leaves it.
_SEGMENT_SAMPLE = 20_000  # Segments have no valley to hold their borders, so they need more rows.


class Settings(NamedTuple):
    constraints: Constraints
    max_leaves: int | None
    n_jobs: int | None
    steps: Iterator[Any]  # advanced before each of `N_STEPS`
    earlier: Earlier | None = None


class FittedTree(NamedTuple):
    prototypes: np.ndarray
    tree: Tree
    leaf_clusters: np.ndarray
    owners: np.ndarray | None  # the leaf of each row, for rows in memory
    levels: np.ndarray
    typical: Any  # some rows of every cluster, and no outliers
    strength: np.ndarray
    separation: Separation
    stability: Callable[[], np.ndarray]  # It is measured only if it is wanted.


def fit_tree(
    rows: Rows, n_columns: int, settings: Settings, rng: np.random.Generator
) -> FittedTree:
    if isinstance(rows, ArrayRows) and sparse.issparse(rows.block.X):
        return _fit_sparse(rows, settings, rng)
    asked = settings.constraints
    next(settings.steps)
    size = max(10 * asked.fewest, _SEGMENT_SAMPLE * asked.is_range)
    sample = sample_of(rows, n_columns, size, rng, settings.n_jobs)
    chosen = partition(sample, asked)
    if settings.earlier:
        chosen = continued(sample, chosen, settings.earlier, asked)
    next(settings.steps)
    leaves = leaves_within(sample, chosen.label, chosen.cut or 1, settings.max_leaves, rng)
    by_size = np.argsort(np.argsort(-np.bincount(chosen.label)))
    leaves = leaves.take(np.argsort(by_size[leaves.group], kind="stable"))
    next(settings.steps)
    if len(sample.drawn) < rows.n_rows and not asked.is_range:
        room = settings.max_leaves and settings.max_leaves - len(leaves.group)
        found, rare = with_rare_groups(rows, sample, leaves, 2 * (chosen.cut or 1), room, rng)
    else:
        found, rare = counted(rows, leaves.in_units(sample.frame)), []
    cut, (leaves, moments, owners, _) = chosen.cut, found
    if rare and asked.most is None and chosen.cut == 1:
        # The cloud is now one cluster among others, and is not divided.
        cut, group = None, (leaves.group - chosen.label.max()).clip(min=0)
        leaves = leaves._replace(group=group)
    X = sample.frame.leave(np.vstack([sample.X, *rare]))
    leaf = Codebook(leaves.prototype).nearest(X).prototype
    tree, cluster = _tree(leaves, moments, sample, leaf[: len(sample.X)], cut, asked)
    next(settings.steps)
    count, n_subtrees = int(cluster.max()) + 1, len(np.unique(leaves.group))
    first = [1, n_subtrees] if count == 1 < n_subtrees and asked.most is None else [count]
    assessment = _assess(sample, chosen, cluster[leaf], count)
    return FittedTree(
        leaves.prototype, tree, cluster, owners, levels(tree, first, asked), X, *assessment
    )


def _fit_sparse(rows: ArrayRows, settings: Settings, rng: np.random.Generator) -> FittedTree:
    # Its own generator, so that narrow rows give the same model whether sparse or dense.
    sample = rows.sample(SAMPLE_ROWS, np.random.default_rng(0)).X
    space = Subspace.of(sample)
    inside = rows.block._replace(X=gather(rows, lambda block: space.enter(block.X)))
    fitted = fit_tree(ArrayRows(inside, settings.n_jobs), inside.X.shape[1], settings, rng)
    if space.axes is None:
        return fitted
    tree = replace(fitted.tree, prototype=space.lift(fitted.tree.prototype))
    search = LeafSearch(tree.prototype[: tree.n_leaves])
    owners = gather(rows, lambda block: search.leaf(block.X))
    return fitted._replace(prototypes=search.prototypes, tree=tree, owners=owners, typical=sample)


def _tree(
    leaves: Leaves,
    moments: Moments,
    sample: Sample,
    leaf: np.ndarray,
    count: int | None,
    asked: Constraints,
) -> tuple[Tree, np.ndarray]:
    """The tree, and each leaf's cluster. `leaf` is that of each row of the sample."""

    def joined(group: np.ndarray, count: int | None) -> tuple[Tree, np.ndarray]:
        links = sample.graph.links_between(group[leaf], group.max() + 1)
        tree = ward_tree(leaves.prototype, group, moments, links)
        return tree, tree.cut(min(count or len(np.unique(group)), len(group)))

    tree, cluster = joined(leaves.group, count)
    if np.bincount(cluster, moments.weight).min() >= asked.least * moments.weight.sum():
        return tree, cluster
    points = sample.frame.enter(leaves.prototype)
    return joined(large_enough(points, cluster, moments.weight, asked), None)


def _assess(
    sample: Sample, chosen: Partition, cluster: np.ndarray, count: int
) -> tuple[np.ndarray, Separation, Callable[[], np.ndarray]]:
    """Strength, separation and stability. `cluster` is for the sample's rows, then rare ones."""
    if count == 1:
        return np.zeros(1), "none", lambda: np.ones(1)
    sampled, missed = np.split(cluster, [len(sample.X)])
    present, label = np.unique(sampled, return_inverse=True)
    evidence, conductance = np.zeros((2, count))
    evidence[present], conductance[present] = Groups(sample.graph, label).weakest_borders()
    # A rare group has shown on all rows that it lies apart, which no subsample of these can test.
    n_missed = np.bincount(missed, minlength=count)
    rare = n_missed > np.bincount(sampled, minlength=count)
    evidence[rare], conductance[rare] = np.sqrt(n_missed[rare]), 0
    strength = 1 - 0.5 ** (evidence / 3) ** 2
    separation: Separation = "none"
    if strength.min() >= 0.5 and conductance.max() < _SEPARATE:
        separation = "separate"
    elif strength.min() >= 0.5 or chosen.is_natural:
        separation = "overlapping"

    def measure() -> np.ndarray:
        found = stability(sampled, chosen.refit)
        return np.where(rare, strength, np.pad(found, (0, count - len(found))))

    return strength, separation, measure
