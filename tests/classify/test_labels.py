import warnings

import numpy as np
import pandas as pd
import pytest

from protogrove import ClassNeuralGas

X = np.arange(6.0)[:, None]


def fit(y, **settings):
    with warnings.catch_warnings(action="error"):
        return ClassNeuralGas(n_epochs=2, random_state=0, **settings).fit(X, y)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([7, 7, -1, -1, 3, 3], [3, 7]),
        (np.array([7, 7, np.nan, -1, 3, 3]), [3.0, 7.0]),
        (pd.array([7, 7, None, None, 3, 3], dtype="Int64"), [3, 7]),
        (np.uint8([255, 255, 255, 0, 0, 0]), [0, 255]),
        ([True, True, None, None, False, False], [False, True]),
        (["1", "1", "1", "-1", "-1", "-1"], ["-1", "1"]),
        ([1, 1, None, None, -1, -1], [-1, 1]),
        (["é", "é", "x y", "x y", None, None], ["x y", "é"]),
    ],
)
def test_labels_keep_their_type(y, classes):
    model = fit(y)
    assert [(c, type(c)) for c in model.classes_.tolist()] == [(c, type(c)) for c in classes]
    assert model.score(X, y) == 1


@pytest.mark.parametrize("y", [[-1, -1, 0, 0, 1, 1], [-2, -2, -1, -1, 5, 5]])
def test_a_minus_one_that_may_be_a_class_gets_a_warning_that_names_the_parameter(y):
    with pytest.raises(UserWarning, match="unlabeled=None"):
        fit(y)
    assert -1 not in fit(y, unlabeled=-1).classes_
    assert -1 in fit(y, unlabeled=None).classes_


@pytest.mark.parametrize("marker", [np.nan, pd.NA])
def test_naming_a_missing_value_as_the_marker_makes_minus_one_a_class(marker):
    assert fit([-1, -1, marker, 0, 0, 0], unlabeled=marker).classes_.tolist() == [-1, 0]


def test_a_marker_of_ones_own():
    model = fit(["a", "a", "?", "?", "b", "b"], unlabeled="?")
    assert model.transduction_.tolist() == list("aaabbb")


def test_fit_settles_the_marker_for_good():
    signs, gaps = fit([-1, -1, -1, 1, 1, 1]), fit([0, 0, -1, -1, 2, 2])
    assert signs.score(X[[0, 5]], [-1, -1]) == 0.5
    assert gaps.score(X[[0, 5]], [-1, 2]) == 1
    with pytest.raises(ValueError, match="nothing to score"):
        gaps.score(X[:2], [-1, -1])


def test_transduction_keeps_a_given_label_that_the_model_disagrees_with():
    model = ClassNeuralGas(2, unlabeled=-1, random_state=0).fit(X, [0, 0, -1, 1, 1, 0])
    assert model.transduction_[5] == 0 != model.predict(X)[5]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", "a", 2, 2, "b", "b"], "mixes strings and numbers"),
        (np.linspace(0, 1, 6), "continuous"),
        ([0, 1], "inconsistent numbers"),
    ],
)
def test_labels_that_cannot_be_classes_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        fit(y)
