"""One shape for every model: a tree in which some nodes are the groups that the page opens with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import ward

from .._cluster.grouping import Grouping
from .._kernels.nearest import Codebook
from .._tree.tree import subtree_sums

_REGIONS = np.arange(3, 13)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """As in `Tree`, the leaves come first, and inner nodes follow by rising height."""

    parent: np.ndarray
    leaf_sizes: np.ndarray
    leaf_groups: np.ndarray  # Every group is a subtree.

    @classmethod
    def of_clusterer(cls, model: Grouping, sizes: np.ndarray) -> Self:
        if model.tree:
            return cls(model.tree.parent, sizes, model.unit_groups)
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
