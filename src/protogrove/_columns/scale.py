"""Making features comparable."""

from typing import Annotated, Self

import numpy as np

from .._core.fields import ABOVE_ZERO, Floats, Value, is_flag
from .._core.records import Record

QUANTILES = np.linspace(0, 1, 257)


class Scale(Record):
    center: Annotated[np.ndarray, Floats("features")]
    spread: Annotated[np.ndarray, Floats("features", least=ABOVE_ZERO)]
    # Where features become ranks. One whose quantiles fall is left as it is.
    quantiles: Annotated[np.ndarray | None, Floats("features", len(QUANTILES))] = None
    unit_rows: Annotated[bool, Value(is_flag)] = False

    @classmethod
    def fit(cls, X: np.ndarray, medians: np.ndarray, measured: np.ndarray, method: str) -> Self:
        """From features with no gaps. Those that are not `measured` stay as they are."""
        center, spread, quantiles = np.zeros(X.shape[1]), np.ones(X.shape[1]), None
        if method == "quantile":
            quantiles = unranked(np.quantile(X, QUANTILES, axis=0).T, ~measured)
        elif method in ("standard", "robust"):
            center, spread = _moments(X)
            if method == "robust":
                middle = np.ptp(np.quantile(X, [0.25, 0.75], axis=0), axis=0)
                center, spread = medians, np.where(middle > 0, middle, spread)
            center = np.where(measured, center, 0)
            spread = np.where(measured & (np.ptp(X, axis=0) > 0), spread, 1)
        return cls(center=center, spread=spread, quantiles=quantiles, unit_rows=method == "unit")

    def apply(self, X: np.ndarray) -> np.ndarray:
        """In place."""
        X -= self.center
        X /= self.spread
        for feature, marks in self._ranked():
            # From both ends, so that tied values land in the middle of their ranks.
            falling = np.interp(-X[:, feature], -marks[::-1], QUANTILES[::-1])
            X[:, feature] = (np.interp(X[:, feature], marks, QUANTILES) + falling) / 2
        if self.unit_rows:
            length = np.linalg.norm(X, axis=1, keepdims=True)
            X /= np.where(length > 0, length, 1)
        return X

    def undo(self, X: np.ndarray) -> np.ndarray:
        X = X * self.spread + self.center
        for feature, marks in self._ranked():
            X[:, feature] = np.interp(X[:, feature], QUANTILES, marks)
        return X

    def _ranked(self) -> list[tuple[int, np.ndarray]]:
        if self.quantiles is None:
            return []
        return [(at, marks) for at, marks in enumerate(self.quantiles) if marks[0] <= marks[-1]]


def unranked(quantiles: np.ndarray, which: np.ndarray) -> np.ndarray:
    """The quantiles, with those features marked to stay as they are."""
    return np.where(which[:, None], -QUANTILES, quantiles)


def _moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Squares of a code such as 1e308 would overflow. Dividing by a power of two is exact.
    unit = np.ldexp(0.5, np.frexp(np.abs(X).max(axis=0))[1])
    return (X / unit).mean(axis=0) * unit, (X / unit).std(axis=0) * unit
