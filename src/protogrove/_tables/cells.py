"""How cells spell numbers and missing values, and which decimal mark a column has."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# The type "str" of pandas 3: Arrow strings, with NaN for what is missing.
TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", np.nan)
)

# In lower case. Excel's error values count as missing too.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "\\n", "none", "missing", "?"}
    | {".", "..", "...", "-", "--", "---", "\u2013", "\u2014", "*", "**", "***", "****"}
    | {"#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
_GAPS = " '\u2019\u00a0\u202f\u2009"  # which may part thousands
_UNITS = "$€£¥%"
_SPACE = "[ \u00a0\u202f]?"

_EMPTY = pa.scalar("", pa.large_string())
_BOUND = "[<>≤≥]=? ?"

_CELLS = 200_000  # that are looked at


def _number(point: str, mark: str) -> str:
    """A pattern for numbers with this decimal point and this, or any usual, thousands mark."""
    thousands = rf"[1-9]\d{{0,2}}(?:[{mark}{_GAPS}]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{mark}]\d\d)+[{mark}]\d{{3}}"
    whole = rf"(?:\d+|{thousands}|{lakhs})"
    digits = rf"(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"
    sign, unit = "[-+\u2212]?", f"[{_UNITS}]"
    amount = rf"(?:{sign}(?:{unit}{_SPACE})?|{unit}{_SPACE}{sign}){digits}(?:{_SPACE}{unit})?"
    return rf"(?:{amount}|\({amount}\)|{digits}-)"  # Ledgers write -5 as (5) or 5-.


WITH_POINT = rf"^\s*(?:{_BOUND})?{_number('.', ',')}\s*$"
WITH_COMMA = rf"^\s*(?:{_BOUND})?{_number(',', '.')}\s*$"
NUMBER = f"{WITH_POINT}|{WITH_COMMA}"
_NUMBER = re.compile(NUMBER, re.ASCII)
_HALF_WIDTH = {0x3000: 0x20} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def is_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell if cell.isascii() else cell.translate(_HALF_WIDTH)))


def half_width(text: Any) -> Any:
    """With ASCII in the place of the full-width forms that East Asian keyboards type."""
    if not (wide := matches(text, "[\u3000\uff01-\uff5e]")).any():
        return text
    narrow = [cell.translate(_HALF_WIDTH) for cell in text.filter(wide).to_pylist()]
    return pc.replace_with_mask(text, pa.array(wide), pa.array(narrow, text.type))


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where there is no number
    # Cells that are neither a number nor missing. "<5" is invalid, with the value 5.
    invalid: np.ndarray


def is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING and not is_number(cell)


def holds_objects(column: pd.Series) -> bool:
    """Whether the cells are bytes, or Parquet's lists or records."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) == "bytes"
    return isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type in (bytes, list, dict)


def as_text(column: pd.Series) -> Any:
    """A column of any type as Arrow strings, with "" for what is missing."""
    if holds_objects(column):
        # One by one, since pandas would decode bytes and cut long lists short.
        objects = pa.array(column).to_pylist()
        return pa.array(["" if cell is None else repr(cell) for cell in objects], pa.large_string())
    spelled = column if isinstance(column.dtype, pd.StringDtype) else column.astype(TEXT)
    text = pa.array(spelled.array, pa.large_string(), from_pandas=True)
    if isinstance(text, pa.ChunkedArray):
        text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return pc.fill_null(text, "") if text.null_count else text


def matches(text: Any, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def is_missing(text: Any, also: Iterable[Any] = (), usual: Iterable[str] = MISSING) -> np.ndarray:
    spellings = pa.array([*usual, *(str(code).strip().lower() for code in also)], text.type)
    found = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(text)), spellings)
    return found.to_numpy(zero_copy_only=False)


def is_filled(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):  # To spell them out would take long.
        return ~np.isnan(column.to_numpy(np.float64, na_value=np.nan))
    return ~is_missing(as_text(column))


def numbers(column: pd.Series, na_values: Iterable[Any] = ()) -> Numbers:
    """Read a column as numbers with a decimal point. `na_values` are further missing codes."""
    invalid = np.zeros(len(column), bool)
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        values = column.to_numpy(np.float64, copy=True, na_value=np.nan)
    elif (plain := plain_numbers(text := as_text(column))) is not None:
        values = plain
    else:
        encoded = text.dictionary_encode()  # Each different cell is read once.
        which = encoded.indices.to_numpy()
        values, invalid = (part[which] for part in _spelled(encoded.dictionary, na_values))
    invalid |= np.isinf(values)
    for code in [np.inf, -np.inf, *_numeric_codes(na_values)]:
        values[values == code] = np.nan
    return Numbers(values, invalid)


def _spelled(text: Any, na_values: Iterable[Any]) -> Numbers:
    text = half_width(text)
    missing = is_missing(text, na_values)
    if (plain := plain_numbers(pc.if_else(missing, _EMPTY, text))) is not None:
        return Numbers(plain, np.zeros(len(text), bool))
    valid = matches(text, WITH_POINT) & ~missing
    bare = pc.replace_substring_regex(text.filter(valid), r"[^\d.eE(\x{2212}-]", "")
    bare = pc.replace_substring_regex(bare, "^(.*)-$", r"-\1")
    bare = pc.replace_substring_regex(bare, r"^[(\x{2212}-]+", "-")
    values = np.full(len(text), np.nan)
    values[valid] = pc.cast(bare, pa.float64()).to_numpy()
    return Numbers(values, ~missing & (~valid | matches(text, rf"^\s*{_BOUND}")))


def plain_numbers(text: Any) -> np.ndarray | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    with suppress(pa.ArrowInvalid):
        filled = pc.not_equal(text, _EMPTY)
        given = text if filled.true_count == len(text) else pc.if_else(filled, text, None)
        pc.cast(given[:16], pa.float64())  # Arrow words an error for every cell that fails.
        return pc.cast(given, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    return None


def _numeric_codes(na_values: Iterable[Any]) -> list[float]:
    codes = []
    for code in na_values:
        with suppress(ValueError):
            codes.append(float(str(code).replace(",", ".")))
    return codes


def with_decimal_point(text: Any) -> Any:
    """Respell the numbers that have a decimal comma; leave all other cells."""
    respelled = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    return pc.if_else(matches(text, WITH_COMMA), respelled, text)


class DecimalMarks(NamedTuple):
    commas: list[Any]  # the columns whose numbers have a decimal comma
    ambiguous: dict[Any, str]  # by column, a cell that nothing settles


def decimal_marks(frame: pd.DataFrame, decimal: str | None = None, sep: str = ",") -> DecimalMarks:
    """`1,234` can be read both ways. Other cells of its column settle it, or else other columns."""
    if decimal == "." or frame.empty:
        return DecimalMarks([], {})
    # All columns at once, since a pattern takes longer to set up than to match a short column.
    head = frame.head(max(_CELLS // frame.shape[1], 100))
    text = pa.concat_arrays([as_text(column) for _, column in head.items()])
    owner = np.flatnonzero(has_mark := matches(text, "[.,]")) // len(head)
    marked = text.filter(has_mark)
    point, comma = matches(marked, WITH_POINT), matches(marked, WITH_COMMA)
    n_marked, n_numbers, n_commas, n_points = (
        np.bincount(owner[which], minlength=frame.shape[1])
        for which in (slice(None), point | comma, comma, point)
    )
    numeric = 2 * n_numbers >= n_marked  # Dates such as 1.2.2020 are neither.
    # By column: how many more cells a comma explains, and a cell in doubt.
    lead = dict(zip(frame.columns[numeric], (n_commas - n_points)[numeric].tolist()))
    doubts = np.flatnonzero(point & comma & (numeric & (n_commas == n_points))[owner])
    firsts = doubts[np.unique(owner[doubts], return_index=True)[1]]
    ambiguous = dict(zip(frame.columns[owner[firsts]], marked.take(firsts).to_pylist()))
    commas, points = max(lead.values(), default=0) > 0, min(lead.values(), default=0) < 0
    if decimal == "," or (commas and not points):
        return DecimalMarks([name for name in frame if lead.get(name, 0) >= 0], {})
    # A lone point is a decimal point, except beside semicolons, as in much of Europe.
    ambiguous = {name: cell for name, cell in ambiguous.items() if "," in cell or sep == ";"}
    return DecimalMarks(
        [name for name in lead if lead[name] > 0], ambiguous if commas or not points else {}
    )
