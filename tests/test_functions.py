"""`cluster`, `suggest`, `label` and `predict` on frames, arrays and files."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import protogrove as pg
from protogrove._tables.cells import TEXT
from protogrove._workflows import dataset
from tests.cli.conftest import Shell

pytestmark = [pytest.mark.usefixtures("hurried"), pytest.mark.filterwarnings("error")]
KIND = np.repeat(["ash", "elm", "oak"], [70, 50, 30])


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    centers = np.repeat([[10, 200], [30, 200], [30, 900]], [70, 50, 30], axis=0)
    values = centers + np.random.default_rng(0).normal(size=(150, 2)) * [1, 30]
    columns = {"height": values[:, 0].round(2), "mass": pd.array(values[:, 1].round(), "Int64")}
    frame = pd.DataFrame(columns | {"owner": [f"secret{row}@example.org" for row in range(150)]})
    return frame.set_axis(pd.Index([f"tree {150 - row}" for row in range(150)], name="tag"))


def filled(sheet, trees):
    return sheet.assign(label=pd.Series(KIND, trees.index).where(sheet["suggested"] != ""))


def test_the_loop_keeps_index_and_types_and_leaves_no_trace(trees, capsys):
    before = trees.copy()
    groups = pg.cluster(trees)
    pd.testing.assert_frame_equal(groups.table[list(trees)], before)
    assert groups.table["cluster"].tolist() == [0] * 70 + [1] * 50 + [2] * 30
    sheet = pg.suggest(trees, n=6, audit=30).table
    pd.testing.assert_frame_equal(sheet.loc[trees.index, list(trees)], before)
    sheet.loc[sheet.index[0], "label"] = 7  # The new column takes any type.
    done = pg.label(filled(sheet, trees), "label")
    assert done.table["predicted"][trees.index].tolist() == KIND.tolist()
    again = pg.predict(done.model, trees)
    assert again.summary["counts"] == {"ash": 70, "elm": 50, "oak": 30}
    assert "3 clusters" in str(groups)
    assert "Accuracy 100%" in str(done)
    assert groups._repr_html_().startswith("<iframe srcdoc=")
    pd.testing.assert_frame_equal(trees, before)
    assert (capsys.readouterr(), list(Path().iterdir())) == (("", ""), [])


def test_a_result_is_what_the_command_prints_and_writes(trees):
    trees.to_csv("trees.csv", index=False)
    facts, result = Shell().json("cluster", "trees.csv", "--out", "a"), pg.cluster("trees.csv")
    assert facts == result.summary | {"files": facts["files"], "kept": []}
    assert Shell().text("cluster", "trees.csv").startswith(str(result).split("Also worth")[0])
    for file in result.save("b").files:
        assert file.read_bytes() == Path("a", file.name).read_bytes()
    written = pd.read_csv("a/labels.csv", dtype={"path": "str"})
    objects = written.columns[written.dtypes == np.object_]  # as pandas 2 reads text
    pd.testing.assert_frame_equal(result.table, written.astype(dict.fromkeys(objects, TEXT)))
    with pytest.raises(ValueError, match="Replace it with force=True"):
        result.save("b")


def test_names_reach_the_table_profile_model_and_report(trees):
    groups = pg.cluster(trees)
    named = groups.rename({0: "Saplings"}).rename({2: "Giants"})
    assert named.table["name"].iloc[[0, -1]].tolist() == ["Saplings", "Giants"]
    assert named.profile["name"].tolist() == ["Saplings", groups.profile["name"][1], "Giants"]
    assert "Giants" in named.report and "Giants" in str(named) and "Giants" not in groups.report
    named.save("named")
    assert pd.read_csv("named/labels.csv")["tag"].tolist() == trees.index.tolist()
    assert pg.predict("named/model.npz", trees).table["name"].equals(named.table["name"])
    with pytest.raises(ValueError, match="no cluster 3"):
        groups.rename({3: "None such"})


def test_polars_frames_and_arrays(trees):
    polars, expected = pytest.importorskip("polars"), pg.cluster(trees).table["cluster"].tolist()
    assert pg.cluster(polars.from_pandas(trees)).table["cluster"].tolist() == expected
    array = trees[["height", "mass"]].to_numpy(float)
    assert pg.predict(pg.cluster(array).model, array).table["cluster"].tolist() == expected
    numbered = pd.DataFrame(array).assign(**{"tall": pd.array(array[:, 0] > 20, "boolean")})
    numbered.loc[1::2, "tall"] = None
    done = pg.label(numbered, "tall", ignore=[1])
    assert list(done.table) == [0, 1, "tall", "predicted", "confidence", "suspect"]
    assert done.table["predicted"].tolist() == (array[:, 0] > 20).tolist()


def test_a_large_frame_stays_off_the_disk_and_a_large_file_streams(trees, monkeypatch):
    monkeypatch.setattr("protogrove._tables.sampling._capacity", lambda _: 100)
    monkeypatch.setattr(dataset, "IN_MEMORY_CELLS", 0)
    trees.to_csv("trees.csv", index=False)
    streamed = pg.cluster("trees.csv", n_clusters=3)
    monkeypatch.delattr(dataset, "TemporaryFile")
    monkeypatch.delattr(tempfile, "mkdtemp")
    assert pg.cluster(trees, n_clusters=3).summary["clusters"][0]["rows"] == 70
    assert streamed.summary["clusters"][0]["rows"] == 70
    trees[:9].to_csv("trees.csv", index=False)
    with pytest.raises(ValueError, match="has changed since"):
        streamed.save("late")


def test_the_figures_are_the_same_in_any_row_order(trees):
    rng = np.random.default_rng(0)
    noisy = trees.assign(height=trees["height"] + 12 * rng.normal(size=150), count=range(150))
    sheet = filled(pg.suggest(noisy, n=10, audit=60).table, trees)
    first = pg.label(sheet, "label", accept=0.6)
    sheet.sample(frac=1, random_state=1).to_csv("sheet.csv", index=False)
    second = pg.label("sheet.csv", "label", accept=0.6)
    for key in ("features", "accuracy", "accuracy_interval", "recall", "accept", "counts"):
        assert first.summary[key] == second.summary[key]
    assert first.summary["accuracy"] < 1
    assert first.summary["features"] == ["height", "mass"]


@pytest.mark.parametrize("options", [{}, {"ignore": "owner"}])
def test_what_is_left_out_stays_out_of_the_report_and_the_model(trees, options):
    labelled = trees.assign(label=np.where(np.arange(150) % 3, None, KIND))
    for result in (pg.cluster(trees, **options), pg.label(labelled, "label", **options)):
        for file in result.save("out", force=True).files[1:]:
            assert b"secret" not in file.read_bytes() and b"tree 1" not in file.read_bytes()
    shown = pg.cluster(trees, show=["owner", "mass"])
    assert "secret7@example.org" in shown.report
    assert shown.summary["features"] == ["height"]


def test_errors_name_keywords_and_not_flags(trees):
    with pytest.raises(TypeError, match="Did you mean 'ignore'"):
        pg.cluster(trees, ignored="owner")
    with pytest.raises(ValueError, match="`n_clusters` asks for 200, but there are only 150"):
        pg.cluster(trees, n_clusters=200)
    with pytest.raises(ValueError, match="`accept` is an accuracy between 0 and 1"):
        pg.label(trees, "owner", accept=95)
    with pytest.raises(TypeError, match="must be a DataFrame"):
        pg.cluster(None)
    assert pg.cluster(trees, max_leaves=5).summary["n_leaves"] <= 5
