"""Whether a row's numbers sum up the rows above it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .. import cells

_Statistic = Callable[[np.ndarray], Any]
_MEANINGS: dict[str, list[_Statistic]] = {
    # A total may count each row once though subtotals stand above it, and has means for rates.
    "totals?|totale|totaal|sum|summe|somme|gesamt|overall": [
        np.sum,
        lambda column: column.sum() / 2,
        np.mean,
        len,
    ],
    "mean|average|avg": [np.mean],
    "median": [np.median],
    "std|stdev": [np.std, lambda column: np.std(column, ddof=int(len(column) > 1))],
    "min": [np.min],
    "max": [np.max],
    "count": [len],
}
_CAPTIONS = {
    re.compile(
        rf"(?i)\W*((grand|sub)[ -]?)?({words})(\W*$|\s*\(.*\)\W*$| (of|all|général) ?.*)"
    ): statistics
    for words, statistics in _MEANINGS.items()
}


def statistics_of(caption: str) -> list[_Statistic]:
    """What a row with this caption may hold; nothing if it is no caption of a summary."""
    return next((found for pattern, found in _CAPTIONS.items() if pattern.match(caption)), [])


def fits_caption(caption: str, values: list[str], above: np.ndarray) -> bool:
    """Whether most of the numbers are what the caption says, or else far outside their columns."""
    verdicts = []
    for cell, value, column in zip(values, _numbers(values), above.T):
        column = column[~np.isnan(column)]
        if np.isnan(value) or not len(column):
            continue
        decimals = len(re.findall(r"\.(\d*)|$", cell)[0])
        with np.errstate(over="ignore", invalid="ignore"):
            expected = [statistic(column) for statistic in statistics_of(caption)]
            margin = np.ptp(column) / 2
            outside = not column.min() - margin <= value <= column.max() + margin
            verdicts.append(outside or np.isclose(expected, value, 1e-6, 0.51 / 10**decimals).any())
    return 2 * verdicts.count(True) > len(verdicts) or not verdicts


def holds_sums(values: list[str], sums: np.ndarray) -> bool:
    """A row of totals with no caption is half the sum of each column that it is part of."""
    own = _numbers(values)
    given = ~np.isnan(own)
    is_half = np.allclose(own[given], sums[given] / 2, rtol=1e-4, atol=0)
    return is_half and bool(np.count_nonzero(own[given]) >= 2)


def _numbers(values: list[str]) -> np.ndarray:
    return cells.numbers(pd.Series(values, dtype=cells.TEXT)).values
