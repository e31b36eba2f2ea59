import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import f1_score

from protogrove import PrototypeClassifier, load, save, suggest_rows
from protogrove._classify.base import classifier_view

X = np.random.default_rng(0).normal(size=(400, 4))
Y = pd.DataFrame({"food": X[:, 0] > 0, "price": X[:, 1] > 0.5, "wait": X[:, 2] > 1}).astype(int)


def fit(X, y):
    return PrototypeClassifier(random_state=0).fit(X, y)


@pytest.fixture(scope="module")
def model():
    shown = Y.astype(float)
    shown[120:] = np.nan
    shown.loc[:40, "wait"] = -1  # a label that was added later
    return fit(X, shown)


def test_labels_are_learned_from_the_cells_that_are_known(model):
    assert list(model.classes_) == list(Y)
    assert f1_score(Y[120:], model.predict(X[120:]), average="macro") > 0.85
    np.testing.assert_array_equal(model.predict(X), model.predict_proba(X) > model.threshold_)
    np.testing.assert_array_equal(model.transduction_[41:120], Y[41:120])
    np.testing.assert_allclose(model.predict_proba(X).mean(axis=0), Y.mean(), atol=0.06)
    assert classifier_view(model).multilabel


def test_with_all_labels_a_label_may_be_any_region():
    regions = np.column_stack([X[:, 0] * X[:, 1] > 0, np.abs(X[:, 2]) > 1])
    assert fit(X[:300], regions[:300]).score(X[300:], regions[300:]) > 0.8


def test_score_matches_columns_by_name_and_skips_what_is_not_known(model):
    assert model.score(X, Y[Y.columns[::-1]]) == model.score(X, Y)
    partial = Y.assign(price=-1, wait=None)
    assert model.score(X, partial) == np.mean(model.predict(X)[:, 0] == Y["food"])


def test_explain_gives_the_column_of_the_likeliest_label(model):
    why = model.explain([[2, -1, -1, 0], [-1, -1, 2, 0]])
    assert why[["predicted", "feature_1"]].values.tolist() == [["food", "x0"], ["wait", "x2"]]


def test_it_saves_and_loads_and_can_be_fitted_on_classes_again(model, tmp_path):
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    assert loaded.fit(X[:8], Y["food"][:8]).predict(X).ndim == 1


def test_other_values_are_refused():
    with pytest.raises(ValueError, match="Column 'price' holds 2"):
        fit(X, Y.assign(price=2))
    with pytest.raises(ValueError, match="No row is labelled"):
        fit(X, Y * 0 - 1)


def test_suggestions_seek_a_rare_label():
    rare = np.column_stack([Y["food"], X[:, 2] > 1.6])
    shown = np.where(np.arange(400)[:, None] < 60, rare, -1)
    rows = suggest_rows(X, 30, shown, random_state=0)
    assert rows.min() >= 60
    assert rare[rows, 1].mean() > 1.5 * rare[60:, 1].mean()


@settings(max_examples=20)
@given(st.data(), st.integers(1, 20))
@pytest.mark.filterwarnings("error")
def test_any_matrix_gives_a_sound_model(hurried, data, n_rows):
    X = data.draw(arrays(float, (n_rows, 2), elements=st.integers(-2, 2)))
    Y = data.draw(arrays(int, (n_rows, 3), elements=st.integers(-1, 1)))
    Y[0, 0] = 1
    model = fit(X, Y)
    assert (np.abs(model.predict_proba(X) - 0.5) <= 0.5).all()
    np.testing.assert_array_equal(model.transduction_[Y >= 0], Y[Y >= 0])
