import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from protogrove import NeuralGas, SelfOrganizingMap
from protogrove.metrics import quantization_error, topographic_error


def test_quantization_error_worked_by_hand():
    X, points = [[0, 0], [3, 4], [20, 1]], [[0, 0], [20, 0]]
    assert quantization_error(X, points) == (0 + 5 + 1) / 3
    assert quantization_error(X, points, squared=True) == (0 + 25 + 1) / 3
    assert quantization_error(X, points, sample_weight=[0, 1, 3]) == (5 + 3) / 4


def test_a_large_error_of_float32_rows_is_summed_without_drift():
    X = np.random.default_rng(0).normal(0, 30, (300_000, 2)).astype(np.float32)
    expected = cdist(X, X[:3], "sqeuclidean").min(axis=1).mean()
    assert quantization_error(X, X[:3], squared=True) == pytest.approx(expected, rel=1e-7)


def test_an_estimator_stands_for_its_prototypes():
    X = np.random.default_rng(0).normal(size=(50, 2))
    model = NeuralGas(3, random_state=0).fit(X)
    assert quantization_error(X, model) == quantization_error(X, model.prototypes_)
    with pytest.raises(NotFittedError):
        quantization_error(X, NeuralGas())
    with pytest.raises(ValueError, match="X has 1 columns, the prototypes 2"):
        quantization_error(X[:, :1], model.prototypes_)


@pytest.mark.parametrize(
    ("topology", "neighbors"),
    [("rectangular", {0, 1, 2, 4, 6, 8, 9, 10}), ("hexagonal", {1, 2, 4, 6, 9, 10})],
)
def test_a_row_is_torn_unless_its_two_nearest_units_are_neighbors(topology, neighbors):
    som = SelfOrganizingMap((3, 4), topology=topology, n_epochs=1).fit(np.eye(12))
    som.prototypes_ = np.eye(12)
    others = [unit for unit in range(12) if unit != 5]
    X = np.eye(12)[5] + 0.5 * np.eye(12)[others]
    assert {unit for unit, x in zip(others, X) if not topographic_error([x], som)} == neighbors
    assert topographic_error(X, som) == pytest.approx(1 - len(neighbors) / 11)
