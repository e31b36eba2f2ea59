"""A sample made ready for testing: its rows, and the links from each to its nearest others."""

from typing import NamedTuple, Self

import numpy as np

from .._geometry.neighbors import nearest_others
from .resolution import spread_over_steps, without_copies

LINKS = 12
CLOSE_LINKS = 4
_COLUMNS = 50  # Wider rows are tested on this many principal components.
_WILD = 8  # A row is wild if it lies this many times farther from others than its neighbors do.


class Cloud(NamedTuple):
    X: np.ndarray  # float64
    source: np.ndarray  # where each row stands in the sample
    linked: np.ndarray  # each row's nearest other rows, nearest first
    lengths: np.ndarray  # the distances to them
    weights: np.ndarray  # how much each link binds

    @classmethod
    def of(cls, sample: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> Self:
        """From rows in a frame (float32). Copies and wild rows are left out."""
        source = without_copies(sample)
        X = _principal_components(spread_over_steps(sample[source], rng))
        linked, squared = nearest_others(X, LINKS, n_jobs)
        if len(X) > 2 * LINKS and (wild := _is_wild(linked, squared)).any():
            source = source[~wild]
            X = _principal_components(spread_over_steps(sample[source], rng))
            linked, squared = nearest_others(X, LINKS, n_jobs)
        lengths = np.sqrt(squared, dtype=np.float64)
        return cls(X.astype(np.float64), source, linked, lengths, _weights(linked))

    def links_between(self, group: np.ndarray, count: int) -> np.ndarray:
        """The weight of the links between each two groups, above the diagonal."""
        cell = group[:, None] * count + group[self.linked]
        links = np.bincount(cell.ravel(), self.weights.ravel(), count**2).reshape(count, count)
        return np.triu(links + links.T, 1)


def _weights(linked: np.ndarray) -> np.ndarray:
    """Near links count most, and those that are not returned count less."""
    rows = np.arange(len(linked), dtype=np.int32)[:, None, None]
    mutual = (linked.astype(np.int32)[linked] == rows).any(axis=2)
    return np.where(mutual, 1, 0.3) * np.arange(1, linked.shape[1] + 1) ** -1.5


def _is_wild(linked: np.ndarray, squared: np.ndarray) -> np.ndarray:
    around = np.sort(squared[:, -1][linked], axis=1)[:, LINKS // 4]
    return (squared[:, CLOSE_LINKS - 1] > _WILD**2 * around) & (around > 0)


def _principal_components(X: np.ndarray) -> np.ndarray:
    if X.shape[1] <= _COLUMNS:
        return X
    X = X - X.mean(axis=0)
    X /= np.abs(X).max() or 1
    # A few power steps from some of the rows are enough to span the leading components.
    axes = X[:: len(X) // (_COLUMNS + 1) + 1].T
    for _ in range(4):
        axes = np.linalg.qr(X.T @ (X @ axes))[0]
    return np.ascontiguousarray(X @ axes)
