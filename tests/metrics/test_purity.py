import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from protogrove import Tree
from protogrove.metrics import dendrogram_purity
from tests.reference import measures

TWO_LEAVES = Tree(np.array([2, 2, -1]), np.zeros((3, 1)), *np.ones((3, 3)))


@given(rows=st.integers(4, 25), seed=st.integers(0, 99))
def test_a_count_over_all_pairs_agrees(rows, seed):
    rng = np.random.default_rng(seed)
    joins, labels = linkage(rng.normal(size=(rows, 2)), "ward"), rng.integers(3, size=rows)
    expected = measures.dendrogram_purity(joins, labels)
    assert dendrogram_purity(joins, labels) == pytest.approx(expected)


def test_rows_hang_below_their_leaves():
    # The pairs of "a" meet in leaf 0 once and in the root twice; the pair of "b" in leaf 1.
    expected = (1 + 2 * 3 / 5 + 2 / 3) / 4
    assert dendrogram_purity(TWO_LEAVES, list("aaabb"), [0, 0, 1, 1, 1]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "leaves", "message"),
    [("aa", [0, 2], "from 0 to 1"), ("aa", [0.0, 1.0], "whole"), ("ab", [0, 1], "two rows")],
)
def test_what_has_no_purity_is_refused(labels, leaves, message):
    with pytest.raises(ValueError, match=message):
        dendrogram_purity(TWO_LEAVES, list(labels), leaves)
