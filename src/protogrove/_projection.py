"""Two dimensions and a palette in which to show rows, for figures and the report."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

# Okabe and Ito's colors and some of Paul Tol's, both made to be told apart with color blindness.
COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#999933", "#882255", "#777777"),
)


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
        center = X.mean(axis=0, dtype=np.float64)
        centered = np.vstack([X - center, np.zeros(columns)])  # One row alone gives two axes too.
        _, lengths, axes = randomized_svd(centered, 2, random_state=0, flip_sign=False)
        axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
        shares = lengths**2 / ((centered**2).sum() or 1)
        titles = [f"component {i + 1} ({share:.0%} of variance)" for i, share in enumerate(shares)]
        return cls(center, axes.T, titles)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.center) @ self.axes
