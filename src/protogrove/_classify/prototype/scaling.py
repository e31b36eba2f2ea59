"""Coordinates to learn a metric in: centered, of size about 1, with wild values pulled in."""

from typing import NamedTuple

import numpy as np

from ..._geometry.neighbors import nearest_others
from ..._rows.sampling import subset
from ..._rows.source import Block
from .relevance import importances

_ROWS = 4_000
_JUDGES = 1_000
_LABELS_TO_SIFT = 100
_CLASSES_TO_SIFT = 32  # Each node of a tree holds a count for each.
_ALIKE = 10  # Columns whose steps differ by less than this factor may share a unit.


class Scaling(NamedTuple):
    center: np.ndarray
    unit: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, block: Block, rng: np.random.Generator, one_unit: bool = False) -> "Scaling":
        """One unit for all columns or one for each, whichever the spreads and labels speak for."""
        X = block.X[subset(len(block.X), _ROWS, rng)]
        X = np.sort(X.T, axis=1).T.astype(np.float64)  # Only each column's own values matter.
        low, middle, high = X[np.round(np.array([0.02, 0.5, 0.98]) * (len(X) - 1)).astype(int)]
        # A column that is nearly always one value has no bulk to measure wildness by.
        room = np.where(high > low, 20 * (high - low), np.inf)
        X = X.clip(low - room, high + room)
        center, spread = X.mean(axis=0), (X - middle).std(axis=0)
        common = np.full(len(spread), np.sqrt((spread**2).mean()) or 1.0)
        varies = spread > 1e-12 * common
        # The usual step between two values that differ. By its spread, a rare flag would be huge.
        step = np.where(varies, spread / np.sqrt(_chance_to_differ(X)), common)
        low = np.maximum(low - room, center - 1e3 * step)
        high = np.minimum(high + room, center + 1e3 * step)
        units = [step * np.sqrt(np.mean((spread / step) ** 2) or 1.0), common]
        if one_unit or _share_a_unit(spread[varies], step[varies]):
            units.reverse()
        first, other = (cls(center, unit, low, high) for unit in units)
        judges = _labelled(block, _JUDGES, rng)
        if len(judges.X) < 4 or np.allclose(first.unit, other.unit, rtol=0.2):
            return first
        return _best(first, [other], judges)

    def enter(self, X: np.ndarray) -> np.ndarray:
        inside = np.empty(X.shape, np.float32)
        for start in range(0, len(X), _ROWS):
            part = X[start : start + _ROWS].clip(self.low, self.high)
            inside[start : start + _ROWS] = (part - self.center) / self.unit
        return inside

    def sifted(self, block: Block, rng: np.random.Generator) -> "Scaling":
        """If that helps, a column counts by its importance in a forest, or by the root of that."""
        labelled = _labelled(block, _ROWS, rng)
        commonest = np.argsort(-np.bincount(labelled.labels), kind="stable")[:_CLASSES_TO_SIFT]
        labelled = labelled.take(np.isin(labelled.labels, commonest))
        if len(labelled.X) < _LABELS_TO_SIFT:
            return self
        X = self.enter(labelled.X)
        importance = importances(X, labelled.labels, rng)
        importance += 1e-3 * (importance.mean() or 1)
        spread = X.std(axis=0, dtype=np.float64) + 0.05
        sizes = (size / np.sqrt(np.mean(size**2)) for size in (np.sqrt(importance), importance))
        others = [self._replace(unit=self.unit * spread / size) for size in sizes]
        return _best(self, others, _labelled(labelled, _JUDGES, rng))


def _labelled(block: Block, most: int, rng: np.random.Generator) -> Block:
    rows = np.flatnonzero(block.labels >= 0)
    return block.take(rows[subset(len(rows), most, rng)])


def _chance_to_differ(ordered: np.ndarray) -> np.ndarray:
    """For each sorted column, of two rows drawn at random. Never quite zero."""
    is_new = ordered.T[:, 1:] > ordered.T[:, :-1]
    below = np.maximum.accumulate(np.arange(1, len(ordered)) * is_new, axis=1)
    return np.maximum(2 * below.sum(axis=1), 1) / len(ordered) ** 2


def _share_a_unit(spread: np.ndarray, step: np.ndarray) -> bool:
    """As pixels, embeddings and encoded tables do. Standardized columns have lost theirs."""
    if not len(step) or spread.max() < 1.2 * spread.min():
        return False
    # An encoder gives a number the spread 1, and each of a text's many features far less.
    return bool(step.max() < step.min() * _ALIKE ** (2 if spread.max() < 2 else 1))


def _best(held: Scaling, others: list[Scaling], labelled: Block) -> Scaling:
    """Another wins if it puts rows among their own class more often, by a standard error."""
    score = _agreement(held, labelled)
    for other in others:
        gain = _agreement(other, labelled) - score
        if gain.mean() > gain.std() / np.sqrt(len(gain)):
            held, score = other, score + gain
    return held


def _agreement(scaling: Scaling, labelled: Block) -> np.ndarray:
    """For each row, the share of its three nearest others that have its label."""
    X, y = scaling.enter(labelled.X), labelled.labels
    return (y[nearest_others(X, 3).prototype] == y[:, None]).mean(axis=1)
