"""Columns of dates, times of day and durations."""

from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from .._core.errors import Message, Option, OptionError
from .._core.records import Value, between, dict_of, is_flag, require
from .._core.wording import number
from .._tables import cells
from . import time_parsing
from .codec import (
    Codec,
    ColumnOptions,
    FeatureSpec,
    ParsedColumn,
    ParseOptions,
    Variable,
    VariableKind,
)
from .identifiers import are_serial_dates, holds_serial_dates
from .time_parsing import DAY

_PERIODS = {"hour": 1, "weekday": 7, "month": 365.25}  # in days
_SERIAL_1970 = 25_569
_FEWEST_PERIODS = 1.9  # With fewer, a cycle would only repeat the time elapsed.

_SAY_WHICH = Message("give ", Option("dayfirst", True), " or ", Option("dayfirst", False), ".")

_LATEST_DURATION = 6  # Cells such as 0:45:10 that all lie below this hour are lengths of time.

_DURATION_UNITS = {"days": time_parsing.DAY, "h": 3_600, "min": 60}


class Cycle(NamedTuple):
    name: str
    levels: list[str]  # Its values count these steps.

    def transform(self, steps: np.ndarray) -> np.ndarray:
        angle = 2 * np.pi * steps / len(self.levels)
        return np.column_stack([np.sin(angle), np.cos(angle)])

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return np.arctan2(*features.T) / (2 * np.pi) * len(self.levels) % len(self.levels)

    def weight(self, steps: np.ndarray) -> float:
        """For a variance of 1, also where the values keep to one arc."""
        return float(max(np.nanvar(self.transform(steps), axis=0).sum(), 0.01) ** -0.5)

    def describe(self, value: float, digits: int = 3) -> str:
        if self.name != "hour":
            return self.levels[int(value) % len(self.levels)]
        return "{:02}:{:02}".format(*divmod(int(value * 60 + 1e-6) % 1_440, 60))

    def variable(self, name: str, column: str) -> Variable:
        return Variable(name, column, "cycle", self.describe, self.levels)

    def feature_names(self, column: str) -> list[str]:
        return [f"{column}[{self.name} {part}]" for part in ("sin", "cos")]


HOUR = Cycle("hour", [f"{hour:02}:00" for hour in range(24)])
WEEKDAY = Cycle(
    "weekday", ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
)
MONTH = Cycle(
    "month",
    [
        *("January", "February", "March", "April", "May", "June", "July", "August"),
        *("September", "October", "November", "December"),
    ],
)
CYCLES = {cycle.name: cycle for cycle in (HOUR, WEEKDAY, MONTH)}


class Date(Codec):
    """Its first value is the days since 1970. All of its features count as one number."""

    kind: ClassVar[VariableKind] = "date"
    noun: ClassVar = "date"

    dayfirst: Annotated[bool | None, Value(is_flag)] = None
    cycles: Annotated[dict[str, float], Value(dict_of(between(0.5, 10)))]  # with their weights

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if (
            not options.all_kinds
            or options.categorical
            or not _holds_dates(column, options.parsing)
        ):
            return None
        dayfirst = _settled_order(column, options)
        read = _days(column, options.parsing._replace(dayfirst=dayfirst), None)
        if not time_parsing.is_mostly(read):
            return None
        days = read.values[~np.isnan(read.values)]
        if not np.ptp(days) and not options.required:
            return "constant"
        steps = {name: _steps(name, days) for name in CYCLES if _supports(name, days)}
        cycles = {name: CYCLES[name].weight(own) for name, own in steps.items()}
        return cls(name=str(column.name), dayfirst=dayfirst, cycles=cycles)

    def check(self) -> None:
        require(set(self.cycles) <= set(CYCLES), "a date has an unknown cycle")

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        read = _days(column, parsing, self.dayfirst)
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

    def variables(self) -> list[Variable]:
        cycles = (CYCLES[name].variable(f"{self.name} ({name})", self.name) for name in self.cycles)
        return [*super().variables(), *cycles]

    @property
    def width(self) -> int:
        return 1 + 2 * len(self.cycles)

    def feature_names(self) -> list[str]:
        return [
            self.name,
            *(f for name in self.cycles for f in CYCLES[name].feature_names(self.name)),
        ]

    def feature_specs(self) -> list[FeatureSpec]:
        share = (1 + len(self.cycles)) ** -0.5
        cycles = [FeatureSpec(False, share * w, at) for at, w in enumerate(self.cycles.values(), 1)]
        return [FeatureSpec(True, share), *(spec for spec in cycles for _ in range(2))]

    def summary(self) -> str:
        order = {None: [], True: ["day first"], False: ["month first"]}[self.dayfirst]
        return f"{self.name} ({', '.join(['date', *self.cycles, *order])})"


def _holds_dates(column: pd.Series, parsing: ParseOptions) -> bool:
    if column.dtype.kind in "Mbm":
        return column.dtype.kind == "M"
    if _serial_days(first := time_parsing.first_cells(column), parsing) is not None:
        values = cells.numbers(column, parsing.na_values).values
        return holds_serial_dates(str(column.name), values[~np.isnan(values)])
    text, missing = time_parsing.prepared(first, parsing)
    if not cells.matches(text, r"\d[-/.]\d+[-/.]|^\d{4}[-/]|^\d{8}\b|[a-z]{3}").any():
        return False
    either = np.fmax(time_parsing.stamps(text, True), time_parsing.stamps(text, False))
    return time_parsing.is_mostly(time_parsing.as_column(either, missing))


def _settled_order(column: pd.Series, options: ColumnOptions) -> bool | None:
    """Whether the day comes first: by the user, the column, or else the table's other dates."""
    if options.parsing.dayfirst is not None or time_parsing.iso_stamps(column) is not None:
        return options.parsing.dayfirst
    orders, ambiguous = time_parsing.day_orders(time_parsing.prepared(column, options.parsing)[0])
    if len(orders) > 1:
        raise OptionError(
            f"Column {column.name!r} has dates with the day first and dates with the month first. "
            "Write them one way, or leave the column out. Or take those of one order: ",
            _SAY_WHICH,
        )
    if ambiguous and not orders:
        for _, other in options.table.items():
            if _holds_dates(other, options.parsing):
                text = time_parsing.prepared(other, options.parsing)[0]
                orders |= time_parsing.day_orders(text)[0]
    return orders.pop() if len(orders) == 1 else None


def _days(column: pd.Series, parsing: ParseOptions, usual: bool | None) -> ParsedColumn:
    """The `usual` order of day and month gives way to the user's word, and to the cells' own."""
    if (serial := _serial_days(column, parsing)) is not None:
        return serial
    if not parsing.na_values and (seconds := time_parsing.iso_stamps(column)) is not None:
        return ParsedColumn(seconds[:, None] / DAY)
    text, missing = time_parsing.prepared(column, parsing)
    if (dayfirst := parsing.dayfirst) is None:
        orders, ambiguous = time_parsing.day_orders(text)
        dayfirst = orders.pop() if len(orders) == 1 else usual
        if dayfirst is None and ambiguous:
            raise OptionError(
                f"Column {column.name!r}: in {ambiguous!r}, the day or the month may come first, "
                "and no other date settles it. To say which, ",
                _SAY_WHICH,
            )
    return time_parsing.as_column(time_parsing.stamps(text, bool(dayfirst)) / DAY, missing)


def _serial_days(column: pd.Series, parsing: ParseOptions) -> ParsedColumn | None:
    if (
        column.dtype.kind == "M"
        or np.isnan(cells.numbers(time_parsing.first_cells(column)).values).all()
    ):
        return None
    values, invalid = cells.numbers(column, parsing.na_values)
    is_serial = are_serial_dates(values[~np.isnan(values)])
    return ParsedColumn(values[:, None] - _SERIAL_1970, invalid) if is_serial else None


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
    if np.ptp(days) < _FEWEST_PERIODS * _PERIODS[cycle]:
        return False
    # Monthly dates fall on every weekday, but say nothing of the week.
    is_monthly = cycle == "weekday" and np.median(np.diff(np.unique(np.floor(days)))) >= 28
    return len(np.unique(np.floor(_steps(cycle, days)))) > 2 and not is_monthly


class Clock(Codec):
    noun: ClassVar = "time"

    weight: Annotated[float, Value(between(0.5, 10))]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if not options.all_kinds or options.categorical or column.dtype.kind in "biufm":
            return None
        if not time_parsing.is_mostly(_hours(time_parsing.first_cells(column), options.parsing)):
            return None
        hours = _hours(column, options.parsing).values[:, 0]
        if not _LATEST_DURATION < np.nanmax(hours) <= 24:
            return None
        if np.nanmin(hours) == np.nanmax(hours) and not options.required:
            return "constant"
        return cls(name=str(column.name), weight=HOUR.weight(hours))

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        read = _hours(column, parsing)
        return read._replace(values=read.values % 24)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return HOUR.transform(values[:, 0])

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return HOUR.inverse(features)[:, None]

    def describe(self, value: float, digits: int = 3) -> str:
        return HOUR.describe(value)

    def variables(self) -> list[Variable]:
        return [HOUR.variable(self.name, self.name)]

    @property
    def width(self) -> int:
        return 2

    def feature_names(self) -> list[str]:
        return HOUR.feature_names(self.name)

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(False, self.weight)] * 2

    def summary(self) -> str:
        return f"{self.name} (time of day)"


def _hours(column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
    text, missing = time_parsing.prepared(column, parsing)
    return time_parsing.as_column(time_parsing.clocks(text) / 3_600, missing)


class Duration(Codec):
    kind: ClassVar[VariableKind] = "duration"
    noun: ClassVar = "duration"

    # Cells such as 45:10 may be hours or minutes, so they are shown as they were written.
    two_parts: Annotated[bool, Value(is_flag)] = False

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if not options.all_kinds or options.categorical or column.dtype.kind in "biuf":
            return None
        text = cells.as_text(first := time_parsing.first_cells(column))
        # "5 m" is as likely a length.
        if cells.matches(text, r"^[\d.]+ ?m$").all() or not time_parsing.is_mostly(
            _seconds(first, options.parsing)
        ):
            return None
        seconds = _seconds(column, options.parsing).values
        if np.nanmin(seconds) == np.nanmax(seconds) and not options.required:
            return "constant"
        return cls(name=str(column.name), two_parts=bool(cells.matches(text, r"^\d+:\d\d$").all()))

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        return _seconds(column, parsing)

    def describe(self, value: float, digits: int = 3) -> str:
        if self.two_parts:
            return "{}:{:02}".format(*divmod(round(value / 60), 60))
        unit = next((unit for unit, size in _DURATION_UNITS.items() if abs(value) >= 2 * size), "s")
        return f"{number(value / _DURATION_UNITS.get(unit, 1), digits)} {unit}"

    def summary(self) -> str:
        return f"{self.name} (duration)"


def _seconds(column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
    if column.dtype.kind == "m":
        return ParsedColumn(
            column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)[:, None]
        )
    text, missing = time_parsing.prepared(column, parsing)
    return time_parsing.as_column(time_parsing.spans(text), missing)
