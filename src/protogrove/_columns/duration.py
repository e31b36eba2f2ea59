"""A column of lengths of time, as seconds."""

from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, is_flag
from .._core.wording import number
from .._tables import cells
from . import moments
from .aspect import Kind
from .codec import Codec, Read, Spelling, Wishes

_UNITS = {"days": moments.DAY, "h": 3_600, "min": 60}


class Duration(Codec):
    kind: ClassVar[Kind] = "duration"
    noun: ClassVar = "duration"

    # Cells such as 45:10 may be hours or minutes, so they are told of as they were written.
    two_parts: Annotated[bool, Value(is_flag)] = False

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if not wishes.everything or wishes.categorical or column.dtype.kind in "biuf":
            return None
        text = cells.as_text(first := moments.first_cells(column))
        # "5 m" is as likely a length.
        if cells.matches(text, r"^[\d.]+ ?m$").all() or not moments.is_mostly(
            _seconds(first, wishes.spelling)
        ):
            return None
        seconds = _seconds(column, wishes.spelling).values
        if np.nanmin(seconds) == np.nanmax(seconds) and not wishes.insisted:
            return "constant"
        return cls(name=str(column.name), two_parts=bool(cells.matches(text, r"^\d+:\d\d$").all()))

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        return _seconds(column, spelling)

    def describe(self, value: float, digits: int = 3) -> str:
        if self.two_parts:
            return "{}:{:02}".format(*divmod(round(value / 60), 60))
        unit = next((unit for unit, size in _UNITS.items() if abs(value) >= 2 * size), "s")
        return f"{number(value / _UNITS.get(unit, 1), digits)} {unit}"

    def summary(self) -> str:
        return f"{self.name} (duration)"


def _seconds(column: pd.Series, spelling: Spelling) -> Read:
    if column.dtype.kind == "m":
        return Read(column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)[:, None])
    text, missing = moments.prepared(column, spelling)
    return moments.as_read(moments.spans(text), missing)
