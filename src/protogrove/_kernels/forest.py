"""Extremely randomized trees (Geurts and others), whose cost does not grow with the classes.

scikit-learn's trees spend most of a fit on checking input when there are few labelled rows.
"""

from typing import Any, NamedTuple

import numpy as np

from .jit import kernel, readonly

_MODULUS, _MULTIPLIER = 2**31 - 1, 48_271  # Park and Miller's random numbers


class Forest(NamedTuple):
    """The first three arrays have a row for each tree and a column for each node."""

    feature: np.ndarray  # -1 at a leaf
    threshold: np.ndarray
    child: np.ndarray  # the left child, which the right one follows; at a leaf, a class
    importances: np.ndarray  # each feature's total decrease of Gini impurity

    def votes(self, X: np.ndarray, n_classes: int) -> np.ndarray:
        """The share of the trees that give each class to each row."""
        votes = np.zeros((len(X), n_classes), np.float32)
        _vote(readonly(X, np.float32), self.feature, self.threshold, self.child, votes)
        return votes / len(self.feature)


def grow_forest(X: np.ndarray, y: np.ndarray, n_candidates: int, seeds: np.ndarray) -> Forest:
    """A full tree for each seed. A node takes the best random cut of `n_candidates` features.

    A leaf of equal rows with different classes takes the class of one of them at random.
    """
    shape = len(seeds), 2 * len(X)
    feature, child = np.zeros(shape, np.intp), np.zeros(shape, np.intp)
    forest = Forest(feature, np.zeros(shape, np.float32), child, np.zeros(X.shape[1]))
    data = readonly(X.T, np.float32), readonly(y, np.intp), n_candidates
    spans, counts = np.zeros((shape[1], 2), np.intp), np.zeros((y.max() + 1, 2), np.intp)
    scratch = np.arange(len(X)), np.arange(X.shape[1]), spans, counts
    for seed, *tree in zip(seeds, *forest[:3]):
        arguments: Any = *data, int(seed) % (_MODULUS - 1) + 1, *scratch, *tree, forest.importances
        _grow(*arguments)
    return forest


@kernel
def _grow(
    columns: np.ndarray,
    y: np.ndarray,
    n_candidates: int,
    state: int,
    rows: np.ndarray,
    features: np.ndarray,
    spans: np.ndarray,
    counts: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    child: np.ndarray,
    importances: np.ndarray,
) -> None:
    spans[0, 1], node, n_nodes = len(rows), 0, 1
    while node < n_nodes:
        start, stop = spans[node, 0], spans[node, 1]
        # Size less Gini impurity is the sum of the squared class counts, divided by the size.
        squares = 0
        for i in range(start, stop):
            squares += 2 * counts[y[rows[i]], 0] + 1
            counts[y[rows[i]], 0] += 1
        for i in range(start, stop):
            counts[y[rows[i]], 0] = 0
        size, best, tried = stop - start, 0.0, 0
        state = state * _MULTIPLIER % _MODULUS
        feature[node], child[node] = -1, y[rows[start + state % size]]
        for drawn in range(len(features)):
            if tried == n_candidates or squares == size * size:
                break
            state = state * _MULTIPLIER % _MODULUS
            other = drawn + state % (len(features) - drawn)
            f = features[other]
            features[other], features[drawn] = features[drawn], f
            low = high = columns[f, rows[start]]
            for i in range(start, stop):
                value = columns[f, rows[i]]
                low, high = value if value < low else low, value if value > high else high
            state = state * _MULTIPLIER % _MODULUS
            cut = np.float32(low + (high - low) * (state / _MODULUS))
            if not low <= cut < high:
                continue
            tried += 1
            n_right = left = right = 0
            for i in range(start, stop):
                side = 1 if columns[f, rows[i]] > cut else 0
                counts[y[rows[i]], side] += 1
                n_right += side
            for i in range(start, stop):
                c = y[rows[i]]
                left, right = (
                    left + counts[c, 0] * counts[c, 0],
                    right + counts[c, 1] * counts[c, 1],
                )
                counts[c, 0] = counts[c, 1] = 0
            purity = left / (size - n_right) + right / n_right
            if purity > best:
                best, feature[node], threshold[node] = purity, f, cut
        if tried:
            importances[feature[node]] += best - squares / size
            middle = start
            for i in range(start, stop):
                if columns[feature[node], rows[i]] <= threshold[node]:
                    rows[i], rows[middle] = rows[middle], rows[i]
                    middle += 1
            spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
            spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
            child[node], n_nodes = n_nodes, n_nodes + 2
        node += 1


@kernel
def _vote(
    X: np.ndarray, feature: np.ndarray, threshold: np.ndarray, child: np.ndarray, votes: np.ndarray
) -> None:
    for row in range(X.shape[0]):
        for tree in range(feature.shape[0]):
            node = 0
            while feature[tree, node] >= 0:
                node = child[tree, node] + (X[row, feature[tree, node]] > threshold[tree, node])
            votes[row, child[tree, node]] += 1
