"""Columns of numbers and of vectors, and telling measurements from identifiers."""

import re
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.records import Value, is_count, is_flag
from .._tables import cells
from .._tables.vectors import vector_width
from .codec import Codec, ColumnOptions, FeatureSpec, ParsedColumn, ParseOptions, Variable

_WITH_UNIT = r"^\s*-?\d+(([.,]\d+ ?| )[\pL°][\pL/²³]{0,7})\s*$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)^\s*(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}([ t].*)?|\d{{4}}-\d\d|\d\d?:\d\d.*"
    rf"|([a-z]+,? )?(\d\d?[a-z.]*[ -])?{_MONTH}[ ,.-]+\d.*)\s*$"
)
_COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?$"
_ID_NAME = re.compile(r"(?i:(^|[\W_])id([\W_]|$)|^unnamed: 0$|^__index_level_)|[a-z](Id|ID)$")
_COUNTER_NAME = re.compile(r"(?i)(index|idx|row|no\.?|nr\.?|#|key)$")
_CODE_NAME = re.compile(
    r"(.* )?(code|zip|zipcode|postcode|plz|sku|barcode|\w{4,}nr|\w*nummer)|.+ (key|ref|cd)"
    r"|(.* )?\w*([^\Ws]|ss|us) (no|nr|#)"  # but "rooms no" and "votes no" are counts
    # Mach numbers and cell numbers are measured, so these two words need a thing that is numbered.
    r"|(.* )?(account|batch|card|case|client|contract|customer|employee|invoice|item|key|member"
    r"|order|part|patient|phone|policy|product|reference|sample|serial|store|student|ticket"
    r"|tracking|transaction) ?(number|num|no|code)"
)
_DATE_NAME = re.compile(r"^(day|date|datum|fecha)$|^date of |(?<! to) date$")
_AMOUNT_NAME = re.compile(r"\b(of|per|total|count|mean|avg|pct|percent)\b")
_CYCLE_NAME = re.compile(r"hour|\bhr\b|minute|day|week|month|mnth|quarter|season|\bage\b|year")


class Number(Codec):
    years: Annotated[bool, Value(is_flag)] = False  # 2007 is written with no comma.

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if cells.holds_objects(column):
            return "bytes, lists or records"
        if options.categorical:
            return None
        read = cells.numbers(column, options.parsing.na_values)
        if reason := why_not_numeric(column, read):
            is_for_others = options.all_kinds and reason in ("text", "dates or times")
            return None if is_for_others or (options.required and reason != "empty") else reason
        reason = None if options.required else why_no_measurement(column, read)
        given = read.values[~np.isnan(read.values)]
        years = bool(given.min() >= 1_000 and given.max() < 3_000 and not (given % 1).any())
        return reason or cls(name=str(column.name), years=years)

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        values, invalid = cells.numbers(column, parsing.na_values)
        return ParsedColumn(values[:, None], invalid)

    def describe(self, value: float, digits: int = 3) -> str:
        text = super().describe(value, digits)
        return text.replace(",", "") if self.years else text

    def is_bound(self, invalid: pd.Series) -> np.ndarray:
        return ~np.isnan(cells.numbers(invalid).values)


class Elements(Codec):
    """A column whose features mean something only together."""

    kind: ClassVar = "element"

    def feature_names(self) -> list[str]:
        return [f"{self.name}[{position}]" for position in range(self.width)]

    def variables(self) -> list[Variable]:
        return [Variable(name, self.name, self.kind) for name in self.feature_names()]

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(variable=position) for position in range(self.width)]


class Vector(Elements):
    length: Annotated[int, Value(is_count)]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | None:
        length = vector_width(column)
        return cls(name=str(column.name), length=length) if length else None

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        return ParsedColumn(_vectors(column, self.length))

    @property
    def width(self) -> int:
        return self.length

    def is_block(self, scale: str) -> bool:
        return scale == "auto"

    def summary(self) -> str:
        return f"{self.name} ({self.length:,} numbers)"

    def count_gaps(self, gaps: np.ndarray) -> int:
        return int(np.count_nonzero(gaps))


def _vectors(column: pd.Series, width: int) -> np.ndarray:
    """The column as rows of `width` numbers, with NaN where there are none."""
    if pd.api.types.is_string_dtype(column.dropna()):
        text = cells.as_text(column)
        given = ~cells.is_missing(text)
        lists = pc.split_pattern(pc.utf8_trim(text.filter(given), "[] "), ",")
    else:
        given = column.notna().to_numpy()
        lists = pa.array(column[given])
    values = np.full((len(column), width), np.nan)
    if not given.any():
        return values
    lengths = pc.list_value_length(lists).to_numpy()
    if (lengths != width).any():
        at = (lengths != width).argmax()
        raise ValueError(
            f"Column {column.name!r} holds vectors of {width} numbers, but the one in row "
            f"{column.index[given][at]} has {lengths[at]}."
        )
    flat = pc.list_flatten(lists)
    if pa.types.is_large_string(flat.type):
        flat = cells.numbers(pc.utf8_trim_whitespace(flat).to_pandas()).values
    values[given] = np.asarray(flat, np.float64).reshape(-1, width)
    values[np.isinf(values)] = np.nan
    return values


def why_not_numeric(column: pd.Series, read: cells.Numbers) -> str | None:
    """The reason, unless at least half of the cells that hold anything are numbers."""
    count = np.count_nonzero(~np.isnan(read.values))
    words = np.count_nonzero(read.invalid & np.isnan(read.values))
    if count and count >= words:
        return None
    if not words:
        return "empty"
    text = cells.as_text(column[read.invalid].head(200))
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
    if are_serial_dates(name, values):
        return "dates or times, as a spreadsheet's serial numbers"
    if _ID_NAME.search(name) or _names_a_code(name, values):
        return "identifier"
    if _are_long_codes(values):
        return "identifier (long codes)"
    index = column.index[given]
    if index.dtype.kind in "iu":  # The rows may have been sorted since they were numbered.
        values, index = values[np.argsort(index, kind="stable")], index.sort_values()
    if _counts_rows(values, index, name):
        return "identifier (counts the rows)"
    if _counts_in_batches(values, index) and not _CYCLE_NAME.search(_words(name)):
        return "identifier (counts the rows of each batch)"
    return None


def are_serial_dates(name: str, values: np.ndarray) -> bool:
    """Days since 1900, from 1968 to 2064, under a name that says so."""
    return bool(_DATE_NAME.search(_words(name)) and ((values > 25_000) & (values < 60_000)).all())


def _words(name: str) -> str:
    """`StoreNo`, `STORE_NO` and `Store No.` are all "store no"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _names_a_code(name: str, values: np.ndarray) -> bool:
    is_flag = values.min() == 0 and values.max() == 1  # as `smoker_no` is, from one-hot encoding
    is_gas = name.endswith(" NO") and not name.isupper()
    if is_flag or is_gas or values.min() < -1 or _AMOUNT_NAME.search(_words(name)):
        return False
    return bool(_CODE_NAME.fullmatch(_words(name)))


def _counts_in_batches(values: np.ndarray, index: pd.Index) -> bool:
    """Each row has one more than the last, or starts again. A sample shows that in neighbors."""
    adjoining = np.diff(index) == 1 if index.dtype.kind in "iu" else np.zeros(0, bool)
    pairs = np.flatnonzero(adjoining) if adjoining.sum() >= 20 else np.arange(len(values) - 1)
    before, after = values[pairs], values[pairs + 1]
    rises, restarts = after == before + 1, after == values.min()
    long = len(pairs) >= 10 and values.min() in (0, 1) and rises.mean() > 0.7
    return bool(long and (rises | restarts).mean() > 0.95)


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
