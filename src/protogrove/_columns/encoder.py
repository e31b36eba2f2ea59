"""From a raw DataFrame to features."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from .._core import parameters
from .._core.state import Stateful
from .._tables import cells, names
from .._tables.decimals import with_decimal_points
from .category import OneHot
from .encoding import Encoding, Reading
from .fitting import Choices, fit_encoding


class TableEncoder(TransformerMixin, Stateful):
    """Choose the columns of a table that are measurements, fill their gaps and scale them.

    Numeric columns are the features, also where the numbers are text, and so are columns of
    vectors. Identifiers, dates, text, constant columns and the columns that protogrove's commands
    wrote are left out. A missing cell takes its column's median, as does a word among numbers;
    a bound such as "<0.05" is read as its number. `transform` matches columns by name.

    Parameters
    ----------
    columns : list of str or None
        Use these columns and no others. A text column among them is one-hot encoded, as 0 and 1.
    ignore : list of str or None
        Leave these columns out.
    scale : {"standard", "robust", "quantile", "unit", "none"}
        By mean and standard deviation; by median and interquartile range; to ranks from 0 to 1;
        each row to length 1, for embeddings; or not at all.
    na_values : list or None
        Codes that mean "missing" besides the usual spellings, such as -200.

    Attributes
    ----------
    columns_ : list of str
        The columns in use.
    ignored_ : dict
        The reason for each column that is left out.
    categories_ : dict
        The values of each one-hot encoded column, in lower case.
    medians_ : array of shape (n_features_out,)
    """

    _State = Encoding

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        *,
        ignore: Sequence[str] | None = None,
        scale: str = "standard",
        na_values: Sequence[Any] | None = None,
    ) -> None:
        self.columns = columns
        self.ignore = ignore
        self.scale = scale
        self.na_values = na_values

    def fit(self, X: Any, y: None = None) -> Self:
        """Choose the columns, and learn their medians and scales. `y` is ignored."""
        parameters.check(scale=self.scale)
        self._adopt(fit_encoding(with_decimal_points(X)[0], choices_of(self)))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features, as an array with no gaps. Cells that may be misread bring a warning."""
        X, unsure = with_decimal_points(X)
        values, odd = reader_of(self).read(X)
        for name, cell in unsure.items():
            if names.lookup(name, self.columns_):
                warnings.warn(
                    f"Column {name!r}: the comma in {cell!r} is taken to part thousands. If it "
                    'marks decimals, read the table with decimal=",".',
                    stacklevel=3,
                )
        for name, found in odd.items():
            if len(words := found[np.isnan(cells.numbers(found).values)]):
                warnings.warn(
                    f"Column {name!r}: cells such as {words.iloc[0]!r} are not numbers, and take "
                    f"the median ({len(words):,} of {len(values):,}).",
                    stacklevel=3,
                )
        return self._encoding.features(values)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Features, such as an estimator's `prototypes_`, in the table's own units.

        Rows that were scaled to length 1 stay so.
        """
        check_is_fitted(self, "medians_")
        return self._encoding.scale.undo(check_array(X, dtype=np.float64))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """`size` for a numeric column, `color=red` for a category, `vector[3]` for an element."""
        check_is_fitted(self, "columns_")
        return np.array(self._encoding.feature_names(), dtype=object)

    def _state(self) -> Encoding:
        return self._encoding

    def _adopt(self, state: Any) -> None:
        self._encoding: Encoding = state
        self.n_features_in_ = state.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if state.column_names is not None:
            self.feature_names_in_ = state.column_names
        self.columns_, self.ignored_, self.medians_ = state.columns, state.ignored, state.medians
        self.categories_ = {c.name: c.values for c in state.codecs if isinstance(c, OneHot)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class Reader(NamedTuple):
    """An encoding with the codes for "missing" that hold for one table."""

    encoding: Encoding
    na_values: Sequence[Any]

    def read(self, X: Any) -> Reading:
        return self.encoding.read(X, self.na_values)


def reader_of(encoder: TableEncoder) -> Reader:
    check_is_fitted(encoder, "medians_")
    return Reader(encoder._encoding, _listed(encoder.na_values))


def choices_of(encoder: TableEncoder) -> Choices:
    columns, ignore = _listed(encoder.columns), _listed(encoder.ignore)
    return Choices(columns, ignore, encoder.scale, _listed(encoder.na_values))


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if np.isscalar(given) else list(given)
