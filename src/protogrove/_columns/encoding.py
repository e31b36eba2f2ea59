"""A table's way to features: what a fitted `TableEncoder` knows."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.fields import Floats, Labels, Length, Value, dict_of, is_text, require
from .._core.records import Inner, Record, Several
from .._tables import names
from .codec import Codec
from .frames import as_frame, has_names, numbered
from .kinds import KINDS
from .scale import Scale


class Reading(NamedTuple):
    values: np.ndarray  # in the table's units, with NaN where a cell is missing
    odd: dict[str, pd.Series]  # by column, the cells that are neither usual nor missing

    @property
    def usable(self) -> np.ndarray:
        """The rows that have any value."""
        return ~np.isnan(self.values).all(axis=1)


class Encoding(Record):
    n_columns: Annotated[int, Length("columns")]  # of the table that it was fitted to
    column_names: Annotated[np.ndarray | None, Labels("columns")] = None
    ignored: Annotated[dict[str, str], Value(dict_of(is_text))]
    codecs: Annotated[list[Codec], Several(KINDS)]
    medians: Annotated[np.ndarray, Floats("features")]
    scale: Annotated[Scale, Inner(Scale)]

    def check(self) -> None:
        widths = [codec.width for codec in self.codecs]
        require(
            all(widths) and sum(widths) == self.width and len(set(self.columns)) == len(widths),
            "the encoder's columns do not make up its features",
        )

    @property
    def columns(self) -> list[str]:
        return [codec.name for codec in self.codecs]

    @property
    def width(self) -> int:
        return len(self.medians)

    @cached_property
    def spans(self) -> list[tuple[Codec, slice]]:
        return spans_of(self.codecs)

    def feature_names(self) -> list[str]:
        return [name for codec in self.codecs for name in codec.feature_names()]

    def read(self, X: Any, na_values: Sequence[Any] = ()) -> Reading:
        """Of a table whose numbers have decimal points."""
        return read(self.codecs, self.matched(X), na_values)

    def features(self, values: np.ndarray) -> np.ndarray:
        """What a model takes: scaled, and with no gaps."""
        return self.scale.apply(filled(values, self.medians))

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

    def names_in(self, present: list[str]) -> list[str]:
        """The columns in use, as a table with those names spells them."""
        known = set(present)
        found = [name if name in known else names.lookup(name, present) for name in self.columns]
        if absent := [repr(name) for name, match in zip(self.columns, found) if match is None]:
            raise ValueError(
                f"The table lacks columns that the model needs: {names.listed(absent)}."
            )
        return [name for name in found if name is not None]


def spans_of(codecs: list[Codec]) -> list[tuple[Codec, slice]]:
    """Where each column's features stand."""
    edges = pairwise(accumulate((codec.width for codec in codecs), initial=0))
    return [(codec, slice(*span)) for codec, span in zip(codecs, edges)]


def read(codecs: list[Codec], columns: list[pd.Series], na_values: Sequence[Any]) -> Reading:
    spans, odd = spans_of(codecs), {}
    values = np.empty((len(columns[0]), spans[-1][1].stop), order="F")
    for (codec, span), column in zip(spans, columns):
        values[:, span], is_odd = codec.read(column, na_values)
        if is_odd is not None and is_odd.any():
            odd[codec.name] = column[is_odd]
    return Reading(values, odd)


def filled(features: np.ndarray, medians: np.ndarray) -> np.ndarray:
    copy = np.array(features, order="C")
    np.copyto(copy, medians, where=np.isnan(copy))
    return copy
