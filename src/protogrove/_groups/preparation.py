"""Prepare a sample for the views: remove what would only look like groups.

Duplicates, rounding and categories all leave empty space between rows where there are no groups.
"""

from typing import NamedTuple, Self

import numpy as np

from .._geometry.components import Components
from .graph import CORE_NEIGHBORS, Graph

RIDGE = 0.1  # added to the correlations, so that columns which add up to 1 can be regressed on
BLUR = 1.8  # Noise hides the steps of a regression on few categories; more of them need less.
COMPONENTS = 50  # Wider rows are reduced to this many principal components.
LEADING = 0.2  # Rows are not rescaled if one component has this share of the variance.
OUTLYING = 8  # An outlier lies this many times farther from others than its neighbors do.
MOST_CLUMPS = 30  # Fewer clumps of near duplicates are groups.
CHANCE_DUPLICATES = 10  # With this many possible rows for each actual one, few coincide by chance.


class Prepared(NamedTuple):
    graph: Graph
    kept: np.ndarray  # the index in the sample of each of its rows
    has_near_duplicates: bool
    categorical_share: float  # of the variance

    @classmethod
    def of(cls, sample: np.ndarray, n_jobs: int | None) -> Self:
        """From float32 rows in a frame. Duplicates and outliers are left out."""
        kept = without_duplicates(sample)
        X, share = _transformed(sample[kept])
        graph = Graph.of(X, n_jobs)
        originals = _originals(graph)
        if not (usual := originals & ~_is_outlier(graph)).all():
            kept = kept[usual]
            X, share = _transformed(sample[kept])
            graph = Graph.of(X, n_jobs)
        return cls(graph, kept, not originals.all(), share)


def _transformed(X: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows as the views get them, and the share of their variance that is in categories."""
    rng = np.random.default_rng(0)  # The same rows then give the same groups, whatever the seed.
    categories, is_rounded = categories_in(X), _n_values(X) <= len(X) / 2
    categorical = [j for own in categories for j in own]
    is_rounded[categorical] = False
    X = regressed(X, categories, rng) if categories else X.copy()
    X[:, is_rounded] = jittered(X[:, is_rounded], rng)
    share = X[:, categorical].var(axis=0).sum() / (X.var(axis=0).sum() or 1) if categories else 0
    return X if X.shape[1] <= COMPONENTS else _reduced(X), float(share)


def _n_values(X: np.ndarray) -> np.ndarray:
    return 1 + np.count_nonzero(np.diff(np.sort(X.T.copy())), axis=1)


def without_duplicates(X: np.ndarray) -> np.ndarray:
    """The indices of the rows to keep: the distinct ones, if half are repeats and not by chance."""
    rows = np.ascontiguousarray(X).view(f"V{X.itemsize * X.shape[1]}").ravel()
    first = np.sort(np.unique(rows, return_index=True)[1])
    if len(first) <= len(X) / 2:
        possible = np.sort(_n_values(X[first]))[-2:].prod()  # in the two finest columns
        if possible > CHANCE_DUPLICATES * len(first):
            return first
    return np.arange(len(X))


def _originals(graph: Graph) -> np.ndarray:
    """Which rows to keep: all, or the first of each clump if most rows have near duplicates."""
    rows, count = np.arange(len(graph.X)), graph.linked.shape[1]
    gap = graph.lengths[:, 1:] > 2 * graph.lengths[:, :-1]
    n_copies = (gap * np.arange(1, count)).max(axis=1, initial=0)
    if np.mean(copied := n_copies > 2) <= 0.5:
        return np.ones(len(rows), bool)
    reach = np.median(graph.lengths[copied, n_copies[copied] - 1])
    is_copy = (np.arange(count) < n_copies[:, None]) | (graph.lengths < 2 * reach)
    first = ~(is_copy & (graph.linked < rows[:, None])).any(axis=1)
    return first | (np.count_nonzero(first) < MOST_CLUMPS)


def _is_outlier(graph: Graph) -> np.ndarray:
    around = np.sort(graph.lengths[:, -1][graph.linked], axis=1)[:, :CORE_NEIGHBORS][:, -1]
    return (graph.core_distances > OUTLYING * around) & (around > 1e-9)


def jittered(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each repeated value uniformly over the interval that was rounded to it."""
    spread = X.copy()
    for column in spread.T:
        values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(values) == 1:
            continue
        steps, deviation = _steps(np.diff(values.astype(np.float64))), column.std(dtype=float)
        below, above = steps[which], steps[which + 1]
        column += (counts[which] > 1) * (rng.random(len(X)) * (below + above) - below) / 2
        # The column must not gain weight. Where one value fills nearly all of it, a step is many
        # standard deviations and the result is nearly all noise.
        variety = min(2 * (1 - ((counts / len(X)) ** 2).sum()), 1)
        column *= min(np.sqrt(variety) * deviation / column.std(dtype=float), 1)
    return spread


def _steps(gaps: np.ndarray) -> np.ndarray:
    """The step of the scale below each value, and above the last. A skipped value stays a gap."""
    if len(gaps) > 1:
        beside = np.maximum(np.append(gaps[1:], 0), np.append(0, gaps[:-1]))
        gaps = np.where(np.round(gaps / beside) < 2, gaps, beside)
    return np.concatenate([gaps[:1], gaps, gaps[-1:]])


def categories_in(X: np.ndarray) -> list[list[int]]:
    """The columns of each flag, one-hot category, and cycle given as a sine and a cosine."""
    high, found = X.max(axis=0) == X, list[list[int]]()
    two_valued, taken = _is_two_valued(X, high), np.zeros(len(X), bool)
    on_a_circle = _on_a_circle(X[:100].astype(np.float64))
    for j in range(X.shape[1]):
        previous = found[-1][-1] if found else -1
        if two_valued[j]:
            follows = found and previous == j - 1 and two_valued[previous]
            if follows and not (taken & high[:, j]).any():
                found[-1].append(j)
                taken |= high[:, j]
            else:
                found.append([j])
                taken = high[:, j].copy()
        elif X.shape[1] > 2 and previous < j - 1 and on_a_circle[j - 1]:
            found.append([j - 1, j])
    return found


def _is_two_valued(X: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Filled gaps may put some rows between the two values."""
    n_high, n_low = high.sum(axis=0), (X.min(axis=0) == X).sum(axis=0)
    between = len(X) - n_high - n_low
    span = np.ptp(X, axis=0)  # In a dead column of an embedding, it is only a rounding error.
    return (between >= 0) & (between < np.minimum(n_high, n_low)) & (span > 1e-6 * np.median(span))


def _on_a_circle(X: np.ndarray) -> np.ndarray:
    """For each column but the last, whether the rows lie exactly on a circle in it and the next."""
    X = (X - X.mean(axis=0)).T
    points = np.stack([X[:-1], X[1:]], axis=2)
    squared = (points**2).sum(axis=2, keepdims=True)
    level = squared.mean(axis=1, keepdims=True)
    misfit = points @ (np.linalg.pinv(points) @ squared) + level - squared
    # Two flags lie on a circle too, as do any two rows.
    return (misfit**2 < 1e-6 * level**2).all(axis=(1, 2)) & (_n_values(X.T)[:-1] > 2)


def regressed(X: np.ndarray, categories: list[list[int]], rng: np.random.Generator) -> np.ndarray:
    """X with each category replaced by its regression on all the other columns, plus noise.

    A category then counts only as far as other columns depend on it.
    """
    centered = X - X.mean(axis=0, dtype=np.float64)
    covariance = centered.T @ centered / len(X)
    variance = covariance.diagonal()
    precision = np.linalg.inv(covariance + np.diag(np.where(variance > 0, RIDGE * variance, 1)))
    result, blur, projected = X.copy(), BLUR / np.sqrt(len(categories)), centered @ precision
    is_discrete = _n_values(X) <= len(X) / 2
    is_discrete[np.concatenate(categories)] = True
    from_discrete = centered[:, is_discrete] @ precision[is_discrete]
    for own in categories:
        inverse = np.linalg.inv(precision[np.ix_(own, own)])
        residual = projected[:, own] @ inverse
        fitted = centered[:, own] - residual
        # Only discrete columns make steps in the fit. More noise would blur true groups.
        steps = centered[:, own] - from_discrete[:, own] @ inverse
        noise = np.minimum(blur * residual.std(axis=0), 2 * steps.std(axis=0))
        result[:, own] = fitted + noise * rng.normal(size=fitted.shape)
    return result


def _reduced(X: np.ndarray) -> np.ndarray:
    # The first component left out estimates the noise, which the others lose from their variance.
    components = Components.of(X, COMPONENTS + 1)
    variance, centered = components.variance.clip(min=1e-30), X - components.center
    signal = (variance - variance[-1])[:-1]
    inside = centered @ (components.axes[:, :-1] * np.sqrt(signal / variance[:-1]))
    if signal[0] >= LEADING * signal.sum():
        return inside
    # Rows that the components miss, such as texts on rare topics, would all fall to the middle and
    # bridge every group. So each keeps its length, unless that could tear a leading axis in two.
    whole, kept = (np.einsum("ij,ij->i", rows, rows) for rows in (centered, inside))
    return inside * np.sqrt(whole / kept.clip(min=1e-30))[:, None]
