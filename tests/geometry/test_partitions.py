import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from protogrove._geometry.partitions import adjusted_rand, best_jaccard, silhouette


@given(st.integers(1, 40), st.integers(1, 6), st.integers(0, 99))
def test_the_adjusted_rand_index_is_scikit_learns(rows, count, seed):
    a, b = np.random.default_rng(seed).integers(count, size=(2, rows))
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


def test_the_silhouette_goes_by_root_mean_squared_distances():
    X, label = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 3
    apart = np.sqrt([cdist(X, X[label == c], "sqeuclidean").mean(axis=1) for c in range(3)]).T
    own, other = apart[np.arange(30), label], np.where(np.eye(3)[label], np.inf, apart).min(axis=1)
    assert silhouette(X, label) == pytest.approx(np.mean((other - own) / np.maximum(own, other)))


def test_each_label_gets_its_best_match():
    matches = best_jaccard(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), 3)
    assert matches.tolist() == pytest.approx([2 / 3, 1 / 2, 0])
