"""Coordinates to learn a metric in: centered, of size about 1, with wild values pulled in."""

from typing import NamedTuple

import numpy as np

from ..._geometry.components import narrowed
from ..._geometry.neighbors import nearest_others
from ..._rows.sampling import subset
from ..._rows.source import Block

_ROWS = 4_000
_COMPONENTS = 100
_JUDGES = 1_000
_LABELS_TO_SIFT = 100


class Scaling(NamedTuple):
    center: np.ndarray
    unit: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, block: Block, rng: np.random.Generator) -> "Scaling":
        """Each column gets its own unit, unless the labels speak for another choice.

        The others are one unit for all, as pixels want, and less weight for columns of noise.
        """
        X = block.X[subset(len(block.X), _ROWS, rng)].astype(np.float64)
        low, middle, high = np.quantile(X, [0.02, 0.5, 0.98], axis=0)
        # A column that is nearly always one value has no bulk to measure wildness by.
        room = np.where(high > low, 20 * (high - low), np.inf)
        X = X.clip(low - room, high + room)
        spread = (X - middle).std(axis=0)
        common = np.full(len(spread), np.sqrt((spread**2).mean()) or 1.0)
        own = np.where(spread > 1e-12 * common, spread, common)
        center = X.mean(axis=0)
        low, high = (
            np.maximum(low - room, center - 1e3 * own),
            np.minimum(high + room, center + 1e3 * own),
        )
        best = cls(center, own, low, high)
        labelled = np.flatnonzero(block.labels >= 0)
        judges = block.take(labelled[subset(len(labelled), _JUDGES, rng)])
        if len(labelled) >= 4 and not np.allclose(own, common, rtol=0.2):
            best = _better(best, best._replace(unit=common), judges, 1)
        if len(labelled) >= _LABELS_TO_SIFT:
            best = _better(best, best._replace(unit=best.unit / _relevance(judges)), judges, 2.5)
        return best

    def enter(self, X: np.ndarray) -> np.ndarray:
        inside = np.empty(X.shape, np.float32)
        for start in range(0, len(X), _ROWS):
            part = X[start : start + _ROWS].clip(self.low, self.high)
            inside[start : start + _ROWS] = (part - self.center) / self.unit
        return inside


def _better(held: Scaling, other: Scaling, labelled: Block, surely: float) -> Scaling:
    """The other, if it puts rows among their own class more often, by that many standard errors."""
    gain = _agreement(other, labelled) - _agreement(held, labelled)
    return other if gain.mean() > surely * gain.std() / np.sqrt(len(gain)) else held


def _relevance(labelled: Block) -> np.ndarray:
    """Near 1 for a column whose quartiles depend on the class, and 0.1 for one of mere noise."""
    X, classes = labelled.X, np.unique(labelled.labels, return_inverse=True)[1]
    belongs = np.eye(classes.max() + 1)[classes]
    quartile = (np.quantile(X, [0.25, 0.5, 0.75], axis=0)[:, None] < X).sum(axis=0)
    seen = np.array([(quartile == q).T @ belongs for q in range(4)])
    due = seen.sum(axis=2, keepdims=True) * belongs.mean(axis=0) + 1e-9
    chi_squared, freedom = ((seen - due) ** 2 / due).sum(axis=(0, 2)), 3 * classes.max()
    by_chance = freedom + 2 * np.sqrt(2 * freedom)
    return np.sqrt(np.clip(1 - by_chance / (chi_squared + 1e-9), 0.01, 1))


def _agreement(scaling: Scaling, labelled: Block) -> np.ndarray:
    """For each row, the share of its three nearest others that have its label."""
    X, y = scaling.enter(labelled.X), labelled.labels
    return (y[nearest_others(X, 3).prototype] == y[:, None]).mean(axis=1)


def tamed(X: np.ndarray) -> np.ndarray:
    """Long tails drawn in, so that a few rows do not set the distances. Spreads stay."""
    offsets = X - np.median(X, axis=0)
    drawn = np.arcsinh(offsets / (np.abs(offsets).mean(axis=0) + 1e-9))
    drawn = (drawn - drawn.mean(axis=0)) * (X.std(axis=0) / (drawn.std(axis=0) + 1e-9))
    return narrowed(drawn, _COMPONENTS)


def class_scatter(X: np.ndarray, belief: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class means and the covariance within classes, from each row's weight for each class."""
    belief = belief.astype(X.dtype)
    weight = belief.sum(axis=0) + 1e-9
    means = belief.T @ X / weight[:, None]
    within = (X.T * belief.sum(axis=1)) @ X - (means.T * weight) @ means
    return means.astype(np.float64), within.astype(np.float64) / weight.sum()


def whitening(within: np.ndarray, shrinkage: float) -> np.ndarray:
    """The map that makes classes round, held back by adding a share of the mean variance."""
    variance, axes = np.linalg.eigh(within)
    variance = variance.clip(min=0)
    return axes / np.sqrt(variance + max(shrinkage * variance.mean(), 1e-6))
