"""Columns of embeddings: lists of numbers, or text such as "[0.5, -1.25]"."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import cells

_NUMBER = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan)"
_SPELLED = re.compile(rf"\[\s*{_NUMBER}(?:,\s*{_NUMBER})+\s*\]")


def vector_width(column: pd.Series) -> int:
    """The length of the vectors in a column of embeddings; 0 for any other column."""
    if pd.api.types.is_numeric_dtype(column):
        return 0
    first = next(iter(column.head(1).dropna()), None)
    if first is None or (isinstance(first, str) and not first):
        first = next((cell for cell in column.dropna() if not isinstance(cell, str) or cell), None)
    if isinstance(first, str):
        return _spelled_width(first, column)
    if not isinstance(first, list | tuple | np.ndarray):
        return 0
    if all(isinstance(value, float | np.floating) for value in first):
        return len(first)
    # Whole numbers in lists of any length are codes, such as the tokens of a text.
    numeric = all(isinstance(value, float | int | np.number) for value in first)
    return len(first) if numeric and column.dropna().map(len).nunique() == 1 else 0


def _spelled_width(first: str, column: pd.Series) -> int:
    """Whole numbers in brackets are more often codes, and lists of any length are not vectors."""
    if not _SPELLED.fullmatch(first) or "." not in first:
        return 0
    text = cells.as_text(column)
    commas = pc.unique(pc.count_substring(text.filter(~cells.is_missing(text)), ","))
    return first.count(",") + 1 if len(commas) == 1 else 0


def vectors(column: pd.Series, width: int) -> np.ndarray:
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
