"""How cells spell dates, times of day and durations. All are read as seconds, or NaN."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._tables import cells
from .codec import ParsedColumn, ParseOptions

DAY = 86_400

_CLOCK = (
    r"(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
    # A time zone is dropped: local time counts.
    r" ?(?:z|[a-z]{2,3}t|utc)? ?(?:[-+]\d\d?:?(?:\d\d)?)?(?: \([a-z ]+\))?"
)
_STAMP = rf"^(?P<day>.*?)(?:(?:t|,? +(?:at )?){_CLOCK})?$"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d\d|\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_MONTH = re.compile(r"((?:19|20)\d\d)[-/](\d\d)()")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?")
_IN_WORDS = re.compile(
    r"([a-z]+,? )?(\d\d?[a-z.]*[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"[ ,.-]+\d.{0,30}"
)
_SPAN = r"^(-?\d+(\.\d+)? ?(days?|hours?|hrs?|minutes?|min|seconds?|sec|[dhms]),? ?)+[\d:.+]*$"
_ISO_SPAN = r"^p(\d+[wd])*(t([\d.]+[hms])+)?$"


def prepared(column: pd.Series, parsing: ParseOptions) -> tuple[Any, np.ndarray]:
    """The cells as trimmed text in lower case, and which are missing."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.half_width(cells.as_text(column))))
    return text, cells.is_missing(text, parsing.na_values)


def as_column(values: np.ndarray, missing: np.ndarray) -> ParsedColumn:
    values = np.where(missing, np.nan, values)
    return ParsedColumn(values[:, None], np.isnan(values) & ~missing)


def is_mostly(read: ParsedColumn) -> bool:
    """Whether four in five of the filled cells could be read."""
    invalid = 0 if read.invalid is None else np.count_nonzero(read.invalid)
    return bool(np.count_nonzero(~np.isnan(read.values[:, 0])) >= max(4 * invalid, 1))


def first_cells(column: pd.Series) -> pd.Series:
    """Enough filled cells to tell the column's kind."""
    head = column.head(100)
    return head if cells.is_filled(head).all() else _filled(column).head(100)


def _filled(column: pd.Series) -> pd.Series:
    return column[cells.is_filled(column)]


def day_orders(text: Any) -> tuple[set[bool], str | None]:
    """Whether the day comes first, by each cell that shows it; and a cell that could be either."""
    orders, ambiguous = set(), None
    for cell in pc.unique(pc.extract_regex(text, _STAMP).field("day")).to_pylist():
        if found := _YEAR_LAST.fullmatch(cell or ""):
            first, second = int(found[1]), int(found[3])
            if (first > 12) != (second > 12) or found[2] == ".":
                orders.add(second <= 12)
            elif first != second and first <= 12:
                ambiguous = ambiguous or cell
    return orders, ambiguous


def stamps(text: Any, dayfirst: bool) -> np.ndarray:
    """Seconds since 1970."""
    parts = pc.extract_regex(text, _STAMP)
    days = parts.field("day").dictionary_encode()
    spelled = [_iso(cell, dayfirst) for cell in days.dictionary.to_pylist()]
    moments = pd.to_datetime(pd.Series(spelled, dtype=object), format="mixed", errors="coerce")
    return seconds_of(moments)[days.indices.to_numpy()] + np.nan_to_num(_clock(parts))


def iso_stamps(column: pd.Series) -> np.ndarray | None:
    """The quick way, for a column that has a type for dates or holds nothing but ISO 8601."""
    if column.dtype.kind == "M" and not isinstance(column.dtype, pd.ArrowDtype):
        return seconds_of(column.dt.tz_localize(None))
    with suppress(pa.ArrowInvalid):
        return seconds_of(pc.cast(cells.as_text(column), pa.timestamp("us")).to_pandas())
    return None


def seconds_of(moments: pd.Series) -> np.ndarray:
    return (moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _iso(cell: str, dayfirst: bool) -> str | None:
    """A spelling that pandas cannot mistake, or None for what is no date."""
    if found := _YEAR_LAST.fullmatch(cell):
        day, month = (found[1], found[3]) if dayfirst else (found[3], found[1])
        year = found[4] if found[4][2:] else ("20" if found[4] < "69" else "19") + found[4]
    elif found := _YEAR_FIRST.fullmatch(cell) or _MONTH.fullmatch(cell) or _COMPACT.fullmatch(cell):
        year, month, day = found[1], found[2], found[3] or "1"
    else:
        return re.sub(r" (utc|gmt|[-+]\d{4})\b", "", cell) if _has_year(cell) else None
    return f"{year}-{month:0>2}-{day:0>2}" if 1 <= int(month) <= 12 and int(day) else None


def _has_year(cell: str) -> bool:
    return bool(_IN_WORDS.fullmatch(cell) and re.search(r"\d{4}|\d\D+\d\d$", cell))


def clocks(text: Any) -> np.ndarray:
    """Seconds since midnight, or past the day's end for cells such as 36:10."""
    text = pc.replace_substring_regex(text, r"^(\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3")
    return _clock(pc.extract_regex(text, f"^{_CLOCK}$"))


def _clock(parts: Any) -> np.ndarray:
    fields = dict(zip((field.name for field in parts.type), parts.flatten()))
    hours, minutes, seconds = (cells.numbers(fields[name].to_pandas()).values for name in "hms")
    half = pc.fill_null(fields["half"], "")
    hours = np.where(cells.matches(half, "."), hours % 12 + 12 * cells.matches(half, "p"), hours)
    return 3_600 * hours + 60 * minutes + np.nan_to_num(seconds)


def spans(text: Any) -> np.ndarray:
    """Durations such as "2 days 01:30:00", "1h 30m", "PT90M" or "1:30:00"."""
    is_iso = cells.matches(text, _ISO_SPAN) & cells.matches(text, r"\d")
    worded = pc.if_else(is_iso, pc.utf8_upper(text), text).to_pandas()
    worded = worded.astype(object).where(is_iso | cells.matches(text, _SPAN))
    seconds = pd.to_timedelta(worded, errors="coerce").dt.total_seconds().to_numpy()
    return np.where(np.isnan(seconds), clocks(text), seconds)
