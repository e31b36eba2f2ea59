import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import fcluster
from sklearn.datasets import load_breast_cancer, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from protogrove import TreeClustering


def fit(X, **parameters):
    return TreeClustering(random_state=0, **parameters).fit(X)


@pytest.fixture(scope="module")
def blobs():
    X, y = make_blobs([300, 200, 100, 50], 3, cluster_std=[1, 0.5, 1, 0.7], random_state=4)
    return X, y, fit(X)


def test_groups_are_found_and_numbered_by_size(blobs):
    _, y, model = blobs
    assert model.n_clusters_ == 4
    assert np.mean(model.labels_ == y) > 0.99
    assert (model.cluster_strength_ > 0.9).all()
    assert model.separation_ == "separate"


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(600, noise=0.06, random_state=0),
        make_circles(800, noise=0.04, factor=0.4, random_state=0),
        make_blobs(600, 300, centers=4, cluster_std=12, random_state=0),
        make_blobs(1_500, 10, centers=75, random_state=0),
    ],
    ids=["moons", "rings", "wide", "many"],
)
def test_other_shapes(X, y):
    assert adjusted_rand_score(y, fit(X).labels_) > 0.97


def test_a_tight_group_beside_a_diffuse_one_is_found():
    X, y = make_blobs(400, centers=[[0, 0], [4, 0]], cluster_std=[0.1, 1.2], random_state=0)
    assert adjusted_rand_score(y, fit(X).labels_) > 0.95


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(300, 20)),
        lambda rng: rng.uniform(size=(1_000, 2)),
        lambda rng: rng.exponential(size=(1_000, 3)),
        lambda rng: rng.integers(1, 6, (1_500, 3)),
        lambda rng: rng.poisson(3, (1_000, 3)),
        lambda rng: rng.integers(2, size=(1_000, 3)),
        lambda rng: rng.normal(size=(100, 3)).repeat(10, axis=0),
    ],
    ids=["normal", "uniform", "skewed", "ratings", "counts", "yes or no", "copies"],
)
def test_no_groups_is_an_answer_and_the_tree_remains(draw):
    model = fit(draw(np.random.default_rng(0)))
    assert model.n_clusters_ == 1
    assert model.cluster_strength_.tolist() == [0]
    assert model.separation_ == "none"
    assert len(set(model.cut(5))) == 5


def test_the_best_division_of_one_cloud_is_what_asking_for_that_number_gives():
    X = np.random.default_rng(0).normal(size=(500, 2)) * [3, 1]
    model = fit(X)
    one, best = model.levels_[:2]
    assert one == 1 < best
    assert adjusted_rand_score(model.cut(best), fit(X, n_clusters=best).labels_) > 0.9


def test_groups_that_overlap_with_no_valley_are_found_and_called_so():
    X, y = load_breast_cancer(return_X_y=True)
    model = fit(scale(X))
    assert adjusted_rand_score(y, model.labels_) > 0.4
    assert model.separation_ == "overlapping"


def test_categories_that_depend_on_each_other_make_groups():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    answers = np.where(rng.random((600, 10)) < 0.6, y[:, None], rng.integers(3, size=(600, 10)))
    assert adjusted_rand_score(y, fit(np.eye(3)[answers].reshape(600, -1)).labels_) > 0.9


@pytest.mark.parametrize("n_categories", [1, 2])
@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_clear_groups_are_not_cut_along_an_unrelated_column(count, n_categories, request):
    if (count, n_categories) == (5, 1):
        request.applymarker(pytest.mark.xfail(reason="Chance gaps split groups of 60 rows."))
    rng, y = np.random.default_rng(0), np.arange(300) % count
    numbers = np.column_stack([y[:, None] + rng.normal(0, 0.14, (300, 2)), rng.random(300)])
    X = np.hstack([scale(numbers), *[np.eye(count)[y]] * n_categories])
    assert adjusted_rand_score(y, fit(X).labels_) > 0.99


def test_two_groups_that_touch_stay_apart_among_many():
    rng, y = np.random.default_rng(0), np.arange(6_000) % 80
    centers = 20 * rng.normal(size=(40, 8)).repeat(2, axis=0)
    centers[::2, 0] += 5
    X = centers[y] + rng.normal(size=(len(y), 8))
    assert TreeClustering(random_state=0).fit(X).n_clusters_ >= 78


def test_groups_in_rounded_columns_are_found():
    X, y = make_blobs(
        900, centers=[[1.5, 2, 20], [4.5, 2, 24], [3, 6, 22]], cluster_std=0.7, random_state=0
    )
    assert adjusted_rand_score(y, fit(X.round()).labels_) > 0.95


def test_a_hundred_times_the_rows_give_the_same_clusters():
    X, _ = make_blobs(60_000, 4, centers=6, random_state=1)
    assert adjusted_rand_score(fit(X[:600]).predict(X), fit(X).labels_) > 0.98


@pytest.mark.parametrize("columns", [2, 16])
def test_a_group_of_one_row_in_a_thousand_is_found(columns):
    X = np.random.default_rng(0).normal(size=(200_000, columns))
    X[:200, 0] += 13
    model = fit(X)
    assert model.n_clusters_ == 2
    np.testing.assert_array_equal(np.flatnonzero(model.labels_), np.arange(200))
    assert model.cluster_strength_[1] > 0.9


def test_a_rare_group_is_found_in_chunks_that_hold_few_far_rows(monkeypatch):
    monkeypatch.setattr("protogrove._rows.source._CHUNK_ROWS", 64)
    X = np.random.default_rng(0).normal(size=(1_000_000, 2))
    X[::1_000, 0] += 13
    np.testing.assert_array_equal(np.flatnonzero(fit(X).labels_), np.arange(0, len(X), 1_000))


def test_the_tails_of_a_large_table_are_no_groups():
    assert fit(np.random.default_rng(0).standard_t(4, (200_000, 2))).n_clusters_ == 1


def test_wild_rows_change_nothing_and_score_highest(blobs):
    X, _, plain = blobs
    wild = np.vstack(
        [X, np.random.default_rng(0).normal(size=(4, 3)) * [[1e2], [1e3], [1e5], [1e8]]]
    )
    model = fit(wild)
    assert adjusted_rand_score(plain.labels_, model.labels_[:-4]) > 0.99
    assert model.n_clusters_ == 4
    assert model.tree_.height[-1] < 2 * plain.tree_.height[-1]
    score = model.outlier_score(wild)
    assert score[-4:].min() > 3 * score[:-4].max()
    assert 0.7 < np.median(score) < 1.3


def test_a_cut_through_one_cloud_is_weak():
    model = fit(np.random.default_rng(0).normal(size=(500, 2)), n_clusters=3)
    assert model.cluster_strength_.max() < 0.5
    assert model.separation_ == "none"


def test_cuts_are_exact_and_nested(blobs):
    X, _, model = blobs
    above = np.zeros(len(X), int)
    for k in range(1, model.tree_.n_leaves + 1):
        groups = model.cut(k)
        assert len(set(groups)) == len(set(zip(groups, above))) == k
        above = groups
    np.testing.assert_array_equal(model.cut(model.n_clusters_), model.labels_)
    np.testing.assert_array_equal(model.cut(7, X[::-1]), model.cut(7)[::-1])
    by_scipy = fcluster(model.tree_.to_linkage(), 4, "maxclust")
    assert adjusted_rand_score(by_scipy, model.leaf_clusters_) == 1


@pytest.mark.parametrize("k", [1, 2, 9, 400, 650])
def test_n_clusters_gives_that_many(blobs, k):
    assert len(set(fit(blobs[0], n_clusters=k).labels_)) == k


@pytest.mark.parametrize("most", [1, 3, 10])
def test_max_leaves_is_a_limit(blobs, most):
    model = fit(blobs[0], max_leaves=most)
    assert len(model.prototypes_) <= most
    assert model.n_clusters_ == min(most, 4)


def test_constraints_that_cannot_be_met(blobs):
    X, _, model = blobs
    with pytest.raises(ValueError, match="n_clusters is 9, but X has"):
        fit(X[:5], n_clusters=9)
    with pytest.raises(ValueError, match="max_leaves is only 2"):
        fit(X, n_clusters=3, max_leaves=2)
    with pytest.raises(ValueError, match="the number of leaves"):
        model.cut(10_000)
    with pytest.warns(UserWarning, match="3 clusters and not 4"):
        fit(X[:3].repeat(9, axis=0), n_clusters=4)


@settings(max_examples=40)
@given(
    arrays(
        np.float64,
        st.tuples(st.integers(1, 90), st.integers(1, 4)),
        elements=st.integers(-2, 2) | st.floats(-1e4, 1e4, width=32),
    )
)
@pytest.mark.filterwarnings("error")
def test_any_table_gives_a_sound_model(X):
    model = fit(X)
    tree = model.tree_
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    np.testing.assert_array_equal(np.bincount(model.leaf_labels_), tree.weight[: tree.n_leaves])
    assert (np.diff(tree.height) >= 0).all()
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()
    assert np.isfinite(model.outlier_score(X)).all()
    assert ((model.cluster_strength_ >= 0) & (model.cluster_strength_ <= 1)).all()
