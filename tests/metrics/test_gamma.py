import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import halfnorm, norm
from sklearn.datasets import load_iris

from protogrove.metrics import gamma_score
from tests.reference.measures import gamma

IRIS, SPECIES = load_iris(return_X_y=True)


def test_four_points_worked_by_hand():
    # Within: 1 and 3. Between: 2, 5, 1 and 4. Five agree, two disagree, and one is a tie.
    assert gamma_score([[0], [1], [2], [5]], list("aabb")) == (5 - 2) / (5 + 2)


def test_iris_with_its_species():
    assert gamma_score(IRIS, SPECIES) == pytest.approx(0.87947, abs=5e-6)


@given(rows=st.integers(3, 30), columns=st.integers(1, 3), seed=st.integers(0, 99))
def test_a_brute_force_count_agrees_ties_included(rows, columns, seed):
    rng = np.random.default_rng(seed)
    X, labels = rng.integers(4, size=(rows, columns)), [0, 0, 1, *rng.integers(4, size=rows - 3)]
    assert gamma_score(X, labels) == gamma(X, labels)


def test_nothing_but_ties():
    assert gamma_score(np.zeros((4, 2)), [0, 0, 1, 1]) == 0


@pytest.mark.parametrize(
    "labels",
    [SPECIES, np.arange(150) == 20, np.minimum(np.arange(150), 147)],
    ids=["even", "few pairs between", "few pairs within"],
)
def test_the_sampled_value_is_close_to_the_exact_one(labels):
    sampled = gamma_score(IRIS, labels, max_exact_rows=0)
    assert sampled == pytest.approx(gamma_score(IRIS, labels), abs=0.003)


def test_a_million_rows_give_the_value_of_their_distribution_in_little_memory():
    labels = np.arange(1_000_000) % 2
    X = np.random.default_rng(0).normal(3.0 * labels, 0.5**0.5)[:, None]
    # A difference is standard normal within a cluster, and has mean 3 between the two.
    agreeing, _ = quad(lambda d: halfnorm.pdf(d) * (norm.sf(d, 3) + norm.cdf(-d, 3)), 0, np.inf)
    tracemalloc.start()
    score, peak = gamma_score(X, labels), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score == pytest.approx(2 * agreeing - 1, abs=0.003)
    assert peak < 200e6


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 0, 0], "all rows are in one cluster"),
        ([0, 1, 2], "every row is alone"),
        ([0, None, 0], "row 1 is missing"),
        ([0, 1], "one label for each of 3 rows"),
    ],
)
def test_labels_with_no_gamma_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        gamma_score(np.eye(3), labels)
