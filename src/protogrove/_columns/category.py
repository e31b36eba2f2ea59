"""A column of categories, with a feature of 0 and 1 for each."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, is_texts, require
from .._tables import cells, limits
from .codec import Codec, Read, Wishes


class OneHot(Codec):
    is_measured: ClassVar = False  # Scaling would blow up rare categories.

    values: Annotated[list[str], Value(is_texts)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self:
        values = sorted(_lowered(column, wishes.na_values).dropna().unique())
        if len(values) > limits.CATEGORIES:
            raise ValueError(
                f"Column {column.name!r} is not numeric and has {len(values):,} different values; "
                f"one-hot encoding is limited to {limits.CATEGORIES:,}."
            )
        return cls(name=str(column.name), values=values)

    def check(self) -> None:
        require(len(set(self.values)) == len(self.values), "a category is listed twice")

    def read(self, column: pd.Series, na_values: Sequence[Any]) -> Read:
        spelled = _lowered(column, na_values)
        hot = pd.Index(self.values).get_indexer(spelled)[:, None] == np.arange(self.width)
        return Read(np.where(spelled.isna().to_numpy()[:, None], np.nan, hot))

    @property
    def width(self) -> int:
        return len(self.values)

    def feature_names(self) -> list[str]:
        return [f"{self.name}={value}" for value in self.values]

    def summary(self) -> str:
        return f"{self.name} ({self.width:,} values)"


def _lowered(column: pd.Series, na_values: Sequence[Any]) -> pd.Series:
    text = cells.as_text(column)
    missing = cells.is_missing(text, na_values, cells.MISSING - {"none"})
    return text.to_pandas().str.strip().str.lower().mask(missing)
