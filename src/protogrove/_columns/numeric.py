"""Columns of numbers and of vectors."""

import re
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.errors import Message, Option
from .._core.records import Value, between, dict_of, is_count, is_flag
from .._tables import cells
from .._tables.output import packed
from .._tables.vectors import vector_width
from .codec import Codec, ColumnOptions, FeatureSpec, ParsedColumn, ParseOptions, Variable
from .identifiers import why_no_measurement

_WITH_UNIT = r"^\s*-?\d+(([.,]\d+ ?| )[\pL°][\pL/²³]{0,7})\s*$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)^\s*(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}([ t].*)?|\d{{4}}-\d\d|\d\d?:\d\d.*"
    rf"|([a-z]+,? )?(\d\d?[a-z.]*[ -])?{_MONTH}[ ,.-]+\d.*)\s*$"
)
_LETTER = "A-Za-z°µ\u00c0-\u052f\u3040-\u9fff"  # The class of all letters is slow to compile.
_SUFFIXED = (
    rf"^\s*(?P<number>[^A-Za-z]*\d)[ \x{{a0}}\x{{202f}}]?"
    rf"(?P<suffix>%|[{_LETTER}][{_LETTER}/²³.]*)\s*$"
)
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9}
_CURRENCY = "(?P<sign>[$€£¥])"
_FILL_GAP = 3  # A fill value lies this many times the range of the other values away from them.


def _is_numbers(value: object) -> bool:
    return isinstance(value, list) and all(map(between(-np.inf, np.inf), value))


class Number(Codec):
    years: Annotated[bool, Value(is_flag)] = False  # 2007 is written with no comma.
    # What may follow a number, such as "cm", "K" or "%", and the factor that it stands for.
    suffixes: Annotated[dict[str, float] | None, Value(dict_of(between(0.01, 1e9)))] = None
    fill_values: Annotated[list[float] | None, Value(_is_numbers)] = None  # that mean "missing"

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if cells.holds_objects(column):
            return "bytes, lists or records"
        if options.categorical:
            return None
        suffixes = _suffixes(column, options.parsing)
        read = _numbers(column, options.parsing, suffixes)
        if reason := why_not_numeric(column, read):
            is_for_others = options.all_kinds and reason in ("text", "dates or times")
            return None if is_for_others or (options.required and reason != "empty") else reason
        if not options.required:
            reason = _several_currencies(column) or why_no_measurement(column, read)
        if reason:
            return None if options.all_kinds and _is_ticked(reason, read.values) else reason
        given = read.values[~np.isnan(read.values)]
        fill_values = _fill_values(given)
        given = given[~np.isin(given, fill_values)]
        # A later table may write as 29.6% what this one has as 0.296, or as 29.6.
        suffixes.setdefault("%", 0.01 if np.median(np.abs(given)) <= 1 else 1.0)
        return cls(
            name=str(column.name),
            years=bool(given.min() >= 1_000 and given.max() < 3_000 and not (given % 1).any()),
            suffixes=suffixes,
            fill_values=fill_values or None,
        )

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        values, invalid = _numbers(column, parsing, self.suffixes or {})
        if self.fill_values:
            values[np.isin(values, self.fill_values)] = np.nan
        return ParsedColumn(values[:, None], invalid)

    def describe(self, value: float, digits: int = 3) -> str:
        text = super().describe(value, digits)
        return text.replace(",", "") if self.years else text

    def is_bound(self, invalid: pd.Series) -> np.ndarray:
        return ~np.isnan(_numbers(invalid, ParseOptions(), self.suffixes or {}).values)


def _is_ticked(reason: str, values: np.ndarray) -> bool:
    """A 1 or nothing is a flag."""
    return reason == "constant" and np.nanmax(values) == 1 and np.isnan(values).sum() > 1


def _split_suffixes(column: pd.Series) -> tuple[np.ndarray, np.ndarray] | None:
    """Each cell's number, and the suffix after it or "". None if no cell can have one."""
    if pd.api.types.is_numeric_dtype(column):
        return None
    if cells.plain_numbers(text := cells.as_text(column)) is not None:
        return None
    encoded = text.dictionary_encode()
    number, suffix = pc.extract_regex(encoded.dictionary, _SUFFIXED).flatten()
    number = pc.fill_null(number, "")
    if (
        cells.matches(number, cells.WITH_COMMA).sum()
        > cells.matches(number, cells.WITH_POINT).sum()
    ):
        number = cells.with_decimal_point(number)
    values, which = cells.numbers(number.to_pandas()).values, encoded.indices.to_numpy()
    return values[which], np.where(np.isnan(values), "", suffix.to_numpy(False))[which]


def _suffixes(column: pd.Series, parsing: ParseOptions) -> dict[str, float]:
    """A percent sign, multiples such as K and M, or one unit that most cells have."""
    if (split := _split_suffixes(column)) is None:
        return {}
    values, suffix = split
    found = set(suffix) - {""}
    bare = cells.numbers(column, parsing.na_values).values[suffix == ""]
    bare = bare[~np.isnan(bare)]
    if "%" in found:
        marked, others = (np.abs(x).mean() if len(x) else 0 for x in (values[suffix == "%"], bare))
        return {"%": 1.0 if 10 * others > marked else 0.01}
    if found and found <= set(_MULTIPLES):
        return dict(_MULTIPLES)
    # "year" and "Years" are one unit. A few values such as 3G, 4G and 5G are names.
    units = {unit.lower().rstrip(".").removesuffix("s") or "s" for unit in found}
    is_measured = len(set(values[suffix != ""])) > 3 or len(bare)
    return dict.fromkeys(sorted(found), 1.0) if len(units) == 1 and is_measured else {}


def _numbers(column: pd.Series, parsing: ParseOptions, suffixes: dict[str, float]) -> cells.Numbers:
    values, invalid = cells.numbers(column, parsing.na_values)
    may_differ = invalid.any() or (suffixes.get("%", 1) != 1 and _has_percent_sign(column))
    if suffixes and may_differ and (split := _split_suffixes(column)) is not None:
        given = invalid | ~np.isnan(values)
        for suffix, factor in suffixes.items():
            own = given & (split[1] == suffix)
            # Through 15 digits, so that 29.6% is exactly the 0.296 of a workbook.
            values[own] = [float(f"{value:.15g}") for value in split[0][own] * factor]
            invalid[own] = cells.matches(cells.as_text(column[own]), r"^\s*[<>≤≥]")
    return cells.Numbers(values, invalid)


def _has_percent_sign(column: pd.Series) -> bool:
    is_text = not pd.api.types.is_numeric_dtype(column)
    return is_text and b"%" in packed(cells.as_text(column))[0]


def _several_currencies(column: pd.Series) -> str | None:
    if pd.api.types.is_numeric_dtype(column):
        return None
    found = pc.extract_regex(pc.unique(cells.as_text(column)), _CURRENCY).flatten()[0]
    signs = sorted(pc.unique(found.drop_null()).to_pylist())
    return f"amounts in several currencies ({', '.join(signs)})" if signs[1:] else None


def _fill_values(values: np.ndarray) -> list[float]:
    """The numbers at either end that recur exactly, far from all others. 0 is never one."""
    distinct, counts = np.unique(values, return_counts=True)
    found: list[float] = []
    for end in (0, -1, 0, -1):
        if len(distinct) < 4:
            break
        value, rest = float(distinct[end]), np.delete(distinct, end)
        gap, inner = abs(value - rest[end]), rest[1:-1] if len(rest) > 10 else rest
        is_nines = bool(re.fullmatch(r"-?99+[89]?(\.9+|\.0)", str(value)))
        recurs = counts[end] > (1 if is_nines else 2 * np.median(counts))
        is_far = gap / _FILL_GAP > inner[-1] - inner[0]
        # Below amounts that cannot be negative, it need only be far by the steps between them.
        is_negative = value < 0 <= rest[0] and gap > 10 * np.diff(rest[:10]).mean()
        if value and recurs and (is_nines or len(rest) > 10) and (is_far or is_negative):
            found.append(value)
            distinct, counts = rest, np.delete(counts, end)
    return found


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
    if cells.matches(text, _WITH_UNIT).mean() > 0.8 and len(pc.unique(text)) > 20:
        return "numbers in several units; write them in one to use them"
    if 10 * count >= words and len(pc.unique(text)) == 1:
        return Message("mostly one word; name it in ", Option("na_values"), " to use the numbers")
    return "text"
