"""The clusters as a short tree: each node's size, and what sets it apart."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._cluster.grouping import Grouping
from .._columns.aspect import Aspect
from .traits import Profiler, Trait

MOST_NESTED = 16  # More clusters than this are a list.
_DEEPEST = 6  # So is a tree that would leave no room beside it.


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    leaves: np.ndarray
    strength: float | None = None
    children: list["Node"] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=-1)


class Outline:
    def __init__(
        self,
        model: Grouping,
        sizes: np.ndarray,
        values: np.ndarray,
        aspects: list[Aspect],
        leaf: np.ndarray,
    ) -> None:
        """`sizes` are the leaves' in the whole table. `values` and `leaf` are a sample's."""
        self.model, self._sizes, self._owner = model, sizes, model.unit_groups
        self._values, self._aspects, self._leaf = values, aspects, leaf
        self.clusters = {
            cluster: Node(
                f"cluster {cluster}",
                np.flatnonzero(self._owner == cluster),
                float(model.findings.strength[cluster]) if model.findings else None,
            )
            for cluster in np.unique(self._owner[sizes > 0]).tolist()
        }

    def size(self, node: Node) -> int:
        return int(self._sizes[node.leaves].sum())

    def traits(self, node: Node, parent: Node | None = None) -> list[Trait]:
        """Against the rest of its parent, or else of the table."""
        inside = np.isin(self._leaf, node.leaves)
        rest = ~inside & (np.isin(self._leaf, parent.leaves) if parent else True)
        if not (inside.any() and rest.any()):
            return []
        return self._profiler.traits(inside, None if (inside | rest).all() else rest)

    def root(self) -> Node:
        """A tree that ends at the clusters."""
        clusters = sorted(self.clusters.values(), key=self.size, reverse=True)
        if len(clusters) == 1:
            return clusters[0]
        flat = Node("all rows", np.arange(len(self._owner)), children=clusters)
        if len(clusters) > MOST_NESTED or self.model.tree is None:
            return flat
        nested = replace(flat, children=self._branches(self.model.tree.parent))
        return nested if nested.depth <= _DEEPEST else flat

    def with_leaves(self, node: Node) -> Node:
        """The same tree, with the leaves below each cluster."""
        if node.children or len(node.leaves) == 1:
            return replace(node, children=list(map(self.with_leaves, node.children)))
        ordered = sorted(node.leaves, key=lambda leaf: [*map(int, self._paths[leaf].split("/"))])
        return replace(node, children=[Node(f"leaf {leaf}", np.array([leaf])) for leaf in ordered])

    def _branches(self, parents: np.ndarray) -> list[Node]:
        """The children of the root."""
        below: list[list[Node]] = [[] for _ in parents]
        for node, parent in enumerate(parents.tolist()):
            if node < len(self._owner) and self._owner[node] in self.clusters:
                below[node] = [self.clusters[self._owner[node]]]
            parts = sorted(dict.fromkeys(below[node]), key=self.size, reverse=True)
            if parts[1:] and parent >= 0:
                parts = [Node("branch", np.concatenate([p.leaves for p in parts]), children=parts)]
            below[parent] += parts
        return parts[0].children if len(parts) == 1 else parts

    @cached_property
    def _paths(self) -> list[str]:
        return self.model.paths()

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self._values, self._aspects)
