"""How well each cluster comes back when some of the rows are left out."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

_KEPT_SHARE = 0.8
_RESAMPLES = 5
_SETTLED = 0.98  # If two resamples bring every cluster back this well, more would add nothing.


def stability(
    label: np.ndarray, again: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Hennig's measure: the mean Jaccard share of each cluster's best match in a resample.

    `again` gives the clusters of the rows at some places, found afresh.
    """
    count, shares = label.max() + 1, list[np.ndarray]()
    while len(shares) < _RESAMPLES and not (len(shares) >= 2 and np.min(shares) >= _SETTLED):
        places = rng.permutation(len(label))[: int(np.ceil(_KEPT_SHARE * len(label)))]
        shares.append(_best_matches(label[places], again(places), count))
    return np.mean(shares, axis=0)


def _best_matches(label: np.ndarray, other: np.ndarray, count: int) -> np.ndarray:
    both = sparse.coo_array((np.ones(len(label)), (label, other)))
    both.sum_duplicates()
    either = np.bincount(label)[both.row] + np.bincount(other)[both.col] - both.data
    best = np.zeros(count)
    np.maximum.at(best, both.row, both.data / either)
    return best
