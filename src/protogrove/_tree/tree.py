"""A tree of prototypes as parallel arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A hierarchy of prototypes, with one entry for each node in each array.

    The leaves come first, so leaf `i` is node `i`. Inner nodes follow by rising height, and the
    root is last: every node stands before its parent.

    Attributes
    ----------
    parent : array of shape (n_nodes,)
        Each node's parent; -1 for the root.
    prototype : array of shape (n_nodes, n_features)
        Each node's position, in the units of X.
    radius : array of shape (n_nodes,)
        The root mean squared distance from the prototype to the node's training rows.
    height : array of shape (n_nodes,)
        The level at which a node's children join, in the units of X; 0 for leaves.
    weight : array of shape (n_nodes,)
        The number, or the summed `sample_weight`, of the node's training rows.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import TreeClustering
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> tree = TreeClustering(max_leaves=3, random_state=0).fit(X).tree_
    >>> tree
    <Tree of 5 nodes, 3 of them leaves>
    >>> tree.weight.tolist()
    [100.0, 100.0, 100.0, 200.0, 300.0]
    """

    parent: np.ndarray
    prototype: np.ndarray
    radius: np.ndarray
    height: np.ndarray
    weight: np.ndarray

    @property
    def n_nodes(self) -> int:
        return len(self.parent)

    @property
    def n_leaves(self) -> int:
        return int(self.parent[:-1].min(initial=self.n_nodes))

    @property
    def root(self) -> int:
        return self.n_nodes - 1

    def children(self) -> list[list[int]]:
        """For each node, its children, heaviest first."""
        children: list[list[int]] = [[] for _ in self.parent]
        for node in np.argsort(-self.weight[:-1], kind="stable").tolist():
            children[self.parent[node]].append(node)
        return children

    def paths(self) -> list[str]:
        """For each node, the way from the root, such as "2/1/3". 1 is the heaviest child."""
        paths, children = [""] * self.n_nodes, self.children()
        for node in reversed(range(self.n_nodes)):
            for place, child in enumerate(children[node], 1):
                paths[child] = f"{paths[node]}/{place}".lstrip("/")
        return paths

    def to_linkage(self) -> np.ndarray:
        """The tree as a SciPy linkage matrix over its leaves.

        A node of more than two children becomes several joins at one height.
        """
        joins: list[tuple[int, int, float, int]] = []
        n_leaves, children = self.n_leaves, self.children()
        name, size = list(range(self.n_nodes)), [1] * self.n_nodes
        for node in range(n_leaves, self.n_nodes):
            first, *others = reversed(children[node])
            name[node], size[node] = name[first], size[first]
            for child in others:
                size[node] += size[child]
                joins.append((name[child], name[node], self.height[node], size[node]))
                name[node] = n_leaves + len(joins) - 1
        return np.array(joins, dtype=np.float64).reshape(-1, 4)

    def cut(self, k: int) -> np.ndarray:
        """The group of each leaf, once the k - 1 highest joins are undone. 0 is the heaviest."""
        n_leaves = self.n_leaves
        if not isinstance(k, Integral) or not 1 <= k <= n_leaves:
            raise ValueError(
                f"k must be a whole number from 1 to {n_leaves}, the number of leaves, not {k!r}."
            )
        joins = self.to_linkage()[: n_leaves - k, :2].astype(np.intp)
        top = np.arange(2 * n_leaves - k)
        for join in reversed(range(len(joins))):
            top[joins[join]] = top[n_leaves + join]
        group = np.unique(top[:n_leaves], return_inverse=True)[1]
        by_weight = np.argsort(-np.bincount(group, self.weight[:n_leaves]), kind="stable")
        return np.argsort(by_weight)[group]

    def to_newick(self) -> str:
        """The tree in Newick format. Leaves go by number; lengths are differences of height."""
        text: dict[int, str] = {}
        for node, children in enumerate(self.children()):
            branches = (
                f"{text.pop(child)}:{self.height[node] - self.height[child]:.9g}"
                for child in children
            )
            text[node] = f"({','.join(branches)})" if children else str(node)
        return text[self.root] + ";"

    def __str__(self) -> str:
        n_leaves, lines = self.n_leaves, []
        for node, twigs in outline(self.children(), self.root):
            name = f"leaf {node}" if node < n_leaves else "node" if twigs else "root"
            size = f"{self.weight[node]:,.10g}"
            lines.append(f"{twigs}{name}: {size} rows, radius {self.radius[node]:.3g}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Tree of {self.n_nodes} nodes, {self.n_leaves} of them leaves>"


def regrouped(tree: Tree, leaf_groups: np.ndarray) -> Tree:
    """A binary tree on the same leaves, rearranged so that these groups are a cut of it.

    The joins within groups come first, and then those between them, each in their old order.
    """
    n_leaves, linkage = tree.n_leaves, tree.to_linkage()
    parent = np.full(2 * n_leaves - 1, -1)
    new_nodes = iter(range(n_leaves, len(parent)))

    def top(node: int) -> int:
        while parent[node] >= 0:
            node = parent[node]
        return node

    def join(one: int, other: int) -> None:
        if (first := top(one)) != (second := top(other)):
            parent[[first, second]] = next(new_nodes)

    # For each old node, a leaf of each group that it holds.
    held = [{group: leaf} for leaf, group in enumerate(leaf_groups.tolist())]
    joins = linkage[:, :2].astype(np.intp).tolist()
    for left, right in joins:
        for group in sorted(held[left].keys() & held[right].keys()):
            join(held[left][group], held[right][group])
        held.append(held[left] | held[right])
    for left, right in joins:
        join(*(next(iter(held[side].values())) for side in (left, right)))
    weight, mean = tree.weight[:n_leaves], tree.prototype[:n_leaves]
    weights, means, scatters = pooled(parent, weight, mean, weight * tree.radius[:n_leaves] ** 2)
    height = np.concatenate([np.zeros(n_leaves), linkage[:, 2]])
    return Tree(parent, means, np.sqrt(scatters / weights), height, weights)


def outline(children: list[list[int]], root: int) -> Iterator[tuple[int, str]]:
    """Each node from the top down, with the lines that draw its place in the tree."""
    pending = [(root, "", "")]
    while pending:
        node, twigs, indent = pending.pop()
        yield node, twigs
        for place, child in enumerate(reversed(children[node])):
            twig, bar = ("├─ ", "│  ") if place else ("└─ ", "   ")
            pending.append((child, indent + twig, indent + bar))


def subtree_sums(parent: np.ndarray, at_leaves: np.ndarray) -> np.ndarray:
    """For each node, the sum of its leaves' values. Every node stands before its parent."""
    sums = np.zeros((len(parent), *at_leaves.shape[1:]))
    sums[: len(at_leaves)] = at_leaves
    for node, above in enumerate(parent[:-1].tolist()):
        sums[above] += sums[node]
    return sums


def pooled(
    parent: np.ndarray, weight: np.ndarray, mean: np.ndarray, scatter: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weight, mean and scatter about the mean of every node, from those of the leaves."""
    weights = subtree_sums(parent, weight)
    means = mean[0] + subtree_sums(parent, (mean - mean[0]) * weight[:, None]) / weights[:, None]
    means[: len(mean)] = mean
    scatters = np.concatenate([scatter, np.zeros(len(parent) - len(scatter))])
    between = weights * ((means - means[parent]) ** 2).sum(axis=1)
    for node, above in enumerate(parent[:-1].tolist()):
        scatters[above] += scatters[node] + between[node]
    return weights, means, scatters
