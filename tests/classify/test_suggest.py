import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import make_blobs

from protogrove import suggest_rows


def test_with_no_labels_each_group_gets_a_central_row():
    X, y, centers = make_blobs([150, 100, 60, 60], 3, random_state=4, return_centers=True)
    rows = suggest_rows(X, 4, random_state=0)
    assert sorted(y[rows]) == [0, 1, 2, 3]
    assert np.linalg.norm(X[rows] - centers[y[rows]], axis=1).max() < 1.2


def test_an_unseen_class_turns_up():
    X, y = make_blobs(
        [400, 400, 15], centers=[[0, 0], [9, 0], [4, 14]], shuffle=False, random_state=0
    )
    given = np.where((np.arange(len(y)) % 50 == 0) & (y < 2), y, -1)
    assert 2 in y[suggest_rows(X, 3, given, random_state=0)]


def test_rows_between_the_classes_are_preferred():
    X = np.random.default_rng(0).uniform(-1, 1, (1_500, 2))
    labelled = np.arange(len(X)) < 60
    two, one = np.where(labelled, X[:, 0] > 0, np.nan), np.where(labelled, 0, np.nan)
    doubtful, covering = (X[suggest_rows(X, 30, y, random_state=0), 0] for y in (two, one))
    assert np.mean(np.abs(doubtful) < 0.25) > np.mean(np.abs(covering) < 0.25)


@pytest.mark.filterwarnings("error")
def test_one_label_a_class_brings_no_warning():
    X = make_blobs(200, random_state=0)[0]
    y = np.where(np.arange(200) < 30, np.arange(200), np.nan)
    assert suggest_rows(X, 3, y, random_state=0).min() >= 30


def test_too_many_are_refused():
    with pytest.raises(ValueError, match="n is 3, but only 2 rows have no label"):
        suggest_rows([[0], [1], [2]], 3, ["a", None, None])
    with pytest.raises(ValueError, match="n must be a whole number"):
        suggest_rows([[0], [1]], 0)


@given(st.data(), st.integers(1, 40))
def test_the_rows_are_distinct_unlabelled_and_repeatable(data, n_rows):
    X = data.draw(arrays(float, (n_rows, 2), elements=st.integers(0, 3)))
    y = data.draw(arrays(float, n_rows, elements=st.sampled_from([np.nan, 0, 1])))
    y[0] = np.nan
    count = data.draw(st.integers(1, np.isnan(y).sum()))
    rows = suggest_rows(X, count, y, random_state=1)
    assert len(set(rows)) == count
    assert np.isnan(y[rows]).all()
    np.testing.assert_array_equal(rows, suggest_rows(X, count, y, random_state=1))


def test_groups_with_no_label_come_before_rows_in_doubt():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.uniform(-9, 9, (1_500, 2)), rng.normal([[13, 0], [0, 13]] * 40, 0.2)])
    given = np.where(np.arange(len(X)) < 6, np.arange(len(X)) % 2, -1)
    first = suggest_rows(X, 5, given, random_state=0)[:2]
    assert first.min() >= 1_500
    assert sorted(first % 2) == [0, 1]


def test_thousands_of_classes_leave_room_for_one_more():
    X = np.random.default_rng(0).normal(size=(2_600, 3))
    X[-30:] += 20
    given = np.where(np.arange(len(X)) < 2_000, np.arange(len(X)), -1)
    assert suggest_rows(X, 2, given, random_state=0)[0] >= 2_570
