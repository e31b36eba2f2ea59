"""What sets each node apart, from rows that are enough, and fairly drawn, to tell."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._columns.aspect import Aspect
from .._describe.topics import Topics
from .._describe.traits import Profiler, Trait
from .._rows.sampling import subset, turns
from .columns import short
from .hierarchy import Hierarchy
from .sample import ENOUGH_ROWS, PLENTY_ROWS, Sample, highest

_PROFILED_FEATURES = 8
_COMPARED_ROWS = 2_000, 300  # of a side: for groups and branches, and for the many parts of groups


class Portraits:
    def __init__(
        self, sample: Sample, aspects: Sequence[Aspect], tree: Hierarchy, topics: Topics | None
    ) -> None:
        """The sample's values are those of the `aspects`, which a table of text may lack."""
        self._sample, self._aspects, self._tree, self._topics = sample, aspects, tree, topics
        self._places, self._groups = tree.places(sample.leaf), tree.leaf_groups[sample.leaf]
        order, sizes = sample.by_lot(), tree.sizes[tree.groups].clip(min=1)
        groups = self._groups[order]
        # With this share of each group, a row is among those taken.
        self._share = np.full(len(self._groups), np.inf)
        self._share[order] = (turns(groups) + 0.5) / sizes[groups]
        self._reach = (np.bincount(groups, minlength=len(sizes)) + 0.5) / sizes

    def of(self, node: int) -> dict[str, Any]:
        tree, inside = self._tree, self._tree.holds(node, self._places)
        parent, own, rest = tree.parent[node], self._some(inside), self._some(~inside)
        if not 0 < min(ENOUGH_ROWS, round(tree.sizes[node])) <= own.sum():
            return {}
        found: dict[str, Any] = {"ranking": self._ranking(own)}
        # A few rows are no yardstick, unless the table is so small that all its groups are few.
        if parent < 0 or rest.sum() < min(ENOUGH_ROWS, own.sum() / 3):
            return found | {"nearlyAll": bool(parent >= 0)}
        is_part = np.ptp(self._groups[inside]) == 0 and node not in tree.groups
        found |= self._contrast(own, rest, _COMPARED_ROWS[int(is_part)], 3)
        siblings = self._some(tree.holds(parent, self._places) & ~inside)
        if tree.parent[parent] >= 0 and siblings.sum() >= ENOUGH_ROWS:
            found["split"] = self._contrast(own, siblings, _COMPARED_ROWS[int(is_part)], 1)
        return found

    def _ranking(self, own: np.ndarray) -> list[int]:
        if not self._aspects:
            return []
        return highest(self._of_all.strengths(own).strength, _PROFILED_FEATURES).tolist()

    def _contrast(
        self, own: np.ndarray, other: np.ndarray, most: int, limit: int
    ) -> dict[str, Any]:
        fair = self._sample.fair
        if not self._aspects:
            traits = []
        elif ((own | other) == fair).all():
            traits = self._of_fair.traits(own[fair], limit=limit)
        else:
            traits = self._of_all.traits(_few(own, most), _few(other, most), limit)
        found: dict[str, Any] = {"traits": list(map(self._brief, traits))}
        if self._topics:
            keywords = self._topics.keywords(own, other)[: 3 * limit]
            found["keywords"] = [(short(k.phrase, 40), k.inside, k.outside) for k in keywords]
        return found

    @cached_property
    def _of_all(self) -> Profiler:
        return Profiler(self._sample.values, self._aspects)

    @cached_property
    def _of_fair(self) -> Profiler:
        values, fair = self._sample.values, self._sample.fair
        return self._of_all if fair.all() else Profiler(values[fair], self._aspects)

    def _some(self, inside: np.ndarray) -> np.ndarray:
        """The fair rows or, where those are few, as many more as keep the groups in proportion."""
        fair = inside & self._sample.fair
        if fair.sum() >= PLENTY_ROWS or not inside.any():
            return fair
        more = inside & (self._share < self._reach[self._groups[inside]].min())
        return more if more.sum() > fair.sum() else fair

    def _brief(self, trait: Trait) -> list[Any]:
        """The page shortens names and categories, so it gets the phrase's words without them."""
        if not trait.value:
            return [trait.feature, trait.level, trait.figures, trait.phrase.split()[0]]
        aspect, words = self._aspects[trait.feature], trait.phrase[len(trait.name) :]
        value = aspect.levels.index(trait.value) if aspect.kind == "category" else trait.value
        words = words.removesuffix(trait.value).strip()
        return [trait.feature, trait.level, trait.figures, words, value]


def _few(mask: np.ndarray, most: int) -> np.ndarray:
    """Enough of a mask's rows for a comparison, which ranks them anew."""
    rows, few = np.flatnonzero(mask), np.zeros_like(mask)
    few[rows[subset(len(rows), most, np.random.default_rng(0))]] = True
    return few
