"""The steps of `TreeClustering`, from rows to a tree of leaves with its clusters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._groups.choosing import Choice, Wish, choose
from .._groups.cloud import COMPONENTS
from .._groups.evidence import weakest_borders
from .._groups.leaves import Leaves, at_least, leaf_count, leaves_within
from .._groups.refining import refine
from .._groups.search import SAMPLE_ROWS, Survey, survey
from .._groups.sizes import large_enough
from .._groups.stability import stability
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._rows.source import ArrayRows, Rows, gather
from .._tree.tree import Tree
from .._tree.ward import ward_tree
from .base import census, nearest_of
from .searching import LeafSearch, Subspace

N_STEPS = 4
_SEGMENT_SAMPLE = 20_000  # Segments have no valley to hold their borders, so they need more rows.


class Plan(NamedTuple):
    wish: Wish
    max_leaves: int | None
    n_jobs: int | None
    steps: Iterator[Any]  # advanced before each of `N_STEPS`


class Grown(NamedTuple):
    prototypes: np.ndarray
    tree: Tree
    leaf_clusters: np.ndarray
    owners: np.ndarray | None  # the leaf of each row, for rows in memory
    strength: np.ndarray
    stability: Callable[[], np.ndarray]  # It takes longer than all the rest, so it can wait.
    typical: Any  # some rows of every cluster, and no wild ones


def grow(rows: Rows, n_columns: int, plan: Plan, rng: np.random.Generator) -> Grown:
    if isinstance(rows, ArrayRows) and sparse.issparse(rows.block.X):
        return _grow_sparse(rows, plan, rng)
    wish = plan.wish
    next(plan.steps)
    size = max(10 * wish.fewest, _SEGMENT_SAMPLE * wish.is_range)
    found = survey(rows, n_columns, size, rng, plan.n_jobs)
    choice = choose(found, wish, plan.n_jobs)
    next(plan.steps)
    leaves, rare = _leaves(rows, found, choice, plan, rng)
    next(plan.steps)
    leaves, moments, owners = _counted(rows, leaves)
    X = found.frame.leave(np.vstack([found.X, *rare]))
    leaf = Codebook(leaves.prototype).nearest(X).prototype
    tree, cluster = _tree(leaves, moments, found, leaf[: len(found.X)], choice.cut, wish)
    next(plan.steps)
    strength, steadiness = _assess(found, choice, cluster[leaf], cluster.max() + 1, rng)
    return Grown(leaves.prototype, tree, cluster, owners, strength, steadiness, X)


def _grow_sparse(rows: ArrayRows, plan: Plan, rng: np.random.Generator) -> Grown:
    # Its own generator, so that narrow rows give the same model whether sparse or dense.
    sample = rows.sample(SAMPLE_ROWS, np.random.default_rng(0)).X
    space = Subspace.of(sample)
    inside = rows.block._replace(X=gather(rows, lambda block: space.enter(block.X)))
    grown = grow(ArrayRows(inside, plan.n_jobs), inside.X.shape[1], plan, rng)
    if space.axes is None:
        return grown
    tree = replace(grown.tree, prototype=space.lift(grown.tree.prototype))
    search = LeafSearch(tree.prototype[: tree.n_leaves])
    owners = gather(rows, lambda block: search.leaf(block.X))
    return grown._replace(prototypes=search.prototypes, tree=tree, owners=owners, typical=sample)


def _leaves(
    rows: Rows, found: Survey, choice: Choice, plan: Plan, rng: np.random.Generator
) -> tuple[Leaves, list[np.ndarray]]:
    """The leaves in the units of X, and some rows of each group that the sample missed."""
    X, n_groups, wanted = found.X, int(choice.label.max()) + 1, choice.cut or 1
    count = max(leaf_count(len(X), n_groups), 2 * wanted, min(len(X) // 2, 8))
    sketch = found.graph.X.astype(np.float32) if X.shape[1] > COMPONENTS else X
    leaves = leaves_within(X, sketch, choice.label, count, plan.max_leaves, rng)
    leaves = at_least(wanted, leaves, found.sample) if wanted > 1 else leaves
    rare: list[np.ndarray] = []
    if len(found.sample) < rows.n_rows and not plan.wish.is_range:
        leaves, rare = refine(rows, found, leaves, 2 * wanted, rng)
        rare = rare[: plan.max_leaves and plan.max_leaves - len(leaves.group)]
    for group, members in enumerate(rare, n_groups):
        leaves = leaves.plus(members.mean(axis=0), np.array(group))
    by_size = np.argsort(-np.bincount(choice.label, minlength=n_groups + len(rare)))
    leaves = leaves.take(np.argsort(np.argsort(by_size)[leaves.group], kind="stable"))
    return leaves._replace(prototype=found.frame.leave(leaves.prototype)), rare


def _counted(rows: Rows, leaves: Leaves) -> tuple[Leaves, Moments, np.ndarray | None]:
    """The leaves that have rows, and their census."""
    while True:
        moments, owners = census(rows, nearest_of(leaves.prototype), leaves.prototype)
        if moments.weight.all():
            return leaves, moments, owners
        leaves = leaves.take(moments.weight > 0)


def _tree(
    leaves: Leaves, moments: Moments, found: Survey, leaf: np.ndarray, count: int | None, wish: Wish
) -> tuple[Tree, np.ndarray]:
    """The tree, and each leaf's cluster. `leaf` is that of each row of the survey."""

    def joined(group: np.ndarray, count: int | None) -> tuple[Tree, np.ndarray]:
        links = found.graph.links_between(group[leaf], group.max() + 1)
        tree = ward_tree(leaves.prototype, group, moments, links)
        return tree, tree.cut(min(count or len(np.unique(group)), len(group)))

    tree, cluster = joined(leaves.group, count)
    if np.bincount(cluster, moments.weight).min() >= wish.least * moments.weight.sum():
        return tree, cluster
    inside = Leaves(found.frame.enter(leaves.prototype), cluster)
    return joined(large_enough(inside, moments.weight, wish.least, wish.fewest), None)


def _assess(
    found: Survey, choice: Choice, cluster: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    """Strength and stability. `cluster` is that of the survey's rows, and then of rare ones."""
    sampled, missed = np.split(cluster, [len(found.X)])
    evidence = weakest_borders(found.graph, sampled, count)
    # A rare group has shown on all rows that it lies apart, which no resample of these can test.
    n_missed = np.bincount(missed, minlength=count)
    rare = n_missed > np.bincount(sampled, minlength=count)
    evidence[rare] = np.sqrt(n_missed[rare])
    strength = (1 - 0.5 ** (evidence / 3) ** 2) * (count > 1)
    seed = rng.integers(2**63)

    def steadiness() -> np.ndarray:
        found = stability(sampled, choice.again, np.random.default_rng(seed))
        return np.where(rare, strength, np.pad(found, (0, count - len(found))))

    return strength, steadiness
