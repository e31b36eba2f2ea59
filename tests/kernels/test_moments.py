import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._kernels.moments import Moments


@given(rows=st.integers(2, 60), count=st.integers(1, 6), columns=st.integers(1, 9))
def test_chunks_add_up_to_each_prototypes_weight_mean_and_scatter(rows, count, columns):
    rng = np.random.default_rng([rows, count, columns])
    X, points = rng.normal(size=(rows, columns)), rng.normal(size=(count, columns))
    weight, owner = rng.uniform(0.1, 2, rows), rng.integers(count, size=rows)
    halves = slice(rows // 2), slice(rows // 2, None)
    first, second = (Moments.of(X[half], weight[half], owner[half], points) for half in halves)
    moments = first + second
    for j in np.unique(owner):
        own, w = X[owner == j], weight[owner == j]
        mean = np.average(own, axis=0, weights=w)
        assert_allclose(moments.weight[j], w.sum())
        assert_allclose(moments.shift[j], mean - points[j], atol=1e-12)
        assert_allclose(moments.error[j], w @ ((own - points[j]) ** 2).sum(axis=1))
        assert_allclose(moments.scatter[j], w @ ((own - mean) ** 2).sum(axis=1), atol=1e-12)


def test_a_prototype_with_no_rows_stays_where_it_is():
    moments = Moments.of(np.ones((2, 1)), None, np.array([1, 1]), np.zeros((2, 1)))
    assert_array_equal(moments.shift, [[0], [1]])
    assert_array_equal(moments.scatter, [0, 0])
