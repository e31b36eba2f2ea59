"""A column of times of day."""

from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, between
from . import moments
from .aspect import Aspect
from .codec import Codec, Read, Role, Spelling, Wishes
from .cycle import HOUR

_LATEST_DURATION = 6  # Cells such as 0:45:10 that all lie below this hour are lengths of time.


class Clock(Codec):
    noun: ClassVar = "time"

    weight: Annotated[float, Value(between(0.5, 10))]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if not wishes.everything or wishes.categorical or column.dtype.kind in "biufm":
            return None
        if not moments.is_mostly(_hours(moments.first_cells(column), wishes.spelling)):
            return None
        hours = _hours(column, wishes.spelling).values[:, 0]
        if not _LATEST_DURATION < np.nanmax(hours) <= 24:
            return None
        if np.nanmin(hours) == np.nanmax(hours) and not wishes.insisted:
            return "constant"
        return cls(name=str(column.name), weight=HOUR.weight(hours))

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        read = _hours(column, spelling)
        return read._replace(values=read.values % 24)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return HOUR.transform(values[:, 0])

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return HOUR.inverse(features)[:, None]

    def describe(self, value: float, digits: int = 3) -> str:
        return HOUR.describe(value)

    def aspects(self) -> list[Aspect]:
        return [HOUR.aspect(self.name, self.name)]

    @property
    def width(self) -> int:
        return 2

    def feature_names(self) -> list[str]:
        return HOUR.feature_names(self.name)

    def roles(self) -> list[Role]:
        return [Role(False, self.weight)] * 2

    def summary(self) -> str:
        return f"{self.name} (time of day)"


def _hours(column: pd.Series, spelling: Spelling) -> Read:
    text, missing = moments.prepared(column, spelling)
    return moments.as_read(moments.clocks(text) / 3_600, missing)
