"""The tests by which TreeClustering keeps two groups apart."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from protogrove._groups.borders import Borders, groups_of
from protogrove._groups.evidence import Evidence
from protogrove._groups.graph import Graph
from protogrove._groups.splitting import with_straight_cuts
from protogrove._groups.valley import valley_along_line, valley_at_saddle


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def is_parted(X, second):
    graph, label = Graph.of(X, 1), second.astype(int)
    return Evidence(graph).parts(*groups_of(graph, label), Borders(graph, label)[0])


@pytest.mark.parametrize("columns", [1, 2, 5, 20])
def test_two_bells_are_parted_and_two_halves_of_one_are_not(rng, columns):
    X = rng.normal(size=(1_000, columns))
    assert not is_parted(X, X[:, 0] > 0)
    X[:500, 0] += 4.5
    assert is_parted(X, X[:, 0] > 2.25)


def test_the_arms_of_a_ring_have_a_valley_between_them_but_none_at_their_border(rng):
    angle = rng.uniform(0, 2 * np.pi, 1_000)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.03, (1_000, 2))
    right = X[:, 0] > 0
    assert valley_along_line(X[right], X[~right]) > 3
    assert valley_at_saddle(X[right], X[~right], np.array([0, 1]), 1) < 0
    assert not is_parted(X, right)


def test_a_dip_parts_shapes_that_no_line_does(rng):
    radius = np.concatenate([rng.normal(1, 0.1, 1_000), rng.normal(2, 0.1, 2_000)])
    radius[::50] = rng.uniform(1, 2, 60)
    angle = rng.uniform(0, 2 * np.pi, 3_000)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) * radius[:, None]
    assert is_parted(X, radius > 1.5)


def test_groups_and_borders_add_up_to_those_of_the_joined_labels(rng):
    graph = Graph.of(rng.normal(size=(200, 3)), 1)
    label = rng.integers(3, size=200)
    a, b, _ = groups_of(graph, label)
    borders, outer = Borders(graph, label), Borders(graph, label // 2)[0]
    np.testing.assert_allclose(a.joined(b, borders[0])[1:], groups_of(graph, label // 2)[0][1:])
    borders.absorb(np.array([1]), np.array([2]))
    assert borders[1] == pytest.approx(outer)


def test_a_straight_cut_finds_the_valley_that_a_group_hides(rng):
    X = rng.normal(size=(1_000, 10))
    assert not with_straight_cuts(Graph.of(X, 1), np.zeros(1_000, int)).any()
    X[:500, 0] += 6
    label = with_straight_cuts(Graph.of(X, 1), np.zeros(1_000, int))
    assert adjusted_rand_score(np.arange(1_000) < 500, label) > 0.97
