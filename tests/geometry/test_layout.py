import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from protogrove._geometry.components import Components
from protogrove._geometry.layout import Layout
from protogrove._kernels.layout import settle
from tests.reference import layout as reference


def drawn(X):
    layout = Layout.of(X)
    return layout.points[layout.places]


def purity(points, y):
    return np.mean(y[KDTree(points).query(points, 11)[1][:, 1:]] == y[:, None])


def test_the_kernel_matches_plain_numpy():
    rng = np.random.default_rng(0)
    points, strangers = rng.normal(size=(40, 2)), rng.integers(1, 40, 5)
    links = (np.arange(40)[:, None] + rng.integers(1, 40, (40, 3))) % 40
    expected = reference.settle(points, links, strangers, 2.0, 0.05)
    settle(points, links, strangers, 2.0, 0.05)
    np.testing.assert_allclose(points, expected)


def test_digits_lie_apart_and_their_means_among_them():
    X, y = load_digits(return_X_y=True)
    assert purity(Components.of(X, 2)(X), y) < 0.6
    assert purity(points := drawn(X), y) > 0.95
    means = np.array([X[y == digit].mean(axis=0) for digit in range(10)])
    assert y[KDTree(points).query(Layout.of(X)(means))[1]].tolist() == list(range(10))


@pytest.mark.parametrize("columns", [3, 8, 60])
@pytest.mark.parametrize("shape", ["normal", "uniform", "lognormal"])
def test_one_cloud_is_one_island(shape, columns):
    points = drawn(getattr(np.random.default_rng(columns), shape)(size=(1_000, columns)))
    reach = 2 * np.median(KDTree(points).query(points, 6)[0][:, -1])
    assert np.bincount(DBSCAN(reach, min_samples=1).fit_predict(points)).max() > 970


def test_copies_and_threads_change_nothing():
    X = np.random.default_rng(0).normal(size=(300, 50))
    with threadpool_limits(2):
        points = drawn(X)
    np.testing.assert_array_equal(drawn(np.tile(X, (3, 1))), np.tile(points, (3, 1)))


@pytest.mark.parametrize("rows", [1, 2, 11])
def test_the_fewest_rows(rows):
    X = np.random.default_rng(0).normal(size=(rows, 4))
    assert np.isfinite([drawn(X), Layout.of(X)(X + 1)]).all()
