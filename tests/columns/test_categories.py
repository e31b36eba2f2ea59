import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from protogrove import TableEncoder, load, save

pytestmark = pytest.mark.filterwarnings("error")


def fitted(cells, **parameters):
    frame = pd.DataFrame({"x": np.linspace(0, 1, len(cells)) ** 2 + 0.01, "c": cells})
    return TableEncoder(use="all", **parameters).fit(frame), frame


def names(encoder):
    return encoder.get_feature_names_out().tolist()[1:]


def test_case_and_spacing_make_no_new_value():
    encoder, _ = fitted(
        ["New York", "new  york ", "New York", "Oslo", "OSLO", "Oslo", "Rom", "Rom"]
    )
    assert encoder.categories_ == {"c": ["New York", "Oslo", "Rom"]}
    assert names(encoder) == ["c=New York", "c=Oslo", "c=Rom"]


@pytest.mark.parametrize(
    "cells",
    [
        [True, False, True, True],
        pd.array([True, False, True, True], "boolean"),
        ["TRUE", "false", "True", "true"],
        ["yes", "NO", "Y", " Yes"],
        ["t", "f", "T", "t"],
    ],
)
def test_a_flag_is_one_feature_however_it_is_spelled(cells):
    encoder, frame = fitted(cells)
    assert_allclose(encoder.transform(frame)[:, 1:], [[2], [0], [2], [2]])
    assert_allclose(encoder.transform(frame.assign(c=["n", "y", "0", "1"]))[:, 1], [0, 2, 0, 2])


def test_letters_that_are_codes_stay_apart():
    assert names(fitted(list("ytn") * 3)[0]) == ["c=n", "c=t", "c=y"]


@given(st.integers(2, 60))
def test_a_column_counts_as_one_number(count):
    encoder, frame = fitted([f"v{i % count}" for i in range(10 * count)])
    assert encoder.transform(frame)[:, 1:].var(axis=0).sum() == pytest.approx(1)


def test_thousands_of_values_cost_a_hundred_features():
    encoder, frame = fitted([f"v{code}" for code in np.random.default_rng(0).zipf(1.2, 20_000)])
    assert frame["c"].nunique() > 2_000
    assert len(names(encoder)) <= 101
    assert names(encoder)[-1] == "c=(other)"
    assert encoder.transform(frame.head(1).assign(c="new"))[0, -1] > 0


def test_a_new_value_is_named_but_a_rare_one_is_not():
    encoder, frame = fitted([*"aaabbbccc", "rare", "seldom"])
    rare = encoder.transform(frame.tail(1))
    with pytest.warns(UserWarning, match="'c' has categories that fit never saw: 'teal'"):
        assert_array_equal(encoder.transform(frame.tail(1).assign(c="teal")), rare)


def test_a_mostly_empty_column_says_so():
    encoder, frame = fitted(["x", None, None, "", None, "x", None])
    assert_array_equal(encoder.transform(frame)[:, 1] > 0, frame["c"] == "x")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([f"CU-{i}x" for i in range(30)], "identifier"),
        (["same"] * 30, "constant"),
        ([None] * 30, "empty"),
    ],
)
def test_what_is_no_category_stays_out(cells, reason):
    assert fitted(cells)[0].ignored_["c"].startswith(reason)


def test_numbers_are_categories_by_name_or_by_type():
    codes = [3, 1, 20, 3, 1, 20]
    assert names(fitted(codes)[0]) == ["c"]
    assert names(fitted(pd.Categorical(codes))[0]) == ["c=1", "c=20", "c=3"]
    frame = pd.DataFrame({"c": [*codes, np.nan]})
    encoder = TableEncoder(categorical=["c"]).fit(frame)
    assert encoder.categories_ == {"c": ["1", "20", "3"]}
    assert np.isfinite(encoder.transform(frame)).all()


def test_a_polars_frame_is_read_as_a_dataframe_is():
    encoder, frame = fitted(list("abc") * 3)
    polars = pl.from_pandas(frame).with_columns(pl.col("c").cast(pl.Categorical))
    assert TableEncoder(use="numeric").fit(polars).columns_ == ["x"]
    assert_array_equal(TableEncoder(use="all").fit_transform(polars), encoder.transform(frame))
    assert_array_equal(encoder.transform(polars.select("c", "x")), encoder.transform(frame))


@pytest.mark.parametrize(("cells", "value"), [(["2,5", "3"], 1.234), (["2.5", "1,000.5"], 1234)])
def test_the_decimal_mark_is_what_fit_settled(cells, value, tmp_path):
    save(TableEncoder(scale="none").fit(pd.DataFrame({"kg": cells})), tmp_path / "model.npz")
    encoder = load(tmp_path / "model.npz")
    assert encoder.transform(pd.DataFrame({"kg": ["1,234"]})) == value
    assert encoder.transform(pd.DataFrame({"kg": ["1.234", "2.5"]}))[0] == 1.234
