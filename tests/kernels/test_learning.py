import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from protogrove._kernels.descent import Adam
from protogrove._kernels.flow import flow


@given(st.integers(1, 30), st.integers(1, 40), st.integers(0, 4))
def test_flow_is_repeated_multiplication(rows, columns, steps):
    rng = np.random.default_rng([rows, columns])
    table, sources = rng.random((rows, rows)).round() / rows, rng.random((rows, columns))
    expected, graph = sources, csr_array(table)
    for _ in range(steps):
        expected = table @ expected + sources
    found = flow(graph.indptr, graph.indices, graph.data, sources, steps)
    assert_allclose(found, expected, rtol=1e-5)


@given(st.integers(1, 9), st.integers(1, 9))
def test_adam_follows_its_equations(rows, columns):
    rng = np.random.default_rng([rows, columns])
    values = rng.standard_normal((rows, columns), np.float32)
    expected, mean, square, adam = values.astype(float), 0, 0, Adam(values, 1e-4)
    for slope in rng.normal(size=(5, rows, columns)).round():
        adam.step(slope, 0.3)
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        expected -= 0.3 * mean / (np.sqrt(square) + 1e-4)
    assert_allclose(values, expected, atol=1e-5)
