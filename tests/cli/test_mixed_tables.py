"""Categories, dates and long tails through the commands; profiles, names and drift."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from protogrove import load, save
from protogrove._tables import sampling
from protogrove._workflows import dataset

pytestmark = pytest.mark.usefixtures("hurried")

GROUP = np.arange(300) % 3


@pytest.fixture
def shop(shell):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "customer": [f"C-{number}" for number in range(300)],
            "plan": np.array(["basic", "family", "pro"])[GROUP],
            "device": np.array(["phone", "tv", "laptop"])[GROUP],
            "spend": (np.exp(2 * GROUP + rng.normal(3, 0.3, 300))).round(2),
            "age": (30 + 15 * GROUP + rng.normal(0, 2, 300)).round(1),
            "joined": [f"{day:02}/03/2024" for day in rng.integers(1, 14, 300)],
        }
    )
    table.to_csv("shop.csv", index=False)
    return table


def score(path, column="cluster"):
    return adjusted_rand_score(GROUP, pd.read_csv(path)[column])


def test_the_default_says_what_all_would_add(shell, shop):
    assert "joined could be used; --use all adds" in shell.text(
        "cluster", "shop.csv", "--use=numeric"
    )


def test_all_columns_in_the_users_words(shell, shop):
    text = shell.text("cluster", "shop.csv")
    assert "spend: logarithm" in text
    assert "plan is family (100% vs 0%)" in text
    assert "plan=" not in text + Path("shop-cluster/report.html").read_text(encoding="utf-8")
    assert score("shop-cluster/labels.csv") == 1
    labels = shell.cells("shop-cluster/labels.csv")["cluster"].astype(int)
    assert (load("shop-cluster/model.npz").predict(shop) == labels).all()


def test_so_it_goes_on_a_streamed_file(shell, shop, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_CELLS", 1)
    monkeypatch.setattr(dataset, "IN_MEMORY_CELLS", 0)
    pd.concat([shop] * 4).assign(age=lambda t: t["age"] + np.arange(1_200) / 1e3).to_csv("big.csv")
    shell.text("cluster", "big.csv", "--clusters", 3)
    labels = pd.read_csv("big-cluster/labels.csv")["cluster"]
    assert adjusted_rand_score(np.tile(GROUP, 4), labels) == 1


def test_a_table_with_no_number_needs_no_option(shell, shop):
    shop[["plan", "device"]].to_csv("words.csv", index=False)
    assert shell.json("cluster", "words.csv")["n_clusters"] == 3
    assert "--use all" in shell.error("cluster", "words.csv", "--use", "numeric", "--force")
    assert "--use" not in shell.text("suggest", "words.csv")


def test_ambiguous_dates_name_their_option(shell, shop):
    shop[shop["joined"] < "13"].to_csv("early.csv", index=False)
    assert "--dates day-first" in shell.error("cluster", "early.csv")
    assert "day first" in shell.text("cluster", "early.csv", "--dates=day-first")


def test_wild_cells_are_named_with_their_lines(shell, trees):
    trees.loc[4, "height"], trees.loc[40, "bark"] = 999, -9999
    trees.to_csv("trees.csv", index=False)
    facts = shell.json("cluster", "trees.csv")
    assert facts["n_clusters"] == 3
    assert [cell["examples"] for cell in facts["wild_cells"]] == [{"999.0": 6}, {"-9999.0": 42}]


def test_names_go_from_the_profile_to_new_rows(shell, shop):
    shell.text("cluster", "shop.csv")
    profile = shell.cells("shop-cluster/profile.csv")
    assert list(profile)[:6] == ["cluster", "name", "rows", "stability", "plan", "device"]
    assert profile["name"].is_unique
    pro = profile[profile["plan"] == "pro"].iloc[0]
    assert float(pro["spend"]) == pytest.approx(shop["spend"][GROUP == 2].median())

    profile.assign(name="=" + profile["plan"]).iloc[::-1].to_csv("mine.csv", sep=";", index=False)
    shell.text("name", "shop-cluster/model.npz", "mine.csv")
    save(load("mine-name/model.npz"), "again.npz")
    shell.text("predict", "again.npz", "shop.csv")
    assert (shell.cells("shop-predict/labels.csv")["name"] == "'=" + shop["plan"]).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cluster,name\n7,x\n", "Line 2 names the cluster '7', but the model's are 0 to 2"),
        ("cluster,name\n0,x\n0,y\n", "calls cluster 0 'y', but it is 'x' above"),
        ("cluster,title\n0,x\n1,y\n", "no column 'name'"),
    ],
)
def test_names_that_do_not_fit_are_refused(shell, trees, text, cause):
    shell.text("cluster", "trees.csv")
    Path("names.csv").write_text(text)
    assert cause in shell.error("name", "trees-cluster/model.npz", "names.csv")


def test_predict_warns_of_drift_and_names_the_column(shell, shop):
    shell.text("cluster", "shop.csv")
    model = "shop-cluster/model.npz"
    assert not shell.json("predict", model, "shop.csv")["drift"]["detected"]
    shop.assign(age=shop["age"] * 12).to_csv("months.csv", index=False)
    drift = shell.json("predict", model, "months.csv")["drift"]
    assert (drift["detected"], drift["columns"], drift["unfamiliar_share"]) == (True, ["age"], 1)
    assert "Warning: drift" in shell.run("predict", model, "months.csv", "--force").stderr
    shop[GROUP == 0].to_csv("one.csv", index=False)
    assert len(shell.json("predict", model, "one.csv")["drift"]["groups"]) == 3


@pytest.fixture
def cloud(shell):
    X = np.random.default_rng(0).normal(size=(600, 2)) @ [[1, 0.5], [0, 1]]
    pd.DataFrame(X.round(4), columns=["a", "b"]).to_csv("cloud.csv", index=False)


def test_a_range_and_a_least_size(shell, cloud):
    facts = shell.json("cluster", "cloud.csv", "--clusters", "4-8", "--min-size", "10%")
    assert 4 <= facts["n_clusters"] == facts["levels"][0] <= 8
    assert all(c["rows"] >= 60 and 0 <= c["stability"] <= 1 for c in facts["clusters"])
    assert "too few for 4 clusters" in shell.error(
        "cluster", "cloud.csv", "--clusters=4-8", "--min-size=200", "--force"
    )
    assert "only with --method tree" in shell.error(
        "cluster", "cloud.csv", "--noise", "--method=gas", "--force"
    )
    assert shell.run("cluster", "cloud.csv", "--clusters", "8-4").exit_code == 2


def test_one_cluster_comes_with_a_command_that_segments_it(shell, cloud):
    text = shell.text("cluster", "cloud.csv")
    assert "1 cluster: the rows do not fall into separate groups" in text
    facts = shell.json("cluster", "cloud.csv", "--force")
    assert facts["separation"] == "none"
    assert f"Best division: {len(facts['best_division'])} parts" in text
    _, *command = text.splitlines()[-1].split()
    assert "only a useful division" in shell.text(*command)
    assert shell.cells("cloud-cluster-2/labels.csv")["cluster"].nunique() > 1


def test_noise_is_minus_one_in_cluster_and_in_predict(shell):
    rng = np.random.default_rng(0)
    X = np.vstack(
        [20 * np.eye(2)[GROUP % 2] + rng.normal(size=(300, 2)), rng.uniform(-30, 50, (30, 2))]
    )
    pd.DataFrame(X.round(3), columns=["a", "b"]).to_csv("specks.csv", index=False)
    facts = shell.json("cluster", "specks.csv", "--noise")
    labels = pd.read_csv("specks-cluster/labels.csv")["cluster"]
    assert facts["noise"] == (labels == -1).sum() == 330 - sum(c["rows"] for c in facts["clusters"])
    assert (labels[300:] == -1).mean() > 0.7 > 0.1 > (labels[:300] == -1).mean()
    counts = shell.json("predict", "specks-cluster/model.npz", "specks.csv")["counts"]
    assert counts["-1"] == facts["noise"]
    assert pd.read_csv("specks-predict/labels.csv")["cluster"].equals(labels)


def test_the_summary_names_choices_fill_values_and_the_encoding(shell, trees):
    ticks = trees["kind"].map({"ash": "süß;sauer", "elm": "sauer;herb", "oak": "herb;süß"})
    table = trees[["height"]].assign(
        taste=ticks, mass=trees["mass"].mask(trees.index % 9 == 0, -999)
    )
    table.to_csv("t.csv", index=False, encoding="cp1252")
    text = " ".join(shell.text("cluster", "t.csv").split())
    assert "cp1252, since line 2 is not UTF-8" in text and "--encoding" in text
    assert "-999 recurs far from all other values, so it is a gap in mass" in text
    assert "taste: herb is no" in text
    assert shell.cells("t-cluster/profile.csv")["taste: herb"].tolist() == ["no", "yes", "yes"]


def test_a_blank_that_goes_with_the_label_is_learned(shell):
    rng = np.random.default_rng(0)
    home = pd.Series(rng.choice(["rents", "owns"], 200))
    table = pd.DataFrame(rng.normal(50, 9, (200, 2)).round(1), columns=["age", "loan"])
    table = table.assign(loan=table["loan"].where(home == "owns"), home=home.head(30))
    table.to_csv("t.csv", index=False)
    assert "being empty is a feature" in " ".join(
        shell.text("label", "t.csv", "--target=home").split()
    )
    assert (shell.cells("t-label/labels.csv")["predicted"] == home).mean() > 0.95
