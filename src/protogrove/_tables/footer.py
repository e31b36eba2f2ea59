"""The notes and totals that people put below a table."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from . import cells
from .cells import is_number, is_word
from .header import is_prose

_TOTAL, _NOTE = "a total below the table", "a note below the table"
_LEAD_IN = re.compile(r"\W*\w+( \w+){0,2}:(?!\d|//)")  # as in "Source: ..."
_CHECKED = 8  # columns of a total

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


def footer(
    tail: pd.DataFrame,
    gaps: np.ndarray,
    numeric: list[int],
    sums: np.ndarray | None,
    numbers_above: Callable[[int, list[int]], np.ndarray],
) -> list[str]:
    """Why each of the last rows is not data, from the first such row on.

    `gaps` are the rows with a blank one above them. `sums` are those of the numeric columns over
    all rows, if they are known. `numbers_above(line, indices)` reads columns down to a line.
    """
    rows = tail.to_numpy().tolist()
    # More gaps are the table's own spacing.
    apart = np.arange(len(rows)) >= (gaps[0] if len(gaps) in (1, 2) else len(rows))
    reasons: dict[int, str] = {}
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        values = [row[position] for position in numeric]
        if _has_caption(row, rows[:at], numeric, apart[at]):
            reasons[at] = _TOTAL
        elif _is_note(row, values, rows[:at], apart[at]):
            reasons[at] = _NOTE
        elif (
            sums is not None
            and at > 3
            and _TOTAL not in reasons.values()
            and holds_sums(values, sums)
        ):
            reasons[at] = _TOTAL
        else:
            break
    # A caption may be a label such as "average". The first true total vouches for the rest.
    for at in sorted(at for at in reasons if reasons[at] == _TOTAL):
        caption = _filled(rows[at])[0]
        indices = [position for position in numeric if is_number(rows[at][position])][:_CHECKED]
        if apart[at] or not indices or not statistics_of(caption):
            break
        above = numbers_above(tail.index[min(reasons)], indices)
        if fits_caption(caption, [rows[at][position] for position in indices], above):
            break
        reasons = {later: reason for later, reason in reasons.items() if later > at}
    return [reasons[at] for at in sorted(reasons)]


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _has_caption(row: list[str], above: list[list[str]], numeric: list[int], apart: bool) -> bool:
    """A word such as "Average" that stands higher up too is one of the column's values."""
    caption, *rest = _filled(row)
    if not statistics_of(caption) or any(caption in other for other in above):
        return False
    if any(is_number(row[position]) for position in numeric):
        return True
    # With no figures to check, only a row that holds no other word can be a total.
    return not any(map(is_word, rest)) and bool(rest or numeric or apart)


def _is_note(row: list[str], values: list[str], above: list[list[str]], apart: bool) -> bool:
    """`values` are the row's cells in numeric columns, and `apart` says a gap lies above it."""
    filled = _filled(row)
    if not is_word(filled[0]):
        return False
    column = [other[row.index(filled[0])] for other in above]
    if (len(row) == 1 and not values) or is_prose(column):
        # Among texts, being a sentence says nothing. Two other signs must.
        lead_in = bool(_LEAD_IN.match(filled[0])) and not any(map(_LEAD_IN.match, column[:-5]))
        sparse = all(len(_filled(other)) > len(filled) for other in above[:-5] or above[:1])
        return len(filled) == 1 and int(apart) + lead_in + sparse > 1
    prose = len(filled[0].split()) > 2 or ":" in filled[0].rstrip("0123456789:")
    if not values:
        alone = len(filled) == 1 or (len(filled) == 2 and ":" in filled[0] and is_number(filled[1]))
        return bool(alone) and filled[0] not in column and (prose or apart)
    if any(map(is_number, values)):  # as in "Rows exported:,150"
        return prose and len(filled) <= 2 and len(row) > 3 and (apart or ":" in filled[0])
    if any(map(is_word, values)):
        return len(filled) < max(len(row), 2)
    return not any(cell.strip() for cell in values) and len(filled) <= 2 and (prose or apart)


def statistics_of(caption: str) -> list[_Statistic]:
    """What a row with this caption may hold; nothing if it is no caption of a summary."""
    return next((found for pattern, found in _CAPTIONS.items() if pattern.match(caption)), [])


def fits_caption(caption: str, values: list[str], above: np.ndarray) -> bool:
    """Whether most of the numbers are what the caption says, or else far outside their columns."""
    outcomes = []
    for cell, value, column in zip(values, _parsed(values), above.T):
        column = column[~np.isnan(column)]
        if np.isnan(value) or not len(column):
            continue
        decimals = len(re.findall(r"\.(\d*)|$", cell)[0])
        with np.errstate(over="ignore", invalid="ignore"):
            expected = [statistic(column) for statistic in statistics_of(caption)]
            margin = np.ptp(column) / 2
            outside = not column.min() - margin <= value <= column.max() + margin
            outcomes.append(outside or np.isclose(expected, value, 1e-6, 0.51 / 10**decimals).any())
    return 2 * outcomes.count(True) > len(outcomes) or not outcomes


def holds_sums(values: list[str], sums: np.ndarray) -> bool:
    """A row of totals with no caption is half the sum of each column that it is part of."""
    own = _parsed(values)
    given = ~np.isnan(own)
    is_half = np.allclose(own[given], sums[given] / 2, rtol=1e-4, atol=0)
    return is_half and bool(np.count_nonzero(own[given]) >= 2)


def _parsed(values: list[str]) -> np.ndarray:
    return cells.numbers(pd.Series(values, dtype=cells.TEXT)).values
