import numpy as np
import pandas as pd
import pytest

from protogrove import TableEncoder
from protogrove._columns.encoder import reader_of
from protogrove._describe.drift import changed_columns, changed_groups


def customers(count, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "spend": rng.lognormal(3, 1, count),
            "visits": rng.poisson(2, count),
            "age": np.where(rng.random(count) < 0.1, np.nan, rng.normal(40, 9, count)),
            "plan": rng.choice(["basic", "plus", "pro"], count, p=[0.7, 0.2, 0.1]),
            "town": pd.Categorical.from_codes(rng.integers(80, size=count), range(80)),
            "day": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(99, size=count), "D"),
        }
    )


def changes(old, new):
    reader = reader_of(TableEncoder(use="all").fit(old))
    encoding = reader.encoding
    return changed_columns(encoding.baseline, reader.read(new).values, encoding.layout.variables)


@pytest.mark.parametrize(("old", "new"), [(100, 100), (100, 20_000), (3_000, 100)])
def test_fresh_rows_seldom_raise_an_alarm(old, new):
    alarms = [changes(customers(old, seed), customers(new, 99 + seed)) for seed in range(20)]
    assert sum(map(bool, alarms)) <= 1


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("spend", lambda x: x * 100),
        ("age", lambda x: x + 9),
        ("age", lambda x: x.where(x.index % 2 == 0)),
        ("plan", lambda x: x.replace("basic", "pro")),
        ("plan", lambda x: x.replace("basic", "unheard of")),
    ],
)
def test_a_changed_column_is_named(column, change):
    new = customers(100, 1)
    found = changes(customers(1_000, 0), new.assign(**{column: change(new[column])}))
    assert [change.name for change in found] == [column]


def test_the_most_changed_comes_first_and_later_dates_are_no_news():
    new = customers(2_000, 1)
    new = new.assign(
        spend=new["spend"] * 1.6, age=new["age"] * 12, day=new["day"] + pd.Timedelta(days=99)
    )
    assert [change.name for change in changes(customers(2_000, 0), new)] == ["age", "spend"]


def test_a_sure_but_small_change_of_shares_is_no_drift():
    before = np.array([500_000, 500_000])
    assert not changed_groups("ab", [(before, before.sum())], np.array([520_000, 480_000]), 10**6)
    assert not changed_groups("ab", [(before, before.sum())], np.array([7, 3]), 10)
    assert [
        c.now for c in changed_groups("ab", [(before, before.sum())], np.array([80, 20]), 100)
    ] == [0.8, 0.2]
