import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import approx_fprime
from scipy.special import expit, logsumexp
from sklearn.datasets import load_digits, load_wine, make_blobs, make_classification, make_moons
from sklearn.metrics import roc_auc_score
from sklearn.semi_supervised import LabelSpreading

from protogrove import PrototypeClassifier, TableEncoder
from protogrove._classify.prototype.mixture import GaussianMixture, gradient


def fit(X, y, **parameters):
    return PrototypeClassifier(random_state=0, **parameters).fit(X, y)


def few(y, count):
    shown = np.full(len(y), -1)
    for label in set(y):
        shown[np.flatnonzero(y == label)[:count]] = label
    return shown


def plain_log_odds(X, metric, centers, log_precision, log_weight, codes):
    squared = (((X @ metric)[:, None] - centers) ** 2).sum(axis=2)
    scores = log_weight - np.exp(log_precision) * squared
    return np.column_stack([logsumexp(scores[:, codes == c], axis=1) for c in np.unique(codes)])


@pytest.mark.parametrize("shape", [(1, 4), (2, 2)])
def test_odds_and_gradient_match_the_plain_formula(shape):
    rng = np.random.default_rng(0)
    X, codes = rng.normal(size=(9, 4)), np.array([0, 0, 1, 2, 3, 3])
    target = rng.integers(-1, shape[1], (9, shape[0], 1)) == np.arange(shape[1])
    values = [rng.normal(0, 0.5, size) for size in [(4, 2), (6, 2), 6, 6]]
    mixture = GaussianMixture(values[0], values[1], np.exp(values[2]), values[3], codes, shape)
    plain = plain_log_odds(X, *values, codes).reshape(9, *shape)
    np.testing.assert_allclose(np.ptp(mixture.log_odds(X @ values[0]) - plain, 2), 0, atol=1e-12)

    def loss(flat, which):
        moved = [flat.reshape(v.shape) if i == which else v for i, v in enumerate(values)]
        logs = plain_log_odds(X, *moved, codes).reshape(9, *shape)
        return (logsumexp(logs, axis=2, keepdims=True) - logs)[target].sum() / 9

    for which, slope in enumerate(gradient(mixture, X, target.astype(float))):
        expected = approx_fprime(values[which].ravel(), loss, 1e-7, which)
        np.testing.assert_allclose(slope.ravel(), expected, atol=1e-5)


def test_five_labels_a_class_beat_label_spreading():
    X, y = load_digits(return_X_y=True)
    ours = np.mean(fit(X, few(y, 5)).transduction_ != y)
    peer = LabelSpreading("knn", n_neighbors=10, alpha=0.9).fit(X, few(y, 5))
    assert ours < np.mean(peer.transduction_ != y)


def test_labels_follow_a_curved_group():
    X, y = make_moons(500, noise=0.07, random_state=0)
    assert fit(X, few(y, 3)).score(X, y) > 0.97


def test_columns_need_no_scaling():
    X, y = load_wine(return_X_y=True)
    assert fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.93


def test_columns_of_noise_are_discounted():
    X, y = make_classification(
        1_200,
        60,
        n_informative=3,
        n_redundant=0,
        n_clusters_per_class=1,
        n_classes=3,
        class_sep=1.5,
        shuffle=False,
        random_state=0,
    )
    model = fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.88
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert model.feature_importances_[:3].sum() > 0.8


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6_000)
    X = rng.normal(size=(6_000, 3)) + np.outer(y - 0.5, [2, 0, 0])
    probability = fit(X[:2_000], y[:2_000]).predict_proba(X[2_000:])[:, 1]
    assert np.abs(probability - expit(2 * X[2_000:, 0])).mean() < 0.05


def test_the_model_keeps_no_rows():
    X, y = make_blobs(3_000, 40, centers=3, random_state=0)
    model = fit(X, y, n_prototypes=12)
    del model.transduction_
    assert model.prototypes_.shape == (12, 40)
    assert len(pickle.dumps(model)) < X.nbytes / 20


def test_rows_outside_the_sample_refine_a_rare_class(monkeypatch):
    monkeypatch.setattr("protogrove._classify.prototype.training.SAMPLE_ROWS", 300)
    X, y = make_blobs([20_000, 20_000, 60], centers=[[0, 0], [9, 0], [4, 9]], random_state=0)
    assert np.mean(fit(X, y).predict(X[y == 2]) == 2) > 0.95


def test_explain_names_the_prototypes_and_the_feature_that_tipped():
    rng = np.random.default_rng(0)
    y = np.array(["low", "high"])[np.arange(200) % 2]
    table = pd.DataFrame(rng.normal(size=(200, 2)), range(500, 700), ["noise", "level"])
    table["level"] += 8 * (y == "high")
    model = fit(table, y)
    why = model.explain(table)
    assert why.index.equals(table.index)
    assert (why["predicted"] == model.predict(table)).all()
    assert (model.prototype_labels_[why["prototype"]] == y).all()
    assert (model.prototype_labels_[why["rival"].to_numpy(int)] == why["rival_label"]).all()
    assert (why["rival_label"] != y).all()
    assert (why["feature_1"] == "level").all()
    assert why["feature_3"].isna().all()
    np.testing.assert_array_equal(why["confidence"], model.predict_proba(table).max(axis=1))


def test_one_class_has_no_rival():
    X = np.random.default_rng(0).normal(size=(30, 2))
    why = fit(X, ["a"] + [None] * 29).explain(X)
    assert (why["predicted"] == "a").all()
    assert why[["rival", "rival_label", "feature_1"]].isna().all(axis=None)


@settings(max_examples=40)
@given(st.data(), st.integers(1, 40), st.integers(1, 3))
@pytest.mark.filterwarnings("error")
def test_any_table_gives_a_sound_model(data, n_rows, n_columns):
    cells = st.integers(-2, 2) | st.floats(-1e4, 1e4, width=32)
    X = data.draw(arrays(np.float64, (n_rows, n_columns), elements=cells))
    y = data.draw(arrays(int, n_rows, elements=st.integers(-1, 2)))
    y[0] = 0
    model = fit(X, y, unlabeled=-1)
    probability = model.predict_proba(X)
    np.testing.assert_allclose(probability.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[probability.argmax(axis=1)], model.predict(X))
    np.testing.assert_array_equal(model.transduction_[y >= 0], y[y >= 0])
    assert set(model.prototype_labels_) == set(y[y >= 0])


@pytest.mark.parametrize("n_labels", [6, 60])
def test_weights_of_any_size_give_finite_probabilities(n_labels):
    X, rows = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60)
    y, weight = np.where(rows < n_labels, rows % 2, -1), np.resize([1e100, 1e-100], 60)
    model = PrototypeClassifier(random_state=0).fit(X, y, weight)
    assert np.isfinite(model.predict_proba(X)).all()


def test_explain_names_columns_and_not_their_features():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    colors = np.array(["red", "pink", "blue", "green"])[2 * y + rng.integers(2, size=200)]
    table = pd.DataFrame({"color": colors, "mass[kg]": rng.normal(y), "n>=3": rng.normal(size=200)})
    X = TableEncoder(use="all").set_output(transform="pandas").fit_transform(table)
    why = fit(X, y).explain(X)
    assert (why["feature_1"] == "color").mean() > 0.9
    assert set(why["feature_2"].dropna()) | {"color"} == set(table)


def test_five_labels_a_class_do_not_make_the_classes_equal_in_size():
    X, y = make_blobs([900, 50, 50], centers=[[0, 0], [5, 0], [0, 5]], random_state=0)
    assert np.mean(fit(X, few(y, 5)).transduction_ == 0) > 0.7


def test_a_rule_on_few_of_many_flags_is_found():
    X = np.random.default_rng(0).random((1_200, 30)) < [0.5, 0.5, 0.03, *np.linspace(0.02, 0.5, 27)]
    y = (X[:, 0] ^ X[:, 1]) | X[:, 2]
    assert fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.99


def test_confidence_with_few_labels_tells_right_from_wrong():
    X, y = load_digits(return_X_y=True)
    model = fit(X, few(y, 5))
    confidence, right = model.predict_proba(X).max(axis=1), model.predict(X) == y
    assert abs(confidence.mean() - right.mean()) < 0.08
    assert roc_auc_score(right, confidence) > 0.8
