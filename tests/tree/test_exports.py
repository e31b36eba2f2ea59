"""A `Tree` as a linkage, as Newick and as text."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

from protogrove import SCENT, Tree

SMALL = Tree(
    parent=np.array([4, 4, 4, 5, 5, -1]),
    prototype=np.array([[0.0], [1], [2], [9], [1], [3]]),
    radius=np.array([0.1, 0.2, 0.3, 0.4, 1, 4]),
    height=np.array([0.0, 0, 0, 0, 1, 4]),
    weight=np.array([10.0, 30, 20, 1_500, 60, 1_560]),
)
grown = st.builds(
    lambda seed: (
        SCENT(tolerance_ratio=0.6, min_rows_to_grow=10, random_state=seed)
        .fit(np.random.default_rng(seed).normal(size=(200, 2)))
        .tree_
    ),
    st.integers(0, 99),
)


def test_the_linkage_of_a_node_with_three_children_has_two_joins_at_one_height():
    linkage = SMALL.to_linkage()
    assert_array_equal(linkage[:, 2:], [[1, 2], [1, 3], [4, 4]])
    assert [set(join) for join in linkage[:, :2]] == [{0, 2}, {1, 4}, {3, 5}]


def test_newick():
    assert SMALL.to_newick() == "(3:4,(1:1,2:1,0:1):3);"


def test_text():
    assert str(SMALL).splitlines() == [
        "root: 1,560 rows, radius 4",
        "├─ leaf 3: 1,500 rows, radius 0.4",
        "└─ node: 60 rows, radius 1",
        "   ├─ leaf 1: 30 rows, radius 0.2",
        "   ├─ leaf 2: 20 rows, radius 0.3",
        "   └─ leaf 0: 10 rows, radius 0.1",
    ]


def test_paths_count_from_the_heaviest_child():
    assert SMALL.paths() == ["2/3", "2/1", "2/2", "1", "2", ""]


@pytest.mark.parametrize("k", [0, 5, 1.5])
def test_a_cut_outside_the_tree_is_refused(k):
    with pytest.raises(ValueError, match="from 1 to 4"):
        SMALL.cut(k)


@given(grown)
def test_scipy_accepts_the_linkage_and_cuts_it_where_the_tree_does(tree):
    linkage = tree.to_linkage()
    assert hierarchy.is_valid_linkage(linkage)
    assert hierarchy.is_monotonic(linkage)
    assert sorted(hierarchy.dendrogram(linkage, no_plot=True)["leaves"]) == [*range(tree.n_leaves)]
    top = hierarchy.fcluster(linkage, tree.height[-2], "distance")
    branch = [path.split("/")[0] for path in tree.paths()[: tree.n_leaves]]
    assert adjusted_rand_score(branch, top) == 1
    assert adjusted_rand_score(branch, tree.cut(top.max())) == 1


@given(grown)
def test_every_cut_has_k_groups_and_nests_in_the_one_before(tree):
    for k in range(2, tree.n_leaves + 1):
        assert len(set(tree.cut(k))) == len(set(zip(tree.cut(k - 1), tree.cut(k)))) == k


@given(grown)
def test_newick_names_each_leaf_once_and_brackets_each_inner_node(tree):
    text = tree.to_newick()
    assert sorted(map(int, re.findall(r"[(,](\d+):", text))) == [*range(tree.n_leaves)]
    assert text.count("(") == text.count(")") == tree.n_nodes - tree.n_leaves


def test_a_tree_deeper_than_pythons_stack_is_exported():
    leaves = 1_500
    inner = np.arange(leaves, 2 * leaves - 1)
    parent = np.array([leaves, *inner, *inner[1:], -1])
    height = np.arange(len(parent), dtype=np.float64) * (np.arange(len(parent)) >= leaves)
    chain = Tree(parent, height[:, None], height, height, np.ones(len(parent)))
    assert hierarchy.is_valid_linkage(chain.to_linkage())
    assert chain.to_newick().count("(") == leaves - 1
    assert len(str(chain).splitlines()) == chain.n_nodes
