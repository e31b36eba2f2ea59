"""What every kind of column offers.

A column's cells are read as *values*, which people can be told about, and those are transformed
into *features*, which a model can measure distances in. Both are floats, with NaN for a gap.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, is_text
from .._core.records import Record
from .._core.wording import number


class Wishes(NamedTuple):
    """What the user said of a column."""

    insisted: bool = False  # that it be used
    na_values: Sequence[Any] = ()


class Read(NamedTuple):
    values: np.ndarray  # a row for each cell
    odd: np.ndarray | None = None  # the cells that are neither usual nor missing


class Codec(Record):
    """One column's way from cells to features and back. As a record, it saves itself."""

    is_measured: ClassVar = True  # whether its features take the scale of numbers

    name: Annotated[str, Value(is_text)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        """The codec; or why a column of this kind is left out; or None for another kind."""
        raise NotImplementedError

    def read(self, column: pd.Series, na_values: Sequence[Any]) -> Read:
        raise NotImplementedError

    def transform(self, values: np.ndarray) -> np.ndarray:
        """The features, before scaling."""
        return values

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features

    def describe(self, value: float, digits: int = 3) -> str:
        return number(value, digits)

    @property
    def width(self) -> int:
        return 1

    def feature_names(self) -> list[str]:
        return [self.name]

    def summary(self) -> str:
        """The column in a list of those that are used."""
        return self.name

    def count_gaps(self, gaps: np.ndarray) -> int:
        """The missing cells, from where its values are NaN."""
        return int(np.count_nonzero(gaps[:, 0]))
