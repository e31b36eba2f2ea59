"""Tables that are read in chunks. The sizes at which that starts are turned down."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from protogrove._tables import sampling, text_file
from protogrove._workflows import dataset

pytestmark = pytest.mark.usefixtures("hurried")

ROWS = 6_000
GROUP = np.arange(ROWS) * 4 // ROWS


@pytest.fixture
def table(shell, monkeypatch):
    """Four groups, sorted, with twelve labels; saved as big.csv."""
    monkeypatch.setattr(text_file, "_BLOCK", 20_000)
    monkeypatch.setattr(sampling, "SAMPLE_CELLS", 4_000)
    monkeypatch.setattr(dataset, "IN_MEMORY_CELLS", 0)
    X = 12 * np.eye(4)[GROUP] + np.random.default_rng(0).normal(size=(ROWS, 4))
    table = pd.DataFrame(X.round(2), columns=list("abcd"), dtype=object)
    table["label"] = np.where(np.arange(ROWS) % 500 == 7, np.array(list("wxyz"))[GROUP], "")
    table.to_csv("big.csv", index=False)
    return table


def score(path, column):
    return adjusted_rand_score(GROUP, pd.read_csv(path)[column])


def test_cluster_and_predict(shell, table):
    facts = shell.json("cluster", "big.csv")
    assert [cluster["rows"] for cluster in facts["clusters"]] == [ROWS // 4] * 4
    labels = shell.cells("big-cluster/labels.csv")
    assert labels.iloc[:, :-3].equals(shell.cells("big.csv"))
    assert score("big-cluster/labels.csv", "cluster") == 1
    shell.text("predict", "big-cluster/model.npz", "big.csv")
    assert shell.cells("big-predict/labels.csv").drop(columns="unfamiliar").equals(labels)


def test_a_table_larger_than_the_sample_may_still_fit_in_memory(shell, table, monkeypatch):
    monkeypatch.setattr(dataset, "IN_MEMORY_CELLS", 4 * ROWS)
    monkeypatch.delattr(dataset, "StreamedRows")
    shell.text("label", "big.csv", "--target", "label")
    assert score("big-label/labels.csv", "predicted") == 1


def test_a_folder_of_parquet_files(shell, table):
    Path("parts").mkdir()
    for group, part in table.infer_objects().groupby(GROUP):
        part.to_parquet(f"parts/{group}.parquet", index=False)
    shell.text("cluster", "parts")
    labels = pd.read_parquet("parts-cluster/labels.parquet")
    assert adjusted_rand_score(GROUP, labels["cluster"]) == 1


@pytest.mark.parametrize("method", ["prototype", "hesitant"])
def test_label_keeps_every_labelled_row(shell, table, method):
    facts = shell.json("label", "big.csv", "--target", "label", "--method", method)
    assert (facts["labelled"], facts["accuracy"]) == (12, 1)
    assert score("big-label/labels.csv", "predicted") == 1


def test_suggest_writes_every_row_once(shell, table):
    chosen = shell.json("suggest", "big.csv")["suggested"]
    written = shell.cells("big-suggest/to-label.csv")
    rows = written["row"].astype(int)
    assert rows.tolist() == chosen + sorted(set(range(1, ROWS + 1)) - set(chosen))
    assert (written["a"] == shell.cells("big.csv")["a"][rows - 1].to_numpy()).all()


def test_a_bad_value_late_in_the_file_is_reported_with_its_line(shell, table):
    table.loc[5_900, "c"] = "oops"
    table.to_csv("big.csv", index=False)
    assert "'oops' (line 5902)" in shell.text("cluster", "big.csv")
    with Path("big.csv").open("a") as file:
        file.write("1,2,3,4,w,6\n1,2,3,4,\n")
    assert "Line 6,002 has 6 cells" in shell.error("cluster", "big.csv", "--force")


def test_workers_give_the_same_results(shell, table):
    distributed = pytest.importorskip("distributed")
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **on_loopback) as cluster:
        for command, *options in [["cluster"], ["label", "--target", "label"]]:
            shell.text(command, "big.csv", *options)
            address = cluster.scheduler_address
            shell.text(command, "big.csv", *options, "--scheduler", address, "--out", command)
            alone, shared = (shell.cells(f"{at}{command}/labels.csv") for at in ("big-", ""))
            assert shared.equals(alone)
        assert cluster.scheduler.n_tasks > 0
