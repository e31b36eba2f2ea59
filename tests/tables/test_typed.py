"""Workbooks, Parquet and NumPy files."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from protogrove._tables.output import write_csv

X = np.random.default_rng(0).normal(size=(12, 3))
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_the_table_is_found_within_a_workbook(read, tmp_path):
    rows = [[None, f"{i:04}", datetime.date(2024, 1, i + 1), *x] for i, x in enumerate(X.tolist())]
    data = [["Survey"], [], [None, "code", "day", "a", "b", "c"], *rows, [], [None, "Source: us"]]
    found = read(workbook(tmp_path / "t.xlsx", about=[["Cite us"]], data=data))
    assert found.cells["code"].iloc[1] == "0001"
    assert_allclose(found.features(), X)


def test_two_sheets_of_numbers_need_a_choice(read, tmp_path):
    path = workbook(tmp_path / "t.xlsx", first=X.tolist(), second=(2 * X).tolist())
    with pytest.raises(ValueError, match=r"'first', 'second'\. Choose one with `sheet`"):
        read(path)
    with pytest.raises(ValueError, match="Did you mean 'second'"):
        read(path, sheet="secnd")
    assert_allclose(read(path, sheet="second").features(), 2 * X)


@pytest.mark.parametrize("kind", ["<f8", ">f4", "i2"])
def test_npy(read, tmp_path, kind):
    np.save(tmp_path / "x.npy", array := np.asfortranarray(100 * X).astype(kind))
    assert_array_equal(read(tmp_path / "x.npy").features(), array)


@pytest.mark.parametrize("array", [np.zeros((2, 2, 2)), np.array([["a"]]), np.array([{}])])
def test_arrays_that_are_no_tables_are_refused(read, tmp_path, array):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(ValueError, match=r"rows by columns|Python objects"):
        read(tmp_path / "x.npy")


def test_a_folder_of_parquet_files_is_read_in_natural_order(read, tmp_path):
    for row in range(12):
        FRAME[row : row + 1].to_parquet(tmp_path / f"part.{row}.parquet", index=False)
    assert_array_equal(read(tmp_path).features(), X)


def test_partition_keys_are_columns(read, tmp_path):
    FRAME.assign(site=["east"] * 6 + ["west"] * 6).to_parquet(tmp_path, partition_cols="site")
    assert read(tmp_path).cells["site"].tolist() == ["east"] * 6 + ["west"] * 6


def test_parquet_files_that_differ_are_refused(read, tmp_path):
    FRAME.to_parquet(tmp_path / "1.parquet")
    FRAME.drop(columns="b").to_parquet(tmp_path / "2.parquet")
    with pytest.raises(ValueError, match=r"2\.parquet differs from the first file in b"):
        read(tmp_path)


def test_embeddings_survive_the_way_through_csv(read, tmp_path):
    pd.DataFrame({"text": "a", "vector": [None, *X]}).to_parquet(tmp_path / "t.parquet")
    found = read(tmp_path / "t.parquet")
    write_csv([found.cells], tmp_path / "t.csv")
    for features in found.features(), read(tmp_path / "t.csv").features():
        assert list(features) == ["vector[0]", "vector[1]", "vector[2]"]
        assert_array_equal(features, [[np.nan] * 3, *X])


def test_bytes_lists_and_records_are_left_out_and_written_in_full(read, tmp_path):
    tokens = [list(range(1_500 + row)) for row in range(12)]
    others = {"image": b"\xff", "tokens": tokens, "record": [{"a": 1}] * 12}
    FRAME.assign(**others).to_parquet(tmp_path / "t.parquet")
    found = read(tmp_path / "t.parquet")
    assert list(found.features()) == ["a", "b", "c"]
    write_csv([found.cells], tmp_path / "t.csv")
    assert read(tmp_path / "t.csv").cells["tokens"].iloc[0] == str(tokens[0])


def test_a_hidden_sheet_is_read_only_by_name(read, tmp_path):
    path = workbook(tmp_path / "t.xlsx", lookup=(2 * X).tolist(), data=X.tolist())
    book = openpyxl.load_workbook(path)
    book["lookup"].sheet_state, book.active = "hidden", 1
    book.save(path)
    assert_allclose(read(path).features(), X)
    assert_allclose(read(path, sheet="lookup").features(), 2 * X)


def test_empty_rows_of_a_sheet_are_numbered(read, tmp_path):
    rows = [["Title"], ["a", "b", "c"], *X[:2].tolist(), [], *X[2:].tolist()]
    table, cells = read(workbook(tmp_path / "t.xlsx", data=rows))
    assert table.row_numbers(cells.index)[:4].tolist() == [1, 2, 4, 5]


@pytest.mark.parametrize("nothing", [None, np.nan])
def test_a_folder_as_spark_leaves_it(read, tmp_path, nothing):
    for folder, label in [
        ("zip=01234/n=1", nothing),
        ("zip=90210/n=20", "oak"),
        ("zip=__HIVE_DEFAULT_PARTITION__/n=3", "elm"),
        ("_temporary/0", 5),
        (".staging", 5),
    ]:
        (tmp_path / "_t" / folder).mkdir(parents=True)
        FRAME.assign(label=label).to_parquet(tmp_path / "_t" / folder / "part.parquet")
    cells = read(tmp_path / "_t").cells[::12]
    found = cells[["zip", "n", "label"]].to_numpy(object, na_value="").tolist()
    assert found == [["01234", 1, ""], ["90210", 20, "oak"], ["", 3, "elm"]]


def test_types_of_parquet_files_are_widened_or_refused(read, tmp_path):
    pd.DataFrame({"a": [1, 2]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"a": [2.5]}).to_parquet(tmp_path / "2.parquet")
    assert read(tmp_path).cells["a"].tolist() == [1, 2, 2.5]
    pd.DataFrame({"a": ["x"]}).to_parquet(tmp_path / "3.parquet")
    with pytest.raises(ValueError, match=r"'a' has types .* int64 in 1\.parquet"):
        read(tmp_path)


def test_categories_of_parquet_are_declared(read, tmp_path):
    kinds = {"code": pd.Categorical([1, 2] * 6), "size": pd.Categorical(["10", "20"] * 6)}
    FRAME.assign(**kinds).to_parquet(tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").table.nominal == ("code", "size")
