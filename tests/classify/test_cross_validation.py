import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.model_selection import PredefinedSplit, cross_val_score

from protogrove import PrototypeClassifier
from protogrove._classify.prototype.classifier import CrossFitter
from protogrove._rows.labels import duplicate_groups, folds

pytestmark = pytest.mark.usefixtures("hurried")
MODEL = PrototypeClassifier(random_state=0)
X = np.random.default_rng(0).normal(size=(300, 3)) * [1, 5, 30]
TRUTH = (X[:, 0] > 0).astype(int)


@pytest.mark.parametrize("n_labels", [30, 180, 300])
@pytest.mark.parametrize("truth", [TRUTH, (X > 0).astype(int)])
def test_hidden_labels_have_no_effect(truth, n_labels):
    y, fold = truth.copy(), np.where(np.arange(300) < 10, 0, -1)
    y[n_labels:] = -1
    flipped = np.concatenate([1 - y[:10], y[10:]])
    one, other = (CrossFitter(MODEL, X, labels).out_of_fold(fold) for labels in (y, flipped))
    np.testing.assert_array_equal(one, other)
    assert np.isfinite(one[:10]).all()
    assert np.isnan(one[10:]).all()


def test_a_class_that_is_hidden_whole_keeps_its_column():
    y = np.where(np.arange(300) < 20, 2 * TRUTH, -1)
    y[20], y[21] = 1, 3
    probability = CrossFitter(MODEL, X, y).fit(np.array([20, 21])).predict_proba(X)
    assert probability.shape == (300, 4)
    assert set(probability.argmax(axis=1)) == {0, 2}


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_copies_are_in_one_fold(form):
    rows = np.tile(X[:40].round(1), (3, 1))
    np.testing.assert_array_equal(duplicate_groups(form(rows)), np.arange(120) % 40)
    tests = folds(form(rows), np.tile(TRUTH[:40], 3), 5, np.random.default_rng(0))
    assert sorted(np.concatenate(tests)) == list(range(120))
    assert [len(set(test % 40)) for test in tests] == [8] * 5


def test_copies_with_random_labels_give_neither_accuracy_nor_confidence():
    y = np.tile(np.random.default_rng(1).integers(2, size=100), 3)
    table = pd.DataFrame(np.tile(X[:100], (3, 1)), range(500, 800))
    probability = MODEL.cross_val_proba(table, y, cv=3)
    assert probability.index.equals(table.index)
    assert np.mean(probability.idxmax(axis=1) == y) < 0.65
    assert probability.max(axis=1).mean() < 0.7


def test_unlabelled_rows_are_neither_scored_nor_a_class():
    y = np.where(np.arange(300) < 60, np.array(["low", "high"])[TRUTH], None)
    probability = MODEL.cross_val_proba(X, y, cv=3)
    assert (list(probability), len(probability)) == (["high", "low"], 60)
    assert np.mean(probability.idxmax(axis=1) == y[:60]) > 0.8
    split = PredefinedSplit(np.where(np.arange(300) < 60, np.arange(300) % 2, -1))
    assert cross_val_score(MODEL, X, y, cv=split).mean() > 0.8
