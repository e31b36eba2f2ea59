import numpy as np
import pandas as pd

from protogrove import TableEncoder
from protogrove._cluster.view import ClustererView
from protogrove._columns.codec import numeric_variables
from protogrove._columns.encoder import reader_of
from protogrove._describe.outline import GroupDescriber, Node, Outline
from protogrove._describe.traits import Profiler

GROUP = np.arange(400) < 100


def told(cells, group=GROUP):
    frame = pd.DataFrame({"c": cells})
    reader = reader_of(TableEncoder(use="all").fit(frame))
    return str(
        Profiler(reader.read(frame).values, reader.encoding.layout.variables).traits(group)[0]
    )


def test_a_category_is_told_by_what_the_group_has_or_lacks():
    cells = np.where(np.arange(400) < 90, "Monthly", np.array(list("abc"))[np.arange(400) % 3])
    assert told(cells) == "c is Monthly (90% vs 0%)"
    assert told(cells, ~GROUP) == "c is never Monthly (0% vs 90%)"


def test_hours_wrap_around_midnight():
    rng = np.random.default_rng(0)
    hours = np.where(GROUP, rng.uniform(22, 27, 400), rng.uniform(3, 22, 400))
    cells = pd.Timestamp("2024") + pd.to_timedelta(24 * rng.integers(9, size=400) + hours, "h")
    assert told(cells) == "c mostly 22:00 to 03:00 (100% vs 0%)"


def test_dates_durations_and_years_read_as_such():
    assert told(np.where(GROUP, "2024-03-01", "2023-12-24")) == "late c (2024-03-01 vs 2023-12-24)"
    assert told(np.where(GROUP, "0:05:00", "3:30:00")) == "short c (5 min vs 3.5 h)"
    assert told(np.where(GROUP, 2007, 1999)) == "high c (2007 vs 1999)"


def outline_of(sampled, sizes):
    leaf = np.repeat(np.arange(3), sampled)
    values = np.column_stack([leaf == 2, leaf == 1]) * 10.0
    sample = GroupDescriber(pd.DataFrame(values), values, numeric_variables(["far", "crumb"]), leaf)
    return Outline(ClustererView("", np.eye(3), np.arange(3), len), np.array(sizes), sample)


def test_a_sibling_of_a_few_rows_gives_way_to_the_whole_table():
    outline = outline_of([500, 4, 500], [500, 4, 500])
    large, crumb, branch = outline.clusters[0], outline.clusters[1], Node("", np.array([0, 1]))
    assert [trait.name for trait in outline.traits(large, branch)] == ["far"]
    assert [trait.name for trait in outline.traits(crumb, branch)] == ["crumb"]


def test_a_few_sampled_rows_do_not_speak_for_many():
    outline = outline_of([500, 4, 500], [500_000, 4_000, 500_000])
    assert outline.cluster_traits[1] == []
    assert outline.names == {0: "low far", 1: "Cluster 1", 2: "high far"}
