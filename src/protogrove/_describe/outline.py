"""The clusters as a short tree: each node's size, and what sets it apart."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._cluster.grouping import Grouping
from .naming import default_names
from .sample import Sample
from .traits import Trait

MOST_NESTED = 16  # More clusters than this are a list.
_DEEPEST = 6  # So is a tree that would leave no room beside it.
_FEW = 20  # Fewer rows than this say little of what a group is like.


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    leaves: np.ndarray
    strength: float | None = None
    stability: float | None = None
    children: list["Node"] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=-1)


class Outline:
    def __init__(self, model: Grouping, sizes: np.ndarray, sample: Sample) -> None:
        """`sizes` are the leaves' in the whole table. Any further ones are those of noise."""
        self.model, self.sample, self._sizes, self._owner = model, sample, sizes, model.unit_groups
        self.noise = int(sizes[len(self._owner) :].sum())
        found, present = model.findings, np.unique(self._owner[sizes[: len(self._owner)] > 0])
        self.levels: list[int] = [] if not found or found.levels is None else found.levels.tolist()
        self.clusters = {
            cluster: Node(
                f"cluster {cluster}",
                np.flatnonzero(self._owner == cluster),
                float(found.strength[cluster]) if found else None,
                None if not found or found.stability is None else float(found.stability[cluster]),
            )
            for cluster in present.tolist()
        }

    def size(self, node: Node) -> int:
        return int(self._sizes[node.leaves].sum())

    def holds(self, node: Node) -> np.ndarray:
        """Which rows of the sample are the node's."""
        return np.isin(self.sample.leaf, node.leaves)

    def traits(self, node: Node, parent: Node | None = None) -> list[Trait]:
        """Against the rest of its parent; or of the table, if there is none or it adds few rows."""
        inside, size = self.holds(node), self.size(node)
        rivals = [(self.holds(parent), self.size(parent))] if parent else []
        for around, total in [*rivals, (np.ones_like(inside), self._sizes.sum())]:
            sides = (inside, size), (around & ~inside, total - size)
            # A side may have few rows in the sample only if those are all that it has.
            well_sampled = all(0 < min(_FEW, whole) <= rows.sum() for rows, whole in sides)
            if well_sampled and total - size >= min(_FEW, size / 4):
                return self.sample.traits(inside, around & ~inside)
        return []

    def texts(self, node: Node) -> list[str]:
        return self.sample.texts(self.holds(node))

    @cached_property
    def cluster_traits(self) -> dict[int, list[Trait]]:
        """Of each cluster, against the whole table."""
        return {cluster: self.traits(node) for cluster, node in self.clusters.items()}

    @cached_property
    def names(self) -> dict[int, str]:
        return default_names(self.cluster_traits)

    def root(self) -> Node:
        """A tree that ends at the clusters."""
        clusters = sorted(self.clusters.values(), key=self.size, reverse=True)
        if len(clusters) == 1:
            return clusters[0]
        flat = Node(
            "clustered" if self.noise else "all rows",
            np.arange(len(self._owner)),
            children=clusters,
        )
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
