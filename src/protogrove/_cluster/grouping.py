"""A fitted clusterer, as commands, reports and figures see it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._core.judge import Verdicts
from .._tree.tree import Tree

ByRow = Callable[[np.ndarray], np.ndarray]


class Grid(NamedTuple):
    """The units of a self-organizing map."""

    positions: np.ndarray
    adjacent: np.ndarray  # the pairs that share a side
    gaps: np.ndarray  # each one's mean distance to those
    hexagonal: bool


class Findings(NamedTuple):
    """What a method knows that looks for natural groups, and does not merely divide the rows."""

    asked: bool  # whether the number of clusters was given
    strength: np.ndarray
    outlier_score: ByRow
    stability: np.ndarray | None = None  # A model file of format 1 has neither this nor levels.
    levels: np.ndarray | None = None
    is_noise: ByRow | None = None


@dataclass(frozen=True, eq=False)
class Grouping:
    method: str
    prototypes: np.ndarray
    unit_groups: np.ndarray  # In the published methods, every leaf is a cluster of its own.
    leaves: ByRow
    tree: Tree | None = None
    grid: Grid | None = None
    findings: Findings | None = None

    def verdicts(self, X: np.ndarray) -> Verdicts:
        leaf = self.leaves(X)
        if self.findings:
            return Verdicts(leaf, self.findings.outlier_score(X))
        return Verdicts(leaf, np.linalg.norm(X - self.prototypes[leaf], axis=1))

    def paths(self) -> list[str]:
        """The way to each leaf. With no tree, the leaves count as the children of the root."""
        count, paths = len(self.prototypes), self.tree.paths() if self.tree else []
        return paths[:count] if paths[1:] else [str(leaf + 1) for leaf in range(count)]
