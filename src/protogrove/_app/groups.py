"""The groups of a table: found by `cluster`, and then cut and named by a person."""

from typing import NamedTuple

import numpy as np

from .labels import tidy
from .store import Store


class Group(NamedTuple):
    name: str
    leaves: list[int]


class Explored(NamedTuple):
    report: str
    tree: str  # a digest, since the number of a leaf means something in one tree only
    clusters: list[Group]
    leaves: np.ndarray  # of the rows of the pool; -1 where it is not known


class Naming:
    """The level that was chosen in one tree, and the names that were given to its nodes."""

    def __init__(self, store: Store, explored: Explored) -> None:
        self._store, self.explored, self._note = store, explored, f"groups of {explored.tree}"
        kept = store.note(self._note, {"level": [], "names": []})
        self.level = [Group(*group) for group in kept["level"]] or explored.clusters
        self.names = [Group(*group) for group in kept["names"]]
        self.revision = 0

    def choose_level(self, groups: list[Group]) -> None:
        every = sorted(leaf for group in self.explored.clusters for leaf in group.leaves)
        given = sorted(leaf for group in groups for leaf in group.leaves)
        if given != every or not all(group.leaves for group in groups):
            raise ValueError("Those groups are of another tree. Reload the page.")
        self._keep([Group(tidy(name[:100]), sorted(leaves)) for name, leaves in groups], self.names)

    def name(self, leaves: list[int], name: str) -> None:
        """An empty name brings back the default."""
        group = Group(tidy(name), sorted(leaves))
        others = [other for other in self.names if other.leaves != group.leaves]
        self._keep(self.level, [*others, group] if group.name else others)
        if group.name:
            self._store.set_note("group names", sorted({*self.ever_used(), group.name}))

    def ever_used(self) -> list[str]:
        """Also in the trees of other columns or other rows."""
        return self._store.note("group names", [])

    def named(self, groups: list[Group]) -> list[Group]:
        given = {tuple(leaves): name for name, leaves in [*self.explored.clusters, *self.names]}
        return [Group(given.get(tuple(leaves), name), leaves) for name, leaves in groups]

    def _keep(self, level: list[Group], names: list[Group]) -> None:
        self._store.set_note(self._note, {"level": level, "names": names})
        self.revision += (level, names) != (self.level, self.names)
        self.level, self.names = level, names
