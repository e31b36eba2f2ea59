"""From a raw DataFrame to features."""

import os
import warnings
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from .._core import parameters
from .._core.estimator import Stateful
from .._rows.labels import check_pairing
from .._tables import cells, names
from .categorical import Levels
from .codec import ParsedTable, ParseOptions, TextOptions
from .encoding import Encoding, fit_encoding
from .frames import respelled
from .selection import EncoderOptions


class TableEncoder(TransformerMixin, Stateful):
    """Choose the columns of a table, and turn them into comparable features with no gaps.

    Numbers, categories, flags, dates, prose and vectors are used. Identifiers, constant columns and
    the columns that protogrove wrote are left out. A gap is filled from similar rows, unless the
    column's gaps go with `y` or with other columns: then a feature says that the cell is empty.
    `transform` matches columns by name.

    Parameters
    ----------
    columns : list of str or None
        Use these columns and no others. With `use="numeric"`, a text column among them is one-hot
        encoded, as 0 and 1.
    ignore : list of str or None
        Leave these columns out.
    scale : {"auto", "standard", "robust", "quantile", "unit", "none"}
        By mean and standard deviation, after a logarithm or the like where a column has long
        tails; the same with no transform; by median and interquartile range; to ranks from 0 to 1;
        each row to length 1, for embeddings; or not at all.
    na_values : list or None
        Codes that mean "missing" besides the usual spellings, such as -200.
    use : {"all", "numeric"}
        Columns of every kind, or only numbers and vectors.
    categorical : list of str or None
        Columns to read as categories, though they may be numbers.
    dayfirst : bool or None
        Whether 01/02/2024 is in February. None leaves it to the cells.
    text : list of str or None
        Columns to read as free text, each to count as much as all other columns together. Prose
        that is not named here counts as one column.
    embedder : str, path or None
        A sentence model in ONNX form for text: a folder, or a name on the Hugging Face hub, which
        is downloaded. None counts words and their parts.
    text_weight : float
        A factor on how much each column of text counts.

    Attributes
    ----------
    columns_ : list of str
        The columns in use.
    ignored_ : dict
        The reason for each column that is left out.
    categories_ : dict
        The values of each column of categories, less the rare ones.
    medians_ : array of shape (n_features_out,)
        The median of each feature, before scaling.

    Examples
    --------
    >>> import pandas as pd
    >>> from protogrove import TableEncoder
    >>> table = pd.DataFrame(
    ...     {
    ...         "id": [1, 2, 3, 4],
    ...         "length": ["2.0 cm", "2.5 cm", "6.0 cm", "6.5 cm"],
    ...         "site": ["Well", "well ", "River", "river"],
    ...     }
    ... )
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['length', 'site=Well']
    >>> encoder.ignored_
    {'id': 'identifier'}
    >>> encoder.transform(table).shape
    (4, 2)
    """

    _State = Encoding

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        *,
        ignore: Sequence[str] | None = None,
        scale: str = "auto",
        na_values: Sequence[Any] | None = None,
        use: str = "all",
        categorical: Sequence[str] | None = None,
        dayfirst: bool | None = None,
        text: Sequence[str] | None = None,
        embedder: str | os.PathLike[str] | None = None,
        text_weight: float = 1.0,
    ) -> None:
        self.columns = columns
        self.ignore = ignore
        self.scale = scale
        self.na_values = na_values
        self.use = use
        self.categorical = categorical
        self.dayfirst = dayfirst
        self.text = text
        self.embedder = embedder
        self.text_weight = text_weight

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns, and learn how to encode them.

        `y` only shows which gaps are informative. None, NaN, "" or -1 mark a row with no label.
        """
        parameters.check(**self.get_params())
        check_pairing(X, y)
        table, marks, _ = respelled(X)
        encoding = fit_encoding(table, options_of(self), y)
        self._adopt(encoding.with_decimals(marks))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features, as an array with no gaps. Cells that may be misread bring a warning."""
        reader = reader_of(self)
        table, _, ambiguous = respelled(X, reader.encoding.decimals)
        parsed = reader.read(table)
        for warning in _warnings(reader.encoding, parsed, ambiguous):
            warnings.warn(warning, stacklevel=3)
        return reader.encoding.features(parsed.values)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Features, such as an estimator's `prototypes_`, in the table's own units.

        A category's features become shares, a date days since 1970, and a duration seconds. Rows
        that were scaled to length 1 stay so.
        """
        return reader_of(self).encoding.scale.undo(check_array(X, dtype=np.float64))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """`size` for a numeric column, `color=red` for a category, `vector[3]` for an element."""
        check_is_fitted(self, "columns_")
        return np.array(self._encoding.feature_names(), dtype=object)

    def _state(self) -> Encoding:
        return reader_of(self).encoding

    def _adopt(self, state: Any) -> None:
        self._encoding: Encoding = state
        self.n_features_in_ = state.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if state.column_names is not None:
            self.feature_names_in_ = state.column_names
        self.columns_, self.ignored_, self.medians_ = state.columns, state.ignored, state.medians
        self.categories_ = {c.name: c.values for c in state.codecs if isinstance(c, Levels)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class Reader(NamedTuple):
    """An encoding, with what the user said of one table's cells."""

    encoding: Encoding
    parsing: ParseOptions

    def read(self, X: Any) -> ParsedTable:
        return self.encoding.read(X, self.parsing)


def reader_of(encoder: TableEncoder) -> Reader:
    check_is_fitted(encoder, "medians_")
    encoding, options = encoder._encoding, options_of(encoder)
    if (named := options.text_options.embedder) and named != encoding.embedder:
        encoding = encoding.with_embedder(named)
    return Reader(encoding, options.parsing)


def options_of(encoder: TableEncoder) -> EncoderOptions:
    embedder, weight = encoder.embedder, encoder.text_weight
    if not isinstance(embedder, str | os.PathLike | None):
        raise ValueError(f"embedder must be a model's name, a folder or None, not {embedder!r}.")
    if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
        raise ValueError(f"text_weight must be a number above 0, not {weight!r}.")
    return EncoderOptions(
        _listed(encoder.columns),
        _listed(encoder.ignore),
        encoder.scale,
        ParseOptions(_listed(encoder.na_values), encoder.dayfirst),
        encoder.use,
        _listed(encoder.categorical),
        _listed(encoder.text),
        TextOptions(None if embedder is None else os.fspath(embedder), float(weight)),
    )


def _warnings(encoding: Encoding, parsed: ParsedTable, ambiguous: dict[str, str]) -> Iterator[str]:
    count = len(parsed.values)
    for name, cell in ambiguous.items():
        if names.lookup(name, encoding.columns):
            yield (
                f"Column {name!r}: the comma in {cell!r} is taken to part thousands. If it marks "
                'decimals, read the table with decimal=",".'
            )
    for codec in encoding.codecs:
        invalid = parsed.invalid.get(codec.name)
        if invalid is not None and len(words := invalid[~codec.is_bound(invalid)]):
            yield (
                f"Column {codec.name!r}: cells such as {words.iloc[0]!r} are not {codec.noun}s, "
                f"and count as gaps ({len(words):,} of {count:,})."
            )
    texts = {codec.name for codec in encoding.texts}
    for name, found in parsed.new.items():
        if name in texts:  # Any collection has a few texts with no known word.
            continue
        values = names.listed(map(repr, cells.as_text(found).unique().to_pylist()), 5)
        yield (
            f"Column {name!r} has categories that fit never saw: {values}. They count as none of "
            f"the usual ones ({len(found):,} of {count:,})."
        )


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if np.isscalar(given) else list(given)
