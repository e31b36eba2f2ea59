"""The clusters as a short printed tree: each node's size and what sets it apart."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._describe.traits import Profiler, Trait
from .._report.wording import clarity
from .._workflows.features import Features
from .drawing import Line, draw
from .keeping import shown_rows
from .printing import Printer
from .results import leaf_clusters, leaf_paths, leaves_of
from .wording import counted

_MOST_NESTED = 16  # More clusters than this are a list, cut short unless leaves are asked for.
_DEEPEST = 6  # So is a tree that would leave no room beside it.


@dataclass(eq=False)
class Node:
    name: str
    leaves: np.ndarray
    strength: float | None = None
    children: list["Node"] = field(default_factory=list)


class Outline:
    def __init__(self, model: Any, features: Features, sizes: np.ndarray) -> None:
        self._model, self._sizes = model, sizes
        self._owner = leaf_clusters(model)
        strengths = getattr(model, "cluster_strength_", None)
        self._clusters = {
            cluster: Node(
                f"cluster {cluster}",
                np.flatnonzero(self._owner == cluster),
                None if strengths is None else float(strengths[cluster]),
            )
            for cluster in np.unique(self._owner[sizes > 0]).tolist()
        }
        values = features.encoder._read(features.table.respelled(shown_rows(features))).values
        self._values, self._names = values[~np.isnan(values).all(axis=1)], features.names
        self._leaf = leaves_of(model, features.encoder._scaled(self._values))

    def facts(self) -> dict[str, Any]:
        clusters = [
            {
                "cluster": cluster,
                "rows": self._size(node),
                "strength": node.strength,
                "traits": [
                    {"feature": t.name, "level": t.level, "inside": t.inside, "outside": t.outside}
                    for t in self._traits(node, None)
                ],
            }
            for cluster, node in self._clusters.items()
        ]
        return {"n_clusters": len(clusters), "n_leaves": len(self._owner), "clusters": clusters}

    def show(self, printer: Printer, leaves: bool) -> None:
        count, root = len(self._clusters), self._root()
        if count == 1:
            found = getattr(self._model, "n_clusters", 1) is None
            printer.heading("1 cluster", ": the rows do not fall into separate groups" * found)
            if found and len(self._owner) > 1 and not leaves:
                printer.line("  --leaves shows how they vary, and --clusters K parts them anyway.")
            if not leaves:
                return
        else:
            rest = "the rest of its branch" if _depth(root) > 1 else "the other rows"
            printer.heading(f"{count:,} clusters", f", each compared with {rest}")
        if leaves:
            self._add_leaves()
        hidden = [] if leaves else root.children[_MOST_NESTED:]
        del root.children[len(root.children) - len(hidden) :]
        draw(printer, list(self._lines(root, None, "", "")))
        if hidden:
            rows = counted(sum(map(self._size, hidden)), "row")
            printer.line(f"  and {len(hidden):,} smaller, with {rows} in all (--leaves lists them)")

    def _root(self) -> Node:
        clusters = sorted(self._clusters.values(), key=self._size, reverse=True)
        if len(clusters) == 1:
            return clusters[0]
        flat = Node("all rows", np.arange(len(self._owner)), children=clusters)
        if len(clusters) > _MOST_NESTED or not hasattr(self._model, "tree_"):
            return flat
        branches = self._branches()
        nested = Node(flat.name, flat.leaves, children=branches)
        return nested if _depth(nested) <= _DEEPEST else flat

    def _branches(self) -> list[Node]:
        """The children of the root, in a tree that ends at the clusters."""
        tree = self._model.tree_
        below: list[list[Node]] = [[] for _ in range(tree.n_nodes)]
        for node, parent in enumerate(tree.parent.tolist()):
            if node < tree.n_leaves and self._owner[node] in self._clusters:
                below[node] = [self._clusters[self._owner[node]]]
            parts = sorted(dict.fromkeys(below[node]), key=self._size, reverse=True)
            if parts[1:] and parent >= 0:
                parts = [Node("branch", np.concatenate([p.leaves for p in parts]), children=parts)]
            below[parent] += parts
        return parts[0].children if len(parts) == 1 else parts

    def _add_leaves(self) -> None:
        paths = leaf_paths(self._model)
        for cluster in self._clusters.values():
            if len(cluster.leaves) > 1:
                ordered = sorted(
                    cluster.leaves, key=lambda leaf: [*map(int, paths[leaf].split("/"))]
                )
                cluster.children = [Node(f"leaf {leaf}", np.array([leaf])) for leaf in ordered]

    def _lines(self, node: Node, parent: Node | None, twigs: str, indent: str) -> Iterator[Line]:
        traits = self._traits(node, parent) if parent else []
        evidence = clarity(node.strength) if parent and node.strength is not None else ""
        bars = indent + "│" * bool(node.children)
        yield Line(twigs, bars, node.name, self._size(node), evidence, traits)
        for child in node.children:
            twig, bar = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
            yield from self._lines(child, node, indent + twig, indent + bar)

    def _size(self, node: Node) -> int:
        return int(self._sizes[node.leaves].sum())

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self._values, self._names)

    def _traits(self, node: Node, parent: Node | None) -> list[Trait]:
        inside = np.isin(self._leaf, node.leaves)
        rest = ~inside & (np.isin(self._leaf, parent.leaves) if parent else True)
        if not (inside.any() and rest.any()):
            return []
        return self._profiler.traits(inside, None if (inside | rest).all() else rest)


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.children), default=-1)
