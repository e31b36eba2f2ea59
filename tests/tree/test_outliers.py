import numpy as np
from numpy.testing import assert_array_equal

from protogrove._tree.outliers import without_outliers

RNG = np.random.default_rng(0)
BULK = RNG.normal(size=(2_000, 5))


def test_ordinary_rows_all_stay():
    assert_array_equal(without_outliers(BULK, 0.005), BULK)


def test_scattered_wild_rows_go_but_a_far_group_that_can_keep_a_leaf_stays():
    kept = np.vstack([BULK, RNG.normal(100, 1, (30, 5))])
    wild = RNG.normal(0, 1e4, (40, 5))
    assert_array_equal(without_outliers(np.vstack([wild, kept]), 0.005), kept)


def test_every_row_stays_if_no_leaf_can_be_idle():
    X = np.vstack([BULK, np.full(5, 1e4)])
    assert_array_equal(without_outliers(X, 0), X)
