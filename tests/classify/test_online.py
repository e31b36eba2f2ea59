"""What the five classifiers of the paper share: their start, defaults and probabilities."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.metrics import log_loss

from protogrove import LVQ, ClassNeuralGas, FuzzyNeuralGas, HesitantNeuralGas, WTANeuralGas
from protogrove._classify.published.neurons import (
    apportion,
    default_count,
    initial_neurons,
    nearest_classes,
)
from protogrove._rows.source import Block

X, Y = load_iris(return_X_y=True)
GASES = [HesitantNeuralGas, ClassNeuralGas, FuzzyNeuralGas, WTANeuralGas]
all_five = pytest.mark.parametrize("estimator", [*GASES, LVQ])


@all_five
@pytest.mark.parametrize("init", ["classwise", "random"])
def test_the_defaults_classify_digits_and_know_how_sure_they_are(estimator, init):
    rows, digits = load_digits(return_X_y=True)
    model = estimator(init=init, n_epochs=20, random_state=0).fit(rows[::2], digits[::2])
    accuracy, probabilities = model.score(rows[1::2], digits[1::2]), model.predict_proba(rows[1::2])
    assert accuracy > 0.88
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)
    assert log_loss(digits[1::2], probabilities) < 0.4


@pytest.mark.parametrize("estimator", GASES)
def test_a_gas_follows_its_unlabelled_rows(estimator):
    rows = np.concatenate([np.linspace(-9, -1, 50), np.linspace(1, 9, 50)])[:, None]
    y = np.full(100, None)
    y[[49, 50]] = "left", "right"
    model = estimator(2, random_state=0).fit(rows, y)
    assert (np.abs(model.prototypes_) > 2).all()


def test_lvq_skips_unlabelled_rows():
    y = np.where(np.arange(150) % 3, -1, Y)
    with_them, without = LVQ(random_state=0).fit(X, y), LVQ(random_state=0).fit(X[::3], Y[::3])
    assert_array_equal(with_them.prototypes_, without.prototypes_)


@all_five
def test_weights_decide_between_labels_of_the_same_place(estimator):
    rows, y = np.linspace(0, 1, 200)[:, None], np.arange(200) % 2
    weight = np.where((rows[:, 0] > 0.5) == y, 30, 1)
    model = estimator(2, random_state=0).fit(rows, y, sample_weight=weight)
    assert_array_equal(model.predict([[0.1], [0.9]]), [0, 1])


def test_a_large_table_gets_fewer_epochs_than_the_papers_200():
    assert WTANeuralGas(random_state=0).fit(X, Y).n_epochs_ == 200
    assert WTANeuralGas(4, random_state=0).fit(*make_blobs(600_000, random_state=0)).n_epochs_ == 2


@given(st.lists(st.integers(1, 10**6), min_size=3, max_size=3).map(sorted))
def test_the_default_count_serves_every_class_and_needs_no_more_labels_than_there_are(sizes):
    n_classes, n_labelled, n_rows = sizes
    assert n_classes <= default_count(n_rows, n_labelled, n_classes) <= n_labelled


def test_too_few_prototypes_for_the_classes():
    with pytest.raises(ValueError, match="n_prototypes is 2, but there are 3 classes"):
        HesitantNeuralGas(2).fit(X, Y)


def test_neurons_are_shared_out_by_class_size_with_one_for_the_smallest():
    assert apportion(np.array([600, 0, 300, 1]), 10).tolist() == [6, 0, 3, 1]


@pytest.mark.parametrize("init", ["classwise", "random"])
def test_neurons_start_on_distinct_rows_with_those_rows_classes(init):
    neurons, codes = initial_neurons(
        Block(X, y=Y), 30, 3, init, np.random.default_rng(0), warn=True
    )
    rows = [np.flatnonzero((neuron == X).all(axis=1))[0] for neuron in neurons]
    assert len(set(rows)) == 30
    assert_array_equal(codes, Y[rows])
    assert (np.bincount(codes).tolist() == [10, 10, 10]) == (init == "classwise")


def test_a_neuron_with_no_class_takes_that_of_the_nearest():
    neurons = np.array([[0.0], [1], [8], [9]])
    assert nearest_classes(neurons, np.array([2, -1, -1, 1])).tolist() == [2, 2, 1, 1]


@all_five
def test_probabilities_agree_with_predictions_between_equal_prototypes(estimator):
    model = estimator(n_epochs=2, random_state=0).fit(np.zeros((6, 2)), list("abcabc"))
    probabilities = model.predict_proba([[0, 0], [5, 5]])
    assert_allclose(probabilities, 1 / 3, atol=1e-6)
    assert_array_equal(
        model.classes_[probabilities.argmax(axis=1)], model.predict([[0, 0], [5, 5]])
    )
