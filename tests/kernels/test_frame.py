import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._kernels.frame import Frame

X = np.random.default_rng(0).normal(size=(50, 3))


@given(shift=st.floats(-1e8, 1e8), scale=st.floats(1e-3, 1e3))
def test_entering_is_a_shift_and_a_scale_that_leaving_undoes(shift, scale):
    rows = X * scale + shift
    frame = Frame.around(rows)
    inside = frame.enter(rows)
    assert_array_equal(inside, ((rows - frame.center) * frame.scale).astype(np.float32))
    assert_allclose(frame.leave(inside) - rows, 0, atol=1e-6 * scale + 2e-8)


@given(power=st.integers(-100, 100))
def test_units_that_differ_by_a_power_of_two_change_no_digit(power):
    rows = X * 2.0**power
    assert_array_equal(Frame.around(rows).enter(rows), Frame.around(X).enter(X))


def test_a_wild_row_costs_the_others_no_precision():
    frame = Frame.around(np.vstack([X, [1e12, 0, 0]]))
    assert_allclose(frame.leave(frame.enter(X)), X, atol=1e-6)


def test_the_farthest_rows_can_still_be_squared():
    inside = Frame.around(X).enter(np.array([[1e300, -1e300, 0]]))
    assert np.isfinite((inside**2).sum())


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_spread_that_cannot_be_squared_is_refused(scale):
    with pytest.raises(ValueError, match="Rescale"):
        Frame.around(X * scale)
