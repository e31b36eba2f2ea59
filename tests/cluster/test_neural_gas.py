import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import gmean
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from protogrove import NeuralGas
from protogrove._kernels.online import Neurons
from protogrove.metrics import quantization_error
from tests.reference.gas import batch_gas_step

RNG = np.random.default_rng(0)
X, WEIGHT = RNG.normal(5, 2, (120, 3)), RNG.uniform(0.5, 2, 120)
algorithms = pytest.mark.parametrize("algorithm", ["online", "batch"])


def test_batch_epochs_follow_the_plain_rule(monkeypatch):
    monkeypatch.setattr(NeuralGas, "_start", lambda *_: X[:6].copy())
    model = NeuralGas(6, algorithm="batch", n_epochs=4, final_neighborhood=0.1, relocate=False)
    expected = X[:6]
    for reach in np.geomspace(3, 0.1, 4):
        expected = batch_gas_step(expected, X, WEIGHT, reach)
    assert_allclose(model.fit(X, sample_weight=WEIGHT).prototypes_, expected, rtol=1e-6)


def test_online_rate_and_range_fall_exponentially_with_the_rows_shown(monkeypatch):
    steps = []
    monkeypatch.setattr(Neurons, "gas", lambda _, rows, *pace: steps.append((len(rows), *pace)))
    NeuralGas(6, n_epochs=5, random_state=0).fit(X)
    rows, rate, reach = np.transpose(steps)
    assert rows.sum() == 5 * len(X)
    progress = rows.cumsum() / rows.sum()
    assert_allclose(rate, 0.5 * (0.005 / 0.5) ** progress)
    assert_allclose(reach, 3 * (0.01 / 3) ** progress)


@algorithms
def test_the_error_is_no_higher_than_that_of_kmeans(algorithm):
    ratios = []
    for seed in range(6):
        rows, _ = make_blobs(1_000, 2 + seed, centers=12, cluster_std=1.5, random_state=seed)
        gas = NeuralGas(12, algorithm=algorithm, random_state=seed).fit(rows)
        ratios.append(-gas.score(rows) / KMeans(12, n_init=1, random_state=seed).fit(rows).inertia_)
    assert gmean(ratios) <= 1


@algorithms
def test_relocation_finds_small_far_groups(algorithm):
    centers = [[0, 0], [12, 0], [0, 12], *([200, 20 * i] for i in range(5))]
    rows, _ = make_blobs([2_000] * 3 + [40] * 5, centers=centers, random_state=0)
    model = NeuralGas(8, algorithm=algorithm, random_state=0).fit(rows)
    assert cdist(centers, model.prototypes_).min(axis=1).max() < 1
    annealed_only = NeuralGas(8, algorithm=algorithm, relocate=False, random_state=0).fit(rows)
    assert -annealed_only.score(rows) > -1.5 * model.score(rows)


@algorithms
def test_weights_pull_a_prototype(algorithm):
    rows, weight = np.repeat([[0.0], [1.0]], 100, axis=0), np.repeat([1, 3], 100)
    model = NeuralGas(1, algorithm=algorithm, random_state=0).fit(rows, sample_weight=weight)
    assert model.prototypes_[0, 0] == pytest.approx(0.75, abs=0.03)


def test_transform_predict_and_score_agree():
    model = NeuralGas(5, random_state=0).fit(X)
    distances = model.transform(X)
    assert_allclose(distances, cdist(X, model.prototypes_))
    assert_array_equal(model.predict(X), distances.argmin(axis=1))
    expected = -WEIGHT @ distances.min(axis=1) ** 2
    assert model.score(X, sample_weight=WEIGHT) == pytest.approx(expected, rel=1e-6)


def test_partial_fit_after_fit_goes_on_at_the_final_rate():
    model = NeuralGas(5, random_state=0).fit(X)
    before, error = model.prototypes_.copy(), quantization_error(X, model)
    model.partial_fit(X)
    assert 0 < np.abs(model.prototypes_ - before).max() < 0.2
    assert quantization_error(X, model) < 1.01 * error
    assert model.n_rows_seen_ == 2 * len(X)
