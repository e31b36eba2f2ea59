"""Delimited text, as people and programs save it."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from protogrove._tables import text_file

VALUES = [[1.5, 20], [2.25, 45], [4.5, 10], [0.5, 35], [3.5, 70]]
HEADER = "name,size,mass\n"
BODY = "ash,1.5,20\nelm,2.25,45\nfir,4.5,10\noak,0.5,35\nyew,3.5,70\n"
CLEAN = HEADER + BODY

SAME_TABLE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces after commas": CLEAN.replace(",", ", "),
    "a comma at each end": CLEAN.replace("\n", ",\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Trees of 2024\n\n" + CLEAN,
    "padded title": "Trees,,\n,,\n" + CLEAN,
    "comments": "# from the survey, 2024\n" + CLEAN.replace("fir", "# checked\nfir"),
    "units": HEADER + ",(m),(kg)\n" + BODY,
    "dashes for units": HEADER + ",-,-\n" + BODY,
    "groups above the names": ",measured,measured\n" + CLEAN,
    "blank rows": CLEAN.replace("fir", "\n,,\nfir"),
    "header again": CLEAN.replace("fir", HEADER + "fir"),
    "note": CLEAN + "\nSource: the forest survey\n",
    "total": CLEAN + "Total,12.25,180\n",
    "total with no caption": CLEAN + ",12.25,180\n",
    "R's blank title": CLEAN.replace("name", '""'),
    "R's short header": CLEAN.replace("name,", "").replace(",", " "),
    "index column": "," + HEADER + "".join(f"{i},{r}\n" for i, r in enumerate(BODY.split())),
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "numpy.savetxt": "# size mass\n" + "".join(f"{a:e} {b:e}\n" for a, b in VALUES),
    "ARFF": "% trees\n@relation t\n@attribute name string\n@attribute 'size' real\n"
    "@ATTRIBUTE mass numeric\n@data\n% rows\n" + BODY,
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_features(read, form):
    features = read(SAME_TABLE[form]).features()
    assert list(features) == ["size", "mass"]
    assert_array_equal(features, VALUES)


@pytest.mark.parametrize(
    ("name", "encoding"), [("frêne", "cp1252"), ("€", "cp1252"), ("≤5", "utf-8"), ("é", "utf-16")]
)
def test_letters_and_signs_are_kept(read, name, encoding):
    assert read(CLEAN.replace("ash", name).encode(encoding)).cells["name"].iloc[0] == name


def test_other_encodings_are_named(read):
    data = CLEAN.replace("ash", "ясень").encode("koi8-r")
    assert read(data, encoding="koi8-r").cells["name"].iloc[0] == "ясень"


def test_rows_that_are_left_out_are_counted_with_their_lines(read):
    found = read("Trees\n" + CLEAN.replace("fir", "\nfir") + "Total,12.25,180\nSource: a survey\n")
    assert found.cells.index.tolist() == [3, 4, 6, 7, 8]
    assert found.left_out() == {
        "above the table": (1,),
        "blank": (5,),
        "a total below the table": (9,),
        "a note below the table": (10,),
    }


@pytest.mark.parametrize("last", ["pine,,", "Average,2,30", "pine,<1,n.d."])
def test_a_last_row_of_data_is_no_footer(read, last):
    assert len(read(CLEAN.replace("elm", "Average") + last).cells) == 6


@pytest.mark.parametrize(("line", "rows"), [(",m,kg,,,", 5), ("pine,lost,,,,", 6)])
def test_a_sparse_line_below_the_names_is_skipped_only_if_it_holds_units(read, line, rows):
    text = f"name,size,mass,soil,site,owner\n{line}\n" + BODY.replace("\n", ",clay,hill,town\n")
    assert len(read(text).cells) == rows


def test_an_early_row_of_words_is_no_header(read):
    assert len(read(CLEAN.replace("2.25,45", "lost,broken")).cells) == 5


def test_no_header(read):
    found = read(BODY)
    assert found.table.names == ["column_1", "column_2", "column_3"]
    assert_array_equal(found.features(), VALUES)


def test_a_slip_in_the_first_row_does_not_make_it_a_header(read):
    assert len(read("ca. 5,9,2,7,4\n1,8,3,5,5\n2,6,4,9,1\n7,7,1,3,2\n").cells) == 4


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "depth,400,412.5"])
def test_numbers_can_be_names(read, header):
    assert read(header + "\n1.5,9,2\n4.5,3,8\n2.5,7,1\n").table.names == header.split(",")


def test_the_header_can_be_settled(read):
    assert len(read("0,1,2\n1.5,9,2\n4.5,3,8\n", header=0).cells) == 3
    assert read("a,b\n7,5\n1,2\n3,1\n", header=2).table.names == ["7", "5"]


def test_repeated_names_are_told_apart(read):
    assert read("a,a,\n1,2,3\n5,4,9\n").table.names == ["a", "a_2", "column_3"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1 234", "12'000", "1,23,456.5"], [1234, 12000, 123456.5]),
        (["$5.50", "-$3", "(2.5)"], [5.5, -3, -2.5]),
        (["5%", "\u22123", "1.5-"], [5, -3, -1.5]),
        (["-.31", "+2", "1E-3"], [-0.31, 2, 0.001]),
        (["2.5", "N/A", "#DIV/0!", "?", "***", "1"], [2.5, *[np.nan] * 4, 1]),
    ],
)
def test_spellings_of_numbers(read, cells, values):
    rows = "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells))
    assert_array_equal(read("name\tx\n" + rows).features()["x"], values)


def test_an_ambiguous_mark_names_its_line_and_the_option(read):
    table = "a;b\n1,234;5\n2,500;9\n7,125;3\n"
    with pytest.raises(ValueError, match=r"Line 2, column 'a'.*'1,234'.*decimal="):
        read(table)
    assert read(table, decimal=",").features()["a"][0] == 1.234
    assert read(table, decimal=".").features()["a"][0] == 1234


def test_one_column_with_decimal_commas_could_be_two(read):
    with pytest.raises(ValueError, match="sep=',' or decimal=','"):
        read("x\n1,5\n2,25\n7\n")
    assert read("x\n1,5\n2,25\n7\n", decimal=",").features()["x"].tolist() == [1.5, 2.25, 7]


def test_doubled_tabs_are_no_empty_cells_where_they_make_rows_too_long(read):
    assert_array_equal(read("1.5\t20\n2.25\t\t45\n4.5\t10\n0.5\t35\n3.5\t70\n").features(), VALUES)


def test_a_short_row_is_kept_and_counted(read):
    found = read(CLEAN.replace("4.5,10", "4.5"))
    assert found.table.short_rows.first == (4,)
    assert np.isnan(found.features()["mass"][2])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("fir", "fir,red"), "Line 4 has 4 cells"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "a picture"),
        (CLEAN.encode("utf-16-le"), "encoding='utf-16-le'"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse"),
    ],
)
def test_refusals_name_the_cause(read, source, cause):
    with pytest.raises(ValueError, match=cause):
        read(source)


def test_blocks_may_end_anywhere(read, monkeypatch):
    rows = [f'"two\nlines {row}",{row}.5' if row % 7 == 0 else f"é,{row}" for row in range(900)]
    source = "name,x\n" + "\n".join(rows) + "\nTotal,404614.5\n"
    whole = read(source).cells
    monkeypatch.setattr(text_file, "_BLOCK", 997)
    assert len(whole) == 900
    for encoding in "utf-8", "utf-16", "cp1252":
        assert read(source.encode(encoding)).cells.equals(whole)
