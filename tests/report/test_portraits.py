"""Traits come from rows that are enough, and fairly drawn."""

import numpy as np
import pandas as pd

from protogrove._columns.codec import numeric_variables
from protogrove._report.data import PredictedRows, TopRows
from protogrove._report.hierarchy import Hierarchy, NodeDescriber

BRANCH = 3  # of the groups 1 and 2


def describer(sizes, fair, stratified):
    """Three groups, with so many rows of each in the sample. The flag is set in group 1 alone."""
    leaf = np.repeat([0, 1, 2, 0, 1, 2], [*fair, *stratified])
    values, is_fair = (leaf == 1.0)[:, None] * 1.0, np.arange(len(leaf)) < sum(fair)
    sample = PredictedRows(
        pd.DataFrame(values), values, values, leaf, leaf, leaf < 0, is_fair, leaf >= 0
    )
    tree = Hierarchy(np.array([4, 3, 3, 4, -1]), np.array(sizes, float), np.arange(3))
    return NodeDescriber(sample, numeric_variables(["flag"]), tree, None)


def test_five_rows_do_not_stand_for_five_hundred():
    assert describer([1e5, 500, 500], [1_000, 5, 5], [0, 0, 0]).of(1) == {}
    assert describer([1_000, 5, 5], [1_000, 5, 5], [0, 0, 0]).of(1)["traits"]


def test_stratified_rows_describe_a_small_group_and_do_not_tilt_its_branch():
    found = describer([1e6, 4_000, 1_000], [2_000, 8, 2], [0, 92, 98])
    assert found.of(1)["traits"][0][2] == "100% vs 0%"
    assert found.of(BRANCH)["traits"][0][2] == "80% vs 0%"


def test_a_few_rows_are_too_few_to_compare_with():
    found = describer([200, 100, 6], [200, 100, 6], [0, 0, 0])
    assert "split" in found.of(2)
    assert "split" not in found.of(1)
    assert "traits" not in describer([200, 3, 3], [200, 3, 3], [0, 0, 0]).of(0)


def test_a_stratified_sample_is_random_however_the_rows_are_cut():
    groups = np.repeat([0, 1, -1, 2], [5_000, 400, 50, 7])
    rows, kept = pd.DataFrame({"group": groups}), []
    keys = np.random.default_rng(0).random(len(rows))
    for chunks in (1, 23):
        stratified = TopRows(3, 100)
        for part in np.array_split(np.arange(len(rows)), chunks):
            stratified.add(rows.iloc[part], groups[part], keys[part])
        kept.append(stratified.rows)
    assert kept[0].equals(kept[1])
    assert kept[0]["group"].value_counts().to_dict() == {0: 100, 1: 100, 2: 7}
    assert 2_000 < np.mean(kept[0].query("group == 0").index) < 3_000
