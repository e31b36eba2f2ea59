"""Searching for a rare class: the order of reading, the bound on recall, and when to stop."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import hypergeom

import protogrove as pg
from protogrove._cli import main
from protogrove._labelling.finding import Search, likeliest
from protogrove._labelling.learners import Features
from protogrove._tables import sampling

ORDER = "reading order: fraud"


def payments(n=400, n_rare=20):
    rng = np.random.default_rng(0)
    rare = np.isin(np.arange(n), rng.permutation(n)[:n_rare])
    table = pd.DataFrame(rng.normal(size=(n, 3)) + 4 * rare[:, None], columns=list("abc"))
    table["country"] = np.where(rare | (rng.random(n) < 0.02), "abroad", "home")
    return table, pd.Series(np.where(rare, "fraud", "fine"))


def answered(result, truth, count=None):
    sheet = result.table.copy()
    asked = sheet.index[sheet["suggested"].isin(["yes", "audit"]) & sheet["label"].isna()][:count]
    sheet.loc[asked, "label"] = truth[asked]
    return sheet


def started(n=30):
    table, truth = payments()
    table["label"] = truth.where(truth.index == truth.eq("fraud").idxmax())
    return pg.suggest(table, "label", n=n, find="fraud"), truth


@pytest.fixture(scope="module")
def finished():
    result, truth = started()
    return answered(pg.suggest(answered(result, truth), n=300, find="fraud"), truth)


def test_the_stop_is_that_of_the_hypergeometric_test_over_every_stretch():
    sequence = np.random.default_rng(0).random(900) < 0.6 * 0.985 ** np.arange(900)
    stops = []
    for read in range(100, 900, 20):
        finds, lengths = np.cumsum(sequence[:read][::-1]), np.arange(1, read + 1)
        missed = np.floor(finds[-1] / 0.95 + 1) - finds[-1]
        p = hypergeom.cdf(finds, 1000 - read + lengths, missed + finds, lengths).min()
        stops.append(Search("x", sequence[:read], 1000 - read).stop)
        assert stops[-1] == (p < 0.05)
    assert 0 < sum(stops) < len(stops)


def test_the_rows_to_stop_are_just_enough():
    def after(more):
        return Search("x", np.arange(60 + more) < 40, 500 - more)

    needed = after(0).rows_to_stop
    assert after(needed).stop
    assert not after(needed - 1).stop


def test_the_bound_holds_at_every_look_in_a_random_order():
    rng, failures = np.random.default_rng(0), 0
    for _ in range(20):
        sequence = rng.permutation(300) < 10
        looks = (Search("x", sequence[:at], 300 - at) for at in np.flatnonzero(sequence))
        failures += any(one.found + one.missed_at_most < 10 for one in looks)
    assert failures <= 2


def test_a_text_is_found_by_its_words():
    texts = pd.Series(
        [f"{'refund now' if at % 20 == 0 else 'thank you'} n{at % 7}" for at in range(200)]
    )
    y = np.where(np.arange(200) == 0, 1, -1)
    assert (likeliest(Features.of(np.zeros((200, 1)), [texts]), y, y < 0, 9, 0) % 20 == 0).all()


def test_one_find_leads_to_the_others():
    result, truth = started()
    assert truth[result.table.index[:30]].eq("fraud").sum() == 19
    assert result.table[ORDER].head(30).tolist() == list(range(1, 31))
    assert result.summary["find"]["stop"] is False


def test_a_search_starts_from_no_find():
    table, truth = payments()
    result = pg.suggest(table, n=10, find="fraud")
    assert result.summary["find"]["recall_at_least"] == 0
    assert truth[result.table.index[:10]].eq("fraud").any()


def test_label_says_stop_however_the_sheet_is_sorted(finished):
    done = pg.label(finished.sort_values("a"), "label", find="Fraud")
    found = done.summary["find"]
    assert (found["found"], found["read"], found["stop"]) == (20, 331, True)
    assert found == pg.suggest(finished, find="fraud").summary["find"]
    assert done.summary["columns"] == ["a", "b", "c", "country"]
    assert "You can stop" in str(done)
    assert 'class="finds"' in done.report


def test_the_order_of_one_search_says_nothing_of_another_class(finished):
    found = pg.suggest(finished, find="fine").summary["find"]
    assert found["missed_at_most"] == finished["label"].isna().sum()


def test_a_search_ends_when_every_row_is_read(tmp_path):
    table, truth = payments(50, 5)
    result = pg.suggest(table.assign(label=truth), find="fraud")
    assert result.summary["find"]["stop"]
    assert len(result.table) == len(pd.read_csv(result.save(tmp_path).files[0])) == 50


def test_a_lower_recall_stops_sooner():
    result, truth = started(150)
    sheet = answered(result, truth)
    stops = [pg.suggest(sheet, find="fraud", recall=r).summary["find"]["stop"] for r in (0.7, 0.95)]
    assert stops == [True, False]


def test_rows_not_reached_come_again_and_skipped_ones_may_be_finds():
    result, truth = started()
    sheet = answered(result, truth, 5)
    sheet.loc[sheet.index[1], "label"] = None
    again = pg.suggest(sheet, n=10, find="fraud")
    assert again.summary["find"]["skipped"] == 1
    assert again.table["suggested"].eq("skipped").sum() == 1
    assert again.table.index[:10].isin(sheet.index[5:30]).all()
    assert sorted(again.table[ORDER].dropna()) == list(range(1, 16))


def test_label_works_with_finds_alone():
    result, truth = started()
    assert pg.label(answered(result, truth, 5), "label", find="fraud").summary["find"]["found"] == 6


def test_a_find_is_never_suspect(finished):
    sheet = finished.copy()
    odd = sheet.index[sheet["label"].eq("fine") & sheet["a"].lt(0)][0]
    sheet.loc[odd, "label"] = "fraud"
    assert pg.label(sheet, "label", find="fraud").table.loc[odd, "suspect"] == ""


def test_an_audit_before_the_search_does_not_count_the_finds_twice():
    table, truth = payments(n_rare=60)
    sheet = answered(pg.suggest(table, n=0, audit=100), truth)
    sheet = answered(pg.suggest(sheet, n=60, find="fraud"), truth)
    done = pg.label(sheet, "label", find="fraud").summary
    low, high = done["shares"]["fraud"]["interval"]
    assert low <= 0.15 <= high < 0.2


def test_the_advice_offers_a_search_for_a_rare_class():
    table, truth = payments()
    done = pg.label(table.assign(label=truth[:150]), "label")
    assert "find='fraud'" in done.summary["advice"]


def test_one_of_several_labels_is_found():
    table, truth = payments()
    tags = truth.map({"fraud": "card; fraud", "fine": "card"})
    result = pg.suggest(table.assign(label=tags[:100]), "label", n=5, find="fraud")
    assert result.summary["find"]["found"] == truth[:100].eq("fraud").sum()
    assert truth[result.table.index[:5]].eq("fraud").all()


def test_a_table_past_memory_gives_the_same_bound(finished, monkeypatch):
    whole = pg.suggest(finished, find="fraud").summary["find"]
    monkeypatch.setattr(sampling, "_capacity", lambda _: 100)
    result = pg.suggest(finished, n=5, find="fraud")
    assert not result.dataset.is_in_memory
    assert result.summary["find"] == whole
    assert sorted(result.table[ORDER].dropna()) == list(range(1, 336))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"find": "a", "draft": "b"}, "not both"),
        ({"find": ["a", "b"]}, "one class"),
        ({"find": "a", "recall": 95}, "between 0 and 1"),
        ({"recall": 0.9}, "only with"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        pg.suggest(payments()[0], **options)


def test_the_printed_command_goes_on_with_the_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, truth = payments()
    table.to_csv("pay.csv", index=False)
    first = CliRunner().invoke(main, "suggest pay.csv --find fraud --recall 90% -n 10")
    sheet = pd.read_csv("pay-suggest/to-label.csv", dtype=str)
    sheet.loc[:9, "label"] = truth[sheet["row"][:10].astype(int) - 1].to_numpy()
    sheet.sort_values("b").to_csv("pay-suggest/to-label.csv", index=False)
    line = next(one for one in first.stdout.splitlines() if "protogrove suggest" in one)
    second = CliRunner().invoke(main, [*shlex.split(line)[1:], "--json"])
    found = json.loads(second.stdout)["find"]
    assert (found["read"], found["recall_wanted"]) == (10, 0.9)
    assert found["curve"][-1] == [10, found["found"]]
