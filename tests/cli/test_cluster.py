import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import homogeneity_score
from sklearn.pipeline import make_pipeline

import protogrove


def test_the_groups_are_found_and_the_cells_come_back_unharmed(shell, trees):
    facts = shell.json("cluster", "trees.csv")
    assert facts["rows"] == 150
    assert facts["columns"] == ["height", "mass", "bark", "kind"]
    assert list(facts["ignored"]) == ["code"]
    assert facts["missing"] == 0
    assert [cluster["rows"] for cluster in facts["clusters"]] == [70, 50, 30]
    assert sorted(map(Path, facts["files"])) == sorted(Path("trees-cluster").glob("[!.]*"))
    labels = shell.cells("trees-cluster/labels.csv")
    assert list(labels)[-3:] == ["cluster", "leaf", "path"]
    assert labels.iloc[:, :-3].equals(shell.cells("trees.csv"))
    assert labels["cluster"].tolist() == ["0"] * 70 + ["1"] * 50 + ["2"] * 30
    assert labels["path"].str.fullmatch(r"\d+(/\d+)*").all()


def test_the_command_agrees_with_the_library(shell, trees):
    shell.text("cluster", "trees.csv", "--seed", 3, "--out", "out")
    pipeline = make_pipeline(protogrove.TableEncoder(), protogrove.TreeClustering(random_state=3))
    labels = pd.read_csv("out/labels.csv")
    assert (labels["leaf"] == pipeline.fit(trees)[-1].leaf_labels_).all()
    assert (labels["cluster"] == protogrove.load("out/model.npz").predict(trees)).all()


def test_the_tree_gives_sizes_and_traits_in_the_units_of_the_table(shell, trees):
    printed = shell.text("cluster", "trees.csv")
    assert re.search(r"cluster 0 +70 +47% +clear ", printed)
    heights = re.search(r"low height \(([\d.]+) vs ([\d.]+)\)", printed).groups()
    assert list(map(float, heights)) == pytest.approx([10, 30], abs=1.5)
    assert not re.search(r"leaf \d", printed)
    assert re.search(r"─ leaf \d", shell.text("cluster", "trees.csv", "--leaves", "--force"))


def test_many_clusters_are_cut_short(shell, trees):
    printed = shell.text("cluster", "trees.csv", "--clusters", 30)
    assert len(re.findall(r"cluster \d", printed)) == 16
    assert "and 14 smaller" in printed


def test_no_groups_is_an_answer(shell):
    np.save("cloud.npy", np.random.default_rng(0).normal(size=(400, 3)))
    assert "do not fall into separate groups" in shell.text("cluster", "cloud.npy")


@pytest.mark.parametrize("method", ["tree", "scent", "cent", "gas", "som"])
def test_every_method_keeps_the_kinds_apart_and_predicts_them_again(shell, trees, method):
    size = [] if method.endswith("cent") else ["--clusters", 6]
    facts = shell.json("cluster", "trees.csv", "--method", method, *size)
    labels = shell.cells("trees-cluster/labels.csv")
    assert homogeneity_score(trees["kind"], labels["cluster"]) > 0.99
    assert facts["n_clusters"] == labels["cluster"].nunique()
    assert method not in ("tree", "gas") or facts["n_clusters"] == 6
    shell.text("predict", "trees-cluster/model.npz", "trees.csv")
    assert shell.cells("trees-predict/labels.csv").drop(columns="unfamiliar").equals(labels)


def test_a_messy_file_gives_the_clusters_of_its_clean_twin(shell, trees):
    messy = "Bäume 2024\n\n" + trees.to_csv(sep=";", decimal=",") + "\nSource: our survey\n"
    shell.text("cluster", "-", stdin=messy.encode("utf-16"))
    shell.text("cluster", "trees.csv")
    twin, clean = (shell.cells(f"{stem}-cluster/labels.csv") for stem in ("stdin", "trees"))
    assert twin["leaf"].equals(clean["leaf"])


def test_flaws_are_named_with_their_lines(shell, trees):
    table = trees.drop(columns="kind").astype(object)
    table.loc[3, "bark"], table.loc[4, "mass"], table.loc[5, "mass"] = "<4.5", "lost", -200
    table.loc[6, ["height", "mass", "bark"]] = None
    table.to_csv("flawed.csv", index=False)
    printed = shell.text("cluster", "flawed.csv", "--na", -200)
    assert "1 bound in bark, read as the number: '<4.5' (line 5)" in printed
    assert "1 non-number in mass, taken as missing: 'lost' (line 6)" in printed
    assert "1 row with no feature at all (line 8)" in printed
    assert shell.cells("flawed-cluster/labels.csv").iloc[6, -3:].tolist() == ["", "", ""]
    facts = shell.json("cluster", "flawed.csv", "--na", -200, "--force")
    assert facts["missing_by_column"] == {"height": 1, "mass": 3, "bark": 1}


def test_columns_are_chosen_by_name_or_place(shell, trees):
    trees.rename(columns={"mass": "mass, dry"}).to_csv("t.csv", index=False)
    chosen = shell.json("cluster", "t.csv", "--columns", "mass, dry", "--columns", "BARK,kind")
    assert chosen["features"] == ["mass, dry", "bark", "kind=ash", "kind=elm", "kind=oak"]
    assert shell.json("cluster", "t.csv", "--ignore", "2,3,5", "--force")["features"] == ["bark"]


def test_nominal_codes_of_arff_are_categories(shell, trees):
    header = "@relation t\n@attribute height real\n@attribute grade {1,2}\n@data\n"
    Path("t.arff").write_text(header + "".join(f"{h},{1 + (h > 20)}\n" for h in trees["height"]))
    assert shell.json("cluster", "t.arff")["features"] == ["height", "grade=2"]


def test_results_can_be_clustered_again(shell, trees):
    shell.text("cluster", "trees.csv")
    facts = shell.json("cluster", "trees-cluster/labels.csv")
    assert facts["columns"] == ["height", "mass", "bark", "kind"]
    assert list(shell.cells(facts["files"][0]))[-3:] == ["cluster_2", "leaf_2", "path_2"]


def test_parquet_stays_parquet_with_its_types(shell, trees):
    vectors = list(trees[["height", "bark"]].to_numpy(np.float32))
    table = pd.DataFrame({"at": pd.date_range("2024", periods=150), "vector": vectors})
    table.to_parquet("t.parquet")
    facts = shell.json("cluster", "t.parquet", "--clusters", 3, "--use", "numeric")
    assert facts["features"] == ["vector[0]", "vector[1]"]
    labels = pd.read_parquet("t-cluster/labels.parquet")
    assert labels["at"].equals(table["at"])
    assert labels["vector"][0].dtype == np.float32
    assert labels["cluster"].value_counts().tolist() == [70, 50, 30]


def test_names_are_printed_as_text(shell, trees):
    names = {"height": "[red]h[/x] :smile:", "mass": "\x1b]0;mass\x07", "bark": "=1+1"}
    trees.rename(columns=names).to_csv("t.csv", index=False)
    printed = shell.text("cluster", "t.csv")
    assert r"[red]h[/x] :smile:, \x1b]0;mass\x07, =1+1" in printed
    assert "\x1b" not in printed
    assert "'=1+1" in shell.cells("t-cluster/labels.csv")


def test_demo(shell):
    assert "178 rows" in shell.text("demo")
    labels = shell.cells("protogrove-demo/labels.csv")
    assert homogeneity_score(labels["cultivar"], labels["leaf"]) > 0.7


def test_the_leaves_keep_the_penguins_apart(shell, shared_data):
    shell.text("cluster", shared_data / "tables/penguins.csv", "--ignore", "year", "--out", "out")
    labels = shell.cells("out/labels.csv")
    assert len(labels) == 344
    assert homogeneity_score(labels["species"], labels["leaf"]) > 0.75
