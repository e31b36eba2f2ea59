import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from protogrove._app.labeller import Reply

LABELS = {"ash-0": "ash", "elm-1": "elm", "oak-50": "oak"}


@pytest.fixture
def labelled(bench):
    bench.open()
    for code, label in LABELS.items():
        bench.label(code, label)
    return bench


def test_labels_follow_rows_that_are_sorted_added_removed_and_respelled(labelled, trees):
    more = pd.concat([trees.assign(code="new" + trees["code"]), trees.drop([5, 6])])
    changed = more.sort_values("mass").assign(note="x").iloc[:, ::-1]
    labelled.write(changed, sep=";", decimal=",", float_format="%.4f")
    assert labelled.open().lost_rows() == []
    assert labelled.labels() == LABELS


def test_the_label_of_a_changed_row_waits_for_it_to_come_back(labelled, trees):
    labelled.write(trees.assign(mass=trees["mass"].mask(trees["code"] == "elm-1", 1)))
    assert labelled.open().lost_rows() == ["2"]
    assert labelled.labels() == {"ash-0": "ash", "oak-50": "oak"}
    labelled.write(trees)
    labelled.open()
    assert labelled.labels() == LABELS


def test_it_says_why_it_cannot_go_on_with_another_table(labelled, trees):
    labelled.write(trees.drop(columns="mass"))
    with pytest.raises(ValueError, match=r"lost columns .*'mass'. The labels are safe"):
        labelled.open()
    labelled.write(trees.assign(mass=trees["mass"] + 1))
    with pytest.raises(ValueError, match="None of the 3 rows that you labelled"):
        labelled.open()


def test_of_a_label_in_the_file_and_one_in_the_app_the_later_stands(labelled, trees):
    labelled.write(trees.assign(label=trees["code"].map({"ash-0": "yew", "oak-2": "oak"})))
    labelled.open()
    assert labelled.labels() == LABELS | {"ash-0": "yew", "oak-2": "oak"}
    labelled.label("ash-0", "ash", before="yew")
    labelled.open()
    assert labelled.labels() == LABELS | {"oak-2": "oak"}


def awkward(trees):
    """Columns that a spreadsheet respells."""
    rng, n = np.random.default_rng(0), np.arange(len(trees))
    days = pd.Timestamp("2024-01-01 09:05:30") + pd.to_timedelta(n, "D")
    return trees.assign(
        ratio=rng.random(len(n)) * 10.0 ** (n % 9 - 5),
        zip=[f"{number:05}" for number in n % 7],
        card=[f"4{number:017}" for number in rng.integers(10**17, size=len(n))],
        seen=days.strftime("%Y-%m-%d %H:%M:%S"),
        paid=np.where(n % 2, "true", "false"),
        gene=np.array(["SEPT2", "TP53", "1-2"])[n % 3],
        note=np.array(["=oops", "fine", "N/A", "5%"])[n % 4],
    )


def label_all(bench, **options):
    labeller = bench.open(**options)
    labeller.answer(
        [Reply(key, bench.code(at), False) for at, key in enumerate(labeller.pool.keys)]
    )
    return bench.labels()


def test_labels_outlast_a_round_trip_through_libreoffice(bench, trees):
    assert shutil.which("soffice"), "This test needs LibreOffice Calc, with `soffice` on the PATH."
    bench.write(awkward(trees))
    given, before = label_all(bench), bench.file.read_text()
    profile = f"-env:UserInstallation={(bench.folder / 'profile').as_uri()}"
    # American English, with dates and formulas recognized, as when a person opens the file.
    reading = "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,0,true"
    command = ["soffice", profile, reading, "--convert-to", "csv", "--outdir", "saved", "trees.csv"]
    subprocess.run(command, cwd=bench.folder, check=True, capture_output=True)
    bench.file = bench.folder / "saved" / "trees.csv"
    assert not set(bench.file.read_text().splitlines()[1:]) & set(before.splitlines())
    assert bench.open().lost_rows() == []
    assert bench.labels() == given


def test_labels_outlast_what_excel_writes_and_go_to_no_other_row(bench, trees):
    bench.write(table := awkward(trees))
    given = label_all(bench)
    table = table.assign(
        ratio=table["ratio"].map("{:.9G}".format),
        zip=table["zip"].astype(int),
        card=table["card"].astype(float).map("{:.5E}".format),
        seen=pd.to_datetime(table["seen"]).dt.strftime("%d/%m/%y %H:%M"),
        paid=table["paid"].str.upper(),
        gene=table["gene"].replace({"SEPT2": "2-Sep", "1-2": "2-Jan"}),
        note=table["note"].replace({"=oops": "#NAME?", "5%": "5.00%"}),
    )
    table.loc[1, "gene"] = "BRCA1"  # an edit
    bench.write(table.drop(5).sort_values("mass"))
    assert sorted(bench.open().lost_rows()) == ["2", "6"]
    assert bench.labels() == {code: code for code in given if code not in ("elm-1", "oak-5")}
