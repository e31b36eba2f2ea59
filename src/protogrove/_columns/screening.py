"""Which columns are measurements, and why the others are not."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._tables import cells

_WITH_UNIT = r"^\s*-?\d+(([.,]\d+ ?| )[\pL°][\pL/²³]{0,7})\s*$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)^\s*(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}([ t].*)?|\d{{4}}-\d\d|\d\d?:\d\d.*"
    rf"|([a-z]+,? )?(\d\d?[a-z.]*[ -])?{_MONTH}[ ,.-]+\d.*)\s*$"
)
_COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?$"
_ID_NAME = re.compile(r"(?i:(^|[\W_])id([\W_]|$)|^unnamed: 0$|^__index_level_)|[a-z](Id|ID)$")
_COUNTER_NAME = re.compile(r"(?i)(index|idx|row|no\.?|nr\.?|#|key)$")


def why_not_numeric(column: pd.Series, read: cells.Numbers) -> str | None:
    """The reason, unless at least half of the cells that hold anything are numbers."""
    count = np.count_nonzero(~np.isnan(read.values))
    words = np.count_nonzero(read.odd & np.isnan(read.values))
    if count and count >= words:
        return None
    if not words:
        return "empty"
    text = cells.as_text(column[read.odd].head(200))
    if cells.matches(text, _DATE).mean() > 0.8:
        return "dates or times"
    if cells.matches(text, _WITH_UNIT).mean() > 0.8:
        return "numbers with units; take the units out of the cells to use them"
    if 10 * count >= words and len(pc.unique(text)) == 1:
        return f"mostly {text[0].as_py()[:20]!r}; name that with --na to use the numbers"
    return "text"


def why_no_measurement(column: pd.Series, read: cells.Numbers) -> str | None:
    """The reason to leave a numeric column out, if there is one."""
    given = ~np.isnan(read.values)
    values, name = read.values[given], str(column.name)
    if values.min() == values.max():
        return "constant"
    if (values % 1).any():
        return None
    text = cells.as_text(column[given].head(10_000))
    if cells.matches(text, r"^\s*0\d+\s*$").any():
        return "identifier (zero-padded codes)"
    if cells.matches(text, _COMPACT_DATE).all():
        return "dates or times"
    if _ID_NAME.search(name):
        return "identifier"
    if _are_long_codes(values):
        return "identifier (long codes)"
    if _counts_rows(values, column.index[given], name):
        return "identifier (counts the rows)"
    return None


def _are_long_codes(values: np.ndarray) -> bool:
    """Account numbers and timestamps all differ, and have one length. Large amounts do not."""
    if len(values) < 20 or values.min() < 1e8 or values.max() >= 1e20:
        return False
    one_length = len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    return one_length and len(np.unique(values)) == len(values)


def _counts_rows(values: np.ndarray, index: pd.Index, name: str) -> bool:
    if len(np.unique(values)) < len(values):
        return False
    steps = np.diff(values)
    if _COUNTER_NAME.match(name) and (steps > 0).all():
        return True
    if len(values) < 10:
        return len(values) > 2 and values[0] in (0, 1) and bool((steps == 1).all())
    # A counter may be shuffled, may have lost some rows, or may be seen through a sample.
    in_step = index.dtype.kind in "iu" and (steps == np.diff(index)).mean() > 0.9
    return bool(np.ptp(values) == len(values) - 1 or (steps == 1).mean() > 0.7 or in_step)
