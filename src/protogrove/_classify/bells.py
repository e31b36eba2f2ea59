"""The model of `PrototypeClassifier`: a bell around each prototype, under a learned metric."""

from typing import NamedTuple

import numpy as np


class Bells(NamedTuple):
    """Prototype j scores `height[j] - sharpness[j] * |x @ metric - centers[j]|^2`.

    A class's odds are the summed exponentials of its prototypes' scores.
    """

    metric: np.ndarray
    centers: np.ndarray
    sharpness: np.ndarray
    height: np.ndarray
    codes: np.ndarray  # each prototype's class, in rising order

    def scores(self, X: np.ndarray) -> np.ndarray:
        return expanded(X @ self.metric) @ self.coefficients()

    def coefficients(self) -> np.ndarray:
        """Of `expanded` rows, so that all scores are one matrix product."""
        constant = self.height - self.sharpness * (self.centers**2).sum(axis=1)
        return np.vstack([2 * self.sharpness * self.centers.T, -self.sharpness, constant])

    def log_odds(self, X: np.ndarray, n_classes: int) -> np.ndarray:
        """For each class, up to a constant for each row; -inf where it has no prototype."""
        present, starts = np.unique(self.codes, return_index=True)
        logs = np.full((len(X), n_classes), -np.inf)
        terms, coefficients = expanded(X @ self.metric), self.coefficients()
        step = max(2**16 // len(self.codes), 16)  # Pieces that stay in the processor's cache.
        for start in range(0, len(X), step):
            scores = terms[start : start + step] @ coefficients
            scores -= scores.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(scores, -80, out=scores), out=scores)
            logs[start : start + step, present] = np.log(np.add.reduceat(odds, starts, axis=1))
        return logs

    def contest(self, X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best prototype of the given class, and its best of any other class."""
        scores, own = self.scores(X), codes[:, None] == self.codes
        winner, rival = (np.where(side, scores, -np.inf).argmax(axis=1) for side in (own, ~own))
        return winner, np.where(own.all(axis=1), winner, rival)


def expanded(Z: np.ndarray) -> np.ndarray:
    """Mapped rows, with their squared length and a 1."""
    return np.column_stack([Z, (Z * Z).sum(axis=1), np.ones(len(Z), Z.dtype)])
