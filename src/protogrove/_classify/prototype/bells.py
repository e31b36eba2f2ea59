"""The model of `PrototypeClassifier`: a bell around each prototype, under a learned metric."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Bells(NamedTuple):
    """Prototype j scores `height[j] - sharpness[j] * |x @ metric - centers[j]|^2`.

    A class's odds are the summed exponentials of its prototypes' scores. Methods take mapped
    rows, `Z = X @ metric`.
    """

    metric: np.ndarray
    centers: np.ndarray
    sharpness: np.ndarray
    height: np.ndarray
    codes: np.ndarray  # each prototype's class, in rising order

    def scores(self, Z: np.ndarray) -> np.ndarray:
        return expanded(Z) @ self.coefficients()

    def scores_in_pieces(self, Z: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Pieces small enough to stay in the processor's cache."""
        terms, coefficients = expanded(Z), self.coefficients()
        step = max(2**16 // len(self.codes), 16)
        for start in range(0, len(Z), step):
            yield (rows := slice(start, start + step)), terms[rows] @ coefficients

    def coefficients(self) -> np.ndarray:
        """Of `expanded` rows, so that all scores are one matrix product."""
        constant = self.height - self.sharpness * (self.centers**2).sum(axis=1)
        return np.vstack([2 * self.sharpness * self.centers.T, -self.sharpness, constant])

    def log_odds(self, Z: np.ndarray, n_classes: int) -> np.ndarray:
        """For each class, up to a constant for each row; -inf where it has no prototype."""
        present, starts = np.unique(self.codes, return_index=True)
        logs = np.full((len(Z), n_classes), -np.inf)
        for rows, scores in self.scores_in_pieces(Z):
            scores -= scores.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(scores, -80, out=scores), out=scores)
            logs[rows, present] = np.log(np.add.reduceat(odds, starts, axis=1))
        return logs

    def contest(self, Z: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best prototype of the given class, and its best of any other class."""
        winner, rival = np.empty((2, len(Z)), np.intp)
        for rows, scores in self.scores_in_pieces(Z):
            own = codes[rows, None] == self.codes
            winner[rows] = np.where(own, scores, -np.inf).argmax(axis=1)
            rival[rows] = np.where(own, -np.inf, scores).argmax(axis=1)
        return winner, np.where(self.codes[rival] == codes, winner, rival)


def expanded(Z: np.ndarray) -> np.ndarray:
    """Mapped rows, with their squared length and a 1."""
    return np.column_stack([Z, (Z * Z).sum(axis=1), np.ones(len(Z), Z.dtype)])
