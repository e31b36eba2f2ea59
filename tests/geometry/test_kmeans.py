import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from protogrove._geometry.kmeans import greedy_seeds, kmeans, lloyd, polish


def error(X, points):
    return cdist(X, points, "sqeuclidean").min(axis=1).sum()


def test_a_lloyd_step_worked_by_hand():
    points, scatter = lloyd(np.float32([[0], [2], [10], [14]]), np.float32([[3], [9]]), 1)
    assert_allclose(points, [[1], [12]])
    assert scatter == pytest.approx(1 + 1 + 4 + 4)


def test_rows_pull_by_their_weight_unless_a_fixed_center_is_nearer():
    X = np.float32([[0], [4], [10]])
    points, _ = lloyd(X, np.float32([[2]]), 1, np.array([3.0, 1, 1]), fixed=(X[:, 0] - 11) ** 2)
    assert_allclose(points, [[1]])


def test_greedy_seeds_go_where_no_fixed_center_is():
    X = np.float32(np.repeat([-10, 0, 10], 5))[:, None]
    found = greedy_seeds(X, 2, np.random.default_rng(0), 4, fixed=(X[:, 0] - 10) ** 2)
    assert sorted(found[:, 0]) == [-10, 0]


def test_relocation_leaves_a_minimum_that_lloyds_steps_cannot():
    rng = np.random.default_rng(0)
    X = np.float32(rng.normal(np.repeat([0, 100, 110], 50), 0.5))[:, None]
    stuck = np.float32([[-0.5], [0.5], [105]])
    assert sorted(lloyd(X, stuck, 20)[0].ravel().round())[-1] == 105
    assert sorted(polish(X, stuck, rng, 5).ravel().round()) == [0, 100, 110]


@given(rows=st.integers(1, 80), count=st.integers(1, 20), seed=st.integers(0, 99))
def test_polishing_never_raises_the_error_and_leaves_no_point_without_rows(rows, count, seed):
    rng = np.random.default_rng(seed)
    X, points = (np.float32(rng.normal(size=(n, 2))) for n in (rows, count))
    polished = polish(X, points, rng, 3)
    assert error(X, polished) <= error(X, points) + 1e-5
    assert set(cdist(X, polished).argmin(axis=1)) == set(range(len(polished)))


def test_kmeans_finds_each_blob_and_no_more_centers_than_distinct_rows():
    rng, corners = np.random.default_rng(0), 20 * np.eye(6, dtype=np.float32)
    X = corners.repeat(50, axis=0)
    assert len(kmeans(X, 40, rng)) == 6
    centers = kmeans(X + rng.standard_normal(X.shape, np.float32), 6, rng, rounds=4)
    np.testing.assert_allclose(centers[centers.argmax(axis=1).argsort()], corners, atol=0.6)
