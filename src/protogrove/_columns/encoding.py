"""What a fitted `TableEncoder` knows, and how that is learned from a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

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
    is_text,
    require,
)
from .._rows.sampling import subset
from .._tables import names
from .codec import Codec, FeatureLayout, ParsedTable, ParseOptions, Variable
from .frames import as_frame, has_names, numbered
from .gaps import centers_for, fill
from .scaling import Scale, ScalePlan, fences_for, fit_scale, known, transforms_for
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
        if variable.kind == "category":
            position = np.column_stack([column[:, None] == edges, np.ones(len(column))]).argmax(
                axis=1
            )
        else:
            position = np.searchsorted(edges, column)
        own[:] = np.bincount(np.where(np.isnan(column), BINS, position), minlength=BINS + 1)
    return counts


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
    # Where gaps are unknown, and not the median: what they are filled from.
    centers: Annotated[np.ndarray | None, Floats("centers", "features")] = None
    fences: Annotated[np.ndarray | None, Floats("variables", 2)] = (
        None  # beyond which a cell is an outlier
    )
    baseline: Annotated[Baseline | None, Inner(Baseline)] = None
    # The decimal mark of each column whose numbers were text that showed it.
    decimals: Annotated[dict[str, str] | None, Value(dict_of(is_text))] = None
    # The encoder's parameter at the time. Another one says that the sentence model has moved.
    embedder: Annotated[str | None, Value(is_text)] = None

    def check(self) -> None:
        widths = [codec.width for codec in self.codecs]
        require(
            all(widths) and sum(widths) == self.width and len(set(self.columns)) == len(widths),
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
        return "given the column's median" if self.centers is None else "filled from similar rows"

    @cached_property
    def layout(self) -> FeatureLayout:
        return FeatureLayout(self.codecs)

    def feature_names(self) -> list[str]:
        return [name for codec in self.codecs for name in codec.feature_names()]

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
        if self.centers is None:
            np.copyto(features, self.medians, where=np.isnan(features))
            return self.scale.apply(features)
        return fill(self.scale.apply(features), self.centers)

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


def fit_encoding(X: Any, options: EncoderOptions) -> Encoding:
    """For a table whose numbers have decimal points."""
    frame = as_frame(X)
    codecs, ignored = choose(frame, options)
    layout = FeatureLayout(codecs)
    if options.text or options.use == "all":  # Features take many times the room of the cells.
        size = max(_CELLS // len(layout.feature_variables), _FEWEST_ROWS)
        frame = frame.iloc[subset(len(frame), size, np.random.default_rng(0))]
    parsed = layout.read([frame[codec.name] for codec in codecs], options.parsing)
    values = parsed.values[parsed.usable] if parsed.usable.any() else parsed.values
    fences = np.array(
        [
            fences_for(known(column) if variable.kind in _MEASURES else column[:0])
            for variable, column in zip(layout.variables, values.T)
        ]
    )
    features = layout.transform(values)
    gaps = np.isnan(features)
    medians = np.array([np.median(own) if len(own := known(x)) else 0.0 for x in features.T])
    plan = ScalePlan.of(layout.feature_spans, options.scale)
    # An outlier keeps its value, but has no say in the scale.
    outlier = ((values < fences[:, 0]) | (values > fences[:, 1]))[:, layout.feature_variables]
    features[outlier] = np.nan
    bends = transforms_for(features, plan) if options.scale == "auto" else None
    if options.use == "all":
        # A column that is mostly unknown counts for less.
        plan = plan._replace(weight=plan.weight * np.clip(2 - 2 * gaps.mean(axis=0), 0.01, 1))
        gaps &= gaps.all(axis=0)
    np.copyto(features, medians, where=gaps)
    scale = fit_scale(features.copy(), plan, options.scale, bends)
    return Encoding(
        n_columns=frame.shape[1],
        column_names=np.array(frame.columns, dtype=object) if has_names(X) else None,
        ignored=ignored,
        codecs=codecs,
        medians=medians,
        scale=scale,
        centers=centers_for(scale.apply(features)) if options.use == "all" else None,
        fences=fences,
        baseline=Baseline.of(values, layout.variables),
        embedder=options.text_options.embedder,
    )
