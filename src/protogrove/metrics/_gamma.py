"""The Gamma index of Baker and Hubert."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
from sklearn.utils.validation import check_array

from .._core.estimator import Seed
from .._core.parameters import generator
from .._rows.source import FLOATS
from ._labels import label_codes

_SAMPLED_PAIRS = 1_000_000  # of each kind
_CHUNK_CELLS = 2**20


def gamma_score(
    X: ArrayLike, labels: ArrayLike, *, max_exact_rows: int = 4_000, random_state: Seed = 0
) -> float:
    """How consistently rows of one cluster are nearer than rows of two, from -1 to 1.

    Every distance within a cluster is compared with every distance between clusters. With s+
    comparisons in which the former is smaller and s- in which it is larger, Gamma is
    (s+ - s-) / (s+ + s-). Ties count on neither side, and if all are ties the result is 0.
    The SCENT paper reports (Gamma + 1) / 2.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    labels : array of shape (n_rows,)
    max_exact_rows : int
        Up to this many rows the result is exact, and takes about 18 bytes a pair of rows. Above
        that it comes from a million random pairs of each kind, with a standard error below 0.001.
    random_state : int, NumPy generator or None
        Draws those pairs.

    Returns
    -------
    float

    Examples
    --------
    >>> from protogrove.metrics import gamma_score
    >>> gamma_score([[0], [1], [10], [11]], ["a", "a", "b", "b"])
    1.0
    """
    table = check_array(X, dtype=FLOATS)
    codes = label_codes(labels, len(table))
    sizes = np.bincount(codes)
    if len(sizes) == 1:
        raise ValueError("Gamma needs two clusters or more, but all rows are in one cluster.")
    if sizes.max() == 1:
        raise ValueError("Gamma needs a cluster of two rows or more, but every row is alone.")
    if len(table) <= max_exact_rows:
        within, between = _all_pairs(table, codes)
    else:
        within, between = _sampled_pairs(table, codes, sizes, generator(random_state))
    within.sort()
    between.sort()
    agree = disagree = 0  # Python's integers do not overflow.
    for start in range(0, len(within), _CHUNK_CELLS):
        part = within[start : start + _CHUNK_CELLS]
        disagree += int(np.searchsorted(between, part, "left").sum())
        agree += int((len(between) - np.searchsorted(between, part, "right")).sum())
    return (agree - disagree) / max(agree + disagree, 1)


def _all_pairs(X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distances = pdist(X)
    together = np.concatenate([codes[i + 1 :] == codes[i] for i in range(len(X))])
    return distances[together], distances[~together]


def _sampled_pairs(
    X: np.ndarray, codes: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each kind of pair is drawn by itself, since either may be very rare among all pairs."""
    order, starts = np.argsort(codes, kind="stable"), np.cumsum(sizes) - sizes

    def first_rows(partners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pairs = sizes * partners.astype(np.float64)
        cluster = rng.choice(len(sizes), _SAMPLED_PAIRS, p=pairs / pairs.sum())
        return cluster, starts[cluster] + rng.integers(sizes[cluster])

    cluster, first = first_rows(sizes - 1)
    second = starts[cluster] + rng.integers(sizes[cluster] - 1)
    within = _distances(X, order[first], order[second + (second >= first)])
    cluster, first = first_rows(len(X) - sizes)
    second = rng.integers(len(X) - sizes[cluster])
    second += np.where(second >= starts[cluster], sizes[cluster], 0)
    return within, _distances(X, order[first], order[second])


def _distances(X: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distances, size = np.empty(len(first)), max(_CHUNK_CELLS // X.shape[1], 1)
    for start in range(0, len(first), size):
        part = slice(start, start + size)
        offsets = np.subtract(X.take(first[part], 0), X.take(second[part], 0), dtype=np.float64)
        distances[part] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    return distances
