"""What every kind of column offers.

A column's cells are read as *values*, one for each `Aspect` that people can be told about. Those
are transformed into *features*, in which a model measures distances. NaN is a gap in both.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, is_text
from .._core.records import Record
from .._core.wording import number
from .aspect import Aspect, Kind


class Spelling(NamedTuple):
    """What the user said of how one table's cells are written."""

    na_values: Sequence[Any] = ()
    dayfirst: bool | None = None


class AsText(NamedTuple):
    """How free text is to be read."""

    embedder: str | None = None  # None counts words
    weight: float = 1.0


class Wishes(NamedTuple):
    """What bears on the choice of a column's codec."""

    table: pd.DataFrame
    spelling: Spelling = Spelling()
    everything: bool = False  # that columns of all kinds be used, and not just numbers
    insisted: bool = False  # that this one be used
    categorical: bool = False
    text: AsText | None = None


class Read(NamedTuple):
    values: np.ndarray  # a row for each cell
    odd: np.ndarray | None = None  # the cells that are neither usual nor missing
    new: np.ndarray | None = (
        None  # those with a category, or with only words, that `fit` did not see
    )


class Role(NamedTuple):
    """How a feature is scaled."""

    measured: bool = True  # to the spread of any number, or else not at all
    weight: float = 1.0  # and then by this
    aspect: int = 0  # the place, among the column's aspects, of the one that it stands for


class Codec(Record):
    """One column's way from cells to features and back. As a record, it saves itself."""

    kind: ClassVar[Kind] = "number"
    noun: ClassVar = "number"  # what a usual cell is

    name: Annotated[str, Value(is_text)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        """The codec; or why a column of this kind is left out; or None for another kind."""
        raise NotImplementedError

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        raise NotImplementedError

    def is_bound(self, odd: pd.Series) -> np.ndarray:
        """Which odd cells have a value all the same, as "<5" has."""
        return np.zeros(len(odd), bool)

    def transform(self, values: np.ndarray) -> np.ndarray:
        """The features, before scaling."""
        return values

    def inverse(self, features: np.ndarray) -> np.ndarray:
        """The values nearest to unscaled features, such as a prototype's."""
        return features

    def describe(self, value: float, digits: int = 3) -> str:
        return number(value, digits)

    def aspects(self) -> list[Aspect]:
        return [Aspect(self.name, self.name, self.kind, self.describe)]

    @property
    def width(self) -> int:
        """The number of features."""
        return 1

    def feature_names(self) -> list[str]:
        return [self.name]

    def roles(self) -> list[Role]:
        return [Role()]

    def is_block(self, scale: str) -> bool:
        """Whether its features are scaled together, to count as much as all other columns."""
        return False

    def summary(self) -> str:
        """The column in a list of those that are used."""
        return self.name

    def count_gaps(self, gaps: np.ndarray) -> int:
        """The missing cells, from where its values are NaN."""
        return int(np.count_nonzero(gaps[:, 0]))
