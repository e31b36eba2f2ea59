import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._kernels.branch import descend, present
from tests.reference import neural_tree

trees = given(nodes=st.integers(1, 30), columns=st.integers(1, 12))


def random_tree(nodes, columns):
    rng = np.random.default_rng([nodes, columns])
    parent = np.array([*(rng.integers(node + 1, nodes) for node in range(nodes - 1)), -1])
    return rng, parent, rng.normal(size=(nodes, columns)), rng.normal(size=(40, columns))


def test_descent_follows_the_branch_and_not_the_nearest_leaf():
    parent, position = np.array([3, 3, 4, 4, -1]), np.array([[-5.0], [1.9], [4], [0], [2]])
    assert_array_equal(descend(np.array([[2.1], [1.0], [-3.0]]), parent, position), [2, 1, 0])


@trees
def test_descent(nodes, columns):
    _, parent, position, X = random_tree(nodes, columns)
    expected = [neural_tree.winning_branch(parent, position, x)[-1] for x in X]
    assert_array_equal(descend(X, parent, position), expected)


@trees
def test_an_epoch_moves_and_counts_every_node_of_each_winning_branch(nodes, columns):
    rng, parent, position, X = random_tree(nodes, columns)
    tolerance, rate = rng.uniform(0, 2 * columns**0.5, nodes), rng.uniform(0, 0.5, len(X))
    pace = rng.uniform(size=nodes)
    moved, *counters = neural_tree.epoch(parent, position, tolerance, X, rate, pace)
    for actual, expected in zip(present(X, parent, position, tolerance, rate, pace), counters):
        assert_allclose(actual, expected)
    assert_allclose(position, moved, atol=1e-12)
