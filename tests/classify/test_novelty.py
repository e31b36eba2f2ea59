import numpy as np
import pytest
from sklearn.datasets import load_wine, make_blobs

from protogrove import PrototypeClassifier, load, save


def fit(X, y):
    return PrototypeClassifier(unlabeled=-1, random_state=0).fit(X, y)


def confidence(model, X):
    return model.predict_proba(X).max(axis=1)


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True)
    return fit(X[::2], y[::2]), X[1::2]


def test_new_rows_like_the_old_are_not_novel(wine):
    model, X = wine
    assert np.mean(model.novelty_score(X) > 1) < 0.1
    assert confidence(model, X).mean() > 0.9


def test_far_rows_are_novel_and_get_no_confidence(wine):
    model, X = wine
    near, far = (model.novelty_score(X + shift * X.std(axis=0)) for shift in (10, 1e6))
    assert 1 < near.min() <= near.max() < far.min()
    assert confidence(model, X + 10 * X.std(axis=0)).max() < 0.4


@pytest.mark.parametrize(("column", "factor"), [(0, 0.01), (7, 100), (12, 1_000)])
def test_a_column_in_another_unit_lowers_confidence(wine, column, factor):
    model, X = wine
    changed = X * np.where(np.arange(X.shape[1]) == column, factor, 1)
    assert confidence(model, changed).mean() < 0.5
    np.testing.assert_array_equal(model.predict_proba(changed).argmax(1), model.predict(changed))


@pytest.mark.parametrize(("n_columns", "every"), [(2, 30), (30, 30), (2, 1)])
def test_a_group_with_no_label_gets_low_confidence_and_is_not_novel(n_columns, every):
    centers = np.pad([[0, 0], [12, 0], [24, 3]], [(0, 0), (0, n_columns - 2)])
    X, y = make_blobs([300, 300, 100], centers=centers, shuffle=False, random_state=0)
    model = fit(X, np.where((y < 2) & (np.arange(len(y)) % every == 0), y, -1))
    assert confidence(model, X[y == 2]).mean() < 0.6
    assert confidence(model, X[y < 2]).mean() > 0.95
    assert np.median(model.novelty_score(X[y == 2])) < 1


def test_the_far_end_of_a_labelled_group_keeps_its_confidence():
    rng, y = np.random.default_rng(0), np.arange(1_000) % 2
    X = np.column_stack([np.linspace(0, 20, 1_000), rng.normal(10 * y)])
    model = fit(X, np.where(X[:, 0] < 0.5, y, -1))
    assert confidence(model, X[X[:, 0] > 18]).mean() > 0.8


def test_copies_of_a_few_values_are_no_groups_of_their_own():
    X = np.random.default_rng(0).integers(1, 6, (2_000, 2)).astype(float)
    y = (X[:, 0] > 3).astype(int)
    model = fit(X, np.where(np.arange(len(y)) < 20, y, -1))
    assert confidence(model, X).mean() > 0.85


def test_novelty_survives_saving(wine, tmp_path):
    model, X = wine
    save(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(
        load(tmp_path / "model.npz").novelty_score(X), model.novelty_score(X)
    )


def test_near_copies_are_no_groups_of_their_own():
    X, y = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    X = np.tile(X, (15, 1)) + np.random.default_rng(0).normal(0, 0.01, (2_250, 2))
    model = fit(X, np.where(np.arange(len(X)) < 15, np.tile(y, 15), -1))
    assert confidence(model, X).mean() > 0.85
