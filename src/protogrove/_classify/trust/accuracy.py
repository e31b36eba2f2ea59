"""An accuracy with its interval."""

from math import sqrt
from typing import NamedTuple, Self

import numpy as np

_Z = 1.96


class Accuracy(NamedTuple):
    right: int
    tried: int
    low: float  # of Wilson's interval, at 95%
    high: float

    @classmethod
    def of(cls, right: np.ndarray, others: int = 0) -> Self:
        """From a fair sample, for `others` further rows; or with 0, for endlessly many.

        A few other rows have luck of their own, which widens the interval.
        """
        share, size = float(right.mean()), 1 / (1 / len(right) + (1 / others if others else 0))
        middle, whole = share * size + _Z**2 / 2, size + _Z**2
        half = _Z * sqrt(share * (1 - share) * size + _Z**2 / 4)
        low = (middle - half) / whole if right.any() else 0.0
        high = 1.0 if right.all() else (middle + half) / whole
        return cls(int(right.sum()), len(right), low, high)

    @property
    def share(self) -> float:
        return self.right / self.tried

    def percents(self) -> list[str]:
        """The share and its bounds, with as many digits as the sample bears."""
        digits = 0 if self.tried < 500 else 1 if self.tried < 10_000 else 2
        return [f"{value:.{digits}%}" for value in (self.share, self.low, self.high)]
