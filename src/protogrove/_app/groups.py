"""The groups of a table: found by `cluster`, and then cut, merged and named by a person."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from .._tree.tree import Tree
from .labels import tidy
from .store import Store

SEGMENTS = "segments"  # the note with the options of `cluster`
_LAST = "last groups"  # the note by which names and the level pass to another tree
_MATCHED_ROWS = 2_000


class Group(NamedTuple):
    name: str  # empty until it has a default one
    leaves: list[int]


class Explored(NamedTuple):
    digest: str  # of the tree, since the number of a leaf means something in one tree only
    tree: Tree
    clusters: list[Group]
    leaves: np.ndarray  # of the rows of the pool; -1 for noise, and for rows with no feature
    # The report is on these groups, which may be others, in a tree that is rearranged for them.
    report: str
    report_tree: Tree
    report_groups: list[Group]


class Naming:
    """The groups that were chosen in one tree, and the names that were given to sets of leaves."""

    def __init__(self, store: Store, explored: Explored, keys: Sequence[int]) -> None:
        self._store, self.explored, self.note = store, explored, f"groups of {explored.digest}"
        self._segments, self.revision = store.note(SEGMENTS, {}), 0
        # Keys are hashes, so the lowest are a random sample that another reading has too.
        self._sample = np.argsort(keys)[:_MATCHED_ROWS]
        self._keys = np.asarray(keys)[self._sample]
        if not store.note(self.note):
            store.set_note(self.note, self._inherited(store.note(_LAST)))
        self.load()

    def load(self) -> None:
        kept = self._store.note(self.note)
        self.level = [Group(*group) for group in kept["level"]] or self.explored.clusters
        self.names = [Group(*group) for group in kept["names"]]
        self.revision += 1
        given = {tuple(leaves): name for name, leaves in self.names}
        last = {
            "segments": self._segments,
            "count": len(self.level) * (self.level != self.explored.clusters),
            "names": [
                (given[tuple(leaves)], self._keys[self._members(leaves)].tolist())
                for _, leaves in self.level
                if tuple(leaves) in given
            ],
        }
        self._store.set_note(_LAST, last)

    def show(self, explored: Explored) -> None:
        """Take another report on the same tree, and the default names that it has."""
        self.explored = explored
        if _same_sets(self.level, explored.report_groups):
            self._store.set_note(self.note, {"level": explored.report_groups, "names": self.names})
            self.level = explored.report_groups

    @property
    def is_shown(self) -> bool:
        """Whether the report's slider has a stop at the level."""
        cut = _groups_of(self.explored.report_tree.cut(len(self.level)))
        return all(group.name for group in self.level) and _same_sets(self.level, cut)

    def choose_level(self, groups: list[Group]) -> None:
        given = sorted(leaf for group in groups for leaf in group.leaves)
        if given != list(range(self.explored.tree.n_leaves)) or not all(g.leaves for g in groups):
            raise ValueError("Those groups are of another tree. Reload the page.")
        level = [Group(name.strip(), sorted(leaves)) for name, leaves in groups]
        known = self.level, self.explored.clusters, self.explored.report_groups
        self._change(next((own for own in known if _same_sets(own, level)), level), self.names)

    def merge(self, parts: list[list[int]]) -> None:
        """Of the names that the groups were given, the largest one's goes on."""
        merged = [group for group in self.level if group.leaves in map(sorted, parts)]
        if len(merged) != len(parts) or len(parts) < 2:
            raise ValueError("Choose two or more of the groups on screen to merge them.")
        whole = Group("", sorted(leaf for group in merged for leaf in group.leaves))
        level = [*(group for group in self.level if group not in merged), whole]
        level.sort(key=lambda group: -self.explored.tree.weight[group.leaves].sum())
        given = [name for one in merged for name, leaves in self.names if leaves == one.leaves]
        self._change(level, self._with_name(whole.leaves, given[0]) if given else self.names)

    def name(self, leaves: list[int], name: str) -> None:
        """An empty name brings back the default."""
        self._change(self.level, self._with_name(sorted(leaves), name := tidy(name)))
        if name:
            self._store.set_note("group names", sorted({*self.ever_used(), name}))

    def ever_used(self) -> list[str]:
        """Also in the trees of other columns or other rows."""
        return self._store.note("group names", [])

    def named(self) -> list[Group]:
        """The level, with the given names in the place of the default ones."""
        given = {tuple(leaves): name for name, leaves in self.names}
        return [Group(given.get(tuple(leaves), name), leaves) for name, leaves in self.level]

    def of_rows(self) -> np.ndarray:
        """For each row of the pool, the index of its group in the level, or -1."""
        owners = np.full(self.explored.tree.n_leaves + 1, -1)
        for at, group in enumerate(self.level):
            owners[group.leaves] = at
        return owners[self.explored.leaves]

    def _with_name(self, leaves: list[int], name: str) -> list[Group]:
        others = [other for other in self.names if other.leaves != leaves]
        return sorted([*others, Group(name, leaves)]) if name else others

    def _change(self, level: list[Group], names: list[Group]) -> None:
        if (level, names) != (self.level, self.names):
            self._store.change_note(self.note, {"level": level, "names": names})
            self.load()

    def _members(self, leaves: list[int]) -> np.ndarray:
        return np.isin(self.explored.leaves[self._sample], leaves)

    def _inherited(self, last: dict[str, Any] | None) -> dict[str, list[Group]]:
        """As many groups as were chosen last. Each name goes where its rows went."""
        level, tree = self.explored.clusters, self.explored.tree
        if last is None:
            return {"level": level, "names": []}
        count = min(last["count"], tree.n_leaves) * (last["segments"] == self._segments)
        level = _groups_of(tree.cut(count)) if count not in (0, len(level)) else level
        old = np.array([np.isin(self._keys, keys) for _, keys in last["names"]], int)
        new = np.array([self._members(group.leaves) for group in level], int)
        shared = old.reshape(-1, new.shape[1]) @ new.T
        names = [
            Group(last["names"][one][0], level[other].leaves)
            for one, other in zip(*linear_sum_assignment(shared, maximize=True))
            if 2 * shared[one, other] > min(old[one].sum(), new[other].sum())
        ]
        return {"level": level, "names": names}


def _groups_of(owners: np.ndarray) -> list[Group]:
    return [Group("", np.flatnonzero(owners == at).tolist()) for at in range(owners.max() + 1)]


def _same_sets(groups: list[Group], others: list[Group]) -> bool:
    return sorted(group.leaves for group in groups) == sorted(other.leaves for other in others)
