"""Where each column's values and features stand among those of the table."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from .codec import Codec, Spelling


class Reading(NamedTuple):
    values: np.ndarray  # one for each aspect, with NaN where a cell is missing
    odd: dict[str, pd.Series]  # by column, the cells that are neither usual nor missing
    new: dict[str, pd.Series]  # and those with a category that `fit` did not see

    @property
    def usable(self) -> np.ndarray:
        """The rows that have any value."""
        return ~np.isnan(self.values).all(axis=1)


class Layout:
    def __init__(self, codecs: Sequence[Codec]) -> None:
        aspects = [codec.aspects() for codec in codecs]
        self.aspects = [aspect for own in aspects for aspect in own]
        self.value_spans = list(zip(codecs, _spans([len(own) for own in aspects])))
        self.feature_spans = list(zip(codecs, _spans([codec.width for codec in codecs])))
        # For each feature, the aspect that it stands for.
        self.owners = np.array(
            [span.start + role.aspect for codec, span in self.value_spans for role in codec.roles()]
        )
        self._is_plain = all(type(codec).transform is Codec.transform for codec in codecs)

    def read(self, columns: list[pd.Series], spelling: Spelling) -> Reading:
        reading = Reading(np.empty((len(columns[0]), len(self.aspects)), order="F"), {}, {})
        for (codec, span), column in zip(self.value_spans, columns):
            reading.values[:, span], odd, new = codec.read(column, spelling)
            for kind, which in [(reading.odd, odd), (reading.new, new)]:
                if which is not None and which.any():
                    kind[codec.name] = column[which]
        return reading

    def transform(self, values: np.ndarray) -> np.ndarray:
        """Unscaled features, in a new array."""
        if self._is_plain:
            return np.array(values, order="C")
        features = np.empty((len(values), len(self.owners)))
        for (codec, span), (_, own) in zip(self.feature_spans, self.value_spans):
            features[:, span] = codec.transform(values[:, own])
        return features

    def inverse(self, features: np.ndarray) -> np.ndarray:
        parts = [codec.inverse(features[:, span]) for codec, span in self.feature_spans]
        return np.hstack(parts, dtype=np.float64)


def _spans(widths: list[int]) -> list[slice]:
    return [slice(*edges) for edges in pairwise(accumulate(widths, initial=0))]
