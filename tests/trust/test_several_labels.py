"""Several labels a row, from the cells to the report."""

import numpy as np
import pandas as pd
import pytest

import protogrove as pg
from protogrove._tables.target import Target, label_cells
from tests.cli.conftest import Shell

pytestmark = pytest.mark.usefixtures("hurried")
THEMES = np.array(["food", "price", "service"], object)


def read(table, **options):
    table = pd.DataFrame(table if isinstance(table, dict) else {"y": table}, dtype=object)
    target = Target(list(table), **options)
    target.count(table)
    return target.classes.tolist(), target.codes(table).tolist()


@pytest.mark.parametrize("mark", ["; ", "|", " #", ", "])
def test_cells_in_any_order_and_case(mark):
    cells = [
        f"food{mark}service",
        f"Service{mark}FOOD ",
        "food",
        "service",
        "None",
        "",
        f"food{mark}?",
    ]
    assert read(cells) == (
        ["food", "service"],
        [[1, 1], [1, 1], [1, 0], [0, 1], [0, 0], [-1, -1], [1, -1]],
    )


def test_a_name_with_a_comma_or_a_sharp_stays_one_class():
    assert read(["No, never", "No", "Yes, often", "Yes, rarely", "C#"])[1] == [2, 1, 3, 4, 0]
    assert read(["Fees, charges; cards", "cards"])[0] == ["Fees, charges", "cards"]
    unclear = ["red, white", "red", "white", "Smith, John", "Smith, Jane"]
    with pytest.raises(ValueError, match="labels='one' or labels='several'"):
        read(unclear)
    assert len(read(unclear, labels="one")[0]) == 5
    assert read(unclear, labels="several")[0] == ["Jane", "John", "Smith", "red", "white"]


def test_a_column_for_each_label():
    ticks = {
        "a": ["x", "", "✓", "", ""],
        "b": ["", "X", "?", "", ""],
        "none": ["", "", "", "x", ""],
    }
    assert read(ticks) == (["a", "b"], [[1, 0], [0, 1], [1, -1], [0, 0], [-1, -1]])
    assert read({"a": [1, 0, 1.0], "late": [None, 0, "yes"]})[1] == [[1, -1], [0, 0], [1, 1]]
    with pytest.raises(ValueError, match="Column 'b' holds 'maybe'"):
        read({"a": [1], "b": ["maybe"]})


def test_spellings_of_yes_are_one_class():
    assert read(["Yes", "Y", "TRUE", "no", "N", "Yes"]) == (["N", "Yes"], [1, 1, 1, 0, 0, 1])


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    truth = rng.random((600, 3)) < [0.5, 0.1, 0.3]
    truth[:, 2] |= truth[:, 1]
    table = pd.DataFrame((5 * truth + rng.normal(size=(600, 3))).round(2), columns=list("abc"))
    return table, truth


def test_the_loop(reviews):
    table, truth = reviews
    cells, sheet = pd.Series(label_cells(truth, THEMES, True)), table
    for options in [{"n": 20}, {"n": 20, "audit": 100}]:
        sheet = pg.suggest(sheet, **options).table
        sheet["label"] = cells.where((sheet["suggested"] != "") | sheet["label"].notna())
    done = pg.label(sheet, "label", accept=0.8)
    result, facts = done.table.sort_index(), done.summary
    assert (result["predicted"] == cells).mean() > 0.93
    assert (result["confidence: price"] > 0.5).eq(truth[:, 1]).mean() > 0.97
    assert facts["accept"]["share"] > 0.9
    for name, own in zip(THEMES, truth.T):
        low, high = facts["shares"][name]["interval"]
        assert low <= own.mean() <= high < low + 0.08
        assert facts["labels"][name]["recall_interval"][1] > 0.9
    assert "Labels that go together" in done.report and "high b" in done.report
    assert "460 rows labelled from 140 examples" in done.report
    done.save("out")
    again = pg.predict("out/model.npz", table)
    assert (again.table["predicted"] == cells).mean() > 0.93
    assert again.summary["counts"]["price"] == pytest.approx(truth[:, 1].sum(), abs=5)
    assert pg.suggest("out/labels.csv", n=0, audit=5).summary["columns"] == list("abc")


def test_columns_of_labels_through_the_commands_with_a_wrong_one(reviews):
    table, truth = reviews
    given = pd.DataFrame(truth[:300].astype(int), columns=THEMES)
    given.loc[:99, "price"] = np.nan
    given.loc[150, "food"] = 1 - given.loc[150, "food"]
    table.join(given).to_csv("t.csv", index=False)
    printed = Shell().text("suggest", "t.csv", "--target", "food,price,service", "-n", 5)
    assert 'label t-suggest/to-label.csv --target "food,price,service"' in printed
    Shell().text("label", "t.csv", "--target", "food,price,service")
    result = Shell().cells("t-label/labels.csv")
    cells = label_cells(truth, THEMES, True)
    assert (result["predicted"][:100] == cells[:100]).mean() > 0.95
    assert result["suspect"][150] == cells[150]
