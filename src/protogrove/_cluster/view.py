"""A fitted clusterer, as workflows, reports and figures see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from .._core.view import Predictions
from .._tree.tree import Tree

ByRow = Callable[[np.ndarray], np.ndarray]
Separation = Literal["separate", "overlapping", "none"]


class Grid(NamedTuple):
    """The units of a self-organizing map."""

    positions: np.ndarray
    adjacent: np.ndarray  # the pairs that share a side
    gaps: np.ndarray  # each one's mean distance to those
    hexagonal: bool


class ClusterEvidence(NamedTuple):
    """What a method knows that looks for natural groups, and does not merely divide the rows."""

    asked: bool  # whether the number of clusters was given
    strength: np.ndarray
    outlier_score: ByRow
    stability: np.ndarray | None = None  # A model file of format 1 has neither this nor levels.
    levels: np.ndarray | None = None
    is_noise: ByRow | None = None
    separation: Separation = "none"
    by_hand: bool = False  # whether a person chose the clusters, so that nothing was measured

    @property
    def best_division(self) -> int | None:
        """The best number of parts, where one cluster was found and not asked for."""
        if self.asked or len(self.strength) > 1 or self.levels is None or len(self.levels) < 2:
            return None
        return int(self.levels[1])


@dataclass(frozen=True, eq=False)
class ClustererView:
    method: str
    prototypes: np.ndarray
    leaf_groups: np.ndarray  # In the published methods, every leaf is a cluster of its own.
    leaves: ByRow
    tree: Tree | None = None
    grid: Grid | None = None
    evidence: ClusterEvidence | None = None

    given_numbers: Sequence[int] | None = None  # of the clusters, where those are not 0, 1, 2, ...

    classes: ClassVar = None

    @property
    def numbers(self) -> np.ndarray:
        """By which people know the clusters."""
        return np.array(self.given_numbers or range(self.leaf_groups.max() + 1))

    @property
    def separation(self) -> Separation | None:
        """None for a method that only divides the rows, and for clusters that a person chose."""
        return self.evidence.separation if self.evidence and not self.evidence.by_hand else None

    def predict(self, X: np.ndarray) -> Predictions:
        leaf, evidence = self.leaves(X), self.evidence
        noise = evidence.is_noise(X) if evidence and evidence.is_noise else np.zeros(len(X), bool)
        if evidence:
            return Predictions(leaf, evidence.outlier_score(X), noise)
        return Predictions(leaf, np.linalg.norm(X - self.prototypes[leaf], axis=1), noise)

    def paths(self) -> list[str]:
        """The path to each leaf. With no tree, the leaves count as the children of the root."""
        count, paths = len(self.prototypes), self.tree.paths() if self.tree else []
        return paths[:count] if paths[1:] else [str(leaf + 1) for leaf in range(count)]
