"""A column of dates: the time elapsed, and the cycles that its range and resolution support."""

from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, between, dict_of, is_flag, require
from .._tables import cells
from . import moments
from .aspect import Aspect, Kind
from .codec import Codec, Read, Role, Spelling, Wishes
from .cycle import CYCLES
from .moments import DAY
from .screening import are_serial_dates

_PERIODS = {"hour": 1, "weekday": 7, "month": 365.25}  # in days
_SERIAL_1970 = 25_569
_FEWEST_TURNS = 1.9  # With fewer, a cycle would only repeat the time elapsed.


class Date(Codec):
    """Its first value is the days since 1970. All of its features count as one number."""

    kind: ClassVar[Kind] = "date"
    noun: ClassVar = "date"

    dayfirst: Annotated[bool | None, Value(is_flag)] = None
    cycles: Annotated[dict[str, float], Value(dict_of(between(0.5, 10)))]  # with their weights

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if not wishes.everything or wishes.categorical or not _holds_dates(column, wishes.spelling):
            return None
        dayfirst = _settled_order(column, wishes)
        read = _days(column, wishes.spelling._replace(dayfirst=dayfirst), None)
        if not moments.is_mostly(read):
            return None
        days = read.values[~np.isnan(read.values)]
        if not np.ptp(days) and not wishes.insisted:
            return "constant"
        steps = {name: _steps(name, days) for name in CYCLES if _supports(name, days)}
        cycles = {name: CYCLES[name].weight(own) for name, own in steps.items()}
        return cls(name=str(column.name), dayfirst=dayfirst, cycles=cycles)

    def check(self) -> None:
        require(set(self.cycles) <= set(CYCLES), "a date has an unknown cycle")

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        read = _days(column, spelling, self.dayfirst)
        cycles = (_steps(name, read.values[:, 0]) for name in self.cycles)
        return read._replace(values=np.column_stack([read.values, *cycles]))

    def transform(self, values: np.ndarray) -> np.ndarray:
        cycles = (CYCLES[name].transform(steps) for name, steps in zip(self.cycles, values.T[1:]))
        return np.column_stack([values[:, 0], *cycles])

    def inverse(self, features: np.ndarray) -> np.ndarray:
        pairs = (features[:, at : at + 2] for at in range(1, self.width, 2))
        cycles = (CYCLES[name].inverse(pair) for name, pair in zip(self.cycles, pairs))
        return np.column_stack([features[:, 0], *cycles])

    def describe(self, value: float, digits: int = 3) -> str:
        unit: Any = "D" if digits <= 3 else "m" if digits == 4 else "s"
        return np.datetime_as_string(np.datetime64(round(value * DAY), "s"), unit).replace("T", " ")

    def aspects(self) -> list[Aspect]:
        cycles = (CYCLES[name].aspect(f"{self.name} ({name})", self.name) for name in self.cycles)
        return [*super().aspects(), *cycles]

    @property
    def width(self) -> int:
        return 1 + 2 * len(self.cycles)

    def feature_names(self) -> list[str]:
        return [
            self.name,
            *(f for name in self.cycles for f in CYCLES[name].feature_names(self.name)),
        ]

    def roles(self) -> list[Role]:
        share = (1 + len(self.cycles)) ** -0.5
        cycles = [Role(False, share * w, at) for at, w in enumerate(self.cycles.values(), 1)]
        return [Role(True, share), *(role for role in cycles for _ in range(2))]

    def summary(self) -> str:
        order = {None: [], True: ["day first"], False: ["month first"]}[self.dayfirst]
        return f"{self.name} ({', '.join(['date', *self.cycles, *order])})"


def _holds_dates(column: pd.Series, spelling: Spelling) -> bool:
    if column.dtype.kind in "Mbm":
        return column.dtype.kind == "M"
    if _serial_days(first := moments.first_cells(column), spelling) is not None:
        return True
    text, missing = moments.prepared(first, spelling)
    if not cells.matches(text, r"\d[-/.]\d+[-/.]|^\d{4}[-/]|^\d{8}\b|[a-z]{3}").any():
        return False
    either = np.fmax(moments.stamps(text, True), moments.stamps(text, False))
    return moments.is_mostly(moments.as_read(either, missing))


def _settled_order(column: pd.Series, wishes: Wishes) -> bool | None:
    """Whether the day comes first: by the user, the column, or else the table's other dates."""
    if wishes.spelling.dayfirst is not None or moments.iso_stamps(column) is not None:
        return wishes.spelling.dayfirst
    orders, unsure = moments.day_orders(moments.prepared(column, wishes.spelling)[0])
    if len(orders) > 1:
        raise ValueError(
            f"Column {column.name!r} has dates with the day first and dates with the month first. "
            f"Write them one way, or leave the column out. Or take those of one order: {_SAY_WHICH}"
        )
    if unsure and not orders:
        for _, other in wishes.table.items():
            if _holds_dates(other, wishes.spelling):
                orders |= moments.day_orders(moments.prepared(other, wishes.spelling)[0])[0]
    return orders.pop() if len(orders) == 1 else None


_SAY_WHICH = "give --dates day-first or month-first (in Python, dayfirst=True or False)."


def _days(column: pd.Series, spelling: Spelling, usual: bool | None) -> Read:
    """The `usual` order of day and month gives way to the user's word, and to the cells' own."""
    if (serial := _serial_days(column, spelling)) is not None:
        return serial
    if not spelling.na_values and (seconds := moments.iso_stamps(column)) is not None:
        return Read(seconds[:, None] / DAY)
    text, missing = moments.prepared(column, spelling)
    if (dayfirst := spelling.dayfirst) is None:
        orders, unsure = moments.day_orders(text)
        dayfirst = orders.pop() if len(orders) == 1 else usual
        if dayfirst is None and unsure:
            raise ValueError(
                f"Column {column.name!r}: in {unsure!r}, the day or the month may come first, and "
                f"no other date settles it. To say which, {_SAY_WHICH}"
            )
    return moments.as_read(moments.stamps(text, bool(dayfirst)) / DAY, missing)


def _serial_days(column: pd.Series, spelling: Spelling) -> Read | None:
    if (
        column.dtype.kind == "M"
        or np.isnan(cells.numbers(moments.first_cells(column)).values).all()
    ):
        return None
    values, odd = cells.numbers(column, spelling.na_values)
    is_serial = are_serial_dates(str(column.name), values[~np.isnan(values)])
    return Read(values[:, None] - _SERIAL_1970, odd) if is_serial else None


def _steps(cycle: str, days: np.ndarray) -> np.ndarray:
    if cycle == "hour":
        return (days * DAY).round() % DAY / 3_600
    if cycle == "weekday":
        return (days + 3) % 7  # 1970 began on a Thursday.
    day = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
    month = day.astype("datetime64[M]")
    within = (day - month) / np.timedelta64(31, "D")
    return np.where(np.isnan(days), np.nan, month.astype(np.int64) % 12 + within)


def _supports(cycle: str, days: np.ndarray) -> bool:
    if np.ptp(days) < _FEWEST_TURNS * _PERIODS[cycle]:
        return False
    # Monthly dates fall on every weekday, but say nothing of the week.
    is_monthly = cycle == "weekday" and np.median(np.diff(np.unique(np.floor(days)))) >= 28
    return len(np.unique(np.floor(_steps(cycle, days)))) > 2 and not is_monthly
