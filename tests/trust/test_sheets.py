"""The figures stay true on sheets as people keep them."""

import numpy as np
import pandas as pd
import pytest

import protogrove as pg

pytestmark = pytest.mark.usefixtures("hurried")
ROWS = 900


def rows(seed=0, count=ROWS, shift=0.0):
    """Two classes that overlap so much that about seven in ten can be told apart."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=count)
    X = rng.normal(size=(count, 4)) + 0.55 * truth[:, None] + shift
    return pd.DataFrame(X.round(3), columns=list("abcd")), pd.Series(truth)


def filled(table, truth, **options):
    sheet = pg.suggest(table, **options).table
    sheet["label"] = truth.where(sheet["suggested"].isin(["yes", "audit"]) | sheet["label"].notna())
    return sheet


@pytest.fixture(scope="module")
def clean(hurried):
    table, truth = rows()
    sheet = filled(table, truth, n=20, audit=100)
    return sheet, truth, pg.label(sheet, "label", accept=0.9)


def holds(done, truth):
    table, (low, high) = done.table, done.summary["accuracy_interval"]
    blank = table[table["label"].isna()]
    return low <= (blank["predicted"] == truth[blank.index].to_numpy()).mean() <= high


@pytest.mark.parametrize("default", [np.nan, "", 0])
def test_a_score_beside_each_label_is_no_feature(clean, default):
    sheet, _, before = clean
    done = pg.label(
        sheet.assign(score=(3 + 4 * sheet["label"]).astype(object).fillna(default)), "label"
    )
    assert "give" in done.summary["ignored"]["score"]
    assert done.summary["accuracy"] == before.summary["accuracy"]


def test_so_are_other_themes_with_no_audit(clean):
    sheet = clean[0].drop(columns=["row", "suggested"])
    done = pg.label(sheet.assign(other=1 - sheet["label"], zero=sheet["label"].fillna(0)), "label")
    assert done.summary["columns"] == list("abcd")


@pytest.mark.parametrize("marks", [[], ["row", "suggested"]])
def test_honest_columns_stay_however_well_they_predict(clean, marks):
    sheet, truth, _ = clean
    rare = (truth == 1) & (np.arange(ROWS) % 8 == 0)
    honest = sheet.assign(copy=truth * 5, sparse=pd.Series("x", truth.index).where(rare))
    honest["text"] = [f"what row {row} has to say about kind {truth[row]}" for row in honest.index]
    done = pg.label(honest.drop(columns=marks), "label")
    assert {"copy", "sparse", "text"} < set(done.summary["columns"])
    assert done.summary["accuracy"] == 1


def test_our_own_columns_are_known_when_one_is_deleted(clean):
    sheet, _, done = clean
    again = pg.label(done.table.drop(columns=["confidence", "row", "suggested"]), "label")
    assert again.summary["columns"] == list("abcd")
    groups = pg.cluster(sheet[list("abcd")], n_clusters=3).table.drop(columns="path")
    assert pg.cluster(groups).summary["columns"] == list("abcd")
    with pytest.raises(ValueError, match="own predictions, which are no labels"):
        pg.label(done.table, "predicted")


@pytest.mark.parametrize("marks", [[], ["suggested"]])
def test_copies_of_a_row_stay_on_one_side(clean, marks):
    sheet, truth, _ = clean
    done = pg.label(pd.concat([sheet] * 3).drop(columns=["row", *marks]), "label", accept=0.9)
    # Without the marks there is no audit, and the figure is for the labelled rows alone.
    assert done.summary["accuracy"] < 0.75 and (marks or holds(done, truth))
    assert done.summary["audit"]["labelled"] == (0 if marks else 100)
    assert done.summary["accept"]["share"] < 0.5


def test_copies_make_no_interval_narrower(clean):
    """With few rows left, chance among those is a large part of an interval."""
    sheet = clean[0].sort_values("suggested", ascending=False).head(150)
    once, often = (pg.label(pd.concat([sheet] * n), "label").summary for n in (1, 5))
    assert np.ptp(often["accuracy_interval"]) > 0.9 * np.ptp(once["accuracy_interval"])
    widths = [np.ptp(one["shares"]["0"]["interval"]) for one in (once, often)]
    assert widths[1] > 0.9 * widths[0]


@pytest.mark.parametrize("numbers", ["blank", "continued", "none"])
def test_an_audit_stands_only_for_the_rows_that_it_was_drawn_from(numbers):
    table, truth = rows()
    sheet = filled(table.assign(a=table["a"] + 9 * truth), truth, n=10, audit=100)
    new = rows(1, 400, shift=-9)[0].set_axis(range(ROWS, ROWS + 400))
    grown = pd.concat([sheet, new.assign(row=new.index + 1) if numbers == "continued" else new])
    done = pg.label(grown.drop(columns="row") if numbers == "none" else grown, "label", accept=0.9)
    accepted = done.table["accepted"] == "yes"
    assert accepted[: len(sheet)].sum() > 700 and not accepted[new.index].any()
    assert 400 <= done.summary["rows_outside_audit"] < 450
    assert "says nothing of 4" in " ".join(str(done).split())
    low, high = done.summary["shares"]["0"]["interval"]
    assert high - low > 400 / 1_300


def test_a_later_audit_makes_up_for_added_rows(clean):
    sheet, truth, _ = clean
    new, more = (part.set_axis(range(ROWS, ROWS + 440)) for part in rows(1, 440))
    truth = pd.concat([truth, more])
    second = filled(pd.concat([sheet, new]), truth, n=5)
    assert sorted(second["row"]) == list(range(1, 1_341))
    assert (second["suggested"][new.index].isin(["added", "yes"])).all()
    partly = filled(second, truth, n=0, audit=25)["suggested"]
    assert (partly[new.index] == "audit").sum() >= 20 and 150 < (partly == "added").sum() < 290
    third = filled(second, truth, n=0, audit=70)
    audit = third.index[third["suggested"] == "audit"]
    assert np.mean(audit >= ROWS) == pytest.approx(440 / 1_315, abs=0.04)
    assert pg.label(third, "label").summary["rows_outside_audit"] == 0


def test_shares_are_corrected_and_have_an_interval_only_with_an_audit(clean, tmp_path):
    sheet, truth, done = clean
    share, (low, high) = done.summary["shares"]["1"].values()
    assert low < truth.mean() < high < low + 0.19  # The audit alone gives 0.2.
    assert share + done.summary["shares"]["0"]["share"] == pytest.approx(1, abs=1e-5)
    done.save(tmp_path)
    assert pd.read_csv(tmp_path / "shares.csv")["low"][1] == low
    assert f"{low:.1%} to {high:.1%}" in done.report and f"{low:.1%} to {high:.1%}" in str(done)
    unaudited = pg.label(sheet.drop(columns="suggested"), "label")
    assert unaudited.summary["shares"]["1"]["interval"] is None
    assert "have no interval" in " ".join(str(unaudited).split())


def test_wrong_labels_are_marked_with_the_likelier_class():
    table, truth = rows(count=400)
    wrong = np.arange(400) % 8 == 0
    table = table.assign(a=table["a"] + 6 * truth)
    done = pg.label(table.assign(label=truth ^ wrong.astype(int)), "label")
    marked = done.table["suspect"] != ""
    assert (marked & wrong).sum() >= 45 and (marked & ~wrong).sum() <= 5
    assert (done.table["suspect"][marked & wrong] == truth[marked & wrong].astype(str)).all()
    assert len(done.summary["suspect_labels"]) == marked.sum()
    assert (pg.label(table.assign(label=truth), "label").table["suspect"] != "").sum() <= 2


def test_nobody_is_told_to_stop_while_a_rare_class_is_missed():
    table, _ = rows(count=1_500)
    truth = ((table["a"] > 0.5) & (np.arange(1_500) % 14 == 0)).astype(int)
    sheet = filled(table, truth, n=50, audit=300)
    done = pg.label(sheet, "label")
    assert done.summary["accuracy"] > 0.94
    assert "can stop" not in done.summary["advice"] and "'1'" in done.summary["advice"]
    assert not (done.table["suspect"][truth == 1] != "").any()
