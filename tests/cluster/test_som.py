import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from protogrove import SelfOrganizingMap
from protogrove._cluster import quantizer
from protogrove._cluster.som import principal_plane
from protogrove._rows.source import Block
from protogrove.metrics import quantization_error, topographic_error
from tests.reference.som import batch_som_step, som_step

RNG = np.random.default_rng(0)
X, REPEATS = RNG.normal([50, -20, 7], [1, 5, 3], (80, 3)), RNG.integers(4, size=80)
topologies = pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
grids = pytest.mark.parametrize("grid", [(4, 5), (1, 6), (7, 1), (1, 1)], ids=str)


@topologies
@grids
def test_batch_epochs_follow_the_plain_rule(grid, topology):
    model = SelfOrganizingMap(grid, topology=topology, algorithm="batch", n_epochs=3)
    model.set_params(neighborhood=2).fit(X)
    expected = principal_plane(X, model.positions_)
    for width in 2, 1, 0.5:
        expected = batch_som_step(expected, model.positions_, X, width)
    assert_allclose(model.prototypes_, expected)


def test_batch_weights_count_as_repeats():
    weighted = SelfOrganizingMap((3, 4), algorithm="batch").fit(X, sample_weight=REPEATS)
    repeated = SelfOrganizingMap((3, 4), algorithm="batch").fit(X.repeat(REPEATS, axis=0))
    assert_allclose(weighted.prototypes_, repeated.prototypes_)


@topologies
@grids
def test_an_online_epoch_follows_the_plain_rule(grid, topology, monkeypatch):
    def one_by_one(block, frame, *_):
        return (Block(frame.enter(x[None])) for x in block.X)

    monkeypatch.setattr(quantizer, "shuffled", one_by_one)
    model = SelfOrganizingMap(grid, topology=topology, n_epochs=1, neighborhood=2).fit(X)
    expected = principal_plane(X, model.positions_)
    rates, widths = (np.geomspace(*ends, len(X) + 1)[1:] for ends in [(0.5, 0.01), (2, 0.5)])
    for x, rate, width in zip(X, rates, widths):
        expected = som_step(expected, model.positions_, x, rate, width)
    assert_allclose(model.prototypes_, expected, atol=1e-4)


def test_each_inner_unit_of_a_hexagonal_map_has_six_neighbors_at_distance_one():
    positions = SelfOrganizingMap((11, 7), topology="hexagonal", n_epochs=1).fit(X).positions_
    inner = positions.reshape(11, 7, 2)[1:-1, 1:-1].reshape(-1, 2)
    nearest = np.sort(cdist(inner, positions), axis=1)
    assert_allclose(nearest[:, 1:7], 1)
    assert_allclose(nearest[:, 7], np.sqrt(3))


@pytest.mark.parametrize("grid", [(6, 3), (3, 6)], ids=str)
def test_the_start_spans_the_top_two_components_around_the_mean(grid):
    still = {"learning_rate": 1e-12, "final_learning_rate": 1e-12, "n_epochs": 1}
    start = SelfOrganizingMap(grid, **still).fit(X).prototypes_
    scores = PCA(whiten=True).fit(X).transform(start)
    assert_allclose(scores.mean(axis=0), 0, atol=1e-5)
    assert_allclose(np.ptp(scores, axis=0), [4, 4, 0], atol=0.03)
    assert len(np.unique(scores[:, 0].round(3))) == 6  # The longer side takes the first.


@topologies
@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_a_square_is_mapped_without_folds(topology, algorithm):
    square = np.random.default_rng(0).uniform(size=(2_000, 2))
    model = SelfOrganizingMap((8, 8), topology=topology, algorithm=algorithm, random_state=0)
    assert topographic_error(square, model.fit(square)) < 0.06
    assert quantization_error(square, model) < 0.055  # A perfect lattice has 0.048.


def test_the_u_matrix_worked_by_hand():
    model = SelfOrganizingMap((2, 3), n_epochs=1).fit(X[:, :1])
    model.prototypes_ = np.array([[0.0], [1], [9], [2], [2], [9]])
    assert_allclose(model.u_matrix(), [[3 / 2, 10 / 3, 8 / 2], [2 / 2, 8 / 3, 7 / 2]])


def test_the_u_matrix_of_one_unit():
    assert SelfOrganizingMap((1, 1), n_epochs=1).fit(X).u_matrix().tolist() == [[0]]
