import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._geometry.neighbors import EXACT_ROWS, exactly, nearest_others

ROWS = EXACT_ROWS + 1_000


@pytest.mark.parametrize(("columns", "recall"), [(2, 0.999), (10, 0.95)])
def test_many_rows_get_nearly_all_their_neighbors(columns, recall):
    X = np.random.default_rng(0).standard_normal((ROWS, columns), np.float32)
    found = nearest_others(X, 12)
    assert np.mean(found.squared <= exactly(X, 13, 1).squared[:, -1:]) > recall
    assert_allclose(found.squared, ((X[found.prototype] - X[:, None]) ** 2).sum(axis=2), rtol=1e-4)
    assert_array_equal(nearest_others(X, 12, n_jobs=2).prototype, found.prototype)


def test_copies_and_a_far_row_have_neighbors_too():
    X = np.arange(ROWS, dtype=np.float32)[:, None] % 3
    X[0] = 1e6
    found = nearest_others(X, 5)
    assert not found.squared[1:].any()
    assert (X[found.prototype[0]] == 2).all()
