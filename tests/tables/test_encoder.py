import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import RobustScaler, StandardScaler, normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from protogrove import TableEncoder, TreeClustering
from protogrove._columns.encoder import reader_of

X = np.random.default_rng(0).normal(5, 2, size=(12, 2))
FRAME = pd.DataFrame(X, columns=["size", "mass"])


@parametrize_with_checks([TableEncoder()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("kind", list("abc") * 4, "text"),
        ("n", range(1, 13), "identifier (counts the rows)"),
        ("n", [5, 2, 9, 1, 12, 7, 3, 11, 4, 10, 6, 8], "identifier (counts the rows)"),
        ("zip", ["01234", "90210", "10001"] * 4, "identifier (zero-padded codes)"),
        ("customer_id", [17, 4, 980] * 4, "identifier"),
        ("day", ["2024-01-05", "5 Jan 2024", "1/5/24"] * 4, "dates or times"),
        ("day", [20240105, 20231231] * 6, "dates or times"),
        ("day", pd.date_range("2024", periods=12), "dates or times"),
        ("lead", ["ND", "ND", "0.4"] * 4, "mostly one word"),
        ("same", 3.5, "constant"),
        ("none", np.nan, "empty"),
    ],
)
def test_columns_that_are_no_measurements_are_left_out(name, cells, reason):
    encoder = TableEncoder(use="numeric").fit(FRAME.assign(**{name: cells}))
    assert encoder.columns_ == ["size", "mass"]
    assert encoder.ignored_[name].split(";")[0] == reason


@pytest.mark.parametrize("name", ["year", "width", "acid", "cluster", "confidence"])
def test_whole_numbers_are_measurements(name):
    assert name in TableEncoder().fit(FRAME.assign(**{name: [2007, 2008, 2009] * 4})).columns_


@pytest.mark.parametrize(
    "added",
    [
        ["cluster", "leaf", "path"],
        ["cluster_2", "leaf", "path"],
        ["predicted", "confidence"],
        ["row", "suggested", "grade"],
    ],
)
def test_what_protogrove_added_is_no_feature(added):
    encoder = TableEncoder().fit(FRAME.assign(**dict.fromkeys(added, [0, 3, 1] * 4)))
    assert encoder.ignored_ == dict.fromkeys(added, "added by protogrove")


def test_gaps_and_words_are_filled_and_bounds_take_their_number():
    frame = pd.DataFrame({"x": ["1", "<0.5", "", "high", "3", "-200", "inf", "8"]})
    encoder, m = TableEncoder(scale="none", na_values=[-200]), 12.5 / 4
    with pytest.warns(UserWarning, match="cells such as 'high' are not numbers"):
        assert_array_equal(encoder.fit_transform(frame)[:, 0], [1, 0.5, m, m, 3, m, m, 8])
    assert reader_of(encoder).read(frame).invalid["x"].to_dict() == {1: "<0.5", 3: "high", 6: "inf"}


def test_chosen_text_is_one_hot_and_unscaled():
    encoder = TableEncoder(["kind"], use="numeric").fit(
        pd.DataFrame({"kind": ["Red", "red ", "blue"]})
    )
    assert encoder.get_feature_names_out().tolist() == ["kind=blue", "kind=red"]
    new = pd.DataFrame({"kind": ["RED", "green", "blue"]})
    assert_array_equal(encoder.transform(new), [[0, 1], [0, 0], [1, 0]])


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("standard", StandardScaler().fit_transform(X)),
        ("robust", RobustScaler().fit_transform(X)),
        ("quantile", X.argsort(axis=0).argsort(axis=0) / 11),
        ("unit", normalize(X)),
        ("none", X),
    ],
)
def test_scales(scale, expected):
    encoder = TableEncoder(scale=scale)
    assert_allclose(encoder.fit_transform(FRAME), expected, atol=0.005)
    if scale != "unit":
        assert_allclose(encoder.inverse_transform(expected), X, atol=0.05)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_does_not_matter(unit):
    assert_allclose(TableEncoder().fit_transform(X * unit), TableEncoder().fit_transform(X))


def test_long_codes_are_identifiers_and_large_amounts_are_not():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"account": rng.integers(1e11, 1e12, 30), "debt": 10 ** rng.uniform(9, 12, 30)}
    )
    assert TableEncoder().fit(table.round()).columns_ == ["debt"]


def test_columns_are_matched_by_name():
    encoder = TableEncoder().fit(FRAME)
    other = FRAME[["mass", "size"]].rename(columns={"mass": "Mass_"}).assign(extra=1)
    assert_array_equal(encoder.transform(other), encoder.transform(FRAME))
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'mass'"):
        encoder.transform(FRAME[["size"]])


@pytest.mark.parametrize(
    ("encoder", "frame", "cause"),
    [
        (TableEncoder(ignore=["sise"]), FRAME, "Did you mean 'size'"),
        (TableEncoder(scale="log"), FRAME, "scale must be"),
        (
            TableEncoder(use="numeric"),
            pd.DataFrame({"a": ["x", "y"]}),
            r"no numeric column.*'a' \(text\)",
        ),
        (TableEncoder(), pd.DataFrame({"v": [[1.0, 2.0], [3.0]]}), "row 1 has 1"),
    ],
)
def test_refusals_name_the_cause(encoder, frame, cause):
    with pytest.raises(ValueError, match=cause):
        encoder.fit(frame)


def test_a_column_of_bytes_is_left_out():
    table = pd.DataFrame({"size": [1.5, 2, 4], "image": [b"\xff\xd8", None, b"\x89PNG"]})
    assert TableEncoder().fit(table).ignored_ == {"image": "bytes, lists or records"}


def test_decimal_commas_in_text_are_read_as_in_a_file():
    table = pd.DataFrame({"kg": ["1,371", "1,400", None], "temp": ["19,5", "20", "21,25"]})
    read = TableEncoder(scale="none").fit_transform(table)
    np.testing.assert_allclose(read, [[1.371, 19.5], [1.4, 20], [1.3855, 21.25]])
    assert table["kg"][0] == "1,371"


@pytest.mark.parametrize(
    ("cells", "warning"),
    [(["1,371", "2"], "comma in '1,371' is taken to part thousands"), (["45 y", "2"], "1 of 2")],
)
def test_cells_that_may_be_misread_bring_a_warning(cells, warning):
    encoder = TableEncoder().fit(pd.DataFrame({"size": [1.5, 2, 4]}))
    with pytest.warns(UserWarning, match=warning):
        encoder.transform(pd.DataFrame({"size": cells}))


@pytest.mark.parametrize("cell", ["Zoe", np.nan])
def test_estimators_name_raw_columns_and_point_to_the_encoder(cell):
    with pytest.raises(ValueError, match=r"text or gaps: \['name'\].*TableEncoder"):
        TreeClustering().fit(pd.DataFrame({"size": [1, 2, 4], "name": [1, cell, 3]}))
