"""The views, each against a reference, and the test against a single cloud."""

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from protogrove._groups.density import Groups, hdbscan, is_sparser, valley_along_line
from protogrove._groups.graph import Graph
from protogrove._groups.mixture import copula_p_value, gaussian_mixture
from protogrove._kernels.graph import excess_of_mass


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def stay_apart(X, second):
    return Groups(Graph.of(X, 1), second.astype(int)).merged().any()


@pytest.mark.parametrize("columns", [1, 2, 5, 20])
def test_two_normal_groups_stay_apart_and_two_halves_of_one_do_not(rng, columns):
    X = rng.normal(size=(1_000, columns))
    assert not stay_apart(X, X[:, 0] > 0)
    X[:500, 0] += 4.5
    assert stay_apart(X, X[:, 0] > 2.25)


def test_the_arms_of_a_ring_have_a_valley_between_them_but_none_at_their_border(rng):
    angle = rng.uniform(0, 2 * np.pi, 1_000)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.03, (1_000, 2))
    right = X[:, 0] > 0
    assert valley_along_line(X[right], X[~right]) > 3
    assert not is_sparser(np.array([0, 1]), X[right], X[~right], 1)
    assert not stay_apart(X, right)


def test_a_dip_parts_shapes_that_no_line_does(rng):
    radius = np.concatenate([rng.normal(1, 0.1, 1_000), rng.normal(2, 0.1, 2_000)])
    radius[::50] = rng.uniform(1, 2, 60)
    angle = rng.uniform(0, 2 * np.pi, 3_000)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None]
    assert stay_apart(X, radius > 1.5)


@pytest.mark.parametrize("seed", range(5))
def test_excess_of_mass_on_all_links_gives_scikit_learns_clusters(seed):
    X = make_blobs(120, centers=6, cluster_std=1.3, random_state=seed)[0]
    here, there = np.triu_indices(len(X), 1)
    length = np.linalg.norm(X[here] - X[there], axis=1)
    order = length.argsort()
    ours = excess_of_mass(here[order], there[order], 1 / length[order], len(X), 8)
    theirs = HDBSCAN(8, min_samples=1, copy=True).fit_predict(X)
    assert adjusted_rand_score(theirs[theirs >= 0], ours[theirs >= 0]) == 1


def test_hdbscan_keeps_separate_components_whole():
    X, y = make_blobs(600, centers=20 * np.eye(3), random_state=0)
    assert adjusted_rand_score(y, hdbscan(Graph.of(X, 1), 0.02)) == 1


def test_the_mixture_is_scikit_learns_and_its_icl_finds_the_count(rng):
    X = np.vstack([rng.normal(0, [3, 0.5], (400, 2)), rng.normal([4, 5], [0.6, 1.5], (200, 2))])
    theirs = GaussianMixture(2, random_state=0).fit_predict(X)
    assert adjusted_rand_score(theirs, gaussian_mixture(X, 2).label) > 0.98
    assert max(range(1, 6), key=lambda count: gaussian_mixture(X, count).icl) == 2


def test_skewed_columns_and_heavy_tails_are_one_cloud_and_a_mixture_is_not(rng):
    X = rng.normal(size=(1_000, 4)) + rng.normal(size=(1_000, 1))
    assert copula_p_value(np.exp(X)) > 0.1
    assert copula_p_value(X / np.sqrt(rng.chisquare(4, (1_000, 1)))) > 0.1
    X[:300] = 2 * rng.normal(size=(300, 4)) + 2
    assert copula_p_value(X) < 0.001
