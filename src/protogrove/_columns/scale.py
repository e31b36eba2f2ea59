"""Making features comparable."""

from functools import cached_property
from typing import Annotated

import numpy as np

from .._core.fields import ABOVE_ZERO, Floats, Value, is_flag
from .._core.records import Record

QUANTILES = np.linspace(0, 1, 257)
_FARTHEST = 1e100  # A wild cell is scaled by the others' spread, and must stay finite.


class Scale(Record):
    # Each feature's `Bend`, which comes first.
    bends: Annotated[np.ndarray | None, Floats("features", 2)] = None
    center: Annotated[np.ndarray, Floats("features")]
    spread: Annotated[np.ndarray, Floats("features", least=ABOVE_ZERO)]
    # Where features then become ranks. One whose quantiles fall is left as it is.
    quantiles: Annotated[np.ndarray | None, Floats("features", len(QUANTILES))] = None
    unit_rows: Annotated[bool, Value(is_flag)] = False

    def apply(self, X: np.ndarray) -> np.ndarray:
        """In place. Gaps stay gaps."""
        with np.errstate(over="ignore"):
            bend(X, self.bends)
            X -= self.center
            X /= self.spread
        if X.size and not -_FARTHEST < X.min() <= X.max() < _FARTHEST:
            X.clip(-self._reach, self._reach, out=X)
        for feature, marks in self._ranked():
            # From both ends, so that tied values land in the middle of their ranks.
            falling = np.interp(-X[:, feature], -marks[::-1], QUANTILES[::-1])
            X[:, feature] = (np.interp(X[:, feature], marks, QUANTILES) + falling) / 2
        if self.unit_rows:
            length = np.linalg.norm(np.nan_to_num(X), axis=1, keepdims=True)
            X /= np.where(length > 0, length, 1)
        return X

    def undo(self, X: np.ndarray) -> np.ndarray:
        X = X * self.spread + self.center
        for feature, marks in self._ranked():
            X[:, feature] = np.interp(X[:, feature], QUANTILES, marks)
        for feature, origin, knee in bent(self.bends):
            X[:, feature] = origin + knee * np.sinh(X[:, feature])
        return X

    @cached_property
    def _reach(self) -> np.ndarray:
        return np.where(self.spread == 1, np.inf, _FARTHEST)

    def _ranked(self) -> list[tuple[int, np.ndarray]]:
        if self.quantiles is None:
            return []
        return [(at, marks) for at, marks in enumerate(self.quantiles) if marks[0] <= marks[-1]]


def bent(bends: np.ndarray | None) -> list[tuple[int, float, float]]:
    """The features that have a bend, each with its origin and knee."""
    pairs = [] if bends is None else bends.tolist()
    return [(feature, origin, knee) for feature, (origin, knee) in enumerate(pairs) if knee > 0]


def bend(X: np.ndarray, bends: np.ndarray | None) -> None:
    for feature, origin, knee in bent(bends):
        X[:, feature] = np.arcsinh((X[:, feature] - origin) / knee)


def unranked(quantiles: np.ndarray, which: np.ndarray) -> np.ndarray:
    """The quantiles, with those features marked to stay as they are."""
    return np.where(which[:, None], -QUANTILES, quantiles)
