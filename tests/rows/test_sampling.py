import numpy as np

from protogrove._rows.sampling import ROWS_A_CLASS, first_of_class


def test_the_first_rows_of_a_class_are_found_however_far_apart():
    y, before = np.zeros(200_000, int), np.array([0, 5])
    y[::5_000] = 1
    first = first_of_class(y, before)
    for code, earlier in enumerate(before):
        expected = np.flatnonzero(y == code)[: ROWS_A_CLASS - earlier]
        assert np.array_equal(np.flatnonzero(first & (y == code)), expected)
