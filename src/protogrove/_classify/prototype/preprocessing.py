"""From the given rows to dense float32 rows of bounded width, centered and scaled."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.extmath import randomized_svd

from ..._geometry.neighbors import nearest_others
from ..._kernels.forest import grow_forest
from ..._rows.labels import duplicate_groups
from ..._rows.sampling import subset

N_COMPONENTS = 256  # to which wide rows are reduced
MAX_SPARSE_COLUMNS, MAX_DENSE_COLUMNS = 512, 2_048  # With more, rows are wide.
SVD_ROWS, SCALING_ROWS, VALIDATION_ROWS = 20_000, 4_000, 1_000
MIN_LABELS_TO_WEIGHT = 100
N_TREES = 30
SIMILAR_STEPS = 10  # Columns whose steps differ by less than this factor may share a unit.


def is_wide(X: Any) -> bool:
    return bool(X.shape[1] > (MAX_SPARSE_COLUMNS if issparse(X) else MAX_DENSE_COLUMNS))


def dense(X: Any) -> np.ndarray:
    return X.toarray() if issparse(X) else X


class Reduction(NamedTuple):
    """Wide rows become `(X - center) / unit @ axes`. Others have no axes, and become dense."""

    center: np.ndarray
    unit: np.ndarray
    axes: np.ndarray | None = None

    @classmethod
    def of(cls, X: Any, rng: np.random.Generator) -> Self:
        center = np.zeros(X.shape[1])
        if not is_wide(X):
            return cls(center, center + 1)
        X = X[subset(X.shape[0], SVD_ROWS, rng)].astype(np.float64)
        if issparse(X):
            size = np.sqrt(X.multiply(X).sum(axis=0) / (X != 0).sum(axis=0).clip(min=1))
        else:
            center, size = X.mean(axis=0), X.std(axis=0)
        # Columns share one unit, except those large enough to dominate the components.
        unit = np.maximum(size / 3, np.median(size[size > 0]) if size.any() else 1)
        scaled = csr_array(X.multiply(1 / unit)) if issparse(X) else (X - center) / unit
        _, lengths, axes = randomized_svd(
            scaled.astype(np.float32), N_COMPONENTS, n_iter=3, random_state=int(rng.integers(2**32))
        )
        return cls(center, unit, np.ascontiguousarray(axes[lengths >= 1e-4 * lengths[0]].T))

    def transform(self, X: Any) -> np.ndarray:
        if self.axes is None:
            return dense(X)
        scaled = X.multiply(1 / self.unit) if issparse(X) else (X - self.center) / self.unit
        return scaled.astype(np.float32) @ self.axes

    def inverse_transform(self, points: np.ndarray) -> np.ndarray:
        return points if self.axes is None else self.center + points @ self.axes.T * self.unit

    def compose(self, metric: np.ndarray) -> np.ndarray:
        """A linear map of reduced rows as one of the given rows, up to a shift."""
        return metric if self.axes is None else self.axes @ metric / self.unit[:, None]


class Scaling(NamedTuple):
    """Rows become `(X.clip(low, high) - center) / unit`."""

    center: np.ndarray
    unit: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = np.empty(X.shape, np.float32)
        for start in range(0, len(X), SCALING_ROWS):
            rows = slice(start, start + SCALING_ROWS)
            scaled[rows] = (X[rows].clip(self.low, self.high) - self.center) / self.unit
        return scaled


def candidate_scalings(X: np.ndarray, rng: np.random.Generator, one_unit: bool) -> list[Scaling]:
    """One unit for all columns, and one for each. The first is the choice without labels."""
    X = X[subset(len(X), SCALING_ROWS, rng)]
    X = np.sort(np.ascontiguousarray(X.T), axis=1).T.astype(np.float64)
    low, middle, high = X[np.round(np.array([0.02, 0.5, 0.98]) * (len(X) - 1)).astype(int)]
    # Outliers are clipped, except in a column that nearly always holds one value.
    room = np.where(high > low, 20 * (high - low), np.inf)
    X = X.clip(low - room, high + room)
    center, spread = X.mean(axis=0), (X - middle).std(axis=0)
    common = np.full(len(spread), np.sqrt((spread**2).mean()) or 1.0)
    varies = spread > 1e-12 * common
    # The typical step between two unequal values. Standardizing would inflate a rare flag.
    step = np.where(varies, spread / np.sqrt(_chance_to_differ(X)), common)
    low = np.maximum(low - room, center - 1e3 * step)
    high = np.minimum(high + room, center + 1e3 * step)
    units = [step * np.sqrt(np.mean((spread / step) ** 2) or 1.0), common]
    if one_unit or _share_a_unit(spread[varies], step[varies]):
        units.reverse()
    are_equal = np.allclose(units[0], units[1], rtol=0.2)
    return [Scaling(center, unit, low, high) for unit in units[: 1 if are_equal else 2]]


def best_scaling(
    scalings: list[Scaling], X: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> Scaling:
    """The first, unless another has a leave-one-out accuracy that is a standard error better."""
    if len(scalings) == 1 or len(rows := _distinct_labelled(X, y, VALIDATION_ROWS, rng)) < 4:
        return scalings[0]
    X, y = X[rows], y[rows]
    neighbors = (nearest_others(scaling.transform(X), 3).prototype for scaling in scalings)
    scores, best = [(y[near] == y[:, None]).mean(axis=1) for near in neighbors], 0
    for other, score in enumerate(scores):
        gain = score - scores[best]
        best = other if gain.mean() > gain.std() / np.sqrt(len(gain)) else best
    return scalings[best]


def weighted_scaling(
    scaling: Scaling, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
) -> Scaling:
    """Weights the columns by their importance in a forest, or by its root, if that is better."""
    rows = _distinct_labelled(X, y, SCALING_ROWS, rng)
    if len(rows) < MIN_LABELS_TO_WEIGHT:
        return scaling
    scaled, n_candidates = scaling.transform(X[rows]), int(min(np.ceil(0.3 * X.shape[1]), 30))
    seeds = rng.integers(2**32, size=N_TREES)
    importance = grow_forest(scaled, y[rows], n_candidates, seeds).importances.clip(min=0)
    importance += 1e-3 * (importance.mean() or 1)
    spread = scaled.std(axis=0, dtype=np.float64) + 0.05
    sizes = (size / np.sqrt(np.mean(size**2)) for size in (np.sqrt(importance), importance))
    others = [scaling._replace(unit=scaling.unit * spread / size) for size in sizes]
    return best_scaling([scaling, *others], X[rows], y[rows], rng)


def _distinct_labelled(
    X: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Copies are dropped, as a row's copy would give away its label."""
    rows = np.flatnonzero(y >= 0)
    rows = rows[subset(len(rows), size, rng)]
    return rows[np.unique(duplicate_groups(X[rows]), return_index=True)[1]]


def _chance_to_differ(ordered: np.ndarray) -> np.ndarray:
    """For each sorted column, the chance that two random rows differ. It is never zero."""
    is_new = ordered.T[:, 1:] > ordered.T[:, :-1]
    below = np.maximum.accumulate(np.arange(1, len(ordered)) * is_new, axis=1)
    return np.maximum(2 * below.sum(axis=1), 1) / len(ordered) ** 2


def _share_a_unit(spread: np.ndarray, step: np.ndarray) -> bool:
    """True for pixels, embeddings and encoded tables, and false for standardized columns."""
    if not len(step) or spread.max() < 1.2 * spread.min():
        return False
    # An encoder gives a number the spread 1, and each of a text's many features far less.
    return bool(step.max() < step.min() * SIMILAR_STEPS ** (2 if spread.max() < 2 else 1))
