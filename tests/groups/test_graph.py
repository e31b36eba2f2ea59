import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protogrove._groups.graph import Graph
from protogrove._kernels.graph import communities, shared_neighbors


@given(st.integers(2, 30), st.integers(0, 99))
def test_shared_neighbors_are_those_of_sets(rows, seed):
    rng = np.random.default_rng(seed)
    linked = np.array([rng.permutation(rows)[: rows // 2] for _ in range(rows)])
    shared, mutual = shared_neighbors(linked)
    assert shared.tolist() == [[len({*own} & {*linked[j]}) for j in own] for own in linked]
    assert mutual.tolist() == [[i in linked[j] for j in own] for i, own in enumerate(linked)]


@given(st.integers(2, 30), st.integers(0, 99))
def test_no_row_gains_by_moving_to_another_community(rows, seed):
    weight = np.triu(np.random.default_rng(seed).random((rows, rows)) ** 6, 1)
    weight += weight.T
    others = np.nonzero(~np.eye(rows, dtype=bool))
    starts, degree = np.arange(rows + 1) * (rows - 1), weight.sum(axis=1)
    label = communities(starts, others[1], weight[others], 1 / weight.sum(), 100)
    gain = weight - np.outer(degree, degree) / weight.sum()
    np.fill_diagonal(gain, 0)
    by_community = gain @ np.eye(label.max() + 1)[label]
    np.testing.assert_allclose(by_community[np.arange(rows), label], by_community.max(axis=1))


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_the_dimension_is_that_of_the_rows_and_not_of_the_table(dimension):
    rng = np.random.default_rng(0)
    X = rng.random((3_000, dimension)) @ np.linalg.qr(rng.normal(size=(9, 9)))[0][:dimension]
    assert 1 / Graph.of(X, 1).spreading().mean() == pytest.approx(dimension, rel=0.15)
