import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from protogrove import TreeClustering
from protogrove._tree.tree import regrouped


@pytest.fixture(scope="module")
def fitted():
    X = np.random.default_rng(0).normal(size=(200, 3))
    return X, TreeClustering(4, max_leaves=20, random_state=0).fit(X)


@pytest.mark.parametrize("seed", range(10))
def test_any_groups_become_a_cut_whose_nodes_describe_their_rows(fitted, seed):
    (X, model), rng = fitted, np.random.default_rng(seed)
    groups = np.unique(rng.integers(seed + 1, size=model.tree_.n_leaves), return_inverse=True)[1]
    tree = regrouped(model.tree_, groups)
    assert adjusted_rand_score(tree.cut(groups.max() + 1), groups) == 1
    assert (tree.parent[:-1] > np.arange(tree.root)).all() and (np.diff(tree.height) >= 0).all()
    assert tree.weight[-1] == len(X)
    assert tree.radius[-1] == pytest.approx(model.tree_.radius[-1])


def test_a_cut_leaves_the_tree_as_it_is(fitted):
    tree = fitted[1].tree_
    assert np.array_equal(regrouped(tree, tree.cut(7)).parent, tree.parent)
