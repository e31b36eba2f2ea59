import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from protogrove._kernels.forest import grow_forest


def impurity(y):
    return len(y) - (np.bincount(y) ** 2).sum() / len(y)


@given(st.data(), st.integers(1, 30), st.integers(0, 2**32))
def test_a_tree_matches_a_plain_walk(data, n_rows, seed):
    X = data.draw(arrays(np.float32, (n_rows, 3), elements=st.integers(0, 3)))
    y = data.draw(arrays(np.intp, n_rows, elements=st.integers(0, 2)))
    forest = grow_forest(X, y, 2, np.array([seed]))
    (feature,), (threshold,), (child,), importances = forest
    expected, votes = np.zeros(3), np.zeros((n_rows, 3))

    def walk(node, rows):
        if feature[node] < 0:
            assert len(set(y[rows])) == 1 or not np.ptp(X[rows], axis=0).any()
            assert child[node] in y[rows]
            votes[rows, child[node]] = 1
            return
        right = X[rows, feature[node]] > threshold[node]
        sides = rows[~right], rows[right]
        expected[feature[node]] += impurity(y[rows]) - sum(impurity(y[side]) for side in sides)
        for offset, side in enumerate(sides):
            walk(child[node] + offset, side)

    walk(0, np.arange(n_rows))
    np.testing.assert_allclose(importances, expected, atol=1e-9)
    np.testing.assert_array_equal(forest.votes(X, 3), votes)


def test_the_best_candidate_is_taken():
    X = (np.random.default_rng(0).random((50, 4)) < 0.5).astype(np.float32)
    assert (grow_forest(X, X[:, 2].astype(int), 4, np.arange(5)).feature[:, 0] == 2).all()
