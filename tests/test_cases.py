"""Inputs that broke similar libraries, each with the right result, for every estimator."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.model_selection import KFold, cross_val_score

from protogrove import LVQ, FuzzyNeuralGas, load, metrics, save
from tests.estimators import CLASSIFIERS, CLUSTERERS, ESTIMATORS, make, takes

IRIS, SPECIES = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])[SPECIES]
BLOBS, BLOB = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
FIVE_ROWS, FIVE_LABELS = IRIS[::30].repeat(200, axis=0), SPECIES[::30].repeat(200)
# Lets SCENT and CENT grow until they meet `max_leaves`.
UNCHECKED_GROWTH = {
    "tolerance_ratio": 10,
    "min_gain": 0,
    "min_total_gain": 0,
    "min_activity": 0,
    "min_rows_to_grow": 1,
}


def for_each(estimators):
    return pytest.mark.parametrize("estimator", estimators)


def having(method):
    return [estimator for estimator in ESTIMATORS if hasattr(estimator, method)]


TREES = [estimator for estimator in CLUSTERERS if takes(estimator, "max_leaves")]
every_estimator, every_classifier = for_each(ESTIMATORS), for_each(CLASSIFIERS)
pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:.*distinct rows"),
    pytest.mark.usefixtures("hurried"),
]


def fit(estimator, X=IRIS, y=SPECIES, sample_weight=None, **wishes):
    return make(estimator, **wishes).fit(X, y, sample_weight=sample_weight)


def assert_finite(model, X):
    assert np.isfinite(model.prototypes_).all()
    if hasattr(model, "tree_"):
        assert np.isfinite([model.tree_.height, model.tree_.radius]).all()
    for method in ("predict_proba", "transform", "outlier_score"):
        if hasattr(model, method):
            assert np.isfinite(getattr(model, method)(X)).all()


# Degenerate tables


@every_estimator
@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_refused_by_name(estimator, value, name):
    X = IRIS.copy()
    X[77, 2] = value
    with pytest.raises(ValueError, match=name):
        fit(estimator, X)
    with pytest.raises(ValueError, match=name):
        fit(estimator, n_epochs=2).predict(X)


@every_estimator
@pytest.mark.parametrize(
    "X", [np.column_stack([IRIS, np.full(150, 7)]), IRIS[:, 2:3]], ids=["constant", "one column"]
)
def test_a_constant_column_or_only_one(estimator, X):
    model = fit(estimator, X)
    assert_finite(model, X)
    assert homogeneity_score(SPECIES, model.predict(X)) > 0.5


@every_estimator
@pytest.mark.parametrize("rows", [1, 60])
def test_equal_rows_are_one_cluster(estimator, rows):
    X = np.tile(IRIS[0], (rows, 1))
    model = fit(estimator, X, np.arange(rows) % 2)
    assert_finite(model, IRIS)
    assert len(set(model.predict(X))) == 1
    assert_allclose(model.prototypes_ - IRIS[0], 0, atol=1e-9)


@for_each(TREES)
def test_every_method_works_on_a_tree_of_one_leaf(estimator):
    model = fit(estimator, np.ones((9, 4)), None)
    tree = model.tree_
    assert tree.n_nodes == tree.n_leaves == 1
    assert tree.to_linkage().shape == (0, 4)
    assert tree.to_newick() == "0;"
    assert str(tree) == "leaf 0: 9 rows, radius 0"
    assert tree.cut(1).tolist() == [0]
    assert not model.predict(IRIS).any()
    assert metrics.dendrogram_purity(tree, np.zeros(9), np.zeros(9, int)) == 1


@every_estimator
def test_five_distinct_rows_many_times(estimator):
    model = fit(estimator, FIVE_ROWS, FIVE_LABELS, n_epochs=20)
    assert_finite(model, FIVE_ROWS)
    assert len(set(model.predict(FIVE_ROWS))) <= 5
    if estimator in TREES:
        assert model.tree_.n_leaves <= 5


@for_each([estimator for estimator in ESTIMATORS if takes(estimator, "n_prototypes")])
def test_more_prototypes_than_distinct_rows(estimator):
    with pytest.warns(UserWarning, match="distinct rows"):
        model = fit(estimator, FIVE_ROWS, FIVE_LABELS, n_prototypes=12, n_epochs=5)
    assert len(model.prototypes_) <= 5


@every_estimator
def test_a_few_wild_rows_do_not_hide_the_groups(estimator):
    X = np.vstack([BLOBS, [[1e4, 0], [-1e4, 1e4]]])
    # LVQ1 pushes a prototype as far as a wrongly won row is away, so it gets them unlabelled.
    label = None if estimator is LVQ else 0
    model = fit(estimator, X, [*BLOB, label, label])
    assert homogeneity_score(BLOB, model.predict(BLOBS)) > 0.95


# Units and memory layout


@every_estimator
def test_float32_blobs_far_from_the_origin(estimator):
    X = (BLOBS + 1e5).astype(np.float32)
    far, near = (fit(estimator, rows, BLOB).predict(rows) for rows in (X, X - np.float32(1e5)))
    assert homogeneity_score(BLOB, far) == pytest.approx(1)
    assert adjusted_rand_score(near, far) > 0.99


@every_estimator
@pytest.mark.parametrize("X", [IRIS + 1e8, IRIS / 128], ids=["shifted", "scaled"])
def test_other_units_give_the_same_clusters(estimator, X):
    model = fit(estimator, X)
    # Equation 4 adds distances of features and of classes, so Fuzzy depends on the scale.
    least = 0.85 if estimator is FuzzyNeuralGas else 0.95
    assert adjusted_rand_score(fit(estimator).predict(IRIS), model.predict(X)) > least
    if hasattr(model, "transform"):
        assert model.transform(X).min() >= 0


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@every_estimator
def test_the_form_of_the_array_changes_nothing_and_is_not_changed(estimator):
    whole = (IRIS * 10).round()
    expected = fit(estimator, whole, n_epochs=10)
    strided = whole.repeat(2, axis=0).repeat(2, axis=1)[::2, ::2]
    for X in whole.astype(np.int16), np.asfortranarray(whole), strided, read_only(whole):
        model = fit(estimator, X, read_only(SPECIES), n_epochs=10)
        assert_allclose(model.prototypes_, expected.prototypes_, rtol=1e-6)
        assert_array_equal(model.predict(X), expected.predict(whole))
        assert_array_equal(X, whole)


@every_estimator
def test_column_names_are_kept_and_checked(estimator):
    frame = pd.DataFrame(IRIS, columns=list("abcd"), index=np.arange(150)[::-1])
    model = fit(estimator, frame, pd.Series(SPECIES, frame.index), n_epochs=10)
    assert model.feature_names_in_.tolist() == list("abcd")
    assert_array_equal(model.predict(frame), fit(estimator, n_epochs=10).predict(IRIS))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[list("dcba")])


@every_estimator
def test_sorted_rows_are_as_good_as_shuffled_ones(estimator):
    centers = 12 * np.indices((2, 3)).reshape(2, -1).T
    X, y = make_blobs(30_000, centers=centers, shuffle=False, random_state=0)
    order = np.random.default_rng(0).permutation(len(X))
    models = fit(estimator, X, y, n_epochs=4), fit(estimator, X[order], y[order], n_epochs=4)
    in_order, shuffled = (homogeneity_score(y, model.predict(X)) for model in models)
    assert in_order > shuffled - 0.02
    assert in_order > 0.95


@every_estimator
def test_rows_of_no_weight_draw_no_prototype(estimator):
    model = fit(estimator, BLOBS, BLOB, sample_weight=(BLOB != 2) * 0.7)
    assert model.prototypes_[:, 1].max() < 10


# Size


@for_each(TREES)
def test_a_tree_of_thousands_of_nodes_is_copied_without_recursion(estimator, tmp_path):
    X = np.random.default_rng(0).uniform(size=(6_000, 2))
    model = fit(estimator, X, None, max_leaves=1_500, n_clusters=1_200, **UNCHECKED_GROWTH)
    assert model.tree_.n_nodes > 2_000
    save(model, tmp_path / "model.npz")
    for copy in pickle.loads(pickle.dumps(model)), load(tmp_path / "model.npz"):
        assert_array_equal(copy.predict(X), model.labels_)
        assert copy.tree_.to_newick() == model.tree_.to_newick()
    assert clone(model).get_params() == model.get_params()


@every_estimator
def test_no_array_of_rows_by_prototypes(estimator):
    rows, count = 40_000, 2_500
    X = np.random.default_rng(0).uniform(size=(rows, 2)).astype(np.float32)
    y = (X[:, 0] > 0.5).astype(int)
    fit(estimator, X[:200], y[:200], n_epochs=1).predict(X[:9])  # Compiling takes memory too.
    wishes = {"n_prototypes": count, "grid": (50, 50), "max_leaves": count, **UNCHECKED_GROWTH}
    wishes |= {"n_epochs": 13 if estimator in TREES else 1, "neighborhood": 1, "n_jobs": 1}
    tracemalloc.start()
    try:
        model = fit(estimator, X, y, **wishes)
        model.predict(X)
        metrics.quantization_error(X, model)
        if hasattr(model, "predict_proba"):
            model.predict_proba(X)
        if hasattr(model, "u_matrix"):
            metrics.topographic_error(X, model)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < rows * count  # Less than one byte for each pair.


@for_each([estimator for estimator in CLUSTERERS if hasattr(estimator, "score")])
def test_a_large_error_of_float32_rows_is_summed_without_drift(estimator):
    X = np.random.default_rng(0).normal(0, 30, (200_000, 2)).astype(np.float32)
    model = fit(estimator, X[:500], None, grid=(2, 2))
    expected = cdist(X, model.prototypes_, "sqeuclidean").min(axis=1).sum()
    assert expected > 2**24
    assert -model.score(X) == pytest.approx(expected, rel=1e-7)


# Prediction


@for_each(CLUSTERERS)
@pytest.mark.parametrize("X", [IRIS, IRIS.round(), BLOBS.astype(np.float32)], ids=range(3))
def test_the_training_rows_are_predicted_as_their_labels(estimator, X):
    model = fit(estimator, X, None)
    assert_array_equal(model.predict(X), model.labels_)


@every_classifier
def test_rows_far_from_all_training_rows(estimator):
    model, X = fit(estimator), np.outer([100, -100, 1e9, -1e30], np.ones(4))
    probabilities = model.predict_proba(X)
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))


# Labels


def every_other(labels, marker):
    return [marker if row % 2 else label for row, label in enumerate(labels.tolist())]


@every_classifier
@pytest.mark.parametrize(
    "y",
    [
        every_other(NAMES, -1),
        np.array(every_other(NAMES, -1), dtype=object),
        np.array(every_other(NAMES, -1)),
        every_other(NAMES, None),
        every_other(NAMES, np.nan),
        pd.Series(every_other(NAMES, pd.NA), dtype="string"),
        pd.Categorical(every_other(NAMES, None)),
    ],
    ids=["list", "objects", "strings", "None", "NaN", "NA", "categories"],
)
def test_markers_among_strings_are_unlabelled_rows(estimator, y):
    model = fit(estimator, y=y, n_epochs=20)
    assert model.classes_.tolist() == ["setosa", "versicolor", "virginica"]
    assert_array_equal(model.transduction_[::2], NAMES[::2])
    assert np.mean(model.transduction_[1::2] == NAMES[1::2]) > 0.85


@every_classifier
def test_minus_one_and_one_are_two_classes(estimator):
    y = np.where(SPECIES == 0, -1, 1)
    with warnings.catch_warnings(action="error"):
        model = fit(estimator, y=y)
    assert model.classes_.tolist() == [-1, 1]
    assert_array_equal(model.predict(IRIS), y)


@every_classifier
def test_no_labelled_row(estimator):
    with pytest.raises(ValueError, match="No row is labelled"):
        fit(estimator, y=np.full(150, -1))


@every_classifier
def test_one_class(estimator):
    model = fit(estimator, y=every_other(np.full(150, "only"), None))
    assert set(model.predict(IRIS + 3)) == {"only"}
    assert_array_equal(model.predict_proba(IRIS), np.ones((150, 1)))


@every_classifier
def test_a_class_with_one_row_keeps_a_prototype(estimator):
    y = SPECIES.copy()
    y[70] = 3
    assert set(fit(estimator, y=y).prototype_labels_) == {0, 1, 2, 3}


@every_classifier
def test_cross_validation_scores_the_labelled_rows_only(estimator):
    y, folds = np.array(every_other(SPECIES, -1)), KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(make(estimator), IRIS, y, cv=folds, error_score="raise").mean() > 0.85


@every_classifier
def test_fifty_neurons_and_six_labels(estimator):
    y = np.full(len(BLOB), -1)
    for blob in range(3):
        y[np.flatnonzero(blob == BLOB)[:2]] = blob
    model = fit(estimator, BLOBS, y, n_prototypes=50)
    its_blob = BLOB[cdist(model.prototypes_, BLOBS).argmin(axis=1)]
    assert_array_equal(model.prototype_labels_, its_blob)


# Repeatability


@every_estimator
def test_the_seed_alone_decides_the_model(estimator):
    X, y = make_blobs(40_000, 3, centers=4, random_state=0)  # Three chunks.
    y[::2] = -1
    model = fit(estimator, X, y, n_epochs=3, n_jobs=1, algorithm="batch")
    prototypes, predicted = model.prototypes_.copy(), model.predict(X)
    model.set_params(n_jobs=2).fit(X, y)
    assert_array_equal(model.prototypes_, prototypes)
    assert_array_equal(model.predict(X), predicted)


@every_estimator
def test_the_global_random_state_is_left_alone(estimator):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    fit(estimator, random_state=None, n_epochs=3)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@for_each([one for one in having("partial_fit") if one not in TREES])
def test_the_schedule_goes_on_through_partial_fit(estimator):
    X, _ = make_blobs(20_000, centers=5, random_state=0)
    model, progress, prototypes = make(estimator, grid=(3, 3)), [], []
    for chunk in np.split(X, 10):
        progress.append(model.partial_fit(chunk).progress_)
        prototypes.append(model.prototypes_.copy())
    assert_allclose(progress, np.arange(1, 11) / 10)
    steps = np.linalg.norm(np.diff(prototypes, axis=0), axis=(1, 2))
    assert steps[-1] < steps[0] / 4
    whole = fit(estimator, X, None, grid=(3, 3))
    assert metrics.quantization_error(X, model) < 1.1 * metrics.quantization_error(X, whole)
