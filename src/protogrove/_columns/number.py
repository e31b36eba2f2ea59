"""A column of numbers, also where they are spelled as text."""

from typing import Annotated, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, is_flag
from .._tables import cells
from .codec import Codec, Read, Spelling, Wishes
from .screening import why_no_measurement, why_not_numeric


class Number(Codec):
    years: Annotated[bool, Value(is_flag)] = False  # 2007 is written with no comma.

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if cells.holds_objects(column):
            return "bytes, lists or records"
        if wishes.categorical:
            return None
        read = cells.numbers(column, wishes.spelling.na_values)
        if reason := why_not_numeric(column, read):
            is_for_others = wishes.everything and reason in ("text", "dates or times")
            return None if is_for_others or (wishes.insisted and reason != "empty") else reason
        reason = None if wishes.insisted else why_no_measurement(column, read)
        given = read.values[~np.isnan(read.values)]
        years = bool(given.min() >= 1_000 and given.max() < 3_000 and not (given % 1).any())
        return reason or cls(name=str(column.name), years=years)

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        values, odd = cells.numbers(column, spelling.na_values)
        return Read(values[:, None], odd)

    def describe(self, value: float, digits: int = 3) -> str:
        text = super().describe(value, digits)
        return text.replace(",", "") if self.years else text

    def is_bound(self, odd: pd.Series) -> np.ndarray:
        return ~np.isnan(cells.numbers(odd).values)
