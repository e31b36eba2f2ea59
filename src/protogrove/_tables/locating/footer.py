"""The notes and totals that people put below a table."""

import re

import numpy as np
import pandas as pd

from .. import cells
from ..cells import is_number, is_word

_TOTAL, _NOTE = "a total below the table", "a note below the table"
_SUMMARY = re.compile(
    r"(?i)\W*((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt|mean|average|avg"
    r"|median|std|stdev|min|max|count|overall)(\W*$|\s*\(.*\)\W*$| (of|all|général) ?.*)"
)


def footer(tail: pd.DataFrame, numeric: list[int], sums: np.ndarray | None) -> list[str]:
    """Why each of the last rows is not data, from the first such row on.

    `sums` are those of the numeric columns over all rows, if they are known.
    """
    reasons: list[str] = []
    rows = tail.to_numpy().tolist()
    gaps = np.flatnonzero(np.diff(tail.index) > 1)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        values = [row[place] for place in numeric]
        apart = len(gaps) in (1, 2) and at > gaps[0]  # More gaps are the table's own spacing.
        if _is_captioned_total(row, above=rows[:at]):
            reasons.append(_TOTAL)
        elif numeric and _is_note(row, values, apart):
            reasons.append(_NOTE)
        elif sums is not None and at > 3 and _TOTAL not in reasons and _holds_sums(values, sums):
            reasons.append(_TOTAL)
        else:
            break
    return reasons[::-1]


def _is_captioned_total(row: list[str], above: list[list[str]]) -> bool:
    """A word such as "Average" that stands higher up too is one of the column's values."""
    caption = next(cell for cell in row if cell.strip())
    return bool(_SUMMARY.match(caption)) and not any(caption in other for other in above)


def _is_note(row: list[str], values: list[str], apart: bool) -> bool:
    """`values` are the row's cells in numeric columns, and `apart` says a gap lies above it."""
    filled = [cell for cell in row if cell.strip()]
    if not is_word(filled[0]):
        return False
    prose = len(filled[0].split()) > 2 or ":" in filled[0].rstrip("0123456789:")
    if any(map(is_number, values)):  # as in "Rows exported:,150"
        return prose and len(filled) <= 2 and len(row) > 3 and (apart or ":" in filled[0])
    if any(map(is_word, values)):
        return len(filled) < max(len(row), 2)
    return not any(cell.strip() for cell in values) and len(filled) <= 2 and (prose or apart)


def _holds_sums(values: list[str], sums: np.ndarray) -> bool:
    """A row of totals with no caption is half the sum of each column that it is part of."""
    own = cells.numbers(pd.Series(values, dtype="str")).values
    given = ~np.isnan(own)
    is_half = np.allclose(2 * own[given], sums[given], rtol=1e-4, atol=0)
    return is_half and bool(np.count_nonzero(own[given]) >= 2)
