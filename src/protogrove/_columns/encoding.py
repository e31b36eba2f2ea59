"""What a fitted `TableEncoder` knows, and how that is learned from a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self, cast

import numpy as np
import pandas as pd

from .._core.records import (
    Floats,
    Inner,
    Integers,
    Labels,
    Length,
    Record,
    Several,
    Value,
    dict_of,
    is_flag,
    is_text,
    is_texts,
    require,
)
from .._rows.labels import is_labelled
from .._rows.sampling import subset
from .._tables import names
from .categorical import EMPTY, Category
from .codec import Codec, ColumnOptions, FeatureLayout, ParsedTable, ParseOptions, Variable
from .frames import as_frame, has_names, numbered
from .gaps import centers_for, fill, informative
from .numeric import Number
from .scaling import Scale, ScalePlan, fences_for, fit_scale, known, to_unit_length, transforms_for
from .selection import KINDS, EncoderOptions, choose
from .text.sentences import Sentences
from .text.words import FreeText

_EDGE_QUANTILES = np.array([0.02, *np.linspace(0.1, 0.9, 9), 0.98])
BINS = len(_EDGE_QUANTILES) + 1  # After these comes one for the gaps.

_MEASURES = ("number", "date", "duration")
_CELLS, _FEWEST_ROWS = 2**22, 1_000


class Baseline(Record):
    # The edges between the bins or, for a category, its commonest levels, with a bin for the rest.
    edges: Annotated[np.ndarray, Floats("variables", len(_EDGE_QUANTILES), key="marks")]
    counts: Annotated[np.ndarray, Integers("variables", BINS + 1)]

    @classmethod
    def of(cls, values: np.ndarray, variables: Sequence[Variable]) -> Self:
        edges = np.array(
            [_edges(x[~np.isnan(x)], variable) for x, variable in zip(values.T, variables)]
        )
        return cls(edges=edges, counts=binned(values, variables, edges))


def binned(values: np.ndarray, variables: Sequence[Variable], all_edges: np.ndarray) -> np.ndarray:
    """For each variable, the rows in each bin."""
    counts = np.empty((len(variables), BINS + 1), np.intp)
    for own, column, variable, edges in zip(counts, values.T, variables, all_edges):
        own[:] = np.bincount(_bins(column, variable, edges) % (BINS + 1), minlength=BINS + 1)
    return counts


def _bins(column: np.ndarray, variable: Variable, edges: np.ndarray) -> np.ndarray:
    """Each value's bin, and -1 for a gap."""
    if variable.kind == "category":
        found = np.column_stack([column[:, None] == edges, np.ones(len(column))]).argmax(axis=1)
    else:
        found = np.searchsorted(edges, column)
    return np.where(np.isnan(column), -1, found)


def _edges(known: np.ndarray, variable: Variable) -> np.ndarray:
    if variable.kind == "category":
        usual = known[known < len(variable.levels) - 1]  # The last level stands for all others.
        counts = np.bincount(usual.astype(np.intp), minlength=len(_EDGE_QUANTILES))
        return np.argsort(-counts, kind="stable")[: len(_EDGE_QUANTILES)]
    return (
        np.sort(known)[(_EDGE_QUANTILES * len(known)).astype(np.intp)]
        if len(known)
        else 0 * _EDGE_QUANTILES
    )


class Encoding(Record):
    n_columns: Annotated[int, Length("columns")]  # of the table that it was fitted to
    column_names: Annotated[np.ndarray | None, Labels("columns")] = None
    ignored: Annotated[dict[str, str], Value(dict_of(is_text))]
    codecs: Annotated[list[Codec], Several(KINDS)]
    medians: Annotated[np.ndarray, Floats("features")]
    scale: Annotated[Scale, Inner(Scale)]
    centers: Annotated[np.ndarray, Floats("centers", "features")]  # that gaps are filled from
    unit_rows: Annotated[bool, Value(is_flag)] = False  # whether filled rows get length 1
    # The columns whose gaps are informative: they take the median, and have a missing indicator.
    indicated: Annotated[list[str] | None, Value(is_texts)] = None
    # Beyond these, a cell is an outlier.
    fences: Annotated[np.ndarray | None, Floats("variables", 2)] = None
    baseline: Annotated[Baseline | None, Inner(Baseline)] = None
    # The decimal mark of each column whose numbers were text that showed it.
    decimals: Annotated[dict[str, str] | None, Value(dict_of(is_text))] = None
    # The encoder's parameter at the time. Another one says that the sentence model has moved.
    embedder: Annotated[str | None, Value(is_text)] = None

    def check(self) -> None:
        widths = [codec.width for codec in self.codecs]
        require(
            all(widths)
            and sum(widths) + len(self._indicated) == self.width
            and len(set(self.columns)) == len(widths)
            and len(self._indicated) == len(self.indicated or ()),
            "the encoder's columns do not make up its features",
        )
        for by_variable in (self.fences, self.baseline.edges if self.baseline else None):
            fit = by_variable is None or len(by_variable) == len(self.layout.variables)
            require(fit, "what the encoder knows of its values does not fit its columns")

    @property
    def columns(self) -> list[str]:
        return [codec.name for codec in self.codecs]

    @property
    def texts(self) -> list[FreeText]:
        return [codec for codec in self.codecs if isinstance(codec, FreeText)]

    @property
    def width(self) -> int:
        return len(self.medians)

    @property
    def gap_rule(self) -> str:
        return "filled from similar rows" if len(self.centers) > 1 else "given a typical value"

    @property
    def fill_values(self) -> dict[str, list[float]]:
        """By column, the numbers that `fit` found to stand for a missing value."""
        numbers = (codec for codec in self.codecs if isinstance(codec, Number))
        return {codec.name: codec.fill_values for codec in numbers if codec.fill_values}

    @cached_property
    def layout(self) -> FeatureLayout:
        return FeatureLayout(self.codecs, self._indicated)

    @property
    def _indicated(self) -> list[str]:
        return [name for name in self.columns if name in (self.indicated or ())]

    def feature_names(self) -> list[str]:
        own = [name for codec in self.codecs for name in codec.feature_names()]
        return own + [f"{name}={EMPTY}" for name in self._indicated]

    def with_decimals(self, marks: dict[str, str]) -> "Encoding":
        numbers = {codec.name for codec in self.codecs if codec.kind == "number"}
        return replace(self, decimals={n: m for n, m in marks.items() if n in numbers} or None)

    def with_embedder(self, named: str) -> "Encoding":
        """With its sentence model from where the user now says that it is."""
        if not any(isinstance(codec, Sentences) for codec in self.codecs):
            raise ValueError("The model was fitted with no embedder, so it can use none.")
        codecs = [c.moved_to(named) if isinstance(c, Sentences) else c for c in self.codecs]
        return replace(self, codecs=codecs, embedder=named)

    def read(self, X: Any, parsing: ParseOptions) -> ParsedTable:
        """Of a table whose numbers have decimal points."""
        return self.layout.read(self.matched(X), parsing)

    def features(self, values: np.ndarray) -> np.ndarray:
        """What a model takes: scaled, and with no gaps."""
        features = self.layout.transform(values)
        _fill_indicated(features, self.medians, self.layout, self._indicated)
        features = fill(self.scale.apply(features), self.centers)
        if self.unit_rows:
            to_unit_length(features)
        return features

    def values(self, features: np.ndarray) -> np.ndarray:
        """What points such as prototypes stand for, variable by variable."""
        return self.layout.inverse(self.scale.undo(features))

    def outliers(self, values: np.ndarray) -> np.ndarray:
        """Which values lie far beyond all others that `fit` saw."""
        low, high = (-np.inf, np.inf) if self.fences is None else self.fences.T
        return (values < low) | (values > high)

    def matched(self, X: Any) -> list[pd.Series]:
        """The columns in use, found by name where both tables have names, and else by position."""
        frame = as_frame(X)
        if not has_names(X) or self.column_names is None:
            if frame.shape[1] != self.n_columns:
                raise ValueError(
                    f"X has {frame.shape[1]} features, but TableEncoder is expecting "
                    f"{self.n_columns} features as input."
                )
            titles = numbered(self.n_columns) if self.column_names is None else self.column_names
            frame = frame.set_axis(titles, axis=1)
        return [frame[name] for name in self.names_in(list(frame.columns))]

    def column_of(self, codec: Codec, X: Any) -> pd.Series:
        """One of `matched`."""
        name = names.lookup(codec.name, list(X.columns)) if self.column_names is not None else None
        return X[name] if name else self.matched(X)[self.codecs.index(codec)]

    def names_in(self, present: list[str]) -> list[str]:
        """The columns in use, as a table with those names spells them."""
        known = set(present)
        found = [name if name in known else names.lookup(name, present) for name in self.columns]
        if absent := [repr(name) for name, match in zip(self.columns, found) if match is None]:
            raise ValueError(
                f"The table lacks columns that the model needs: {names.listed(absent)}."
            )
        return [name for name in found if name is not None]


def fit_encoding(X: Any, options: EncoderOptions, y: Any = None) -> Encoding:
    """For a table whose numbers have decimal points. `y` may have unlabelled rows."""
    whole = as_frame(X)
    codecs, ignored = choose(whole, options)
    if options.as_given:
        codecs = [Number(name=c.name) if isinstance(c, Number) else c for c in codecs]
    # Features take many times the room of the cells.
    size = max(_CELLS // sum(codec.width for codec in codecs), _FEWEST_ROWS)
    rows = subset(len(whole), size, np.random.default_rng(0))
    frame, labels = whole.iloc[rows], _label_codes(y, len(whole))[rows]
    values, labels = _usable_values(frame, codecs, options, labels)
    indicated = [] if options.as_given else _informative_columns(values, codecs, labels)
    if categories := [c for c in codecs if isinstance(c, Category) and c.name in indicated]:
        again = ColumnOptions(
            whole, options.parsing, required=True, categorical=True, blank_is_value=True
        )
        refitted = {c.name: cast(Codec, c.fit(whole[c.name], again)) for c in categories}
        codecs = [refitted.get(codec.name, codec) for codec in codecs]
        indicated = [name for name in indicated if name not in refitted]
        values = _usable_values(frame, codecs, options, np.empty((len(frame), 0)))[0]
    layout = FeatureLayout(codecs, indicated)
    fences = np.array(
        [
            fences_for(known(column) if variable.kind in _MEASURES else column[:0])
            for variable, column in zip(layout.variables, values.T)
        ]
    )
    features = layout.transform(values)
    medians = np.array([np.median(own) if len(own := known(x)) else 0.0 for x in features.T])
    plan = ScalePlan.of(layout, options.scale)
    # A column that is mostly unknown counts for less.
    unknown = np.isnan(features).mean(axis=0)
    plan = plan._replace(weight=plan.weight * np.clip(2 - 2 * unknown, 0.01, 1))
    # An outlier keeps its value, but has no say in the scale.
    outlier = ((values < fences[:, 0]) | (values > fences[:, 1]))[:, layout.feature_variables]
    features[outlier] = np.nan
    np.copyto(features, medians, where=np.isnan(features).all(axis=0))
    transforms = transforms_for(features, plan) if options.scale == "auto" else None
    scale = fit_scale(features.copy(), plan, options.scale, transforms)
    _fill_indicated(features, medians, layout, indicated)
    return Encoding(
        n_columns=frame.shape[1],
        column_names=np.array(frame.columns, dtype=object) if has_names(X) else None,
        ignored=ignored,
        codecs=codecs,
        medians=medians,
        scale=scale,
        centers=centers_for(scale.apply(features)),
        unit_rows=scale.unit_rows,
        indicated=indicated or None,
        fences=fences,
        baseline=Baseline.of(values, layout.variables),
        embedder=options.text_options.embedder,
    )


def _usable_values(
    frame: pd.DataFrame, codecs: list[Codec], options: EncoderOptions, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The values and labels of the rows that have any value."""
    parsed = FeatureLayout(codecs).read([frame[codec.name] for codec in codecs], options.parsing)
    usable = parsed.usable | ~parsed.usable.any()
    return parsed.values[usable], labels[usable]


def _label_codes(y: Any, n_rows: int) -> np.ndarray:
    """A column of class numbers for each target, with -1 for none. Measurements are binned."""
    if y is None or len(targets := pd.DataFrame(np.asarray(y, object))) != n_rows:
        return np.empty((n_rows, 0), np.intp)
    codes = []
    for _, target in targets.infer_objects().items():
        marker = None if set(target.dropna().unique()) == {-1, 1} else -1
        target = target.where(is_labelled(target.to_numpy(), marker))
        if target.dtype.kind == "f" and (target % 1 > 0).any():
            target = target.rank(pct=True).round(1)
        codes.append(pd.factorize(target)[0])
    return np.column_stack(codes)


def _informative_columns(values: np.ndarray, codecs: list[Codec], labels: np.ndarray) -> list[str]:
    """The columns whose gaps go with the labels, or with the values of other columns."""
    layout = FeatureLayout(codecs)
    gaps = {
        codec.name: own
        for codec, span in layout.value_spans
        if (own := np.isnan(values[:, span]).all(axis=1)).any() and not own.all()
    }
    if not gaps:
        return []
    pairs = zip(values.T, layout.variables)
    bins = np.column_stack([_bins(x, own, _edges(known(x), own)) for x, own in pairs])
    found = informative(np.column_stack(list(gaps.values())), bins, labels)
    return [name for name, is_informative in zip(gaps, found) if is_informative]


def _fill_indicated(
    features: np.ndarray, medians: np.ndarray, layout: FeatureLayout, indicated: list[str]
) -> None:
    """A value that does not apply is the same in all such rows."""
    for codec, span in layout.feature_spans:
        if codec.name in indicated:
            np.copyto(features[:, span], medians[span], where=np.isnan(features[:, span]))
