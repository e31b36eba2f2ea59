"""From a raw DataFrame to features."""

import warnings
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from .._core import parameters
from .._tables import cells, limits, names
from .._tables.decimals import with_decimal_points
from .._tables.vectors import vector_width, vectors
from .screening import why_no_measurement, why_not_numeric

_QUANTILES = np.linspace(0, 1, 257)


class Reading(NamedTuple):
    values: np.ndarray  # the features in the table's units, with NaN where a cell is missing
    odd: dict[str, pd.Series]  # by column, the cells that are neither numbers nor missing


class TableEncoder(TransformerMixin, BaseEstimator):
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
        return self._fit(with_decimal_points(X)[0])

    def transform(self, X: Any) -> np.ndarray:
        """The features, as an array with no gaps. Cells that may be misread bring a warning."""
        check_is_fitted(self, "medians_")
        X, unsure = with_decimal_points(X)
        values, odd = self._read(X)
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
        return self._scaled(values)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Features, such as an estimator's `prototypes_`, in the table's own units.

        Rows that were scaled to length 1 stay so.
        """
        check_is_fitted(self, "medians_")
        values = check_array(X, dtype=np.float64) * self._spread + self._center
        for feature in self._ranked():
            values[:, feature] = np.interp(values[:, feature], _QUANTILES, self._marks[feature])
        return values

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """`size` for a numeric column, `color=red` for a category, `vector[3]` for an element."""
        check_is_fitted(self, "columns_")
        features: list[str] = []
        for name in self.columns_:
            if name in self.categories_:
                features += [f"{name}={value}" for value in self.categories_[name]]
            elif name in self._widths:
                features += [f"{name}[{place}]" for place in range(self._widths[name])]
            else:
                features.append(name)
        return np.array(features, dtype=object)

    def _fit(self, X: Any) -> Self:
        """For a table whose numbers are known to have decimal points."""
        parameters.check(scale=self.scale)
        frame = _as_frame(X)
        self.n_features_in_ = frame.shape[1]
        if _has_names(X):
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._choose_columns(frame)
        values = self._read(X).values
        self.medians_ = np.array([_median(column) for column in values.T])
        values = values[~np.isnan(values).all(axis=1)]
        self._fit_scale(self._filled(values))
        return self

    def _choose_columns(self, frame: pd.DataFrame) -> None:
        present = list(frame.columns)
        asked = {names.find(str(name), present) for name in _listed(self.columns)}
        unwanted = {names.find(str(name), present) for name in _listed(self.ignore)}
        ours = names.added(present)
        self.columns_: list[str] = []
        self.ignored_: dict[str, str] = {}
        self.categories_: dict[str, list[str]] = {}
        self._widths: dict[str, int] = {}
        for name in present:
            if name in unwanted:
                reason: str | None = "ignored on request"
            elif asked and name not in asked:
                reason = "not among the chosen columns"
            elif name in ours and name not in asked:
                reason = "added by protogrove"
            else:
                reason = self._take(frame[name], insist=name in asked)
            if reason:
                self.ignored_[name] = reason
            else:
                self.columns_.append(name)
        if len(frame) == 1 and not self.columns_:
            raise ValueError("The table has only one row (1 sample), so no column varies.")
        if not self.columns_:
            reasons = names.listed(f"{name!r} ({why})" for name, why in self.ignored_.items())
            raise ValueError(f"There is no numeric column to use. Left out: {reasons}.")
        limits.check_columns(len(self.get_feature_names_out()))

    def _take(self, column: pd.Series, insist: bool) -> str | None:
        """Note how to read the column, or return the reason to leave it out."""
        name = str(column.name)
        if width := vector_width(column):
            self._widths[name] = width
            return None
        if cells.holds_objects(column):
            return "bytes, lists or records"
        read = cells.numbers(column, self._missing_codes())
        reason = why_not_numeric(column, read)
        if reason is None:
            return None if insist else why_no_measurement(column, read)
        if not insist or reason == "empty":
            return reason
        values = sorted(self._categories(column).dropna().unique())
        if len(values) > limits.CATEGORIES:
            raise ValueError(
                f"Column {name!r} is not numeric and has {len(values):,} different values; "
                f"one-hot encoding is limited to {limits.CATEGORIES:,}."
            )
        self.categories_[name] = values
        return None

    def _categories(self, column: pd.Series) -> pd.Series:
        text = cells.as_text(column)
        missing = cells.is_missing(text, self._missing_codes(), cells.MISSING - {"none"})
        return text.to_pandas().str.strip().str.lower().mask(missing)

    def _read(self, X: Any) -> Reading:
        columns, spans, odd = self._matched(X), self._spans(), {}
        features = np.empty((len(columns[0]), spans[self.columns_[-1]].stop), order="F")
        for (name, span), column in zip(spans.items(), columns):
            if name in self.categories_:
                values = self._categories(column)
                code = pd.Index(self.categories_[name]).get_indexer(values)
                hot = code[:, None] == np.arange(len(self.categories_[name]))
                features[:, span] = np.where(values.isna().to_numpy()[:, None], np.nan, hot)
            elif name in self._widths:
                features[:, span] = vectors(column, self._widths[name])
            else:
                read = cells.numbers(column, self._missing_codes())
                features[:, span.start] = read.values
                if read.odd.any():
                    odd[name] = column[read.odd]
        return Reading(features, odd)

    def _matched(self, X: Any) -> list[pd.Series]:
        """The columns in use, found by name where both tables have names, and else by place."""
        frame = _as_frame(X)
        if not (_has_names(X) and hasattr(self, "feature_names_in_")):
            if frame.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {frame.shape[1]} features, but TableEncoder is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame = frame.set_axis(getattr(self, "feature_names_in_", _places(frame)), axis=1)
        return [frame[name] for name in self._names_in(list(frame.columns))]

    def _names_in(self, present: list[str]) -> list[str]:
        known = set(present)
        found = [name if name in known else names.lookup(name, present) for name in self.columns_]
        if absent := [repr(name) for name, match in zip(self.columns_, found) if match is None]:
            raise ValueError(
                f"The table lacks columns that the model needs: {names.listed(absent)}."
            )
        return [name for name in found if name is not None]

    def _missing_codes(self) -> list[Any]:
        return _listed(self.na_values)

    def _filled(self, values: np.ndarray) -> np.ndarray:
        filled = np.array(values, order="C")
        np.copyto(filled, self.medians_, where=np.isnan(filled))
        return filled

    def _fit_scale(self, values: np.ndarray) -> None:
        count = values.shape[1]
        self._center, self._spread = np.zeros(count), np.ones(count)
        self._marks = np.zeros((count, 0))
        measured = self._is_measured()
        # Squares of a code such as 1e308 would overflow. Dividing by a power of two is exact.
        unit = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])
        mean, spread = (values / unit).mean(axis=0) * unit, (values / unit).std(axis=0) * unit
        if self.scale == "quantile":
            self._marks = np.quantile(values, _QUANTILES, axis=0).T.copy()
        elif self.scale in ("standard", "robust"):
            center = mean if self.scale == "standard" else self.medians_
            if self.scale == "robust":
                middle = np.ptp(np.quantile(values, [0.25, 0.75], axis=0), axis=0)
                spread = np.where(middle > 0, middle, spread)
            self._center = np.where(measured, center, 0)
            self._spread = np.where(measured & (np.ptp(values, axis=0) > 0), spread, 1)

    def _spans(self) -> dict[str, slice]:
        """Where each column's features stand."""
        widths = [len(self.categories_.get(n, ())) or self._widths.get(n, 1) for n in self.columns_]
        edges = pairwise(accumulate(widths, initial=0))
        return {name: slice(*span) for name, span in zip(self.columns_, edges)}

    def _is_measured(self) -> np.ndarray:
        """Which features are not one-hot. Scaling those would blow up rare categories."""
        measured, spans = np.ones(len(self.medians_), bool), self._spans()
        for name in self.categories_:
            measured[spans[name]] = False
        return measured

    def _ranked(self) -> np.ndarray:
        return np.flatnonzero(self._is_measured() & (self._marks.shape[1] > 0))

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        values = self._filled(values)
        values -= self._center
        values /= self._spread
        for feature in self._ranked():
            # From both ends, so that tied values land in the middle of their ranks.
            column, marks = values[:, feature], self._marks[feature]
            falling = np.interp(-column, -marks[::-1], _QUANTILES[::-1])
            values[:, feature] = (np.interp(column, marks, _QUANTILES) + falling) / 2
        if self.scale == "unit":
            length = np.linalg.norm(values, axis=1, keepdims=True)
            values /= np.where(length > 0, length, 1)
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if np.isscalar(given) else list(given)


def _median(values: np.ndarray) -> float:
    given = values[~np.isnan(values)]
    return float(np.median(given)) if len(given) else 0.0


def _has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)


def _places(frame: pd.DataFrame) -> list[str]:
    return [f"column_{number + 1}" for number in range(frame.shape[1])]


def _as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False)).infer_objects()
    if 0 in X.shape:
        raise ValueError(f"The table is empty: it has {len(X)} rows and {X.shape[1]} columns.")
    titles = names.unused(map(str, X.columns)) if _has_names(X) else _places(X)
    return X.set_axis(titles, axis=1)
