"""Time that comes round again, as a point on a circle, so that 23:59 lies beside 00:01."""

from typing import NamedTuple

import numpy as np

from .aspect import Aspect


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

    def aspect(self, name: str, column: str) -> Aspect:
        return Aspect(name, column, "cycle", self.describe, self.levels)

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
