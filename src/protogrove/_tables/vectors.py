"""Telling a column of embeddings: lists of numbers, or text such as "[0.5, -1.25]"."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from . import cells

_NUMBER = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan)"
_SPELLED = re.compile(rf"\[\s*{_NUMBER}(?:,\s*{_NUMBER})+\s*\]")


def vector_width(column: pd.Series) -> int:
    """The length of the vectors in a column of embeddings; 0 for any other column."""
    if pd.api.types.is_numeric_dtype(column):
        return 0
    first = column.array[0] if len(column) else None
    if not (first if isinstance(first, str) else pd.api.types.is_list_like(first)):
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
