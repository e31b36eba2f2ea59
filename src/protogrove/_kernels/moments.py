"""Sums over the rows of each prototype, which add up across chunks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .jit import kernel, readonly


@dataclass
class Moments:
    """Weighted float64 sums, taken about each prototype so that nothing cancels."""

    weight: np.ndarray
    offset: np.ndarray  # of x - prototype
    error: np.ndarray  # of |x - prototype|^2

    @classmethod
    def of(
        cls, X: np.ndarray, weight: np.ndarray | None, owner: np.ndarray, prototypes: np.ndarray
    ) -> Self:
        sums = cls(np.zeros(len(prototypes)), np.zeros(prototypes.shape), np.zeros(len(prototypes)))
        weight = readonly(np.ones(len(X)) if weight is None else weight, np.float64)
        about = readonly(prototypes, np.float64)
        _add(readonly(X), weight, readonly(owner, np.intp), about, *vars(sums).values())
        return sums

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.weight + other.weight, self.offset + other.offset, self.error + other.error
        )

    def __getitem__(self, which: np.ndarray) -> "Moments":
        return Moments(self.weight[which], self.offset[which], self.error[which])

    @property
    def shift(self) -> np.ndarray:
        """From each prototype to the mean of its rows; zero where it has none."""
        return self.offset / np.where(self.weight > 0, self.weight, 1)[:, None]

    @property
    def scatter(self) -> np.ndarray:
        """The summed squared distance of each prototype's rows from their own mean."""
        return np.maximum(self.error - (self.shift * self.offset).sum(axis=1), 0)


@kernel
def _add(
    X: np.ndarray,
    weight: np.ndarray,
    owner: np.ndarray,
    prototypes: np.ndarray,
    total: np.ndarray,
    offset: np.ndarray,
    error: np.ndarray,
) -> None:
    for i in range(X.shape[0]):
        j, w, squared = owner[i], weight[i], 0.0
        for f in range(X.shape[1]):
            difference = X[i, f] - prototypes[j, f]
            offset[j, f] += w * difference
            squared += difference * difference
        total[j] += w
        error[j] += w * squared
