import numpy as np
import pytest

from protogrove._columns.codec import numeric_variables
from protogrove._core.wording import distinct_texts, number
from protogrove._describe import traits


def profiler_of(values, names):
    return traits.Profiler(values, numeric_variables(names))


def describe(found):
    return ", ".join(map(str, found))


def test_a_case_worked_by_hand():
    values = np.array([[10, 1], [12, 2], [14, 3], [1000, 1], [2000, 2], [3000, 3]], float)
    profiler, first = profiler_of(values, ["mass", "age"]), np.arange(6) < 3
    assert describe(profiler.traits(first)) == "low mass (12 vs 2,000)"
    assert describe(profiler.traits(~first)) == "high mass (2,000 vs 12)"
    assert profiler.traits(first)[0].strength == pytest.approx(1)


def test_a_group_between_the_others_is_mid():
    values = np.arange(300.0)[:, None]
    (trait,) = profiler_of(values, ["x"]).traits((values[:, 0] >= 100) & (values[:, 0] < 200))
    assert str(trait) == "mid x (110 to 189)"


def test_a_wild_value_and_gaps_do_not_hide_a_difference():
    values = np.random.default_rng(0).normal(size=(200, 3))
    group = np.arange(200) < 50
    values[group, 1] += 5
    values[-1, 1], values[:5, 1], values[:, 2] = 1e12, np.nan, np.nan
    assert [(t.name, t.level) for t in profiler_of(values, "abc").traits(group)] == [("b", "high")]


def test_siblings_are_told_apart_by_what_differs_between_them():
    values = np.random.default_rng(0).normal(size=(10_000, 2))
    place = np.arange(10_000)
    left, right = place < 20, (place >= 20) & (place < 40)
    values[left | right] += 100
    values[left, 1] += 50
    (trait,) = profiler_of(values, "ab").traits(left, against=right)
    assert (trait.name, trait.level) == ("b", "high")


def test_flags_are_shares_and_mostly_zero_columns_are_means():
    group = np.arange(20) < 10
    values = np.column_stack([np.arange(20) < 9, np.where(np.arange(20) < 4, 5, 0)]).astype(float)
    profiler = profiler_of(values, ["color=red", "rain"])
    assert describe(profiler.traits(group)) == "high color=red (90% vs 0%)"
    assert describe(profiler_of(values[:, 1:], ["rain"]).traits(group)) == "high rain (2 vs 0)"


@pytest.mark.parametrize("size", [0, 100, 200])
def test_no_rows_a_random_half_and_all_rows_have_no_traits(size):
    profiler = profiler_of(np.random.default_rng(0).normal(size=(200, 3)), "abc")
    assert profiler.traits(np.arange(200) < size) == []


def test_numbers_read_as_people_write_them():
    values = [0, -0.0, 5076.4, 47.512, 0.003123, -1.5, 100, 2e20]
    assert " ".join(map(number, values)) == "0 0 5,076 47.5 0.00312 -1.5 100 2e+20"
    assert distinct_texts(0.99612, 0.99648) == ("0.9961", "0.9965")


def test_a_group_of_gaps_is_called_so():
    values, group = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) < 20
    values[group, 0] = np.nan
    assert describe(profiler_of(values, ["age", "x"]).traits(group)) == "missing age (100% vs 0%)"
