"""The tree that a report shows for any model, and what sets each of its nodes apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._cluster.view import ClustererView
from .._columns.codec import Variable
from .._describe.topics import Topics
from .._describe.traits import Profiler, Trait
from .._kernels.nearest import Codebook
from .._rows.sampling import rank_in_group, subset
from .._tree.tree import subtree_sums
from .columns import short
from .data import ENOUGH_ROWS, PLENTY_ROWS, PredictedRows, highest

_REGIONS = np.arange(3, 13)
_PROFILED_FEATURES = 8
_COMPARED_ROWS = 2_000, 300  # of a side: for groups and branches, and for the many parts of groups


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """As in `Tree`, the leaves come first, and inner nodes follow by rising height."""

    parent: np.ndarray
    leaf_sizes: np.ndarray
    leaf_groups: np.ndarray  # Every group is a subtree.

    @classmethod
    def of_clusterer(cls, model: ClustererView, sizes: np.ndarray) -> Self:
        if model.tree:
            return cls(model.tree.parent, sizes, model.leaf_groups)
        from scipy.cluster.hierarchy import ward  # The default method is spared this import.

        # These methods have no tree, so their prototypes are joined by similarity. One with no
        # rows goes with the nearest that has some, or it might become a region of its own.
        held = model.prototypes[sizes > 0]
        points = held[Codebook(held).nearest(model.prototypes).prototype]
        joins = ward(points) if len(sizes) > 1 else np.empty((0, 4))
        parent = np.full(2 * len(sizes) - 1, -1)
        parent[joins[:, :2].astype(np.intp)] = len(sizes) + np.arange(len(joins))[:, None]
        if model.grid:
            return cls(parent, sizes, _regions(parent, joins[:, 2], sizes))
        return cls(parent, sizes, np.arange(len(sizes)))

    @classmethod
    def of_classes(cls, sizes: np.ndarray) -> Self:
        parent = [len(sizes)] * len(sizes) if len(sizes) > 1 else []
        return cls(np.array([*parent, -1]), sizes, np.arange(len(sizes)))

    @cached_property
    def sizes(self) -> np.ndarray:
        return subtree_sums(self.parent, self.leaf_sizes)

    @cached_property
    def spans(self) -> np.ndarray:
        """With the leaves in a line, each node's first place and the place after its last."""
        width = subtree_sums(self.parent, np.ones(len(self.leaf_sizes))).astype(np.intp)
        first, taken = np.zeros((2, len(width)), np.intp)
        for node in reversed(range(len(width) - 1)):
            above = self.parent[node]
            first[node] = first[above] + taken[above]
            taken[above] += width[node]
        return np.column_stack([first, first + width])

    @cached_property
    def groups(self) -> list[int]:
        """The node of each group."""
        node_at = {tuple(span): node for node, span in enumerate(self.spans.tolist())}
        places = self.places(np.arange(len(self.leaf_groups)))
        members = (places[self.leaf_groups == g] for g in range(self.leaf_groups.max() + 1))
        return [node_at[own.min(), own.max() + 1] for own in members]

    def places(self, leaf: np.ndarray) -> np.ndarray:
        return self.spans[leaf, 0]

    def holds(self, node: int, places: np.ndarray) -> np.ndarray:
        first, stop = self.spans[node]
        return (places >= first) & (places < stop)


def _regions(parent: np.ndarray, heights: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """A map's units in a handful of regions, cut where the joins jump most. 0 is the largest."""
    most = np.count_nonzero(heights) + 1
    counts = _REGIONS[most > _REGIONS]
    count = counts[(heights[1 - counts] / heights[-counts]).argmax()] if len(counts) else most
    top, undone = np.arange(len(parent)), len(parent) - count + 1
    for node in reversed(range(len(parent) - 1)):
        top[node] = top[parent[node]] if parent[node] < undone else node
    region = np.unique(top[: len(sizes)], return_inverse=True)[1]
    return np.argsort(np.argsort(-np.bincount(region, sizes), kind="stable"))[region]


class NodeDescriber:
    def __init__(
        self,
        sample: PredictedRows,
        variables: Sequence[Variable],
        tree: Hierarchy,
        topics: Topics | None,
    ) -> None:
        """The sample's values are those of the `variables`, which a table of text may lack."""
        self._sample, self._variables, self._tree, self._topics = sample, variables, tree, topics
        self._places, self._groups = tree.places(sample.leaf), tree.leaf_groups[sample.leaf]
        order, sizes = sample.random_order(), tree.sizes[tree.groups].clip(min=1)
        groups = self._groups[order]
        # With this share of each group, a row is among those taken.
        self._share = np.full(len(self._groups), np.inf)
        self._share[order] = (rank_in_group(groups) + 0.5) / sizes[groups]
        self._reach = (np.bincount(groups, minlength=len(sizes)) + 0.5) / sizes

    def of(self, node: int) -> dict[str, Any]:
        tree, inside = self._tree, self._tree.holds(node, self._places)
        parent, own, rest = tree.parent[node], self._some(inside), self._some(~inside)
        if not 0 < min(ENOUGH_ROWS, round(tree.sizes[node])) <= own.sum():
            return {}
        found: dict[str, Any] = {"ranking": self._ranking(own)}
        # A few rows are no yardstick, unless the table is so small that all its groups are few.
        if parent < 0 or rest.sum() < min(ENOUGH_ROWS, own.sum() / 3):
            return found | {"nearlyAll": bool(parent >= 0)}
        is_part = np.ptp(self._groups[inside]) == 0 and node not in tree.groups
        found |= self._contrast(own, rest, _COMPARED_ROWS[int(is_part)], 3)
        siblings = self._some(tree.holds(parent, self._places) & ~inside)
        if tree.parent[parent] >= 0 and siblings.sum() >= ENOUGH_ROWS:
            found["split"] = self._contrast(own, siblings, _COMPARED_ROWS[int(is_part)], 1)
        return found

    def _ranking(self, own: np.ndarray) -> list[int]:
        if not self._variables:
            return []
        return highest(self._of_all.strengths(own).strength, _PROFILED_FEATURES).tolist()

    def _contrast(
        self, own: np.ndarray, other: np.ndarray, most: int, limit: int
    ) -> dict[str, Any]:
        fair = self._sample.fair
        if not self._variables:
            traits = []
        elif ((own | other) == fair).all():
            traits = self._of_fair.traits(own[fair], limit=limit)
        else:
            traits = self._of_all.traits(_few(own, most), _few(other, most), limit)
        found: dict[str, Any] = {"traits": list(map(self._brief, traits))}
        if self._topics:
            keywords = self._topics.keywords(own, other, 3 * limit)
            found["keywords"] = [(short(k.phrase, 40), k.inside, k.outside) for k in keywords]
        return found

    @cached_property
    def _of_all(self) -> Profiler:
        return Profiler(self._sample.values, self._variables)

    @cached_property
    def _of_fair(self) -> Profiler:
        values, fair = self._sample.values, self._sample.fair
        return self._of_all if fair.all() else Profiler(values[fair], self._variables)

    def _some(self, inside: np.ndarray) -> np.ndarray:
        """The fair rows or, where those are few, as many more as keep the groups in proportion."""
        fair = inside & self._sample.fair
        if fair.sum() >= PLENTY_ROWS or not inside.any():
            return fair
        more = inside & (self._share < self._reach[self._groups[inside]].min())
        return more if more.sum() > fair.sum() else fair

    def _brief(self, trait: Trait) -> list[Any]:
        """The page shortens names and categories, so it gets the phrase's words without them."""
        if not trait.value:
            return [trait.feature, trait.level, trait.figures, trait.phrase.split()[0]]
        variable, words = self._variables[trait.feature], trait.phrase[len(trait.name) :]
        value = variable.levels.index(trait.value) if variable.kind == "category" else trait.value
        words = words.removesuffix(trait.value).strip()
        return [trait.feature, trait.level, trait.figures, words, value]


def _few(mask: np.ndarray, most: int) -> np.ndarray:
    """Enough of a mask's rows for a comparison, which ranks them anew."""
    rows, few = np.flatnonzero(mask), np.zeros_like(mask)
    few[rows[subset(len(rows), most, np.random.default_rng(0))]] = True
    return few
