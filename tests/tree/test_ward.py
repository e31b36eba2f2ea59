import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import ward
from sklearn.metrics import adjusted_rand_score

from protogrove._kernels.moments import Moments
from protogrove._tree.ward import ward_tree


def tree_over(points, group, links=None):
    links = np.zeros((max(group) + 1,) * 2) if links is None else links
    moments = Moments.of(points, None, np.arange(len(points)), points)
    return ward_tree(points, group, moments, links)


@given(st.integers(2, 40), st.booleans(), st.integers(0, 99))
def test_one_group_or_unlinked_ones_give_scipys_tree(count, apart, seed):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    ours, theirs = tree_over(points, np.arange(count) * apart).to_linkage(), ward(points)
    np.testing.assert_array_equal(np.sort(ours[:, :2]), np.sort(theirs[:, :2]))
    np.testing.assert_allclose(ours[:, 2] ** 2, np.cumsum(theirs[:, 2] ** 2 / 2) / count)


@given(st.integers(1, 40), st.integers(1, 6), st.integers(0, 99))
def test_any_groups_are_subtrees_also_among_ties(count, groups, seed):
    rng = np.random.default_rng(seed)
    points, group = rng.integers(4, size=(count, 2)).astype(float), rng.integers(groups, size=count)
    tree = tree_over(points, group, np.triu(rng.integers(3, size=(groups, groups)), 1) * 1.0)
    assert adjusted_rand_score(group, tree.cut(len(set(group)))) == 1
    np.testing.assert_allclose(tree.radius[-1] ** 2, points.var(axis=0).sum(), atol=1e-12)


@pytest.mark.parametrize(("last", "joined"), [(2.5, [1, 0, 0]), (9, [0, 0, 1])])
def test_linked_groups_join_first_unless_they_lie_far_apart(last, joined):
    links = np.zeros((3, 3))
    links[1, 2] = 1
    tree = tree_over(np.array([[0.0], [1], [last]]), np.arange(3), links)
    assert tree.cut(2).tolist() == joined
