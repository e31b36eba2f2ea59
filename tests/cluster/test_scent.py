import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.preprocessing import scale

from benchmarks.generated import nested_blobs
from protogrove import CENT, SCENT

IRIS, WINE = load_iris().data, scale(load_wine().data)
both = pytest.mark.parametrize("estimator", [SCENT, CENT])


def branches(model, depth):
    """The node that each training row passes at this depth."""
    nodes = ["/".join(path.split("/")[:depth]) for path in model.tree_.paths()]
    return np.array(nodes)[model.labels_]


@both
@pytest.mark.parametrize("X", [IRIS, WINE], ids=["iris", "wine"])
def test_about_as_many_leaves_as_in_the_paper(estimator, X):
    leaves = [estimator(random_state=seed).fit(X).tree_.n_leaves for seed in range(30)]
    assert 4 <= np.median(leaves) <= 9


@both
@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 3, 2), (4, 2, 5), (2, 3, 10)], ids=str)
def test_the_levels_of_the_tree_are_the_levels_of_nested_blobs(estimator, shape):
    X, coarse, fine = nested_blobs(*shape, seed=0, ratio=4)
    model = estimator(random_state=0).fit(X)
    assert adjusted_rand_score(coarse, branches(model, 1)) == 1
    assert adjusted_rand_score(fine, branches(model, 2)) == 1


def test_setosa_has_a_branch_of_its_own():
    tops = [branches(SCENT(random_state=seed).fit(IRIS), 1) for seed in range(9)]
    is_setosa = np.arange(150) < 50
    assert np.median([np.sum((top == top[0]) != is_setosa) for top in tops]) <= 3


def test_many_groups_in_many_columns_are_told_apart():
    X, y = make_blobs(4_000, 32, centers=30, cluster_std=2.5, random_state=0)
    assert homogeneity_score(y, SCENT(random_state=0).fit(X).labels_) > 0.9


def test_heavy_tails_do_not_stop_growth(shared_data):
    table = pd.read_csv(shared_data / "large" / "shuttle.csv.gz")
    model = SCENT(random_state=0).fit(scale(table.drop(columns="label")))
    assert homogeneity_score(table["label"], model.labels_) > 0.6


def test_cent_is_scent_without_temperature_and_noise():
    cent = CENT(random_state=0).fit(WINE).prototypes_
    assert_array_equal(SCENT(temperature=0, noise=0, random_state=0).fit(WINE).prototypes_, cent)
    for one_alone in {"temperature": 0}, {"noise": 0}:
        assert not np.array_equal(SCENT(**one_alone, random_state=0).fit(WINE).prototypes_, cent)


@pytest.mark.parametrize("limit", [1, 2, 3, 5])
def test_max_leaves(limit):
    assert SCENT(max_leaves=limit, random_state=0).fit(IRIS).tree_.n_leaves == limit


@given(
    rows=st.integers(1, 300),
    columns=st.integers(1, 5),
    temperature=st.sampled_from([0, 0.1, 2]),
    min_activity=st.sampled_from([0, 0.005, 0.3, 1]),
    n_epochs=st.sampled_from([1, 2, 20]),
)
def test_the_tree_describes_its_rows(rows, columns, **settings):
    rng = np.random.default_rng(rows)
    X, weight = rng.standard_t(2, (rows, columns)).round(1), rng.uniform(0.5, 2, rows)
    model = SCENT(min_rows_to_grow=5, random_state=0, **settings).fit(X, sample_weight=weight)
    tree = model.tree_
    assert_array_equal(model.prototypes_, tree.prototype[: tree.n_leaves])
    assert_array_equal(model.predict(X), model.labels_)
    assert set(model.labels_) == set(range(tree.n_leaves))
    assert (np.diff(tree.height) >= 0).all()
    below = {leaf: model.labels_ == leaf for leaf in range(tree.n_leaves)}
    for node, children in enumerate(tree.children()):
        assert len(children) != 1
        own = below.setdefault(node, np.any([below[child] for child in children], axis=0))
        squared = ((X[own] - tree.prototype[node]) ** 2).sum(axis=1)
        assert_allclose(tree.weight[node], weight[own].sum())
        assert_allclose(tree.radius[node] ** 2, np.average(squared, weights=weight[own]), atol=1e-9)
