"""Checking labels that a machine made."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import protogrove as pg
from protogrove._labelling.drafts import DraftModel, DraftQuality
from protogrove._labelling.evaluation import Design
from protogrove._labelling.learners import Features
from protogrove._tables import sampling
from tests.trust.test_finding import answered


def drafted(n=300):
    """A third of the drafts of the cats say dog."""
    rng = np.random.default_rng(0)
    y = np.arange(n) % 3
    table = pd.DataFrame(5 * np.eye(3)[y] + rng.normal(size=(n, 3)), columns=list("abc"))
    truth = pd.Series(np.array(["cat", "dog", "owl"])[y])
    return table.assign(llm=truth.mask(np.arange(n) % 9 == 0, "dog")), truth


@pytest.fixture(scope="module")
def checked():
    """The audit comes first, so it also stands for the rows that are chosen after it."""
    table, truth = drafted()
    sheet = answered(pg.suggest(table, n=0, audit=80, draft="llm"), truth)
    return answered(pg.suggest(sheet, n=15, draft="llm"), truth)


@pytest.fixture(scope="module")
def done(checked):
    return pg.label(checked, "label", draft="llm")


def test_wrong_drafts_come_first_beside_the_label():
    table, truth = drafted()
    sheet = pg.suggest(table, n=25, draft="llm").table
    assert list(sheet)[:4] == ["row", "suggested", "label", "llm"]
    assert sheet["llm"].ne(truth[sheet.index]).head(25).sum() >= 23


def test_drafts_and_checks_together_beat_the_drafts(done):
    table, truth = drafted()
    result = done.table.sort_index()
    assert result["predicted"].ne(truth).sum() <= 3 < table["llm"].ne(truth).sum()
    assert result["llm"].tolist() == table["llm"].tolist()
    assert done.summary["columns"] == ["a", "b", "c"]


def test_the_figures_hold_the_truth(done):
    found = done.summary["draft"]
    assert found["accuracy_interval"][0] <= 266 / 300 <= found["accuracy_interval"][1]
    assert [(one["draft"], one["label"]) for one in found["confusions"]] == [("dog", "cat")]
    low, high = done.summary["shares"]["cat"]["interval"]
    assert found["shares"]["cat"] < low <= 1 / 3 <= high
    assert "What the drafts confuse" in str(done)
    assert "What the drafts confuse" in done.report


def test_the_model_needs_no_draft(done):
    table, truth = drafted()
    assert pg.predict(done.model, table[list("abc")]).table["predicted"].eq(truth).mean() > 0.97


def test_a_checked_label_always_wins_in_any_spelling():
    table, _ = drafted()
    table["label"] = pd.Series({1: "OWL", 2: "fox"})
    result = pg.label(table, "label", draft="llm")
    assert result.table["predicted"][1:3].tolist() == ["owl", "fox"]
    assert result.summary["draft"]["accuracy"] is None
    assert "audit=100" in result.summary["advice"]


def test_an_audit_rows_label_has_no_say_while_it_is_hidden():
    table, truth = drafted()
    drafts, audit = table["llm"].factorize(sort=True)[0], np.arange(300) < 30
    y, features = np.where(audit, truth.factorize()[0], -1), Features.of(table[list("abc")].values)
    said = [
        DraftModel(features, drafts, labels, audit, 3, 0).probabilities([0])
        for labels in (y, np.append(2, y[1:]))
    ]
    np.testing.assert_array_equal(*said)


@pytest.mark.parametrize(("later", "accuracy"), [(0, 0.72), (1, 0.8)])
def test_rows_chosen_after_the_audit_are_not_counted_twice(later, accuracy):
    """Of 100 rows, 20 are audited, of which 4 are wrong, and 10 wrong ones are chosen."""
    at = np.arange(100)
    y, chosen = np.where(at < 30, at >= 16, -1), (at >= 20) & (at < 30)
    design = Design(at < 20, chosen, at >= 30, 70, later * chosen.astype(float))
    quality = DraftQuality("llm", np.arange(2), 0 * at, y, 0 * at, design)
    assert quality.accuracy.share == pytest.approx(accuracy)


def test_a_workbook_hides_the_drafts_from_an_audit_and_keeps_them(tmp_path):
    table, _ = drafted()
    (file,) = pg.suggest(table, n=0, audit=5, draft="llm").save(tmp_path, format="xlsx").files
    with zipfile.ZipFile(file) as book:
        assert b'max="8" width="11.7109375" hidden="1"' in book.read("xl/worksheets/sheet1.xml")
    again = pg.suggest(file, n=1, draft="llm").table.sort_values("row")
    assert again["llm"].tolist() == table["llm"].tolist()


def test_own_predictions_are_drafts_only_where_no_label_was_given(done):
    with pytest.raises(ValueError, match="draft='predicted'"):
        pg.label(done.table, "predicted")
    table = done.table.drop(columns=["llm", "reading order: drafts"])
    assert pg.label(table, "label", draft="predicted").summary["draft"]["checked"] == 0


@pytest.mark.parametrize(
    ("llm", "target", "cause"),
    [
        ("a; b", "label", "one class a row"),
        ("", "label", "is blank"),
        ("a", "llm", "never changed"),
    ],
)
def test_what_cannot_be_drafts_is_refused(llm, target, cause):
    with pytest.raises(ValueError, match=cause):
        pg.suggest(drafted()[0].assign(llm=llm), target, draft="llm")


def test_a_table_past_memory_is_refused(monkeypatch):
    monkeypatch.setattr(sampling, "_capacity", lambda _: 100)
    with pytest.raises(ValueError, match="takes 100 rows, and the table has 300"):
        pg.suggest(drafted()[0], draft="llm")
