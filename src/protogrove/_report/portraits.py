"""What sets each node apart, from rows that are enough, and fairly drawn, to tell."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._columns.aspect import Aspect
from .._describe.traits import Profiler, Trait
from .._rows.sampling import subset, turns
from .hierarchy import Hierarchy
from .sample import ENOUGH_ROWS, PLENTY_ROWS, Sample, highest

_PROFILED_FEATURES = 8
_COMPARED_ROWS = 2_000, 300  # of a side: for groups and branches, and for the many parts of groups


class Portraits:
    def __init__(self, sample: Sample, aspects: Sequence[Aspect], tree: Hierarchy) -> None:
        """The sample's values are those of the `aspects`."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(sample.drawn))
        order = order[np.argsort(~sample.fair[order], kind="stable")]
        values, self._fair = sample.values[order], sample.fair[order]
        self._aspects, self._tree, self._places = aspects, tree, tree.places(sample.leaf[order])
        self._of_all = Profiler(values, aspects)
        is_fair = self._fair.all()
        self._of_fair = self._of_all if is_fair else Profiler(values[self._fair], aspects)
        self._groups = tree.leaf_groups[sample.leaf[order]]
        sizes = tree.sizes[tree.groups].clip(min=1)
        # With this share of each group, a row is among those taken.
        self._share = (turns(self._groups) + 0.5) / sizes[self._groups]
        self._reach = (np.bincount(self._groups, minlength=len(sizes)) + 0.5) / sizes

    def of(self, node: int) -> dict[str, Any]:
        tree, inside = self._tree, self._tree.holds(node, self._places)
        size, parent = tree.sizes[node], tree.parent[node]
        own, rest = self._some(inside), self._some(~inside)
        if own.sum() < min(ENOUGH_ROWS, round(size)) or not own.any():
            return {}
        is_fair = not (own | rest)[~self._fair].any()
        profiler, group = (self._of_fair, own[self._fair]) if is_fair else (self._of_all, own)
        ranking = highest(profiler.strengths(group).strength, _PROFILED_FEATURES).tolist()
        # A few rows are no yardstick, unless the table is so small that all its groups are few.
        if parent < 0 or rest.sum() < min(ENOUGH_ROWS, own.sum() / 3):
            return {"ranking": ranking, "nearlyAll": bool(parent >= 0)}
        is_part = len(np.unique(self._groups[inside])) == 1 and node not in tree.groups
        few = partial(_few, most=_COMPARED_ROWS[is_part])
        traits = profiler.traits(group) if is_fair else self._of_all.traits(few(own), few(rest))
        found = {"ranking": ranking, "traits": list(map(self._brief, traits))}
        siblings = self._some(tree.holds(parent, self._places) & ~inside)
        if tree.parent[parent] >= 0 and siblings.sum() >= ENOUGH_ROWS:
            split = self._of_all.traits(few(own), few(siblings), limit=1)
            found["split"] = list(map(self._brief, split))
        return found

    def _some(self, inside: np.ndarray) -> np.ndarray:
        """The fair rows or, where those are few, as many more as keep the groups in proportion."""
        fair = inside & self._fair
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
