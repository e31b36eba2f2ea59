"""A column of numbers, also where they are spelled as text."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from .._tables import cells
from .codec import Codec, Read, Wishes
from .screening import why_no_measurement, why_not_numeric


class Number(Codec):
    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if cells.holds_objects(column):
            return "bytes, lists or records"
        read = cells.numbers(column, wishes.na_values)
        if reason := why_not_numeric(column, read):
            return None if wishes.insisted and reason != "empty" else reason
        reason = None if wishes.insisted else why_no_measurement(column, read)
        return reason or cls(name=str(column.name))

    def read(self, column: pd.Series, na_values: Sequence[Any]) -> Read:
        values, odd = cells.numbers(column, na_values)
        return Read(values[:, None], odd)
