"""What every kind of column offers, and where its values and features stand among the table's.

A column's cells are parsed into *values*, one for each `Variable` that people can be told about.
Those are transformed into *features*, in which a model measures distances. NaN is a gap in both.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from .._core.records import Record, Value, is_text
from .._core.wording import number

VariableKind = Literal["number", "element", "date", "duration", "category", "cycle"]


class Variable(NamedTuple):
    name: str  # such as "mass", "vector[3]" or "pickup (hour)"
    column: str
    kind: VariableKind = "number"
    describe: Callable[[float, int], str] = number  # a value, to so many digits
    # A category's value is an index into these. So is the whole part of a cycle's, which wraps.
    levels: Sequence[str] = ()


def numeric_variables(names: Iterable[str]) -> list[Variable]:
    return [Variable(name, name) for name in names]


class ParseOptions(NamedTuple):
    """What the user said of how one table's cells are written."""

    na_values: Sequence[Any] = ()
    dayfirst: bool | None = None


class TextOptions(NamedTuple):
    """How free text is to be read."""

    embedder: str | None = None  # None counts words
    weight: float = 1.0
    named: bool = True  # by the user, or else found to be prose


class ColumnOptions(NamedTuple):
    """What bears on the choice of a column's codec."""

    table: pd.DataFrame
    parsing: ParseOptions = ParseOptions()
    all_kinds: bool = False  # that columns of all kinds be used, and not just numbers
    required: bool = False  # that this one be used
    categorical: bool = False
    text: TextOptions | None = None  # where the column is read as free text
    blank_is_value: bool = False  # that a category's empty cells be a value, and no gap


class ParsedColumn(NamedTuple):
    values: np.ndarray  # a row for each cell
    invalid: np.ndarray | None = None  # the cells that are neither usual nor missing
    # Those with a category, or with only words, that `fit` did not see.
    new: np.ndarray | None = None


class FeatureSpec(NamedTuple):
    """How a feature is scaled."""

    measured: bool = True  # to the spread of any number, or else not at all
    weight: float = 1.0  # and then by this
    variable: int = 0  # the position, among the column's variables, of the one that it stands for


class Codec(Record):
    """One column's way from cells to features and back. As a record, it saves itself."""

    kind: ClassVar[VariableKind] = "number"
    noun: ClassVar = "number"  # what a usual cell is

    name: Annotated[str, Value(is_text)]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        """The codec; or why a column of this kind is left out; or None for another kind."""
        raise NotImplementedError

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        raise NotImplementedError

    def is_bound(self, invalid: pd.Series) -> np.ndarray:
        """Which invalid cells have a value all the same, as "<5" has."""
        return np.zeros(len(invalid), bool)

    def transform(self, values: np.ndarray) -> np.ndarray:
        """The features, before scaling."""
        return values

    def inverse(self, features: np.ndarray) -> np.ndarray:
        """The values nearest to unscaled features, such as a prototype's."""
        return features

    def describe(self, value: float, digits: int = 3) -> str:
        return number(value, digits)

    def variables(self) -> list[Variable]:
        return [Variable(self.name, self.name, self.kind, self.describe)]

    @property
    def width(self) -> int:
        """The number of features."""
        return 1

    def feature_names(self) -> list[str]:
        return [self.name]

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec()]

    def is_block(self, scale: str) -> bool:
        """Whether its features are scaled together."""
        return False

    @property
    def counts_as_one(self) -> bool:
        """Whether a block counts as one column, and not as all other columns together."""
        return False

    def summary(self) -> str:
        """The column in a list of those that are used."""
        return self.name

    def count_gaps(self, gaps: np.ndarray) -> int:
        """The missing cells, from where its values are NaN."""
        return int(np.count_nonzero(gaps[:, 0]))


class ParsedTable(NamedTuple):
    values: np.ndarray  # one for each variable, with NaN where a cell is missing
    invalid: dict[str, pd.Series]  # by column, the cells that are neither usual nor missing
    new: dict[str, pd.Series]  # and those with a category that `fit` did not see

    @property
    def usable(self) -> np.ndarray:
        """The rows that have any value."""
        return ~np.isnan(self.values).all(axis=1)


class FeatureLayout:
    """The features of each column in turn, then a missing indicator for each of `indicated`."""

    def __init__(self, codecs: Sequence[Codec], indicated: Sequence[str] = ()) -> None:
        variables = [codec.variables() for codec in codecs]
        self.variables = [variable for own in variables for variable in own]
        self.value_spans = list(zip(codecs, _spans([len(own) for own in variables])))
        self.feature_spans = list(zip(codecs, _spans([codec.width for codec in codecs])))
        self.indicated = [span.start for c, span in self.value_spans if c.name in indicated]
        # For each feature, the variable that it stands for.
        self.feature_variables = np.array(
            [
                span.start + spec.variable
                for codec, span in self.value_spans
                for spec in codec.feature_specs()
            ]
            + self.indicated
        )
        self._is_plain = all(type(codec).transform is Codec.transform for codec in codecs)

    def read(self, columns: list[pd.Series], parsing: ParseOptions) -> ParsedTable:
        parsed = ParsedTable(np.empty((len(columns[0]), len(self.variables)), order="F"), {}, {})
        for (codec, span), column in zip(self.value_spans, columns):
            parsed.values[:, span], invalid, new = codec.read(column, parsing)
            for kind, which in [(parsed.invalid, invalid), (parsed.new, new)]:
                if which is not None and which.any():
                    kind[codec.name] = column[which]
        return parsed

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Unscaled features, in a new array."""
        if self._is_plain and not self.indicated:
            return np.array(values, order="C")
        features = np.empty((len(values), len(self.feature_variables)))
        for (codec, span), (_, own) in zip(self.feature_spans, self.value_spans):
            features[:, span] = codec.transform(values[:, own])
        features[:, self.feature_spans[-1][1].stop :] = np.isnan(values[:, self.indicated])
        return features

    def inverse(self, features: np.ndarray) -> np.ndarray:
        parts = [codec.inverse(features[:, span]) for codec, span in self.feature_spans]
        return np.hstack(parts, dtype=np.float64)


def _spans(widths: list[int]) -> list[slice]:
    return [slice(*edges) for edges in pairwise(accumulate(widths, initial=0))]
