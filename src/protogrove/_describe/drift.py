"""Whether new rows differ from those that a model learned from.

Every question is whether the share of rows with some property changed: below a column's third
decile, in one category, in one cluster. A change counts if Fisher's exact test is sure of it, which
guards small tables, and if it is large enough to matter, which guards large ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from .._columns.codec import Variable
from .._columns.encoding import BINS, Baseline, binned
from .._core.wording import counted, percent
from .traits import Trait, split_keywords

_ALARM = 0.005  # the chance of a false one, for each of columns and groups
_LEAST_CHANGE = 0.05  # as a share of the rows


class Change(NamedTuple):
    name: str
    before: float  # the share of the rows
    now: float
    what: str = ""  # that those rows have in common
    at: int = 0  # of a group, its index

    @property
    def size(self) -> float:
        return abs(self.now - self.before)


class NewGroup(NamedTuple):
    rows: int
    traits: list[Trait]
    examples: pd.DataFrame

    @property
    def description(self) -> str:
        keywords, others = split_keywords(self.traits)
        return ", ".join([*(word.phrase for word in keywords), *map(str, others)])

    def facts(self) -> dict[str, Any]:
        keywords, others = split_keywords(self.traits)
        return {
            "rows": self.rows,
            "traits": [trait.facts() for trait in others],
            "keywords": [word.phrase for word in keywords],
            "examples": self.examples.index.tolist(),
        }


class Drift(NamedTuple):
    columns: Sequence[Change] = ()  # the most changed first
    groups: Sequence[Change] = ()
    checked: bool = False  # False for a model that holds nothing to compare with
    unfamiliar: Change | None = None  # None for a model that cannot tell
    has_too_many: bool = False  # unfamiliar rows
    new_groups: Sequence[NewGroup] = ()
    unfamiliar_examples: pd.DataFrame | None = None  # from outside those

    @property
    def detected(self) -> bool:
        return bool(self.columns or self.groups or self.has_too_many or self.new_groups)

    def headline(self) -> tuple[str, str]:
        if not self.checked:
            return "Drift unknown", "this model holds no record of its rows"
        if self.detected:
            return "Drift", "the rows differ from those that the model learned from"
        return "No drift", "no change was found from the rows that the model learned from"

    def on_new_rows(self) -> Iterator[str]:
        if self.unfamiliar and self.unfamiliar.now:
            now, usual = percent(self.unfamiliar.now), percent(self.unfamiliar.before)
            yield f"{now} of the rows are marked unfamiliar, where chance alone marks {usual}."
        if self.new_groups:
            verb = "are" if self.new_groups[1:] else "is"
            yield f"Among them {verb} {counted(len(self.new_groups), 'new group')}."

    def facts(self) -> dict[str, Any]:
        is_excess = self.unfamiliar and (self.has_too_many or self.new_groups)
        return {
            "detected": self.detected,
            "columns": [change.name for change in self.columns],
            "groups": [change.name for change in self.groups],
            "unfamiliar_share": round(self.unfamiliar.now, 4)
            if self.unfamiliar and is_excess
            else None,
            "checked": self.checked,
            "new_groups": [group.facts() for group in self.new_groups],
        }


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


def changed_groups(
    names: Sequence[str], earlier: Sequence[tuple[np.ndarray, int]], now: np.ndarray, n_rows: int
) -> list[Change]:
    """`earlier` has the groups' rows and all rows, in one form or two. Now must differ from all."""
    sizes = np.min([_sure_changes(*before, now, n_rows) for before in earlier], axis=0)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    before = earlier[0][0] / earlier[0][1]
    return [Change(names[g], before[g], now[g] / n_rows, at=g) for g in order]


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
    """Which events bear on a variable."""
    asked = np.zeros(2 * BINS, bool)
    asked[BINS] = True
    if variable.kind == "element":  # Only its gaps: `novelty` compares whole vectors.
        return asked
    if variable.kind == "category":  # Among many levels, luck chose those outside the last bin.
        asked[: BINS - (len(variable.levels) > BINS)] = True
    elif not of_a_date:  # That time has passed is no news.
        asked[:] = True
    return asked


def _in_words(variable: Variable, marks: np.ndarray, event: int) -> str:
    def value(place: int) -> str:
        return variable.describe(marks[place], 3)

    if event == BINS:
        return "missing"
    if variable.kind == "category":
        return value(event) if event < BINS - 1 else "another value"
    if event >= BINS - 1:
        return f"above {value(-1 if event < BINS else event - BINS - 1)}"
    return f"{value(event - 1)} to {value(event)}" if event else f"up to {value(0)}"
