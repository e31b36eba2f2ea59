"""Each online kernel beside its plain twin, a row at a time."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._kernels.online import Neurons
from tests.reference import gas, som

CLASSES = 3
shapes = given(count=st.integers(1, 70), columns=st.integers(1, 20), seed=st.integers(0, 99))


def problem(count, columns, seed, rows=12):
    rng = np.random.default_rng(seed)
    neurons = Neurons(rng.normal(size=(count, columns)).astype(np.float32))
    X = rng.normal(size=(rows, columns)).astype(np.float32)
    return rng, neurons, X, rng.integers(-1, CLASSES, rows)


def weights(neurons):
    return neurons.weights.astype(np.float64)


def assert_same(actual, expected, distance):
    """The kernels may swap two neurons whose distances agree in the first 15 bits."""
    nearest = np.sort(distance)
    if (np.diff(nearest) > nearest[1:] * 2.0**-14).all():
        assert_allclose(actual, expected, atol=1e-5)


def test_a_step_worked_by_hand():
    neurons = Neurons(np.float32([[4], [1], [-2]]))
    neurons.gas(np.float32([[0]]), rate=0.5, reach=1 / np.log(2))
    assert_allclose(neurons.weights, [[4 * 7 / 8], [1 / 2], [-2 * 3 / 4]], rtol=1e-6)


def test_equal_distances_rank_in_the_order_of_the_neurons():
    neurons = Neurons(np.ones((20, 1), np.float32))
    neurons.gas(np.float32([[0]]), rate=1.0, reach=4.0)
    assert_allclose(1 - neurons.weights[:, 0], np.exp(-np.arange(20) / 4), atol=1e-6)


@pytest.mark.parametrize("reach", [0.01, 1.0, 10.0])
@shapes
@example(count=300, columns=2, seed=0)
@example(count=5, columns=130, seed=0)
def test_gas(reach, count, columns, seed):
    _, neurons, X, _ = problem(count, columns, seed)
    for x in X:
        w = weights(neurons)
        neurons.gas(x[None], 0.3, reach)
        assert_same(neurons.weights, gas.gas_step(w, x, 0.3, reach)[0], gas.distances(w, x))


@shapes
def test_selective_gas(count, columns, seed):
    rng, neurons, X, y = problem(count, columns, seed)
    allowed = rng.integers(2, size=(count, CLASSES)).astype(np.float64)
    allowed[:, 0] = 0  # A row may select no neuron.
    for x, c in zip(X, y):
        w, selected = weights(neurons), allowed[:, c] if c >= 0 else None
        gathered, joined = neurons.selective_gas(x[None], np.array([c]), allowed, 0.3, 1.0, seed)
        moved, pull = gas.gas_step(w, x, 0.3, 1.0, selected)
        assert_same(neurons.weights, moved, gas.distances(w, x))
        assert_same(gathered, np.outer(pull, np.arange(CLASSES) == c), gas.distances(w, x))
        assert joined == (allowed[:, c].sum() if c >= 0 else 0)


def test_neurons_join_by_their_chances_and_independently():
    chance, rows = np.array([[0.0], [0.05], [0.5], [0.5], [0.9], [1.0]]), 40_000
    _, neurons, X, _ = problem(len(chance), 2, 0, rows)
    y = np.zeros(rows, np.intp)
    # With an endless reach, every neuron that joins gathers 1.
    gathered, joined = neurons.selective_gas(X, y, chance, 0.0, 1e9, 7)
    assert_allclose(gathered / rows, chance, atol=0.01)
    assert joined == gathered.sum()
    # With no reach, only the nearest that joins gathers anything.
    in_line = Neurons(np.arange(6, dtype=np.float32)[:, None])
    first, _ = in_line.selective_gas(np.zeros((rows, 1), np.float32), y, chance, 0.0, 0.01, 7)
    none_before = np.cumprod([1, *(1 - chance[:-1, 0])])
    assert_allclose(first[:, 0] / rows, none_before * chance[:, 0], atol=0.01)


@pytest.mark.parametrize("gamma", [0.2, 1.0])
@shapes
def test_fuzzy_gas(gamma, count, columns, seed):
    rng, neurons, X, y = problem(count, columns, seed)
    classes = Neurons(rng.dirichlet(np.ones(CLASSES), count).astype(np.float32))
    for x, c in zip(X, y):
        wx, wy = weights(neurons), weights(classes)
        neurons.fuzzy_gas(x[None], np.array([c]), classes, (gamma, 1 - gamma, 1.0), 0.3, 1.0)
        expected = np.hstack(gas.fuzzy_step(wx, wy, x, c, gamma, 0.3, 1.0))
        actual = np.hstack([neurons.weights, classes.weights])
        assert_same(actual, expected, gas.fuzzy_distances(wx, wy, x, c, gamma))


@shapes
def test_lvq(count, columns, seed):
    rng, neurons, X, y = problem(count, columns, seed)
    labels = rng.integers(CLASSES, size=count)
    for x, c in zip(X, np.abs(y)):
        w = weights(neurons)
        neurons.lvq(x[None], np.array([c]), labels, 0.3)
        assert_same(neurons.weights, gas.lvq_step(w, labels, x, c, 0.3), gas.distances(w, x))


@shapes
def test_som(count, columns, seed):
    _, neurons, X, _ = problem(count, columns, seed)
    chain, influence = np.arange(count), np.exp(-(np.arange(1 - count, count) ** 2) / 8)
    for x in X:
        w = weights(neurons)
        neurons.som(x[None], chain, influence, 0.3)
        expected = som.som_step(w, chain[:, None], x, 0.3, width=2)
        assert_same(neurons.weights, expected, gas.distances(w, x))


@shapes
def test_a_pass_is_its_rows_one_after_another(count, columns, seed):
    _, at_once, X, _ = problem(count, columns, seed)
    one_by_one = Neurons(at_once.weights)
    at_once.gas(X, 0.3, 2.0)
    for x in X:
        one_by_one.gas(x[None], 0.3, 2.0)
    assert_array_equal(at_once.weights, one_by_one.weights)
