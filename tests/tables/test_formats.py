import bz2
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from protogrove._core.errors import Option, OptionError
from protogrove._tables.sheet import write_xlsx

TABLE = pd.DataFrame(np.random.default_rng(0).normal(5, 2, (30, 3)).round(2), columns=list("abc"))
CSV = TABLE.to_csv(index=False).encode()
NESTED = [{"a": a, "b": b, "meta": {"c": c}} for a, b, c in TABLE.to_numpy().tolist()]


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def written(method, **options):
    getattr(TABLE, method)(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


FORMS = {
    "gzip": lambda: gzip.compress(CSV),
    "bz2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "zip": lambda: zipped({"t.csv": CSV, "__MACOSX/._t.csv": b"x", "README.txt": b"x"}),
    "feather": lambda: written("to_feather"),
    "stata": lambda: written("to_stata", write_index=False),
    "new stata": lambda: written("to_stata", write_index=False, version=118),
    "json lines": lambda: "\n".join(map(json.dumps, NESTED)),
    "json in a fence": lambda: "\n".join(["```json", "// rows", *map(json.dumps, NESTED), "```"]),
    "json array": lambda: json.dumps(NESTED),
    "json in a record": lambda: json.dumps({"count": 30, "results": NESTED}, indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(read, form):
    found = read(FORMS[form]()).features()
    assert list(found) == ["a", "b", "meta.c" if "json" in form else "c"]
    assert_array_equal(found, TABLE)


def test_json_records_may_differ_in_their_fields_and_types(read):
    lines = '{"a": 1.50, "m": null}\n{"a": "n/a", "m": {"x": true}, "t": ["p", "q"]}\n'
    assert read(lines).cells.to_dict("list") == {
        "a": ["1.50", "n/a"],
        "t": ["", "p; q"],
        "m.x": ["", "true"],
    }
    with pytest.raises(ValueError, match="Line 3 is no JSON"):
        read(lines + '{"a": 3')


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (zipped({"word/document.xml": "<w/>"}), "a Word file"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "holds a.csv, b.csv"),
        ("\ufeff\n<html><table><tr><td>1</td></tr>".encode("utf-16"), "HTML"),
        (lzma.compress(CSV)[:40] + bytes(99), "cannot be unpacked"),
    ],
    ids=range(7),
)
def test_a_refusal_says_what_the_file_is(read, data, cause):
    with pytest.raises(ValueError, match=cause):
        read(data)


@pytest.mark.parametrize("sep", [";", "\t", ","])
@pytest.mark.parametrize("later", ['in the "new" way', 'a rod of 12"', "nothing more"])
def test_a_stray_quote_loses_no_row(read, sep, later):
    notes = [f"a note on item {n}" for n in range(40)]
    notes[9], notes[30] = '"a note that opens a quote', later
    text = f"item{sep}note\n" + "".join(f"{n}{sep}{note}\n" for n, note in enumerate(notes))
    assert read(text).cells["note"].tolist() == notes


def test_a_stray_quote_among_cells_of_several_lines_is_refused_by_its_line(read):
    rows = [f'{n},"two\nlines"' for n in range(3)] + ['3,"open', "4,lost", '5,a "new" way']
    with pytest.raises(ValueError, match="Line 8 opens a quote"):
        read("\n".join(["item,note", *rows]))


def test_cells_of_two_lines_with_one_comma_each_stay_whole(read):
    text = "item,note\n" + "".join(f'{n},"Dear Sir\nThanks, Ann"\n' for n in range(9))
    assert read(text).cells["note"].tolist() == ["Dear Sir\nThanks, Ann"] * 9


@pytest.mark.parametrize("marks", [("Response", "Open-Ended Response"), ("", "")])
def test_a_survey_has_names_from_both_header_lines(read, marks):
    rows = [f"{700 + n},Walk,{'Bicycle' * (n % 2)},{'Car' * (n % 3 > 0)},{n}\n" for n in range(30)]
    found = read("Entry,Travel,Own,,Age\n,{},Bicycle,Car,{}\n".format(*marks) + "".join(rows))
    assert list(found.cells) == ["Entry", "Travel", "Own - Bicycle", "Own - Car", "Age"]
    assert (len(found.cells), found.left_out()) == (30, {})


def test_an_encoding_that_was_guessed_is_noted_with_its_option(read):
    ((note, hint),) = read("town,n\nBern,1\nZürich,2\n".encode("cp1252")).table.encoding_notes
    assert note == "cp1252, since line 3 is not UTF-8"
    assert Option("encoding") in hint.parts
    with pytest.raises(OptionError, match="see line 3"):
        read("town,n\nZürich,1\n".encode() + b"B\x81rn,2\n")


def test_a_format_on_a_far_cell_is_no_data(read, tmp_path):
    from xlsxwriter import Workbook

    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([list(TABLE), *TABLE.to_numpy()]):
            sheet.write_row(at, 0, row)
        sheet.write_blank(1_048_575, 200, None, book.add_format({"bold": True}))
    assert_array_equal(read(tmp_path / "t.xlsx").features(), TABLE)


def test_a_far_cell_of_an_ods_is_refused(read):
    content = (
        '<table:table><table:table-row table:number-rows-repeated="1000000"/><table:table-row>'
        '<table:table-cell table:number-columns-repeated="9000"/>'
        '<table:table-cell office:value-type="float"/></table:table-row></table:table>'
    )
    with pytest.raises(ValueError, match="row 1,000,001 and column 9,001"):
        read(zipped({"content.xml": content}))


def test_a_text_with_emoji_is_written_whole_or_refused(read, tmp_path):
    table = pd.DataFrame({"n": [1.5, 2.5], "t": ["a", "\U0001f600" * 16_383]})
    write_xlsx([table], tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx").cells["t"].tolist() == table["t"].tolist()
    with pytest.raises(OptionError, match="32,768 characters"):
        write_xlsx([table.assign(t=table["t"] + "ab")], tmp_path / "t.xlsx")
