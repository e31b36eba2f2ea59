import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from protogrove._groups.graph import Graph, louvain
from protogrove._kernels.graph import local_moves, shared_neighbors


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
    degree, label = weight.sum(axis=1), None
    for _ in range(20):  # One call visits a row again only if a neighbor has moved.
        label = local_moves(sparse.csr_array(weight), 1, label)
    gain = weight - np.outer(degree, degree) / weight.sum()
    np.fill_diagonal(gain, 0)
    by_community = gain @ np.eye(label.max() + 1)[label]
    np.testing.assert_allclose(by_community[np.arange(rows), label], by_community.max(axis=1))


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_the_dimension_is_that_of_the_rows_and_not_of_the_table(dimension):
    rng = np.random.default_rng(0)
    X = rng.random((3_000, dimension)) @ np.linalg.qr(rng.normal(size=(9, 9)))[0][:dimension]
    assert 1 / Graph.of(X, 1).inverse_dimensions.mean() == pytest.approx(dimension, rel=0.15)


def test_louvain_joins_the_cliques_of_a_ring_only_at_a_low_resolution():
    clique = np.arange(120) // 5
    weight = (clique[:, None] == clique) - np.eye(120)
    weight[np.arange(4, 120, 5), np.arange(5, 125, 5) % 120] = 1
    ring = sparse.csr_array(np.maximum(weight, weight.T))
    fine, coarse = louvain(ring, 3), louvain(ring, 0.2)
    assert len(set(fine)) == len(set(zip(fine, clique))) == 24
    assert len(set(coarse)) < 9
    assert len(set(zip(coarse, clique))) == 24


def test_a_subgraph_has_the_nearest_of_the_rows_that_are_left():
    X = np.random.default_rng(0).normal(size=(300, 3))
    rows = np.flatnonzero(np.arange(300) % 5)
    part, afresh = Graph.of(X, 1).subgraph(rows), Graph.of(X[rows], 1)
    np.testing.assert_array_equal(part.linked[:, :4], afresh.linked[:, :4])
