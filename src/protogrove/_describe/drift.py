"""Whether new rows differ from those that a model learned from.

Every question is whether the share of rows with some property changed: below a column's third
decile, in one category, in one cluster. A change counts if Fisher's exact test is sure of it, which
guards small tables, and if it is large enough to matter, which guards large ones.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import hypergeom

from .._columns.codec import Variable
from .._columns.encoding import BINS, Baseline, binned
from .._core.view import ModelNotes
from .._kernels.nearest import Codebook

_ALARM = 0.01  # the chance of a false one, for each of columns, groups and far rows
_LEAST_CHANGE = 0.05  # as a share of the rows
_USUAL = 0.99  # This share of the training rows sets the reach.


class Change(NamedTuple):
    name: str
    before: float  # the share of the rows
    now: float
    what: str = ""  # that those rows have in common

    @property
    def size(self) -> float:
        return abs(self.now - self.before)


class Drift(NamedTuple):
    columns: list[Change]  # the most changed first
    groups: list[Change]
    far: Change | None  # rows unlike any seen
    checked: bool  # False for a model that holds nothing to compare with

    @property
    def detected(self) -> bool:
        return bool(self.columns or self.groups or self.far)

    def facts(self) -> dict[str, Any]:
        return {
            "detected": self.detected,
            "columns": [change.name for change in self.columns],
            "groups": [change.name for change in self.groups],
            "unfamiliar_share": round(self.far.now, 4) if self.far else None,
            "checked": self.checked,
        }


def reach_of(X: np.ndarray, prototypes: np.ndarray) -> tuple[float, float]:
    """A distance from the prototypes that fresh rows seldom pass, and the share of X that does.

    A row has pulled its nearest prototype to itself, so the second nearest sets the distance.
    """
    distances = np.sqrt(Codebook(prototypes).neighbors(X, 2).squared)
    reach = float(np.quantile(distances[:, -1], _USUAL))
    return reach, float(np.mean(distances[:, 0] > reach))


def changed_columns(
    baseline: Baseline, values: np.ndarray, variables: Sequence[Variable]
) -> list[Change]:
    sides = baseline.counts, binned(values, variables, baseline.edges)
    before, now = (_events(side) for side in sides)
    totals = [np.broadcast_to(side.sum(axis=1)[:, None], before.shape) for side in sides]
    dated = {variable.column for variable in variables if variable.kind == "date"}
    asked = np.array([_asked(variable, variable.column in dated) for variable in variables])
    sizes = np.zeros(asked.shape)
    sizes[asked] = _sure_changes(before[asked], totals[0][asked], now[asked], totals[1][asked])
    changes: dict[str, Change] = {}
    for at in np.argsort(-sizes.max(axis=1), kind="stable")[: np.count_nonzero(sizes.any(axis=1))]:
        variable, event = variables[at], int(sizes[at].argmax())
        shares = (side[at, event] / total[at, 0] for side, total in zip((before, now), totals))
        what = _in_words(variable, baseline.edges[at], event)
        changes.setdefault(
            variable.column, Change(variable.column, next(shares), next(shares), what)
        )
    return list(changes.values())


def changed_groups(names: Sequence[str], before: np.ndarray, now: np.ndarray) -> list[Change]:
    sizes = _sure_changes(before, before.sum(), now, now.sum())
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return [Change(names[g], before[g] / before.sum(), now[g] / now.sum()) for g in order]


def far_rows(notes: ModelNotes, X: np.ndarray, prototypes: np.ndarray) -> Change | None:
    if notes.reach is None or notes.sizes is None:
        return None
    far = np.count_nonzero(Codebook(prototypes).nearest(X).squared ** 0.5 > notes.reach)
    change, total = Change("", notes.far_share, far / len(X)), sum(notes.sizes)
    sure = _sure_changes(np.array([round(notes.far_share * total)]), total, np.array([far]), len(X))
    return change if sure.any() and change.now > change.before else None


def _sure_changes(before: np.ndarray, n_before: Any, now: np.ndarray, n_now: Any) -> np.ndarray:
    """From counts of rows: each change of share, or 0 where it is small or may be chance."""
    change = np.abs(now / np.maximum(n_now, 1) - before / np.maximum(n_before, 1))
    large = change >= _LEAST_CHANGE
    count, *urn = (
        np.broadcast_to(a, large.shape)[large] for a in (now, n_before + n_now, before + now, n_now)
    )
    chance = 2 * np.minimum(hypergeom.cdf(count, *urn), hypergeom.sf(count - 1, *urn))
    large[large] = chance < _ALARM / max(len(change), 1)
    return change * large


def _events(counts: np.ndarray) -> np.ndarray:
    """The rows in each bin, then those with a gap, then those above each edge."""
    return np.hstack([counts, counts[:, BINS - 1 : 0 : -1].cumsum(axis=1)[:, ::-1]])


def _asked(variable: Variable, of_a_date: bool) -> np.ndarray:
    """Which events bear on an variable."""
    asked = np.zeros(2 * BINS, bool)
    asked[BINS] = True
    if variable.kind == "element":  # Fitted rows spread more widely than fresh ones do.
        asked[BINS + BINS // 2] = True
    elif variable.kind == "category":  # Among many levels, luck chose those outside the last bin.
        asked[: BINS - (len(variable.levels) > BINS)] = True
    elif not of_a_date:  # That time has passed is no news.
        asked[:] = True
    return asked


def _in_words(variable: Variable, marks: np.ndarray, event: int) -> str:
    def value(place: int) -> str:
        return variable.describe(marks[place], 3)

    if event == BINS:
        return "missing"
    if variable.kind == "element":
        return f"high in {variable.name}"
    if variable.kind == "category":
        return value(event) if event < BINS - 1 else "another value"
    if event >= BINS - 1:
        return f"above {value(-1 if event < BINS else event - BINS - 1)}"
    return f"{value(event - 1)} to {value(event)}" if event else f"up to {value(0)}"
