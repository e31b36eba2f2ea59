"""What is taken out of a sample before it is tested."""

import numpy as np
import pytest

from protogrove._groups.preparation import (
    Prepared,
    categories_in,
    jittered,
    regressed,
    without_duplicates,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_spreading_fills_the_steps_and_leaves_real_holes(rng):
    X = rng.choice([1, 2, 3, 11, 12, 13], (3_000, 1)).astype(np.float32)
    gaps = np.sort(np.diff(np.sort(jittered(X, rng)[:, 0])))
    assert gaps[-1] > 6
    assert gaps[-2] < 0.05


def test_copies_go_but_equal_ratings_stay(rng):
    assert len(without_duplicates(rng.normal(size=(50, 3)).repeat(4, axis=0))) == 50
    assert len(without_duplicates(rng.integers(5, size=(200, 2)).astype(float))) == 200


def test_one_of_each_clump_of_near_copies_stays(rng):
    X = rng.normal(size=(100, 4)).repeat(6, axis=0) + rng.normal(0, 0.005, (600, 4))
    prepared = Prepared.of(X.astype(np.float32), 1)
    assert prepared.has_near_duplicates
    assert 90 <= len(set(prepared.kept // 6)) == len(prepared.kept)


def test_flags_categories_and_cycles_are_told_from_numbers(rng):
    angle = rng.integers(7, size=300) * 2 * np.pi / 7
    one_hot = [np.eye(count)[rng.integers(count, size=300)] for count in (3, 2)]
    number, flag = rng.integers(5, size=300), rng.random(300) < 0.1
    X = np.column_stack([number, *one_hot, flag, np.sin(angle), np.cos(angle), rng.random(300)])
    assert categories_in(X) == [[1, 2, 3], [4, 5], [6], [7, 8]]


def test_a_category_keeps_only_what_other_columns_say_of_it(rng):
    group = np.arange(2_000) % 2
    X = np.column_stack([rng.normal(6 * group), group, rng.integers(2, size=2_000)])
    fitted = regressed(X, [[1], [2]], rng)
    assert np.corrcoef(fitted[:, 1], X[:, 1])[0, 1] > 0.8
    assert abs(np.corrcoef(fitted[:, 2], X[:, 2])[0, 1]) < 0.15


def test_wide_rows_keep_their_length_unless_one_axis_leads(rng):
    X = rng.standard_normal((400, 120), np.float32)
    prepared = Prepared.of(X, 1)
    lengths = np.linalg.norm((X - X.mean(axis=0))[prepared.kept], axis=1)
    np.testing.assert_allclose(np.linalg.norm(prepared.graph.X, axis=1), lengths, rtol=1e-4)
    X += rng.standard_normal((400, 1), np.float32)
    along = Prepared.of(X, 1).graph.X[:, 0]
    assert abs(np.corrcoef(along, X.mean(axis=1))[0, 1]) > 0.999
