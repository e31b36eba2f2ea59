"""What `label` says of its own accuracy, and what it accepts."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from protogrove._tables import sampling, text_file

pytestmark = pytest.mark.usefixtures("hurried")

ROWS = 600


@pytest.fixture
def truth(shell):
    """Two classes that overlap, sorted, and saved as t.csv."""
    truth = np.repeat(["north", "south"], [400, 200])
    X = np.random.default_rng(0).normal(size=(ROWS, 2)) + 1.7 * (truth == "south")[:, None]
    pd.DataFrame(X.round(3), columns=["a", "b"]).to_csv("t.csv", index=False)
    return truth


def filled(shell, truth, *options, skip=()):
    (path,) = shell.json("suggest", *options)["files"]
    table = shell.cells(path)
    marked = table["suggested"].isin(["yes", "audit"]) & ~table.index.isin(skip)
    table.loc[marked, "label"] = truth[table["row"][marked].astype(int) - 1]
    table.to_csv(path, index=False)
    return path


def test_audit_accept_and_the_next_round(shell, truth):
    path = filled(shell, truth, "t.csv", "--audit", 122, skip=[30, 31])
    facts = shell.json("label", path, "--target", "label", "--accept", "88%", "--out", "out")
    assert (facts["accuracy_from"], facts["audit"]) == ("audit", {"labelled": 120, "skipped": 2})
    labels = shell.cells("out/labels.csv")
    assert list(labels)[-3:] == ["confidence", "accepted", "suspect"]
    right = labels["predicted"] == truth[labels["row"].astype(int) - 1]
    blank, taken = labels["label"] == "", labels["accepted"] == "yes"
    low, high = facts["accuracy_interval"]
    assert low < right[blank].mean() < high < low + 0.2
    audit = labels["label"][(labels["suggested"] == "audit") & ~blank]
    assert facts["largest_class_share"] == (audit == "north").mean()
    sure = labels["confidence"].astype(float) >= facts["accept"]["least_confidence"]
    assert taken.equals(blank & sure)
    assert 200 < taken.sum() == facts["accept"]["accepted"] < blank.sum()
    assert right[taken].mean() >= 0.88
    again = shell.json("suggest", "out/labels.csv", "-n", 10)
    assert again["features"] == ["a", "b"]
    assert set(again["suggested"]) <= set(labels["row"][blank & ~taken].astype(int))
    assert list(shell.cells(again["files"][0])) == ["row", "suggested", "label", "a", "b"]


def test_with_no_audit_nothing_is_promised_and_the_printed_command_helps(shell, truth):
    path = filled(shell, truth, "t.csv")
    printed = shell.text("label", path, "--target", "label", "--accept", 0.9, "--method", "lvq")
    words = " ".join(printed.split())
    assert "It is not the accuracy on the 580 unlabelled rows" in words
    assert "No prediction accepted at 90% accuracy" in words
    assert "It needs about 100 audit rows" in words
    assert set(shell.cells("to-label-label/labels.csv")["accepted"]) == {""}
    path = filled(shell, truth, *printed.splitlines()[-1].split()[2:], skip=[0])
    printed = shell.text("label", path, "--target", "label", "--force", "--method", "lvq")
    assert re.search(r"Accuracy \d+% on the 481 unlabelled rows \(95% interval", printed)
    assert "1 audit row has no label" in printed


def test_the_printed_command_reads_the_input_as_this_one_did(shell, trees):
    some = trees.assign(kind=trees["kind"][::9])
    some.to_csv("some.txt", sep="\t", index=False, header=False)
    options = "--target column_5 --sep tab --header none"
    printed = shell.text("label", "some.txt", *options.split(), "--method", "lvq")
    assert f"protogrove suggest some.txt {options} --out" in printed


def test_audit_rows_are_fair_and_all_found_in_a_streamed_file(shell, truth, monkeypatch):
    monkeypatch.setattr(text_file, "_BLOCK", 2_000)
    monkeypatch.setattr(sampling, "SAMPLE_CELLS", 0)
    monkeypatch.setattr(sampling, "_FEWEST_ROWS", 150)
    given = np.where(np.arange(ROWS) % 2, truth, "")
    shell.cells("t.csv").assign(label=given).to_csv("t.csv", index=False)
    path = filled(shell, truth, "t.csv", "-n", 0, "--audit", 60, skip=range(5))
    drawn = shell.cells(path)["row"][:60].astype(int)
    assert 20 <= (drawn > ROWS / 2).sum() <= 40
    assert (drawn <= 40).sum() < 12  # The sample holds these for being the first.
    facts = shell.json("label", path, "--target", "label", "--method", "lvq")
    assert facts["audit"] == {"labelled": 55, "skipped": 5}


def test_a_cluster_with_no_label_is_named_and_suggested_first(shell, trees):
    given = trees["kind"].where((trees.index % 4 == 0) & (trees["kind"] != "oak"))
    trees.assign(kind=given.mask(trees.index == 4, "ahs")).to_csv("some.csv", index=False)
    printed = " ".join(shell.text("label", "some.csv", "--target", "kind").split())
    assert "A cluster of 30 rows has no label (lines 122, 123, 124, ...): high mass" in printed
    assert "'ahs' (1 row) looks like a typing slip of 'ash' (17 rows)" in printed
    assert "Go on: a cluster with no label" in printed
    assert shell.json("suggest", "some.csv", "--target", "kind", "-n", 3)["suggested"][0] > 120


def test_the_report_agrees_with_the_summary_and_the_table(shell, truth):
    path = filled(shell, truth, "t.csv", "--audit", 50)
    Path(path).write_text("Survey of 2024\n\n" + Path(path).read_text())
    facts = shell.json("label", path, "--target", "label", "--out", "out")
    page, labels = Path("out/report.html").read_text(), pd.read_csv("out/labels.csv")
    data = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', page, re.S)[1])
    low, high = facts["accuracy_interval"]
    assert f"(95% interval {low:.0%} to {high:.0%})" in page
    assert np.trace(data["confusion"]["counts"]) == round(50 * facts["accuracy"])
    assert data["result"]["differ"] and data["uncertain"]
    for entry in data["uncertain"] + data["disputed"]:
        row = labels.iloc[data["result"]["rows"][str(entry["row"])] - 2]
        code, belief = (
            entry["guesses"][0] if "guesses" in entry else (1 - entry["guess"], entry["belief"])
        )
        assert row["predicted"] == data["classes"][code]
        assert row["confidence"] == pytest.approx(belief, abs=1e-4)
