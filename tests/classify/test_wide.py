import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

from protogrove import PrototypeClassifier, load, save, suggest_rows


def fit(X, y):
    return PrototypeClassifier(unlabeled=-1, random_state=0).fit(X, y)


def documents(n_rows, n_words, seed):
    """Half of a row's 20 words come from the 50 of its class, and half from all."""
    rng, y = np.random.default_rng(seed), np.arange(n_rows) % 3
    own = 50 * y[:, None] + rng.integers(50, size=(n_rows, 10))
    words = np.hstack([own, rng.integers(n_words, size=(n_rows, 10))]).ravel()
    places = np.repeat(np.arange(n_rows), 20), words
    return sparse.csr_matrix((np.ones(len(words)), places), (n_rows, n_words)), y


def test_few_sparse_columns_give_the_dense_result():
    X, y = load_digits(return_X_y=True)
    X, y = X[:300], np.where(np.arange(300) < 40, y[:300], -1)
    packed = sparse.coo_array(X)
    np.testing.assert_allclose(fit(packed, y).predict_proba(packed), fit(X, y).predict_proba(X))
    np.testing.assert_array_equal(suggest_rows(packed, 9, y, 0), suggest_rows(X, 9, y, 0))


@pytest.mark.parametrize("n_labels", [9, 300])
def test_many_sparse_columns_are_learned_and_explained(n_labels, tmp_path):
    (X, y), (new, truth) = documents(300, 1_000, 0), documents(60, 1_000, 1)
    save(fit(X, np.where(np.arange(300) < n_labels, y, -1)), tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    assert model.score(new, truth) > 0.95
    assert model.prototypes_.shape[1] == len(model.metric_) == 1_000
    assert model.feature_importances_[:150].sum() > 0.7
    for method in (model.predict_proba, model.novelty_score):
        np.testing.assert_allclose(method(new), method(new.toarray()))
    word = model.explain(new)["feature_1"].str[1:].astype(int)
    assert np.mean(word // 50 == truth) > 0.8


def test_sparse_rows_stay_sparse():
    X, y = documents(4_000, 20_000, 0)
    tracemalloc.start()
    rows = suggest_rows(X, 9, random_state=0)
    model = fit(X, np.where(np.isin(np.arange(len(y)), rows), y, -1))
    model.predict_proba(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.mean(model.transduction_ == y) > 0.95
    assert peak < np.prod(X.shape) * 8 / 3


def test_a_few_rows_of_very_many_columns():
    rng, y = np.random.default_rng(0), np.arange(30) % 3
    X = rng.normal(size=(3, 19_000))[y] + rng.normal(size=(30, 19_000))
    rows = suggest_rows(X, 3, random_state=0)
    assert sorted(y[rows]) == [0, 1, 2]
    assert (fit(X, np.where(np.isin(np.arange(30), rows), y, -1)).transduction_ == y).all()
