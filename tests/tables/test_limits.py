"""Past a limit, a file is refused before it takes much memory."""

import gzip
import tracemalloc

import openpyxl
import pandas as pd
import pytest

from protogrove import TableEncoder
from protogrove._tables import limits


@pytest.fixture
def refused(read):
    def refused(source, cause):
        tracemalloc.start()
        try:
            with pytest.raises(ValueError, match=cause):
                read(source)
            return tracemalloc.get_traced_memory()[1] >> 20
        finally:
            tracemalloc.stop()

    return refused


def test_too_many_columns(refused):
    assert refused(("1," * limits.COLUMNS + "1\n") * 5, "20,001 columns; the limit") < 60


def test_an_endless_line(refused):
    assert refused(gzip.compress(b"1" * 2**20) * 1_000, "A line is longer than") < 60


def test_a_gzip_file_that_grows_without_end(refused):
    rows = gzip.compress((b"1.5," + b"a" * 1_000 + b"\n") * 10_000)
    assert refused(rows * 100, "unpacks to more than") < 100


def test_a_stray_cell_in_the_far_corner_of_a_sheet(refused, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    assert refused(tmp_path / "t.xlsx", "row 1,048,576 and column 16,384") < 60


def test_a_workbook_that_unpacks_to_too_much(refused, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000)
    openpyxl.Workbook().save(tmp_path / "t.xlsx")
    assert refused(tmp_path / "t.xlsx", "unpacks to more than") < 60


def test_too_long_vectors(refused, tmp_path):
    pd.DataFrame({"v": [[0.5] * (limits.COLUMNS + 1)]}).to_parquet(tmp_path / "t.parquet")
    assert refused(tmp_path / "t.parquet", "columns; the limit") < 60


def test_too_many_categories():
    names = pd.DataFrame({"name": [f"n{i}" for i in range(limits.CATEGORIES + 1)]})
    with pytest.raises(ValueError, match="one-hot encoding is limited"):
        TableEncoder(columns=["name"], use="numeric").fit(names)
