"""The groups on screen, taken to a spreadsheet."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import protogrove
from protogrove import NeuralGas, TreeClustering
from protogrove._cli import main
from protogrove._report import data, explorer
from tests.report.pages import cut_into, downloaded, sizes_in_the_tree, texts
from tests.report.tables import FORMULAS, fit_and_report, trees


@pytest.mark.parametrize("method", ["tree", "som", "gas"])
def test_every_row_gets_its_group_though_the_page_holds_few(method, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "_ROWS", 60)
    table, out = trees(), tmp_path / "out"
    table.loc[7, ["height", "girth", "age", "kind"]] = np.nan
    table.to_csv(path := tmp_path / "trees.csv", index=False)
    words = ["cluster", path, "--method", method, "--out", out]
    CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    labels, profile = (
        pd.read_csv(out / name, dtype=str, keep_default_na=False)
        for name in ("labels.csv", "profile.csv")
    )
    page = visit(out / "report.html")
    assert "a sample of" in page.text_content(".notes")
    if method == "tree":
        assert texts(page, ".card .alias") == profile["name"].tolist()
    for count in (2, 7):
        cut_into(page, count)
        rows, leaves = downloaded(page, "by row"), downloaded(page, "by leaf").set_index("leaf")
        assert rows["leaf"].equals(labels["leaf"])
        assert rows["line"].tolist() == [str(line) for line in range(2, 302)]
        assert rows["group"].value_counts().to_dict() == sizes_in_the_tree(page) | {"": 1}
        assert labels["leaf"].map(leaves["group"]).fillna("").tolist() == rows["group"].tolist()


def test_a_download_has_no_rounded_cell_and_no_formula(visit, tmp_path):
    names = dict(enumerate(FORMULAS[:3]))
    protogrove.cluster(trees()).rename(names).save(tmp_path)
    rows = downloaded(visit(tmp_path / "report.html"), "by row")
    assert list(rows) == ["row", "leaf", "group", "name"]
    assert set(rows["name"]) == {f"'{name}" for name in names.values()}


def test_a_table_too_long_to_list_goes_by_leaf(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(data, "LISTED_ROWS", 299)
    page = visit(fit_and_report(model := NeuralGas(3), trees(), tmp_path).path)
    assert texts(page, ".downloads button") == ["by leaf"]
    assert [*downloaded(page, "by leaf")["rows"].astype(int)] == [*np.bincount(model.labels_)]


def test_noise_levels_and_stability(visit, tmp_path):
    table = trees()
    table.loc[:5, ["height", "girth"]] = np.column_stack([np.linspace(0, 6e3, 6), [45, 0] * 3])
    page = visit(
        fit_and_report(model := TreeClustering(noise=True, random_state=0), table, tmp_path).path
    )
    noise = model.labels_ < 0
    assert noise.any()
    assert f"{noise.sum()} rows (" in page.text_content(".summary")
    assert texts(page, ".stability") == [" · stable"] * 3
    assert sorted(sizes_in_the_tree(page).values()) == sorted(np.bincount(model.labels_[~noise]))
    assert "Noise" in texts(page, "#outliers .name")
    assert texts(page, ".worth button") == list(map(str, sorted(model.levels_)))
    page.click(f".worth button:text-is('{model.levels_[1]}')")
    groups = downloaded(page, "by row")["group"]
    assert (groups == "Noise").tolist() == noise.tolist()
    assert adjusted_rand_score(groups[~noise], model.cut(model.levels_[1])[~noise]) == 1
