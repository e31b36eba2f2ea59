"""A neural tree while it grows: nodes that can be added, moved and removed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .._kernels.branch import present
from .._kernels.frame import Frame
from .._kernels.moments import Moments
from .._rows.sampling import draw
from .tree import Tree, pooled

# An inner node moves in an epoch as much as this many rows would move it at the full rate.
_STEADY_WINS = 30


@dataclass(eq=False)
class Node:
    position: np.ndarray
    tolerance: float
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    attempts: int = 0
    age: int = 0  # in epochs
    # From the last epoch:
    inner: float = 0.0
    outer: float = 0.0
    error: float = 0.0
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def wins(self) -> float:
        return self.inner + self.outer

    @property
    def pace(self) -> float:
        """Its share of the learning rate.

        At the full rate a busy inner node wanders, and takes the rows from the leaves below it.
        """
        return min(_STEADY_WINS / max(self.wins, 1), 1) if self.children else 1

    def adopt(self, position: np.ndarray, tolerance: float) -> "Node":
        self.children.append(Node(position, tolerance, self))
        return self.children[-1]

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return iter(nodes)

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    def remove(self) -> None:
        """Take this node out. An only child that is left goes too, and its parent carries on."""
        parent = self.parent
        assert parent is not None
        parent.children.remove(self)
        if len(parent.children) == 1:
            parent.children = parent.children[0].children
            for child in parent.children:
                child.parent = parent


def flatten(root: Node) -> tuple[list[Node], np.ndarray, np.ndarray]:
    """The nodes, leaves first and each before its parent, with their parents and positions."""
    upwards = list(root.walk())[::-1]
    nodes = sorted(upwards, key=lambda node: bool(node.children))
    place: dict[Node | None, int] = {node: i for i, node in enumerate(nodes)}
    parent = np.array([place.get(node.parent, -1) for node in nodes])
    return nodes, parent, np.array([node.position for node in nodes])


def run_epoch(root: Node, X: np.ndarray, rate: np.ndarray) -> None:
    """Show each row to its winning branch, and keep the counters in the nodes."""
    nodes, parent, position = flatten(root)
    tolerance, pace = np.array([(node.tolerance, node.pace) for node in nodes]).T.copy()
    met = present(X, parent, position, tolerance, rate, pace)
    order = np.argsort(met.leaf.astype(np.min_scalar_type(len(nodes))), kind="stable")
    edges = np.searchsorted(met.leaf[order], np.arange(len(nodes) + 1))
    for i, node in enumerate(nodes):
        node.position, node.rows = position[i], order[edges[i] : edges[i + 1]]
        node.inner, node.outer, node.error = met.inner[i], met.outer[i], met.error[i]
        node.age += 1


def to_tree(parent: np.ndarray, position: np.ndarray, leaves: Moments) -> Tree:
    """Flattened nodes as a `Tree`. A node's height is the largest radius at or below it."""
    n_leaves = len(leaves.weight)
    weight, mean, scatter = pooled(
        parent, leaves.weight, position[:n_leaves] + leaves.shift, leaves.scatter
    )
    radius = np.sqrt(scatter / weight + ((mean - position) ** 2).sum(axis=1))
    height = np.where(np.arange(len(parent)) < n_leaves, 0, radius)
    for node, above in enumerate(parent[:-1]):
        height[above] = max(height[above], np.nextafter(height[node], np.inf))
    order = np.argsort(height, kind="stable")
    parent = np.where(parent < 0, -1, np.argsort(order)[parent])
    return Tree(parent[order], position[order], radius[order], height[order], weight[order])


def from_tree(tree: Tree, frame: Frame, tolerance_ratio: float) -> Node:
    """A finished tree's root, with nodes in the frame that are mature and may try to grow again."""
    tolerance = np.where(tree.parent < 0, 1, tolerance_ratio) * tree.radius[tree.parent]
    position = (tree.prototype - frame.center) * frame.scale
    nodes = [Node(*own, age=2) for own in zip(position, tolerance * frame.scale)]
    for node, above in zip(nodes, tree.parent[:-1]):
        node.parent = nodes[above]
        node.parent.children.append(node)
    return nodes[-1]


def synthetic_rows(tree: Tree, most: int, rng: np.random.Generator) -> np.ndarray:
    """Rows like those that the tree learned from: a normal cloud around each leaf."""
    count, columns = tree.n_leaves, tree.prototype.shape[1]
    leaf = draw(count, tree.weight[:count], int(np.clip(tree.weight[-1], count, most)), rng)
    spread = tree.radius[leaf, None] / np.sqrt(columns)
    return tree.prototype[leaf] + spread * rng.standard_normal((len(leaf), columns))
