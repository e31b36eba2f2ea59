"""Two dimensions in which to show rows, for figures and the report."""

from typing import Any, NamedTuple, Self

import numpy as np

from .components import Components


class Projection(NamedTuple):
    center: np.ndarray
    axes: np.ndarray
    titles: list[str]

    @classmethod
    def of(cls, X: np.ndarray, names: Any = None) -> Self:
        """The columns themselves if there are up to two, and else two principal components."""
        columns = X.shape[1]
        if columns <= 2:
            titles = [f"column {i + 1}" for i in range(columns)] if names is None else list(names)
            return cls(np.zeros(columns), np.eye(columns, 2), [*titles, ""][:2])
        center, axes, variance, total = Components.of(X, 2)
        shares = variance / (total or 1)
        titles = [f"component {i + 1} ({share:.0%} of variance)" for i, share in enumerate(shares)]
        return cls(center, axes, titles)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.center) @ self.axes
