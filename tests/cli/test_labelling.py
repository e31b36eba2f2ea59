"""`suggest` and `label`."""

import re

import numpy as np
import pandas as pd
import pytest

import protogrove

pytestmark = pytest.mark.usefixtures("hurried")


def save_with_labels(trees, labels, every=4):
    given = pd.Series(labels, dtype=object).where(trees.index % every == 0)
    trees.assign(kind=given).to_csv("some.csv", index=False)
    return given


@pytest.mark.parametrize("method", ["prototype", "hesitant", "class", "fuzzy", "wta", "lvq"])
def test_every_method_fills_in_the_blanks(shell, trees, method):
    save_with_labels(trees, trees["kind"])
    facts = shell.json("label", "some.csv", "--target", "kind", "--method", method)
    assert (facts["labelled"], facts["predicted"], facts["too_few_labels"]) == (38, 112, False)
    assert facts["accuracy"] > 0.9
    labels = shell.cells("some-label/labels.csv")
    assert labels.iloc[:, :-3].equals(shell.cells("some.csv"))
    assert labels["predicted"].tolist() == trees["kind"].tolist()
    assert labels["confidence"].astype(float).between(1 / 3, 1).all()
    shell.text("predict", "some-label/model.npz", "some.csv")
    again = shell.cells("some-predict/labels.csv")
    assert again.drop(columns="unfamiliar").equals(labels.drop(columns="suspect"))


def test_a_wrong_label_is_listed_and_kept(shell, trees):
    save_with_labels(trees, trees["kind"].mask(trees.index == 8, "oak"), every=2)
    printed = shell.text("label", "some.csv", "--target", "kind")
    assert re.search(r"1 given label looks wrong.*\n.*\n +10 +oak +ash ", printed)
    row = pd.read_csv("some-label/labels.csv").loc[8]
    assert (row["kind"], row["predicted"]) == ("oak", "oak")
    assert row["confidence"] < 0.9


def test_spellings_are_merged_and_the_summary_says_so(shell, trees):
    save_with_labels(trees, trees["kind"].mask(trees.index == 8, "Ash "))
    assert "'ash', 'Ash ' are one class" in shell.text("label", "some.csv", "--target", "kind")
    assert shell.cells("some-label/labels.csv").loc[8, "kind"] == "Ash "


def test_minus_one_is_a_class_and_the_target_is_no_feature(shell, trees):
    numbers = trees["kind"].map({"ash": -1, "elm": 0, "oak": 5})
    save_with_labels(trees, numbers)
    facts = shell.json("label", "some.csv", "--target", "kind")
    assert (facts["classes"], facts["ignored"]["kind"]) == ([-1, 0, 5], "the target")
    assert (protogrove.load("some-label/model.npz").predict(trees) == numbers).all()


@pytest.mark.parametrize(
    ("every", "notice"),
    [(12, "Too few labels"), (70, "Accuracy unknown"), (150, "All labels are 'ash'")],
)
def test_few_labels_get_a_notice(shell, trees, every, notice):
    save_with_labels(trees, trees["kind"], every)
    assert notice in shell.text("label", "some.csv", "--target", "kind")


def test_no_label_at_all(shell, trees):
    save_with_labels(trees, [None] * 150)
    assert "`suggest` says which" in shell.error("label", "some.csv", "--target", "kind")


def test_a_label_stands_in_a_row_with_no_feature(shell, trees):
    trees.loc[[4, 5], ["height", "mass", "bark"]] = np.nan
    save_with_labels(trees, trees["kind"])
    shell.text("label", "some.csv", "--target", "kind")
    assert shell.cells("some-label/labels.csv").loc[[4, 5], "predicted"].tolist() == ["ash", ""]


def test_rounds_of_suggestions_keep_rows_and_labels(shell, trees):
    source, labelled = "trees.csv", set()
    for number, options in enumerate([["--target", "grade"], []]):
        facts = shell.json("suggest", source, "-n", 6, "--out", number, *options)
        assert facts["columns"] == ["height", "mass", "bark", "kind"]
        table = shell.cells(source := f"{number}/to-label.csv")
        assert list(table) == ["row", "suggested", "grade", *trees]
        assert table["suggested"].tolist() == ["yes"] * 6 + [""] * 144
        assert table["row"][:6].astype(int).tolist() == facts["suggested"]
        assert (table["row"].astype(int) == table["code"].astype(int)).all()
        assert set(table["row"][table["grade"] != ""]) == labelled
        assert labelled.isdisjoint(table["row"][:6])
        labelled |= set(table["row"][:6])
        table.loc[:5, "grade"] = table["kind"].map({"ash": "1", "elm": "2", "oak": "3"})
        table.to_csv(source, sep=";", index=False)
    facts = shell.json("label", source, "--target", "grade")
    assert facts["counts"] == {"1": 70, "2": 50, "3": 30}


def test_the_advice_repeats_the_options_that_choose_the_features(shell, trees):
    printed = shell.text("suggest", "trees.csv", "--ignore", "bark", "--target", "knd")
    assert "label trees-suggest/to-label.csv --target knd --ignore bark" in printed
    assert "Did you mean 'kind'?" in printed


def test_no_more_rows_are_suggested_than_lack_a_label(shell, trees):
    trees.assign(kind=trees["kind"].mask(trees.index == 99)).to_csv("some.csv", index=False)
    assert shell.json("suggest", "some.csv", "--target", "kind")["suggested"] == [100]


def test_the_advice_leads_from_round_to_round(shell, trees):
    words = ["suggest", "trees.csv", "--ignore", "bark"]
    for _ in range(3):
        words = shell.text(*words).splitlines()[-1].split()[1:]
    assert words[-4:] == ["--ignore", "bark", "--out", "trees-suggest-4"]
    assert "in 'label', play no part" in shell.text(*words, "--target", "lable")


def test_a_class_spelled_like_a_gap_is_named(shell, trees):
    save_with_labels(trees, trees["kind"].replace("oak", "NA"))
    assert "8 cells with 'NA'" in shell.text("label", "some.csv", "--target", "kind")
