"""Write any table in any form, and read it back."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from protogrove._tables.output import write_csv

WORDS = st.text("abcdefghijkéüß", min_size=2, max_size=8)
# Two decimals, so that no number reads both ways, as 1.234 does.
NUMBERS = st.integers(-(10**8), 10**8).map(lambda cents: cents / 100)
CELLS = st.text("=+-@'\",;\t\n 01.aé#", max_size=6)


@st.composite
def tables(draw):
    names = draw(st.lists(WORDS, min_size=2, max_size=5, unique=True))
    row = st.lists(NUMBERS, min_size=len(names), max_size=len(names))
    values = np.array(draw(st.lists(row, min_size=4, max_size=12)))
    values[-1, draw(st.integers(0, len(names) - 1))] = draw(st.sampled_from([np.nan, 0.25]))
    return names, values


@st.composite
def saved(draw, names, values):
    sep = draw(st.sampled_from(",;\t| "))
    marks = draw(st.sampled_from([",.", ".,"]))
    grouping = draw(st.sampled_from(["", ","]))
    gap = draw(st.sampled_from(["NA", "?", "n/a", "null"] + [""] * (sep != " ")))

    def spelled(value):
        return f"{value:{grouping}.2f}".translate(str.maketrans(",.", marks))

    rows = [names, *([gap if np.isnan(v) else spelled(v) for v in row] for row in values)]
    if draw(st.booleans()):
        rows = [["site name", *names], *([f"no {n}, x", *r] for n, r in enumerate(rows[1:]))]
    text = io.StringIO(newline="")
    end = draw(st.sampled_from(["\n", "\r\n"]))
    text.write(draw(st.sampled_from(["", end, f"Survey{end}{end}", f"# made by us{end}"])))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(text, delimiter=sep, quoting=quoting, lineterminator=end).writerows(rows)
    text.write(draw(st.sampled_from(["", end * 2, f"{end}Source:archive{end}"])))
    data = text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    return gzip.compress(data) if draw(st.booleans()) else data


@settings(max_examples=150)
@given(tables(), st.data())
def test_any_form_gives_back_the_numbers(read, table, data):
    names, values = table
    features = read(data.draw(saved(names, values))).features(columns=names)
    assert_array_equal(features, values)


@settings(max_examples=100)
@given(st.lists(CELLS, min_size=1, max_size=6))
def test_any_cell_comes_back_unharmed(read, tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    frame = pd.DataFrame({"x": "1.5", "=note": cells, "y": "-2", "z": "7"}, dtype="str")
    write_csv([frame], path)
    assert read(path).cells.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("+cmd", "'+cmd"),
        ("\t=1", "'\t=1"),
        ("'=1", "''=1"),
        ("-3.5", "-3.5"),
        ("-3,5", "-3,5"),
        ("-", "-"),
        ("0001", "0001"),
        ("'tis", "'tis"),
    ],
)
def test_only_formulas_are_written_behind_an_apostrophe(tmp_path, cell, written):
    write_csv([pd.DataFrame({"a": [cell, "word"]})], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["a"], [written], ["word"]]
