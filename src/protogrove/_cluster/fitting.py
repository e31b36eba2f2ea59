"""The steps of `TreeClustering`, from rows to a tree of leaves with its clusters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._groups.density import DIP, Groups
from .._groups.leaves import Leaves, leaves_within, refine
from .._groups.sample import SAMPLE_ROWS, Sample, sample_of
from .._groups.segments import Constraints, Partition, large_enough, levels, partition, stability
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._rows.source import ArrayRows, Rows, gather
from .._tree.tree import Tree
from .._tree.ward import ward_tree
from .base import census, nearest_of
from .searching import LeafSearch, Subspace
from .view import Separation

N_STEPS = 4
_SEGMENT_SAMPLE = 20_000  # Segments have no valley to hold their borders, so they need more rows.


class Settings(NamedTuple):
    constraints: Constraints
    max_leaves: int | None
    n_jobs: int | None
    steps: Iterator[Any]  # advanced before each of `N_STEPS`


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


def fit_tree(rows: Rows, n_columns: int, settings: Settings, rng: np.random.Generator) -> FittedTree:
    if isinstance(rows, ArrayRows) and sparse.issparse(rows.block.X):
        return _fit_sparse(rows, settings, rng)
    asked = settings.constraints
    next(settings.steps)
    size = max(10 * asked.fewest, _SEGMENT_SAMPLE * asked.is_range)
    sample = sample_of(rows, n_columns, size, rng, settings.n_jobs)
    chosen = partition(sample, asked)
    next(settings.steps)
    leaves, rare = _leaves(rows, sample, chosen, settings, rng)
    next(settings.steps)
    leaves, moments, owners = _counted(rows, leaves)
    X = sample.frame.leave(np.vstack([sample.X, *rare]))
    leaf = Codebook(leaves.prototype).nearest(X).prototype
    cut = None if rare and asked.most is None else chosen.cut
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


def _leaves(
    rows: Rows, sample: Sample, chosen: Partition, settings: Settings, rng: np.random.Generator
) -> tuple[Leaves, list[np.ndarray]]:
    """The leaves in the units of X, and some rows of each group that the sample missed."""
    n_groups, wanted, most = int(chosen.label.max()) + 1, chosen.cut or 1, settings.max_leaves
    leaves = leaves_within(sample, chosen.label, wanted, most, rng)
    rare: list[np.ndarray] = []
    if len(sample.drawn) < rows.n_rows and not settings.constraints.is_range:
        leaves, rare = refine(rows, sample, leaves, 2 * wanted, rng)
        rare = rare[: most and most - len(leaves.group)]
    if rare and settings.constraints.most is None and sample.natural is None:
        leaves.group[:] = 0  # The cloud is one cluster among others, and needs no division.
    for group, members in enumerate(rare, n_groups):
        leaves = leaves.plus(members.mean(axis=0), np.array(group))
    by_size = np.argsort(-np.bincount(chosen.label, minlength=n_groups + len(rare)))
    leaves = leaves.take(np.argsort(np.argsort(by_size)[leaves.group], kind="stable"))
    return leaves._replace(prototype=sample.frame.leave(leaves.prototype)), rare


def _counted(rows: Rows, leaves: Leaves) -> tuple[Leaves, Moments, np.ndarray | None]:
    """The leaves that have rows, their moments, and each row's leaf."""
    while True:
        moments, owners = census(rows, nearest_of(leaves.prototype), leaves.prototype)
        if moments.weight.all():
            return leaves, moments, owners
        leaves = leaves.take(moments.weight > 0)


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
    """Strength, separation and stability. `cluster` is that of the sample's rows, then of rare ones."""
    if count == 1:
        return np.zeros(1), "none", lambda: np.ones(1)
    sampled, missed = np.split(cluster, [len(sample.X)])
    present, label = np.unique(sampled, return_inverse=True)
    groups, size = Groups(sample.graph, label), np.bincount(sampled, minlength=count)
    # In standard errors. An empty gap beside n rows is a count of 0 against one of n.
    evidence, is_apart = np.sqrt(2.0 * size), np.ones(count, bool)
    dip_error = 2 / np.sqrt(sample.graph.linked.shape[1])
    for number, own in enumerate(present):
        for border in groups.main_borders(number):
            evidence[own] = min(evidence[own], max(border.dip / dip_error, border.valley))
            is_apart[own] &= max(border.dip / 1.5, border.depth) > DIP
    # A rare group has shown on all rows that it lies apart, which no subsample of these can test.
    n_missed = np.bincount(missed, minlength=count)
    rare = n_missed > size
    evidence[rare], is_apart[rare] = np.sqrt(n_missed[rare]), True
    strength = 1 - 0.5 ** (evidence / 3) ** 2
    # Where the constraints added borders, those must show evidence of their own.
    is_grouped = chosen.is_natural or strength.min() >= 0.5

    def measure() -> np.ndarray:
        found = stability(sampled, chosen.refit)
        return np.where(rare, strength, np.pad(found, (0, count - len(found))))

    return strength, "separate" if is_apart.all() else "overlapping" if is_grouped else "none", measure
