"""A text column that is asked for by name among numbers: every value, with no weight."""

from typing import Self

import numpy as np
import pandas as pd

from .._tables import limits
from .codec import Read, Spelling, Wishes
from .levels import Levels, spellings_of


class OneHot(Levels):
    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self:
        values = sorted(set(_lowered(column, wishes.spelling)[1]) - {""})
        if len(values) > limits.CATEGORIES:
            raise ValueError(
                f"Column {column.name!r} is not numeric and has {len(values):,} different values; "
                f"one-hot encoding is limited to {limits.CATEGORIES:,}."
            )
        return cls(name=str(column.name), values=values)

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        which, keys = _lowered(column, spelling)
        values = np.where([not key for key in keys], np.nan, self.places(keys, self.values))[which]
        return Read(values[:, None], new=values == len(self.values))


def _lowered(column: pd.Series, spelling: Spelling) -> tuple[np.ndarray, list[str]]:
    which, spellings = spellings_of(column, spelling)
    return which, [cell.strip().lower() for cell in spellings]
