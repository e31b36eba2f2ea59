"""Files whose header says more than names, and rows that only look like totals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from protogrove._tables import text_file

X = np.random.default_rng(0).normal(5, 2, (90, 3)).round(2)
BODY = "".join(f"{a},{b},{c}\n" for a, b, c in X)
CODES = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(3)) + "\n"
QUESTIONS = '"How long, in cm?",How much?,How much more?\n'
ARFF = "@RELATION r\n@attribute size REAL % in cm\n@attribute batch{<100,'100 or more'}\n"


@pytest.mark.parametrize("between", [QUESTIONS + CODES, QUESTIONS, CODES, "(m),(kg),(g)\n"])
def test_a_survey_is_named_by_its_first_line(read, between):
    found = read("Q1,Q2,Q2\n" + between + BODY)
    assert found.table.names == ["Q1", "Q2", "Q2_2"]
    assert_array_equal(found.features(), X)


def test_a_survey_of_words_alone(read):
    found = read("Q1,Q2,Q2\n" + QUESTIONS + CODES + "yes,no,often\nno,no,never\n" * 5)
    assert (found.table.names, len(found.cells)) == (["Q1", "Q2", "Q2_2"], 10)


def test_groups_above_the_names_are_no_names(read):
    assert read("tree,measured,measured\nage,size,mass\n" + BODY).table.names[0] == "age"


@pytest.mark.parametrize(
    ("lines", "declared"),
    [
        ("continuous,continuous,discrete,string\n,,class,\n", {"c": "aside", "d": "text"}),
        ("c,c,d,t\n,,,\n", {"c": "category", "d": "date"}),
        ("c,c,1 2 3,d\nm\n", {"a": "aside", "c": "category", "d": "category"}),
        ("float,float,int,str\n", {"d": "text"}),
    ],
)
def test_types_and_roles_below_the_names(read, lines, declared):
    rows = "".join(f"{a},{b},{row % 3},{'cdx'[row % 3]}\n" for row, (a, b, _) in enumerate(X))
    found = read(("a,b,c,d\n" + lines + rows).replace(",", "\t"))
    assert (found.table.names, len(found.cells)) == (list("abcd"), 90)
    assert found.table.declared == declared


def test_types_above_words_are_told_from_letters_that_are_values(read):
    assert len(read("a,b\nd,d\n,c\n" + "young,soft\nold,hard\n" * 5).cells) == 10
    assert len(read("a,b\nd,d\n" + "c,d\nd,s\n" * 5).cells) == 11


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("1.5,<100,'a, b' % looked at again, twice", ["1.5", "<100", "a, b"]),
        ("1.5,<100,x%comment", ["1.5", "<100", "x"]),
        ("1.5, '100 or more', \"it's 5%\", {2.5}", ["1.5", "100 or more", "it's 5%"]),
        ("1.5\t?\t'it\\'s\\na {b}' {3} % both", ["1.5", "?", "it's\na {b}"]),
        ("1.5,,two words,{2}", ["1.5", "", "two words"]),
        ("5%,<100,x", ["5%", "<100", "x"]),
    ],
)
def test_rows_of_arff(read, line, cells):
    found = read(ARFF + f"@attribute 'a note' string\n@data % rows\n  % first\n{line}\n")
    assert found.table.names == ["size", "batch", "a note"]
    assert found.cells.to_numpy().tolist() == [cells]
    assert ("weights" in found.table.form) == ("{2" in line or "{3" in line)


def test_arff_declares_its_types_and_has_no_footer(read):
    header = ARFF + '@attribute day date "yyyyMM"\n@attribute note string\n@data\n'
    found = read(header + "1,<100,202401,7\n" * 5 + "5,<100,?,35\n?,?,?,'Source: a b c'\n")
    assert found.table.declared == {"batch": "category", "day": "date", "note": "text"}
    assert len(found.cells) == 7


def test_arff_with_tables_in_its_rows_is_refused(read):
    with pytest.raises(ValueError, match=r"Line 4 .*relational"):
        read(ARFF + "@attribute bag relational\n@attribute f real\n@end bag\n@data\n1,<100,'1'\n")


def below_labels(caption, values):
    rows = "".join(f",{line}\n" for line in BODY.split())
    return f"grade,a,b,c\n{rows}{caption},{','.join(map(str, values))}\n"


@pytest.fixture(params=[2**22, 500], ids=["whole", "in chunks"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(text_file, "_BLOCK", request.param)


@pytest.mark.parametrize("label", ["average", "Total", "max", "min", "count", "overall", "median"])
def test_a_last_label_is_no_caption_if_its_numbers_do_not_fit(read, blocks, label):
    assert len(read(below_labels(label, [3.61, 7.02, 4.11])).cells) == 91


@pytest.mark.parametrize(
    ("caption", "values"),
    [
        ("average", X.mean(axis=0).round(1)),
        ("Median", np.median(X, axis=0).round(3)),
        ("max", X.max(axis=0)),
        ("std", X.std(axis=0, ddof=1).round(4)),
        ("Total", [X[:, 0].sum(), *X[:, 1:].mean(axis=0)]),
        ("Total", 0.8 * X.sum(axis=0)),  # from before rows were added
    ],
)
def test_a_total_whose_numbers_fit_is_left_out(read, blocks, caption, values):
    assert read(below_labels(caption, values)).left_out() == {"a total below the table": (92,)}


def test_rows_are_numbered_as_by_pandas(read, blocks, tmp_path):
    rows = [f'"two\nlines",{row},1' if row % 9 == 0 else f"one,{row},2" for row in range(200)]
    for at, other in [(0, ",,"), (10, ",,"), (11, ""), (90, "# checked"), (150, "a,x,b")]:
        rows.insert(at, other)
    (tmp_path / "t.csv").write_text("\n".join(["a,x,b", *rows]))
    table, cells = read(tmp_path / "t.csv")
    list(table.chunks())
    theirs = pd.read_csv(tmp_path / "t.csv", dtype=str)["x"]
    assert theirs[table.row_numbers(cells.index) - 1].tolist() == list(map(str, range(200)))


@pytest.mark.parametrize("above", ["Logger,A7,on\n\n", "when,when,what\n"])
def test_names_may_sound_like_types(read, above):
    assert read(above + "date,time,number\n" + BODY).table.names == ["date", "time", "number"]
