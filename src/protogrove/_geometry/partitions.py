"""Scores of a partition: how compact it is, and how well it agrees with another."""

import numpy as np


def silhouette(
    X: np.ndarray,
    label: np.ndarray,
    weight: np.ndarray | None = None,
    spread: np.ndarray | float = 0.0,
) -> float:
    """The mean silhouette by root mean squared distances, which takes time linear in the rows.

    A row may stand for `weight` others, at a mean squared distance of `spread` from it.
    """
    X, rows = X - X.mean(axis=0, dtype=np.float64), np.arange(len(X))
    members = np.eye(label.max() + 1)[label] * (1 if weight is None else weight[:, None])
    members = members[:, present := members.any(axis=0)]
    if members.shape[1] < 2:
        return 0.0
    members, label = members / members.sum(axis=0), (np.cumsum(present) - 1)[label]
    squared = np.einsum("ij,ij->i", X, X) + spread
    apart = (squared[:, None] - 2 * X @ (X.T @ members) + squared @ members).clip(min=0)
    own = np.sqrt(apart[rows, label])
    apart[rows, label] = np.inf
    other = np.sqrt(apart.min(axis=1))
    return float(np.average((other - own) / np.maximum(own, other).clip(1e-300), weights=weight))


def adjusted_rand(a: np.ndarray, b: np.ndarray) -> float:
    """The adjusted Rand index of labels from 0 up, at a twentieth of scikit-learn's cost."""
    both, in_a, in_b = (_pairs(label) for label in (a * (b.max() + 1) + b, a, b))
    chance = in_a * in_b / max(len(a) * (len(a) - 1), 1)
    most = (in_a + in_b) / 2
    return (both - chance) / (most - chance) if most > chance else 1.0


def _pairs(label: np.ndarray) -> float:
    counts = np.bincount(label)
    return float(counts @ counts - len(label))


def best_jaccard(label: np.ndarray, other: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` labels, the Jaccard index of its best match among the other labels."""
    cells, both = np.unique(label * (width := other.max() + 1) + other, return_counts=True)
    own, match = np.divmod(cells, width)
    best = np.zeros(count)
    np.maximum.at(best, own, both / (np.bincount(label)[own] + np.bincount(other)[match] - both))
    return best
