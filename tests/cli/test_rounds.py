"""From one round of `suggest` to the next, whatever people do to the table in between."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from protogrove._cli.next_steps import command_lines

pytestmark = pytest.mark.usefixtures("hurried")

FEATURES = ["height", "mass", "bark", "kind=ash", "kind=elm", "kind=oak"]
NUMBERS = {"ash": "1", "elm": "2", "oak": "3"}


def first_round(shell, trees, *options):
    trees.drop(columns="code").to_csv("trees.csv", index=False)
    shell.text("suggest", "trees.csv", "-n", 9, "--target", "grade", *options)
    table = shell.cells("trees-suggest/to-label.csv")
    return table.assign(grade=table["kind"].map(NUMBERS).where(table["suggested"] != "", ""))


@pytest.mark.parametrize(
    "order",
    [
        "row suggested height mass bark kind grade",
        "grade height row mass suggested bark kind",
        "row suggested notes grade height mass bark kind",
        "suggested height mass bark kind grade",
    ],
)
def test_own_columns_are_known_wherever_they_stand(shell, trees, order):
    table = first_round(shell, trees).reindex(columns=order.split())
    table.loc[0, "suggested"] = "yes, but ask Kim"
    table.sample(frac=1, random_state=0).to_csv("moved.csv", index=False)
    assert shell.json("cluster", "moved.csv")["features"] == FEATURES
    facts = shell.json("label", "moved.csv", "--target", "grade")
    assert (facts["features"], facts["counts"]) == (FEATURES, {"1": 70, "2": 50, "3": 30})
    facts = shell.json("suggest", "moved.csv")
    assert (facts["features"], facts["target"], facts["labelled"]) == (FEATURES, "grade", 9)
    assert list(shell.cells("moved-suggest/to-label.csv"))[:3] == ["row", "suggested", "grade"]


def test_in_its_folder_the_table_needs_no_marks(shell, trees):
    table = first_round(shell, trees).drop(columns="suggested")
    table.to_csv("trees-suggest/to-label.csv", index=False)
    facts = shell.json("suggest", "trees-suggest/to-label.csv")
    assert (facts["features"], facts["target"], facts["labelled"]) == (FEATURES, "grade", 9)


def test_the_users_own_columns_of_those_names_stay_features(shell, trees):
    own = {"row": trees.index**2 % 7, "confidence": trees["mass"] / 9, "leaf": trees["bark"] * 2}
    trees.assign(**own, predicted=trees["height"] + 1).to_csv("own.csv", index=False)
    features = [*FEATURES, *own, "predicted"]
    assert shell.json("suggest", "own.csv")["features"] == features
    table = shell.cells("own-suggest/to-label.csv")
    table[[*table.columns[1:], "row_2"]].to_csv("moved.csv", index=False)
    assert shell.json("suggest", "moved.csv")["features"] == features


def test_one_label_a_class_is_no_cause_for_a_warning(shell, trees):
    names = pd.Series([f"kind {number}" for number in range(25)])
    trees.assign(kind=names).to_csv("many.csv", index=False)
    result = shell.run("suggest", "many.csv", "--target", "kind")
    assert (result.exit_code, "Warning" in result.stderr) == (0, False)


def test_skipped_rows_are_never_offered_again(shell, trees):
    trees[::10].to_csv(source := "few.csv", index=False)
    offered = []
    for number in range(3):
        offered += shell.json("suggest", source, "-n", 5, "--out", number)["suggested"]
        source = f"{number}/to-label.csv"
    assert sorted(offered) == list(range(1, 16))
    assert shell.cells(source)["suggested"].tolist() == ["yes"] * 5 + ["skipped"] * 10
    assert "offered before and skipped" in shell.error("suggest", source)


def test_audit_rows_keep_their_mark_and_steer_no_choice(shell, trees):
    table = first_round(shell, trees, "--audit", 30)
    assert table["suggested"].tolist() == ["yes"] * 9 + ["audit"] * 30 + [""] * 111
    table.loc[9:10, "grade"] = ""
    table.to_csv("one.csv", index=False)
    table.loc[11:38, "grade"] = "1"
    table.to_csv("other.csv", index=False)
    one, other = (shell.json("suggest", f"{name}.csv", "--audit", 5) for name in ("one", "other"))
    assert (one["suggested"], one["audit"]) == (other["suggested"], other["audit"])
    marks = shell.cells("one-suggest/to-label.csv")["suggested"].value_counts()
    assert (marks["yes"], marks["audit"], marks["audit skipped"]) == (20, 33, 2)


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_vectors_are_stowed_and_come_back_whole(shell, form):
    group = np.arange(300) % 3
    vectors = (
        np.eye(400)[group] * 9 + np.random.default_rng(0).normal(0, 0.1, (300, 400))
    ).tolist()
    vectors[5] = None
    pd.DataFrame({"group": list("abc") * 100, "vector": vectors}).to_parquet("t.parquet")
    table, stowed = shell.json("suggest", "t.parquet", "--format", form, "--scale=none")["files"]
    assert Path(table).stat().st_size < 20_000
    table = pd.read_csv(table) if form == "csv" else pd.read_excel(table, engine="calamine")
    table["label"] = table["group"].where(table["suggested"] == "yes")
    table.sort_values("row").to_csv("filled.csv", index=False)
    shell.text("label", "filled.csv", "--target=label", "--scale=none", "--format=parquet")
    labels = pd.read_parquet("filled-label/labels.parquet")
    assert (labels["predicted"] == labels["group"]).drop(5).all()
    assert [None if v is None else v.tolist() for v in labels["vector"]] == vectors
    Path(stowed).unlink()
    assert Path(stowed).name in shell.error("suggest", "filled.csv")


def test_printed_commands_suit_every_shell():
    words = Path("my data/to-label.csv"), "--target", "it's", "--ignore", "a,b", "Price $", "-1.5"
    (line,) = command_lines(*words, windows=False)
    assert line == (
        'protogrove "my data/to-label.csv" --target "it\'s" --ignore "a,b" "Price $" "-1.5"'
    )
    assert command_lines(*words, windows=True) == [line]
    hard = "$cost", 'a 5" pipe'
    assert shlex.split(*command_lines(*hard, windows=False))[1:] == list(hard)
    cmd, _, powershell = command_lines(*hard, windows=True)
    assert cmd == 'protogrove "$cost" "a 5"" pipe"'
    assert powershell == "protogrove '$cost' 'a 5\" pipe'"
