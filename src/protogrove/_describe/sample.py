"""A table's sample, by which groups of its rows are described."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from .._columns.aspect import Aspect
from .._rows.sampling import subset
from .topics import Topics
from .traits import Profiler, Trait

_CELLS, _ROWS = 2_000_000, (1_000, 20_000)  # Of a larger sample, a part describes large groups.
_AMPLE = 200  # A group with fewer rows in that part is described by all that the sample has.


class Sample:
    """Rows that were drawn by lot, with their values and leaves. A group is a mask over them."""

    def __init__(
        self,
        cells: pd.DataFrame,
        values: np.ndarray,
        aspects: Sequence[Aspect],
        leaf: np.ndarray,
        topics: Topics | None = None,
    ) -> None:
        self.topics = topics
        if topics:  # Keywords speak for the elements of a text's vector.
            values, aspects = values[:, ~topics.mute], list(compress(aspects, ~topics.mute))
        self.cells, self.values, self.aspects, self.leaf = cells, values, aspects, leaf
        size = int(np.clip(_CELLS // max(len(aspects), 1), *_ROWS))
        self._part = _some(np.arange(len(leaf)), size)

    def traits(self, inside: np.ndarray, rest: np.ndarray) -> list[Trait]:
        keywords = self.topics.keywords(inside, rest) if self.topics else []
        return keywords + (self._of_columns(inside, rest) if self.aspects else [])

    def texts(self, inside: np.ndarray) -> list[str]:
        """The group's most typical texts, if the table has any."""
        return self.topics.typical(inside) if self.topics else []

    def _of_columns(self, inside: np.ndarray, rest: np.ndarray) -> list[Trait]:
        own, others = inside[self._part], rest[self._part]
        if len(self._part) == len(inside) or min(own.sum(), others.sum()) >= _AMPLE:
            return self._profiler.traits(own, None if (own | others).all() else others)
        rows = np.concatenate([_some(np.flatnonzero(side), 5 * _AMPLE) for side in (inside, rest)])
        return Profiler(self.values[rows], self.aspects).traits(inside[rows])

    def typical(self, inside: np.ndarray) -> dict[str, str | None]:
        """For each column, the group's median number, or its commonest or middle value in words."""
        rows = self.values[_some(np.flatnonzero(inside), len(self._part))]
        firsts = {a.column: (a, x) for a, x in reversed([*zip(self.aspects, rows.T)])}
        return {
            name: _typical(aspect, column[~np.isnan(column)])
            for name, (aspect, column) in reversed(firsts.items())
            if aspect.kind != "element"
        }

    @cached_property
    def _profiler(self) -> Profiler:
        return Profiler(self.values[self._part], self.aspects)


def _some(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[subset(len(rows), most, np.random.default_rng(0))]


def _typical(aspect: Aspect, known: np.ndarray) -> str | None:
    if not len(known):
        return None
    if aspect.levels:
        return aspect.describe(int(np.bincount(known.astype(np.intp)).argmax()), 3)
    middle = float(np.median(known))
    return f"{middle:.10g}" if aspect.kind == "number" else aspect.describe(middle, 3)
