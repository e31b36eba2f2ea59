"""Which features set a group of rows apart, in words and in the table's own units."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.wording import told_apart

_BINS = 64
_NOTABLE = 0.3  # The least strength that is worth a mention.


class Trait(NamedTuple):
    """One way in which a group differs. `str` gives "high mass (5,000 vs 3,700)"."""

    feature: int
    name: str
    level: str  # "high", "low", "mid" where the other rows lie on both sides, or "missing"
    inside: str  # the group's typical value, such as "5,000", "92%" or "12 to 15"
    outside: str  # the same for the other rows; empty for "mid"
    strength: float  # from 0, no difference, to 1, no overlap

    @property
    def figures(self) -> str:
        return f"{self.inside} vs {self.outside}" if self.outside else self.inside

    def __str__(self) -> str:
        return f"{self.level} {self.name} ({self.figures})"


class Profiler:
    """Compares groups of the same rows by rank, so that neither units nor wild values decide.

    `values` are the features in the table's units, with NaN for a missing cell. A group is a mask
    over its rows.
    """

    def __init__(self, values: np.ndarray, names: Iterable[str]) -> None:
        self.values = values
        self.names = list(names)
        self._is_flag = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
        self._bins = _quantile_bins(values)
        self._whole = self._histograms(slice(None))

    def traits(
        self, group: np.ndarray, against: np.ndarray | None = None, limit: int = 3
    ) -> list[Trait]:
        """What sets the group apart from the rest, or from the rows `against`; strongest first."""
        if against is not None:
            # Siblings may share one bin of the whole table, so they get bins of their own.
            both = group | against
            local = Profiler(self.values[both], self.names)
            local._is_flag = self._is_flag
            return local.traits(group[both], limit=limit)
        strength, level = self.strengths(group)
        strongest = np.argsort(-strength, kind="stable")[:limit]
        return [
            self._trait(feature, group, str(level[feature]), float(strength[feature]))
            for feature in strongest.tolist()
            if strength[feature] >= max(_NOTABLE, strength.max() / 2)
        ]

    def strengths(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every feature, how well it tells the group from the rest, and at which level."""
        inside = self._histograms(group)
        outside = self._whole - inside
        n_inside, n_outside = inside.sum(axis=1), outside.sum(axis=1)
        inside, outside = inside / n_inside.clip(1)[:, None], outside / n_outside.clip(1)[:, None]
        below = outside.cumsum(axis=1) - outside / 2
        # Cliff's delta: how much more often a row of the group is above another than below it.
        delta = 2 * (inside * below).sum(axis=1) - 1
        lead = (outside - inside).cumsum(axis=1)
        rises_first = lead.argmax(axis=1) < lead.argmin(axis=1)
        # A few rows always lie between others, so a middle place must beat that luck.
        luck = 1.5 / np.sqrt(np.minimum(n_inside, n_outside).clip(1))
        middle = 2 * np.minimum(lead.max(axis=1), -lead.min(axis=1)) * rises_first - luck
        level = np.where(middle > abs(delta), "mid", np.where(delta > 0, "high", "low"))
        strength = np.maximum(abs(delta), middle) * (n_inside > 0) * (n_outside > 0)
        # Gaps all take the median, which can make a group of them.
        size, rest = np.count_nonzero(group), np.count_nonzero(~group)
        gaps = (n_outside / max(rest, 1) - n_inside / max(size, 1)) * (size > 0)
        return np.maximum(strength, gaps), np.where(gaps > strength, "missing", level)

    def _histograms(self, rows: np.ndarray | slice) -> np.ndarray:
        count = len(self.names)
        cells = self._bins[rows] + np.arange(count) * (_BINS + 1)
        return np.bincount(cells.ravel(), minlength=count * (_BINS + 1)).reshape(count, -1)[:, :-1]

    def _trait(self, feature: int, group: np.ndarray, level: str, strength: float) -> Trait:
        column = self.values[:, feature]
        given = ~np.isnan(column)
        inside, outside = column[group & given], column[~group & given]
        if level == "missing":
            own, other = (f"{np.mean(~given[side]):.0%}" for side in (group, ~group))
        elif self._is_flag[feature]:
            own, other = f"{inside.mean():.0%}", f"{outside.mean():.0%}"
        elif level == "mid":
            own, other = (
                " to ".join(dict.fromkeys(told_apart(*np.quantile(inside, [0.1, 0.9])))),
                "",
            )
        else:
            typical = np.median(inside), np.median(outside)
            if typical[0] == typical[1]:  # As in a column that is mostly zeros.
                typical = inside.mean(), outside.mean()
            own, other = told_apart(*typical)
        return Trait(feature, self.names[feature], level, own, other, strength)


def _quantile_bins(values: np.ndarray) -> np.ndarray:
    """Each cell's place among its column's quantiles. Missing cells get the extra last bin."""
    ranks = pd.DataFrame(values).rank().to_numpy() - 0.5
    missing = np.isnan(values)
    return np.where(missing, _BINS, ranks * _BINS / (~missing).sum(axis=0).clip(1)).astype(np.uint8)
