import numpy as np
import pytest

import protogrove

MODEL = "trees-cluster/model.npz"


@pytest.fixture
def labels(shell, trees):
    shell.text("cluster", "trees.csv", "--ignore", "kind")
    return shell.cells("trees-cluster/labels.csv")


def test_columns_are_matched_by_name_in_any_order_and_form(shell, trees, labels):
    new = trees[["bark", "height", "mass"]].assign(extra=np.linspace(0, 1, 150))
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    facts = shell.json("predict", MODEL, "new.csv")
    assert facts["ignored"] == {"extra": "not in the model"}
    assert facts["counts"] == {"0": 70, "1": 50, "2": 30}
    assert shell.cells("new-predict/labels.csv")["path"].equals(labels["path"])


def test_one_row(shell, labels):
    shell.text("predict", MODEL, "-", stdin="height,mass,bark\n30,900,9\n")
    assert shell.cells("stdin-predict/labels.csv")["cluster"].tolist() == ["2"]


def test_rows_with_no_feature_get_no_result(shell, labels):
    rows = "height,mass,bark\n-9,-9,-9\n"
    assert shell.json("predict", MODEL, "-", "--na=-9", stdin=rows)["rows_without_features"] == 1


def test_missing_columns_are_named(shell, trees, labels):
    trees[["code", "mass"]].to_csv("new.csv", index=False)
    assert "'height', 'bark'" in shell.error("predict", MODEL, "new.csv")


def test_an_estimator_that_was_saved_with_no_encoder(shell, trees):
    X = trees[["mass", "height"]]
    model = protogrove.NeuralGas(3, random_state=0).fit(X)
    protogrove.save(model, "named.npz")
    shell.text("predict", "named.npz", "trees.csv")
    assert (shell.cells("trees-predict/labels.csv")["cluster"].astype(int) == model.labels_).all()
    protogrove.save(model.fit(X.to_numpy()), "unnamed.npz")
    assert "needs 2 columns" in shell.error("predict", "unnamed.npz", "trees.csv", "--force")
