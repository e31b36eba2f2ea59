import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from protogrove._kernels.nearest import Codebook

shapes = given(rows=st.integers(1, 70), count=st.integers(1, 40), columns=st.integers(1, 20))


def on_a_lattice(rows, count, columns):
    """Small whole numbers: distances are exact, and many are equal."""
    rng = np.random.default_rng([rows, count, columns])
    X, points = (rng.integers(-3, 4, (n, columns)).astype(np.float64) for n in (rows, count))
    return X, Codebook(points), cdist(X, points, "sqeuclidean")


@shapes
@example(rows=33, count=2_500, columns=3)
@example(rows=17, count=9, columns=784)
def test_nearest_is_the_first_of_the_closest(rows, count, columns):
    X, codebook, table = on_a_lattice(rows, count, columns)
    found = codebook.nearest(X)
    assert_array_equal(found.prototype, table.argmin(axis=1))
    assert_array_equal(found.squared, table.min(axis=1))


@shapes
def test_neighbors_come_nearest_first(rows, count, columns):
    X, codebook, table = on_a_lattice(rows, count, columns)
    for wanted in (1, 5, count + 3):
        found = codebook.neighbors(X, wanted)
        assert_array_equal(found.prototype, table.argsort(axis=1, kind="stable")[:, :wanted])
        assert_array_equal(found.squared, np.sort(table, axis=1)[:, :wanted])


def test_nearest_in_groups():
    X, codebook, table = on_a_lattice(40, 10, 3)
    groups = [np.arange(10) < 3, np.arange(10) >= 3]
    expected = np.column_stack([table[:, group].min(axis=1) for group in groups])
    assert_array_equal(codebook.nearest_in_groups(X, groups), expected)


@given(shift=st.sampled_from([0, 1e5, -1e8]), scale=st.sampled_from([1e-4, 1, 1e30]))
def test_distances_keep_their_precision_anywhere(shift, scale):
    rng = np.random.default_rng(0)
    X, points = ((rng.normal(size=(n, 5)) + shift) * scale for n in (50, 20))
    expected = cdist(X, points, "sqeuclidean").min(axis=1)
    assert_allclose(Codebook(points).nearest(X).squared, expected, rtol=1e-4)


def test_a_rows_result_does_not_depend_on_the_other_rows():
    rng = np.random.default_rng(0)
    X, codebook = rng.normal(size=(40, 7)), Codebook(rng.normal(size=(9, 7)))
    X[3] = 1e200
    alone = [codebook.nearest(x[None]).squared[0] for x in X]
    assert_array_equal(codebook.nearest(X).squared, alone)
    assert np.isfinite(alone).all()
