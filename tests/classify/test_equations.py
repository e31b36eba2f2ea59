"""Whole fits of the five classifiers beside the paper's equations in plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from protogrove import LVQ, ClassNeuralGas, FuzzyNeuralGas, HesitantNeuralGas, WTANeuralGas
from protogrove._classify.published import online
from protogrove._kernels.online import Neurons
from protogrove._rows.source import Block
from tests.reference import gas

EPOCHS = 4
TRUTH = np.arange(45) % 3
X = np.random.default_rng(0).normal(30 + 10 * np.eye(3)[TRUTH], 4)
Y = np.where(np.arange(45) % 5 == 4, -1, TRUTH)
START, CLASSES = X[:6], TRUTH[:6]


@pytest.fixture(autouse=True)
def known_start_and_order(monkeypatch):
    def in_order(block, frame, _):
        return (Block(frame.enter(x[None]), y=c[None]) for x, c in zip(block.X, block.y))

    monkeypatch.setattr(online, "initial_neurons", lambda *_, **__: (START.copy(), CLASSES.copy()))
    monkeypatch.setattr(online, "shuffled", in_order)


def fit(estimator, **settings):
    return estimator(6, n_epochs=EPOCHS, unlabeled=-1, random_state=0, **settings).fit(X, Y)


def presentations():
    return ((x, c, rate) for rate in gas.rates(EPOCHS) for x, c in zip(X, Y))


def assert_learned(model, w, classes):
    assert_allclose(model.prototypes_, w, atol=1e-4)
    assert_array_equal(model.prototype_labels_, classes)
    assert_array_equal(model.predict(X), classes[cdist(X, w).argmin(axis=1)])  # Equation 7


def test_wta():
    w = START
    for x, _, rate in presentations():
        w, _ = gas.gas_step(w, x, rate, 1)
    votes = np.zeros((6, 3))
    np.add.at(votes, (cdist(X[Y >= 0], w).argmin(axis=1), Y[Y >= 0]), 1)
    assert_learned(fit(WTANeuralGas), w, votes.argmax(axis=1))


def test_class():
    w = START
    for x, c, rate in presentations():
        w, _ = gas.gas_step(w, x, rate, 1, c == CLASSES if c >= 0 else None)
    assert_learned(fit(ClassNeuralGas), w, CLASSES)


@pytest.mark.parametrize("gamma", [0.02, 0.5])
def test_fuzzy(gamma):
    wx, wy = START, np.eye(3)[CLASSES]
    for x, c, rate in presentations():
        wx, wy = gas.fuzzy_step(wx, wy, x, c, gamma, rate, 1)
    model = fit(FuzzyNeuralGas, gamma=gamma)
    assert_learned(model, wx, wy.argmax(axis=1))
    assert_allclose(model.memberships_, wy, atol=1e-5)


def test_lvq():
    w = START
    for x, c, rate in presentations():
        w = gas.lvq_step(w, CLASSES, x, c, rate) if c >= 0 else w
    assert_learned(fit(LVQ), w, CLASSES)


@pytest.mark.parametrize("rho", [0, 0.25, 1])
def test_hesitant(rho, monkeypatch):
    """The kernel makes the draws of equation 10; the twin checks their odds and replays them."""
    draws, kernel = [], Neurons.selective_gas

    def recording(neurons, rows, y, chance, *pace):
        gathered, joined = kernel(neurons, rows, y, chance, *pace)
        draws.append((chance, gathered.any(axis=1)))
        return gathered, joined

    monkeypatch.setattr(Neurons, "selective_gas", recording)
    model, replay = fit(HesitantNeuralGas, rho=rho), iter(draws)
    w, memberships, decisions = START, (np.eye(3)[CLASSES] + 1 / 3) / 2, np.zeros(EPOCHS)
    for t, rate in enumerate(gas.rates(EPOCHS), 1):
        gathered = np.zeros((6, 3))
        for x, c, (chance, selected) in zip(X, Y, replay):
            w, pull = gas.gas_step(w, x, rate, 1, selected if c >= 0 else None)
            if c >= 0:
                expected = gas.joining_chance(memberships, c, rho, t, EPOCHS)
                assert_allclose(chance[:, c], expected, atol=1e-6)
                gathered[:, c] += pull
                decisions[t - 1] += (selected & (memberships.argmax(axis=1) != c)).sum()
        memberships = gas.normalized(gathered)
    assert_learned(model, w, memberships.argmax(axis=1))
    assert_allclose(model.memberships_, memberships, atol=1e-6)
    assert_array_equal(model.positive_decisions_, decisions)
    assert decisions.any() == (rho > 0)
