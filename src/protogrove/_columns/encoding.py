"""A table's way to features: what a fitted `TableEncoder` knows."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pandas as pd

from .._core.fields import Floats, Labels, Length, Value, dict_of, is_text, require
from .._core.records import Inner, Record, Several
from .._tables import names
from .baseline import Baseline
from .codec import Codec, Spelling
from .frames import as_frame, has_names, numbered
from .gaps import fill
from .kinds import KINDS
from .layout import Layout, Reading
from .scale import Scale
from .text.free_text import FreeText
from .text.sentences import Sentences


class Encoding(Record):
    n_columns: Annotated[int, Length("columns")]  # of the table that it was fitted to
    column_names: Annotated[np.ndarray | None, Labels("columns")] = None
    ignored: Annotated[dict[str, str], Value(dict_of(is_text))]
    codecs: Annotated[list[Codec], Several(KINDS)]
    medians: Annotated[np.ndarray, Floats("features")]
    scale: Annotated[Scale, Inner(Scale)]
    # Where gaps are unknown, and not the median: what they are filled from.
    centers: Annotated[np.ndarray | None, Floats("centers", "features")] = None
    fences: Annotated[np.ndarray | None, Floats("aspects", 2)] = None  # beyond which a cell is wild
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
        for by_aspect in (self.fences, self.baseline.marks if self.baseline else None):
            fit = by_aspect is None or len(by_aspect) == len(self.layout.aspects)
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
    def layout(self) -> Layout:
        return Layout(self.codecs)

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

    def read(self, X: Any, spelling: Spelling) -> Reading:
        """Of a table whose numbers have decimal points."""
        return self.layout.read(self.matched(X), spelling)

    def features(self, values: np.ndarray) -> np.ndarray:
        """What a model takes: scaled, and with no gaps."""
        features = self.layout.transform(values)
        if self.centers is None:
            np.copyto(features, self.medians, where=np.isnan(features))
            return self.scale.apply(features)
        return fill(self.scale.apply(features), self.centers)

    def values(self, features: np.ndarray) -> np.ndarray:
        """What points such as prototypes stand for, aspect by aspect."""
        return self.layout.inverse(self.scale.undo(features))

    def wild(self, values: np.ndarray) -> np.ndarray:
        """Which values lie far beyond all others that `fit` saw."""
        low, high = (-np.inf, np.inf) if self.fences is None else self.fences.T
        return (values < low) | (values > high)

    def matched(self, X: Any) -> list[pd.Series]:
        """The columns in use, found by name where both tables have names, and else by place."""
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
