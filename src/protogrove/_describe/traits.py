"""Which columns set a group of rows apart, in words and in the table's own units."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._columns.codec import Variable
from .._core.wording import distinct_texts

KEYWORD = "keyword"
_BINS = 64
_NOTABLE = 0.3  # The least strength that is worth a mention.
_WORDS = {
    "date": {"high": "late", "low": "early"},
    "duration": {"high": "long", "low": "short"},
}


class Contrast(NamedTuple):
    """With an entry for each variable."""

    strength: np.ndarray  # from 0, no difference, to 1, no overlap
    level: np.ndarray


def by_rank(inside: np.ndarray, outside: np.ndarray, fewest: np.ndarray) -> Contrast:
    """From shares in ordered bins. `fewest` are the rows of the smaller side."""
    below = outside.cumsum(axis=1) - outside / 2
    # Cliff's delta: how much more often a row of the group is above another than below it.
    delta = 2 * (inside * below).sum(axis=1) - 1
    lead = (outside - inside).cumsum(axis=1)
    rises_first = lead.argmax(axis=1) < lead.argmin(axis=1)
    # A few rows always lie between others, so a middle place must beat that luck.
    middle = 2 * np.minimum(lead.max(axis=1), -lead.min(axis=1)) * rises_first - chance_level(
        fewest
    )
    level = np.where(middle > abs(delta), "mid", np.where(delta > 0, "high", "low"))
    return Contrast(np.maximum(abs(delta), middle), level)


def by_level(excess: np.ndarray) -> Contrast:
    """From the group's shares less the others'. What it has says more than what it lacks."""
    has, lacks = excess.max(axis=1), -excess.min(axis=1)
    return Contrast(np.maximum(has, lacks), np.where(lacks > 1.5 * has, "not", "is"))


def best_arc(excess: np.ndarray) -> np.ndarray:
    """The shortest run of a cycle's steps that holds nearly all of the group's excess."""
    count = len(excess)
    sums = np.concatenate([[0], np.tile(excess, 2).cumsum()])
    lengths, starts = np.arange(1, count)[:, None], np.arange(count)
    held = sums[starts + lengths] - sums[starts]
    length = int((held.max(axis=1) >= 0.95 * held.max()).argmax())
    return (held[length].argmax() + np.arange(length + 1)) % count


def chance_level(rows: np.ndarray | int) -> np.ndarray:
    """A strength that so few rows may show by chance."""
    return 1.5 / np.sqrt(np.maximum(rows, 1))


class Trait(NamedTuple):
    """One way in which a group differs. `str` gives "high mass (5,000 vs 3,700)"."""

    feature: int  # the place of its variable
    name: str
    # Of a number: "high", "low", or "mid" where the other rows lie on both sides. Of a category:
    # "is" or "not". Of a cycle: "mostly". Of a text: "keyword". Of any: "missing".
    level: str
    phrase: str  # such as "high mass" or "Contract is Month-to-month"
    inside: str  # the group's typical value, such as "5,000", "92%" or "12 to 15"
    outside: str  # the same for the other rows; empty for "mid"
    strength: float  # from 0, no difference, to 1, no overlap
    value: str = ""  # the category, the part of the cycle, or the keyword

    @property
    def figures(self) -> str:
        return f"{self.inside} vs {self.outside}" if self.outside else self.inside

    def facts(self) -> dict[str, Any]:
        found = {"feature": self.name, "level": self.level}
        found |= {"inside": self.inside, "outside": self.outside, "text": str(self)}
        return found | ({"value": self.value} if self.value else {})

    def __str__(self) -> str:
        return f"{self.phrase} ({self.figures})"


def split_keywords(traits: list[Trait]) -> tuple[list[Trait], list[Trait]]:
    """The keywords, and the others."""
    return [t for t in traits if t.level == KEYWORD], [t for t in traits if t.level != KEYWORD]


class Profiler:
    """Compares groups of the same rows by rank, so that neither units nor wild values decide.

    `values` has a column for each variable, with NaN for a gap. A group is a mask over its rows.
    """

    def __init__(self, values: np.ndarray, variables: Sequence[Variable]) -> None:
        self.values, self.variables = values, variables
        self._is_flag = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
        self._kinds = np.array([variable.kind for variable in variables])
        self._bins = _quantile_bins(values)
        self._levels: dict[int, np.ndarray] = {}  # for each category, the level in each bin
        for at in np.flatnonzero(np.isin(self._kinds, ("category", "cycle"))).tolist():
            self._bin_by_level(at)
        self._whole = self._histograms(slice(None))

    def traits(
        self, group: np.ndarray, against: np.ndarray | None = None, limit: int = 3
    ) -> list[Trait]:
        """What sets the group apart from the rest, or from the rows `against`; strongest first."""
        if against is not None:
            # Siblings may share one bin of the whole table, so they get bins of their own.
            both = group | against
            local = Profiler(self.values[both], self.variables)
            local._is_flag = self._is_flag
            return local.traits(group[both], limit=limit)
        strength, level = self.strengths(group)
        strongest = np.argsort(-strength, kind="stable")[:limit]
        return [
            self._trait(feature, group, str(level[feature]), float(strength[feature]))
            for feature in strongest.tolist()
            if strength[feature] >= max(_NOTABLE, strength.max() / 2)
        ]

    def strengths(self, group: np.ndarray) -> Contrast:
        """For every variable, how well it tells the group from the rest, and at which level."""
        inside, outside, n_inside, n_outside = self._shares(group)
        fewest = np.minimum(n_inside, n_outside)
        strength, level = by_rank(inside, outside, fewest)
        level, excess = level.astype(object), inside - outside
        named = self._kinds == "category"
        strength[named], level[named] = by_level(excess[named, :-1])
        for at in np.flatnonzero(self._kinds == "cycle").tolist():
            own = excess[at, : len(self._levels[at])]
            strength[at], level[at] = (
                own[best_arc(own)].sum() - chance_level(fewest[at]) / 2,
                "mostly",
            )
        strength *= fewest > 0
        # Gaps can make a group of their own, above all where they take the median.
        size, rest = np.count_nonzero(group), np.count_nonzero(~group)
        gaps = (n_outside / max(rest, 1) - n_inside / max(size, 1)) * (size > 0)
        return Contrast(np.maximum(strength, gaps), np.where(gaps > strength, "missing", level))

    def _bin_by_level(self, at: int) -> None:
        """A bin for each step of a cycle, or for each of a category's commonest levels."""
        given, count = ~np.isnan(self.values[:, at]), len(self.variables[at].levels)
        codes = self.values[given, at].astype(np.intp) % count
        order = np.argsort(-np.bincount(codes, minlength=count), kind="stable")
        self._levels[at] = order if self._kinds[at] == "category" else np.arange(count)
        self._bins[given, at] = np.minimum(np.argsort(self._levels[at]), _BINS - 1)[codes]

    def _histograms(self, rows: np.ndarray | slice) -> np.ndarray:
        count = len(self.variables)
        cells = self._bins[rows] + np.arange(count) * (_BINS + 1)
        return np.bincount(cells.ravel(), minlength=count * (_BINS + 1)).reshape(count, -1)[:, :-1]

    def _shares(self, group: np.ndarray) -> tuple[np.ndarray, ...]:
        """The histograms of the group and of the rest as shares, and the counts behind them."""
        sides = (inside := self._histograms(group)), self._whole - inside
        counts = [side.sum(axis=1) for side in sides]
        return *(side / count.clip(1)[:, None] for side, count in zip(sides, counts)), *counts

    def _trait(self, at: int, group: np.ndarray, level: str, strength: float) -> Trait:
        variable, column = self.variables[at], self.values[:, at]
        if level in ("is", "not", "mostly"):
            return self._trait_of_levels(at, group, level, strength)
        given = ~np.isnan(column)
        inside, outside = column[group & given], column[~group & given]
        if level == "missing":
            own, other = (f"{np.mean(~given[side]):.0%}" for side in (group, ~group))
        elif self._is_flag[at] and variable.kind == "number":
            own, other = f"{inside.mean():.0%}", f"{outside.mean():.0%}"
        elif level == "mid":
            ends = distinct_texts(*np.quantile(inside, [0.1, 0.9]), describe=variable.describe)
            own, other = " to ".join(dict.fromkeys(ends)), ""
        else:
            typical = np.median(inside), np.median(outside)
            if typical[0] == typical[1]:  # As in a column that is mostly zeros.
                typical = inside.mean(), outside.mean()
            own, other = distinct_texts(*typical, describe=variable.describe)
        word = _WORDS.get(variable.kind, {}).get(level, level)
        return Trait(at, variable.name, level, f"{word} {variable.name}", own, other, strength)

    def _trait_of_levels(self, at: int, group: np.ndarray, level: str, strength: float) -> Trait:
        variable, (inside, outside) = self.variables[at], (s[at] for s in self._shares(group)[:2])
        excess = (inside - outside)[: min(len(variable.levels), _BINS - 1)]
        if level == "mostly":
            bins = best_arc(excess)
            last = (bins[-1] + (len(excess) == 24)) % len(excess)  # An hour ends at the next.
            value = " to ".join(dict.fromkeys(variable.levels[step] for step in (bins[0], last)))
            verb = "mostly" if inside[bins].sum() > 0.5 else "often"
        else:
            bins = np.array([excess.argmax() if level == "is" else excess.argmin()])
            value = variable.levels[self._levels[at][bins[0]]]
            verb = _verb(inside[bins[0]], level)
        own, other = (f"{side[bins].sum():.0%}" for side in (inside, outside))
        name = variable.name if variable.kind == "category" else variable.column
        return Trait(at, name, level, f"{name} {verb} {value}", own, other, strength, value)


def _verb(share: float, level: str) -> str:
    """For a category that so many of a group's rows have, more than the others' or fewer."""
    if level == "is":
        return "is" if share > 0.5 else "is often"
    return "is never" if share == 0 else "is rarely" if share < 0.2 else "is less often"


def _quantile_bins(values: np.ndarray) -> np.ndarray:
    """Each cell's place among its column's quantiles. Missing cells get the extra last bin."""
    ranks = pd.DataFrame(values).rank().to_numpy() - 0.5
    missing = np.isnan(values)
    return np.where(missing, _BINS, ranks * _BINS / (~missing).sum(axis=0).clip(1)).astype(np.uint8)
