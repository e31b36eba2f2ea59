"""TreeClustering's ranges, sizes, noise, levels, stability and sparse input."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score

from protogrove import TreeClustering, load, save


def fit(X, seed=0, **parameters):
    return TreeClustering(random_state=seed, **parameters).fit(X)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_range_keeps_natural_groups_that_fall_within_it():
    X, y = make_moons(400, noise=0.05, random_state=0)
    assert adjusted_rand_score(y, fit(X, n_clusters=(2, 5)).labels_) == 1


def test_a_range_gives_one_cloud_compact_and_repeatable_segments(rng):
    X = rng.gamma(2, size=(600, 4))
    first, second = (fit(X, seed, n_clusters=(4, 6), min_cluster_size=0.05) for seed in (0, 1))
    theirs = KMeans(first.n_clusters_, n_init=3, random_state=0).fit_predict(X)
    assert set(first.levels_) == {4, 5, 6}
    assert silhouette_score(X, first.labels_) > silhouette_score(X, theirs) - 0.03
    assert adjusted_rand_score(first.labels_, second.labels_) > 0.85
    assert_array_equal(first.cut(first.n_clusters_), first.labels_)


@settings(max_examples=10)
@given(st.sampled_from([None, 3, (2, 4)]), st.integers(5, 45), st.integers(0, 99))
def test_no_cluster_is_too_small(n_clusters, least, seed):
    X, _ = make_blobs([150, 40, 12, 9], 3, random_state=seed)
    model = fit(X, n_clusters=n_clusters, min_cluster_size=least)
    assert np.bincount(model.labels_).min() >= least
    assert model.n_clusters_ in {None: range(1, 6), 3: [3], (2, 4): range(2, 5)}[n_clusters]
    assert_array_equal(model.cut(model.n_clusters_), model.labels_)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": (5, 2)}, "n_clusters must be"),
        ({"min_cluster_size": 1.5}, "min_cluster_size must be"),
        ({"noise": 0.1}, "noise must be True or False"),
        ({"n_clusters": (4, 8), "min_cluster_size": 0.3}, "too few rows for 4 clusters"),
    ],
)
def test_impossible_constraints_are_refused(rng, parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(rng.normal(size=(50, 2)), **parameters)


def test_background_is_noise_also_after_saving(rng, tmp_path):
    X, _ = make_blobs(900, centers=[[0, 0], [12, 0], [0, 12]], cluster_std=0.6, random_state=0)
    X = np.vstack([X, rng.uniform(-10, 22, (60, 2))])
    model = fit(X, noise=True)
    assert np.mean(model.labels_[900:] == -1) > 0.8
    assert np.mean(model.labels_[:900] == -1) < 0.05
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert_array_equal(loaded.predict(X), model.labels_)
    assert_array_equal(loaded.levels_, model.levels_)
    assert_array_equal(loaded.cluster_stability_, model.cluster_stability_)


def test_levels_hold_the_groups_of_groups_and_segments_of_one_cloud(rng):
    centers = [[x + dx, 0] for x in (0, 100, 200) for dx in (0, 12)]
    assert fit(make_blobs(600, centers=centers, random_state=0)[0]).levels_[:2].tolist() == [6, 3]
    first, *others = fit(rng.normal(size=(300, 2))).levels_
    assert first == 1 < min(others)


def test_stability_tells_groups_from_arbitrary_slices(rng):
    assert fit(make_blobs(300, 4, random_state=0)[0]).cluster_stability_.min() > 0.95
    assert fit(rng.normal(size=(300, 6)), n_clusters=5).cluster_stability_.mean() < 0.7


def test_near_copies_and_hundreds_of_groups_are_told_apart(rng):
    X, y = make_blobs(150, centers=10 * np.eye(3), random_state=0)
    assert fit(X.repeat(10, axis=0) + rng.normal(0, 0.02, (1_500, 3))).n_clusters_ == 3
    X, y = make_blobs(10_000, 3, centers=400, cluster_std=0.02, random_state=0)
    assert adjusted_rand_score(y, fit(X).labels_) > 0.95


def test_the_order_of_the_rows_changes_nothing(rng):
    X, _ = make_blobs(500, 5, centers=9, cluster_std=3, random_state=0)
    order = rng.permutation(500)
    assert_array_equal(fit(X[order]).labels_, fit(X).labels_[order])


def test_narrow_sparse_rows_give_the_dense_model():
    X = make_blobs(200, 5, random_state=0)[0].clip(min=0)
    assert_allclose(fit(sparse.csr_array(X)).prototypes_, fit(X).prototypes_)


def test_wide_sparse_rows_stay_sparse(rng, monkeypatch):
    topic = np.arange(450) % 3
    words = np.hstack(
        [rng.integers(20, size=(450, 12)) + 20 * topic[:, None], rng.integers(3_000, size=(450, 5))]
    )
    X = sparse.csr_array((np.ones(words.size), words.ravel(), np.arange(451) * 17), (450, 3_000))
    dense = X[:20].toarray()
    monkeypatch.setattr(sparse.csr_array, "toarray", None)
    model = fit(X)
    assert adjusted_rand_score(topic, model.labels_) > 0.98
    assert_array_equal(model.predict(X), model.labels_)
    assert_allclose(model.outlier_score(X[:20]), model.outlier_score(dense), rtol=1e-4)
    assert 0.8 < np.median(model.outlier_score(X)) < 1.2


def test_stability_belongs_to_the_last_fit_and_no_rows_go_into_a_pickle(rng):
    X = make_blobs(3_000, 20, random_state=0)[0]
    model = fit(X)
    assert len(pickle.dumps(model)) < X.nbytes / 2
    assert len(pickle.loads(pickle.dumps(model)).cluster_stability_) == 3
    assert len(model.fit(rng.normal(size=(200, 3))).cluster_stability_) == 1
    assert not hasattr(TreeClustering(), "cluster_stability_")
