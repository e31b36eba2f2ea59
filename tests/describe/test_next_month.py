"""What is new in later rows, and groups that go on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import protogrove as pg
from protogrove._groups.continuation import _merged, match
from tests.cli.conftest import Shell

CENTERS = {"a": [0, 0, 0], "b": [9, 0, 0], "c": [0, 9, 0], "d": [0, 0, 9], "e": [9, 9, 9]}
SUBJECTS = {
    "card": "card pin contactless wallet chip blocked stolen limit",
    "loan": "loan rate mortgage interest term repay borrow credit",
    "app": "app login password screen crash update phone install",
    "crypto": "bitcoin crypto coin mining token ledger exchange volatile",
}


def month(seed, **sizes):
    kind = np.repeat(list(sizes), list(sizes.values()))
    X = np.array([CENTERS[one] for one in kind]) + np.random.default_rng(seed).normal(
        size=(len(kind), 3)
    )
    return pd.DataFrame((X + 20).round(2), columns=["x", "y", "spend"]), kind


def tickets(seed, **sizes):
    rng, filler = (
        np.random.default_rng(seed),
        [f"word{chr(97 + n % 26)}{n // 26}x" for n in range(300)],
    )
    kind = np.repeat(list(sizes), list(sizes.values()))
    texts = [" ".join([*rng.choice(SUBJECTS[k].split(), 4), *rng.choice(filler, 4)]) for k in kind]
    return pd.DataFrame({"text": texts}), kind


@pytest.fixture(scope="module")
def first():
    return pg.cluster(month(0, a=300, b=200, c=100)[0]).rename({0: "A", 1: "B", 2: "C"})


def test_rows_of_the_same_kind_bring_no_alarm_and_few_marks(first):
    for seed in range(4):
        result = pg.predict(first.model, month(seed, a=300, b=200, c=100)[0])
        assert not result.summary["drift"]["detected"]
        assert (result.table["unfamiliar"] == "yes").mean() < 0.03


def test_a_small_new_group_is_marked_named_and_shown(first):
    rows, kind = month(1, a=240, b=160, c=80, d=20)
    result = pg.predict(first.model, rows)
    (group,) = result.summary["drift"]["new_groups"]
    assert 18 <= group["rows"] <= 21 and group["traits"][0]["feature"] == "spend"
    assert (result.table["unfamiliar"][kind == "d"] == "yes").all()
    assert "high spend" in str(result) and "New group 1: " in result.report
    assert "0: A" in result.report


def test_a_new_subject_is_noticed_and_old_texts_are_not():
    old = tickets(0, card=200, loan=150, app=150)[0]
    old.loc[:11, "text"] += (
        " bitcoin crypto coin mining"  # A new subject's words are seldom all new.
    )
    model = pg.cluster(old).model
    for same in (old, tickets(1, card=200, loan=150, app=150)[0]):
        assert not pg.predict(model, same).summary["drift"]["detected"]
    drift = pg.predict(model, tickets(2, card=160, loan=120, app=120, crypto=40)[0]).summary[
        "drift"
    ]
    assert set(" ".join(drift["new_groups"][0]["keywords"]).split()) <= set(
        SUBJECTS["crypto"].split()
    )


def test_a_saved_model_accepts_only_rows_like_the_audited_ones(hurried):
    rows, kind = month(0, a=300, b=200)
    sheet = pg.suggest(rows, n=4, audit=60).table
    sheet["label"] = pd.Series(kind).where(sheet["suggested"] != "")
    model = pg.label(sheet, "label", accept=0.9).model
    same = pg.predict(model, month(1, a=300, b=200, e=1)[0]).table
    assert (same["accepted"] == "yes").mean() > 0.95
    assert same.iloc[-1][["accepted", "unfamiliar"]].tolist() == ["", "yes"]
    assert pg.predict(model, month(1, a=300, b=200, e=90)[0]).summary["accept"]["accepted"] == 0


def test_groups_keep_their_numbers_and_names_and_no_number_is_used_twice(first, tmp_path):
    rows, _ = month(1, c=300, a=100, d=200)
    second = pg.cluster(rows, previous=first.model)
    assert second.summary["changes"] == {
        "kept": [0, 2],
        "new": [3],
        "gone": [1],
        "split": [],
        "merged": [],
    }
    assert second.table["cluster"].tolist() == [2] * 300 + [0] * 100 + [3] * 200
    assert second.table["name"][[0, 300]].tolist() == ["C", "A"]
    assert "Kept: 0, 2. New: 3. Gone: 1." in str(second) and "Gone: 1." in second.report
    second.rename({3: "D"}).save(tmp_path)
    assert (pg.load(tmp_path / "model.npz").predict(rows) == second.table["cluster"]).all()
    third = pg.cluster(month(2, b=200, d=200, a=200)[0], previous=tmp_path / "model.npz")
    assert third.profile.set_index("cluster")["name"][[0, 3]].tolist() == ["A", "D"]
    assert third.summary["changes"]["new"] == [4]


def test_segments_of_one_cloud_stay_where_they_were():
    clouds = [pd.DataFrame(np.random.default_rng(seed).normal(size=(800, 3))) for seed in (0, 1)]
    model = pg.cluster(clouds[0], n_clusters=5).model
    later = pg.cluster(clouds[1], n_clusters=5, previous=model).table["cluster"]
    assert (later == pg.predict(model, clouds[1]).table["cluster"]).mean() > 0.88


def test_groups_that_stood_apart_and_now_lie_in_one_cluster_merge():
    old, found = np.repeat([0, 1, 2], 10), np.repeat([0, 0, 1], 10)
    assert len(set(_merged(old, found, np.array([True, True, True])))) == 2
    assert len(set(_merged(old, found, np.array([True, False, True])))) == 3


def test_a_group_that_comes_apart_splits(first):
    rows, kind = month(1, a=300, b=200, c=100)
    rows["spend"] += np.where(kind == "a", np.where(np.arange(600) < 100, -7, 0), 0)
    later = pg.cluster(rows, previous=first.model)
    assert (
        adjusted_rand_score(np.repeat(range(4), [100, 200, 200, 100]), later.table["cluster"])
        > 0.98
    )
    assert (later.summary["changes"]["kept"], later.summary["changes"]["new"]) == ([0, 1, 2], [3])


def test_matching_by_hand():
    old, now = (
        np.repeat([4, 4, 7, 9, -1], [30, 10, 20, 8, 6]),
        np.repeat([0, 1, 2, 2, 3], [30, 10, 20, 8, 6]),
    )
    assert match(old, now, [4, 7, 9], 4, 12) == (
        [4, 12, 7, 13],
        [4, 7],
        [12, 13],
        [9],
        {12: 4},
        {9: 7},
    )


def test_the_profile_has_each_groups_share_of_a_total(first):
    totals = first.table.groupby("cluster")["spend"].sum()
    assert first.profile["share of spend"].tolist() == (totals / totals.sum()).round(4).tolist()
    assert first.profile["share of rows"].tolist() == [0.5, 0.3333, 0.1667]


def test_naming_by_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, sizes in [("may", {"a": 90, "b": 60}), ("june", {"a": 50, "b": 80})]:
        month(0, **sizes)[0].to_csv(f"{name}.csv", index=False)
        Shell().text("cluster", f"{name}.csv", "--out", name)
    pd.read_csv("may/profile.csv").assign(name=["Near", "Far"]).to_csv("names.csv", index=False)
    assert "with --from" in Shell().error("name", "june/model.npz", "names.csv")
    Shell().text("name", "may/model.npz", "names.csv", "--out", "named")
    labels = pd.read_csv("named/labels.csv")
    assert list(labels) == ["x", "y", "spend", "cluster", "leaf", "path", "name"]
    assert labels["name"].tolist() == ["Near"] * 90 + ["Far"] * 60
    assert "Far" in (tmp_path / "named/report.html").read_text(encoding="utf-8")
    Shell().text("cluster", "june.csv", "--from", "named/model.npz", "--out", "next")
    assert pd.read_csv("next/labels.csv")["name"].tolist() == ["Near"] * 50 + ["Far"] * 80
