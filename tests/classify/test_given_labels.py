"""Blank labels, pandas' indexes, and counts of prototypes by class."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs

import protogrove
from protogrove import LVQ, ClassNeuralGas, NeuralGas, PrototypeClassifier

X, Y = make_blobs(90, centers=3, cluster_std=0.3, random_state=0)
NAMES = np.array(["ash", "elm", "oak"])[Y]


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical])
def test_a_blank_string_is_no_label(form):
    y = form([*NAMES[:30], *[""] * 59, " "])
    model = LVQ(n_epochs=2, random_state=0).fit(X, y)
    assert list(model.classes_) == ["ash", "elm", "oak"]
    assert list(model.transduction_) == list(NAMES)
    assert model.score(X, y) == 1


def test_an_index_in_another_order_brings_a_warning():
    frame, y, model = pd.DataFrame(X), pd.Series(Y), LVQ(n_epochs=2)
    with pytest.warns(UserWarning, match=r"index of y .* y\.loc\[X\.index\]"):
        model.fit(frame, y[::-1])
    with pytest.warns(UserWarning, match="index of sample_weight"):
        model.fit(frame, y, y[::-1] + 1)
    with warnings.catch_warnings(action="error"):
        model.fit(frame[::-1], y[::-1]).fit(frame.set_axis(range(100, 190)), y)


@pytest.mark.parametrize("kind", [LVQ, ClassNeuralGas])
@pytest.mark.parametrize(("y", "keys"), [(Y, [2, 0, 1]), (NAMES, ["oak", "ash", "elm"])])
def test_counts_by_class_are_kept_and_saved(kind, y, keys, tmp_path):
    counts = dict(zip(keys, [3, 1, 2]))
    model = kind(counts, n_epochs=3, random_state=0).fit(X, y)
    protogrove.save(model, tmp_path / "m.npz")
    loaded = protogrove.load(tmp_path / "m.npz")
    assert loaded.n_prototypes == pd.Series(loaded.prototype_labels_).value_counts().to_dict()
    assert loaded.n_prototypes == counts
    assert_array_equal(loaded.predict(X), y)


@pytest.mark.parametrize("name", ["HesitantNeuralGas", "FuzzyNeuralGas", "WTANeuralGas"])
def test_neurons_that_learn_their_classes_start_from_the_counts(name):
    model = getattr(protogrove, name)({0: 2, 1: 2, 2: 3}, n_epochs=20, random_state=0).fit(X, Y)
    assert (len(model.prototypes_), model.score(X, Y)) == (7, 1)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (LVQ({0: 1, 1: 2}), r"counts for \[0, 1\], but the classes are \[0, 1, 2\]"),
        (LVQ({0: 1, 1: 0, 2: 1}), r"n_prototypes\[1\] must be"),
        (NeuralGas({0: 1}), "n_prototypes must be"),
        (PrototypeClassifier(n_prototypes={0: 1}), "n_prototypes must be"),
    ],
)
def test_bad_counts_are_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, Y)
