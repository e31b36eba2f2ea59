"""Traits come from rows that are enough, and fairly drawn."""

import numpy as np
import pandas as pd

from protogrove._columns.aspect import plain_aspects
from protogrove._report.hierarchy import Hierarchy
from protogrove._report.portraits import Portraits
from protogrove._report.sample import Sample
from protogrove._workflows.reserves import Reserves

BRANCH = 3  # of the groups 1 and 2


def portraits(sizes, fair, reserves):
    """Three groups, with so many rows of each in the sample. The flag is set in group 1 alone."""
    leaf = np.repeat([0, 1, 2, 0, 1, 2], [*fair, *reserves])
    values, is_fair = (leaf == 1.0)[:, None] * 1.0, np.arange(len(leaf)) < sum(fair)
    sample = Sample(pd.DataFrame(values), values, values, leaf, leaf, is_fair, leaf >= 0, leaf < 0)
    tree = Hierarchy(np.array([4, 3, 3, 4, -1]), np.array(sizes, float), np.arange(3))
    return Portraits(sample, plain_aspects(["flag"]), tree, None)


def test_five_rows_do_not_stand_for_five_hundred():
    assert portraits([1e5, 500, 500], [1_000, 5, 5], [0, 0, 0]).of(1) == {}
    assert portraits([1_000, 5, 5], [1_000, 5, 5], [0, 0, 0]).of(1)["traits"]


def test_reserves_describe_a_small_group_and_do_not_tilt_its_branch():
    found = portraits([1e6, 4_000, 1_000], [2_000, 8, 2], [0, 92, 98])
    assert found.of(1)["traits"][0][2] == "100% vs 0%"
    assert found.of(BRANCH)["traits"][0][2] == "80% vs 0%"


def test_a_few_rows_are_no_yardstick():
    found = portraits([200, 100, 6], [200, 100, 6], [0, 0, 0])
    assert "split" in found.of(2)
    assert "split" not in found.of(1)
    assert "traits" not in portraits([200, 3, 3], [200, 3, 3], [0, 0, 0]).of(0)


def test_reserves_are_drawn_by_lot_however_the_rows_are_cut():
    groups = np.repeat([0, 1, -1, 2], [5_000, 400, 50, 7])
    rows, kept = pd.DataFrame({"group": groups}), []
    for chunks in (1, 23):
        reserves = Reserves(3, 100)
        for part in np.array_split(np.arange(len(rows)), chunks):
            reserves.add(rows.iloc[part], groups[part])
        kept.append(reserves.rows)
    assert kept[0].equals(kept[1])
    assert kept[0]["group"].value_counts().to_dict() == {0: 100, 1: 100, 2: 7}
    assert 2_000 < np.mean(kept[0].query("group == 0").index) < 3_000
