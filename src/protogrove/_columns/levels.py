"""What the codecs for categories share: a feature of 0 and 1 for each level."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from .._core.fields import Value, is_texts, require
from .._tables import cells
from .aspect import Aspect, Kind
from .codec import Codec, Role, Spelling

OTHER, EMPTY = "(other)", "(empty)"


class Levels(Codec):
    """A cell's value is its place in `values`. The place after the last stands for any other."""

    kind: ClassVar[Kind] = "category"
    noun: ClassVar = "category"

    values: Annotated[list[str], Value(is_texts)]

    def check(self) -> None:
        require(len(set(self.values)) == len(self.values), "a category is listed twice")

    @property
    def levels(self) -> list[str]:
        return [*(value or EMPTY for value in self.values), OTHER]

    @property
    def width(self) -> int:
        return len(self.values)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), np.nan, values == np.arange(self.width))

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features.argmax(axis=1)[:, None]

    def describe(self, value: float, digits: int = 3) -> str:
        return self.levels[int(value)]

    def aspects(self) -> list[Aspect]:
        return [super().aspects()[0]._replace(levels=self.levels)]

    def feature_names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[: self.width]]

    def roles(self) -> list[Role]:
        return [Role(measured=False)] * self.width  # Scaling would blow up rare categories.

    def summary(self) -> str:
        return f"{self.name} ({len(self.values):,} values)"

    def places(self, keys: Sequence[str], known: Sequence[str]) -> np.ndarray:
        found = pd.Index(known, dtype=object).get_indexer(pd.Index(keys, dtype=object))
        return np.where(found < 0, len(self.values), found).astype(float)


def spellings_of(column: pd.Series, spelling: Spelling) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the column's different spellings, where "" is any missing cell."""
    encoded = cells.as_text(column).dictionary_encode()
    missing = cells.is_missing(encoded.dictionary, spelling.na_values, cells.MISSING - {"none"})
    spellings = ["" if gap else cell for cell, gap in zip(encoded.dictionary.to_pylist(), missing)]
    return encoded.indices.to_numpy(), spellings
