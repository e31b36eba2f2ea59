"""Results as workbooks and as Parquet."""

from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from protogrove._tables import sheet, text_file
from protogrove._workflows import cluster

pytestmark = pytest.mark.usefixtures("hurried")

TEXTS = ["=1+1", "http://example.org", "<r>&</r>", "1/2", "1.10", "{=A1}"]


@pytest.fixture
def german(trees):
    table = trees.rename(columns={"height": "Länge"}).astype({"mass": object})
    table.loc[1, "mass"] = "<5"
    table["mass"] = table["mass"].map(lambda cell: str(cell).replace(".", ","))
    table = table.assign(day="2024-03-01", note=TEXTS * 25, account=str(10**17 + 1))
    table.to_csv("german.csv", sep=";", decimal=",", index=False)
    return table


def test_a_workbook_has_typed_cells(shell, german):
    assert "--format xlsx" in shell.text("cluster", "german.csv")
    assert "--format" not in shell.text("cluster", "german.csv", "--format", "xlsx", "--force")
    page = openpyxl.load_workbook("german-cluster/labels.xlsx").active
    found = {title.value: [c.value for c in rest] for title, *rest in page.iter_cols()}
    assert page.freeze_panes == "A2"
    assert not any(cell.data_type == "f" or cell.hyperlink for row in page for cell in row)
    for name in ("code", "Länge", "bark", "note", "account"):
        assert found[name] == german[name].tolist()
    assert found["mass"][:2] == [float(german["mass"][0].replace(",", ".")), "<5"]
    assert found["day"][0] == datetime(2024, 3, 1)
    written = shell.cells("german-cluster/labels.csv")
    assert found["path"] == written["path"].tolist()
    assert found["cluster"] == written["cluster"].astype(int).tolist()


def test_parquet_has_one_type_a_column_in_all_chunks(shell, german, monkeypatch):
    monkeypatch.setattr(text_file, "_BLOCK", 2_000)
    late = german.assign(count=[*(n**2 % 5 for n in range(149)), "many"], whole=[7, 8, ""] * 50)
    late.to_csv("german.csv", sep=";", decimal=",", index=False)
    features = shell.json("suggest", "german.csv", "--format", "parquet")["features"]
    found = pd.read_parquet("german-suggest/to-label.parquet", dtype_backend="pyarrow")
    found = found.sort_values("row", ignore_index=True)
    assert found["Länge"].tolist() == german["Länge"].tolist()
    assert found.loc[149, ["code", "day", "count"]].tolist() == ["0150", date(2024, 3, 1), "many"]
    assert found["whole"].dtype == "int64[pyarrow]"
    assert shell.json("suggest", "german-suggest/to-label.parquet")["features"] == features


@pytest.mark.parametrize(("names", "offer"), [("abc", False), ("äbc", True)])
def test_a_workbook_is_offered_only_where_it_helps(shell, trees, names, offer):
    trees.assign(kind=list(names) * 50).to_csv("trees.csv", index=False)
    assert ("--format xlsx" in shell.text("suggest", "trees.csv")) == offer


@pytest.mark.parametrize("suffix", ["", ", as we call it"])
def test_the_whole_loop_in_workbooks(shell, german, suffix):
    words = ["suggest", "german.csv", "--format", "xlsx", "--decimal", "comma", "-n", 6]
    words += ["--use", "numeric"]
    for _ in range(2):
        *_, label, _, again = shell.text(*words).splitlines()
        words = again.split()[1:]
        book = openpyxl.load_workbook(path := words[1])
        for _, mark, grade, *_, kind, _, _, _ in book.active.iter_rows(min_row=2):
            if mark.value:
                grade.value = kind.value + suffix
        book.save(path)
    (rule,) = book.active.data_validations.dataValidation
    classes = [kind + suffix for kind in ("ash", "elm", "oak")]
    offered = [c.value for c in book["classes"]["A"]] if suffix else rule.formula1[1:-1].split(",")
    assert (offered, str(rule.sqref), rule.showErrorMessage) == (classes, "C2:C151", False)
    facts = shell.json(*label.split()[1:])
    assert facts["features"] == ["Länge", "mass", "bark"]
    labels = pd.read_excel(facts["files"][0], engine="calamine").sort_values("row")
    assert labels["predicted"].tolist() == (german["kind"] + suffix).tolist()
    assert labels["Länge"].tolist() == german["Länge"].tolist()


def test_too_many_rows_for_a_sheet_are_refused_before_the_work(shell, trees, monkeypatch):
    monkeypatch.setattr(sheet, "_ROWS", 149)
    monkeypatch.delattr(cluster, "learn")
    assert "150 rows, and a sheet holds 149" in shell.error("cluster", "trees.csv", "--format=xlsx")


def test_a_cell_is_never_cut_short(shell, trees):
    trees.assign(note="word " * 7_000)[:9].to_csv("long.csv", index=False)
    assert "35,000 characters" in shell.error("suggest", "long.csv", "--format", "xlsx")


def test_parquet_input_can_give_any_format(shell, trees):
    trees.assign(seen=pd.Timestamp("2024-03-01 12:00"), big=2**60 + 1).to_parquet("t.parquet")
    shell.text("cluster", "t.parquet", "--format", "csv")
    assert Path("t-cluster/labels.csv").exists()
    shell.text("predict", "t-cluster/model.npz", "t.parquet", "--format", "xlsx")
    row = pd.read_excel("t-predict/labels.xlsx", engine="calamine", dtype=object).iloc[0]
    assert row[["code", "seen", "big"]].tolist() == [
        "0001",
        datetime(2024, 3, 1, 12),
        str(2**60 + 1),
    ]
