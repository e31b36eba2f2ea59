import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_blobs

from protogrove import HesitantNeuralGas
from protogrove._classify.published.hesitant import update_memberships

X, Y = load_iris(return_X_y=True)


def test_rho_changes_what_is_learned():
    rows, y = make_blobs(200, 5, centers=4, cluster_std=8, random_state=0)  # They overlap.
    models = [HesitantNeuralGas(24, rho=rho, random_state=0).fit(rows, y) for rho in (0, 0.25, 1)]
    none, some, most = (model.positive_decisions_.sum() for model in models)
    assert 0 == none < some < most
    for one, other in (models[:2], models[1:]):
        assert np.abs(one.prototypes_ - other.prototypes_).max() > 1
        assert (one.predict(rows) != other.predict(rows)).any()


def test_hesitation_fades_and_memberships_decide_the_class():
    model = HesitantNeuralGas(12, rho=1, random_state=0).fit(X, Y)
    by_quarter = model.positive_decisions_.reshape(4, 50).sum(axis=1)
    assert (np.diff(by_quarter) <= 0).all()
    assert_allclose(model.memberships_.sum(axis=1), 1)
    assert_array_equal(model.memberships_.argmax(axis=1), model.prototype_labels_)


def test_a_neuron_that_gathered_nothing_keeps_its_memberships():
    before, gathered = np.array([[0.8, 0.2], [0.4, 0.6]]), np.array([[3.0, 1], [0, 0]])
    assert_allclose(update_memberships(before, gathered), [[0.75, 0.25], [0.4, 0.6]])


def test_neurons_may_change_class_but_the_last_of_a_class_stays():
    before = np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]])
    gathered = np.array([[1.0, 0], [9, 1], [6, 4]])
    assert_allclose(update_memberships(before, gathered), [[1, 0], [0.9, 0.1], [0.3, 0.7]])
