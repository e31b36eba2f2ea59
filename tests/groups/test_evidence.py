"""The tests by which TreeClustering keeps two groups apart."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from protogrove._groups.border import Border
from protogrove._groups.cloud import Cloud
from protogrove._groups.mixture import leading, two_gaussians
from protogrove._groups.resolution import spread_over_steps, without_copies
from protogrove._groups.valley import discriminants, valley_along, valley_between


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def border(X, second, rng):
    cloud = Cloud.of(X.astype(np.float32), rng, 1)
    return Border(cloud, np.arange(len(cloud.X)), second[cloud.source])


def test_a_valley_is_found_and_the_boundary_moves_into_it(rng):
    line = np.concatenate([rng.normal(0, 1, 300), rng.normal(7, 1, 300)])
    valley = valley_along(line, line > 1.5, 0.9)
    assert valley.z > 8
    assert np.mean(valley.beyond == (np.arange(600) >= 300)) > 0.99 > np.mean(line[:300] < 1.5)


@pytest.mark.parametrize("columns", [1, 5, 50])
def test_two_halves_of_one_cloud_show_no_valley(rng, columns):
    X = rng.normal(size=(120, columns))
    assert valley_between(X, X[:, 0] > 0, 0.9).z < 1.8


def test_a_row_is_placed_on_an_axis_that_was_fitted_without_it(rng):
    X, second = rng.normal(size=(30, 4)), np.arange(30) < 12
    centered, side = X - X.mean(axis=0), second - second.mean()
    within = sum(((X[s] - X[s].mean(axis=0)) ** 2).sum() for s in (second, ~second))
    ridge = (3 * 4 / 30 + 0.002) * within / 4 * np.eye(4)
    expected = []
    for row in range(30):
        A, b = np.delete(centered, row, axis=0), np.delete(side, row)
        expected.append(centered[row] @ np.linalg.solve(A.T @ A + ridge, A.T @ b))
    np.testing.assert_allclose(discriminants(X, second)[0], expected)


def test_a_ring_around_another_is_parted_by_a_gap_alone(rng):
    angle, outer = rng.uniform(0, 2 * np.pi, 400), np.arange(400) % 2 == 1
    X = np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + outer[:, None])
    assert valley_between(X, outer, 0.9).z < 1.8
    assert border(X, outer, rng).gap() > 3


def test_the_valley_across_one_ring_is_a_bend(rng):
    angle = rng.uniform(0, 2 * np.pi, 1_000)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.03, (1_000, 2))
    assert valley_between(X, X[:, 0] > 0, 0.9).z > 3
    assert border(X, X[:, 0] > 0, rng).is_bend()


def test_the_valley_between_round_groups_is_no_bend(rng):
    second = np.arange(800) % 2 == 1
    X = rng.normal(size=(800, 2)) + np.outer(second, [4, 0])
    assert not border(X, X[:, 0] > 2, rng).is_bend()


def test_the_gain_of_two_gaussians_is_that_of_their_densities(rng):
    second = np.arange(4_000) < 1_000
    X = rng.normal(size=(4_000, 2)) + np.outer(second, [6, 0])
    X = leading(X - X.mean(axis=0))

    def density(rows):
        return multivariate_normal(rows.mean(axis=0), np.cov(rows.T)).pdf(X) * len(rows) / len(X)

    expected = np.log((density(X[second]) + density(X[~second])) / density(X)).mean()
    assert two_gaussians(X, second).gain == pytest.approx(expected, abs=0.002)


def test_spreading_fills_the_steps_and_leaves_real_holes(rng):
    X = rng.choice([1, 2, 3, 11, 12, 13], (3_000, 1)).astype(np.float32)
    gaps = np.sort(np.diff(np.sort(spread_over_steps(X, rng)[:, 0])))
    assert gaps[-1] > 6
    assert gaps[-2] < 0.05


def test_copies_go_but_equal_ratings_stay(rng):
    assert len(without_copies(rng.normal(size=(50, 3)).repeat(4, axis=0))) == 50
    assert len(without_copies(rng.integers(5, size=(200, 2)).astype(float))) == 200
