from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from protogrove._app import pool
from protogrove._app.labeller import Conflict, Reply
from protogrove._app.state import cards
from protogrove._app.tasks import learn


def test_undo_takes_back_labels_names_and_merges_in_any_order(bench):
    labeller = bench.open()
    first = bench.label("ash-0", "ash")
    bench.label("elm-1", "elm")
    bench.label("ash-3", " ASH ")
    assert labeller.state.counts == {"ash": 2, "elm": 1}
    labeller.rename("elm", "Elm")
    labeller.rename("ash", "elm", merge=True)
    assert labeller.state.counts == {"Elm": 3}
    bench.undo(bench.store.last_step)
    bench.undo(first)
    assert bench.labels() == {"elm-1": "Elm", "ash-3": "ash"}
    bench.open()
    assert bench.labels() == {"elm-1": "Elm", "ash-3": "ash"}


def test_a_name_that_a_table_would_lose_is_refused(bench):
    bench.open(na_values=("-1",))
    for name in ["", " ", "N/A", "?", "-1", "x" * 101, "a\x00"]:
        with pytest.raises(ValueError, match="name"):
            bench.label("ash-0", name)
    assert bench.labels() == {}


def test_two_tabs_get_other_rows_and_do_not_overwrite_each_other(bench):
    labeller = bench.open()
    mine, yours = ({offer.position for offer in labeller.next_rows(tab, 8, None)} for tab in "ab")
    assert len(mine | yours) == 16
    bench.label("ash-0", "ash")
    for late in ("elm", None):
        with pytest.raises(Conflict, match="Row 1 was labelled 'ash' in another tab"):
            bench.label("ash-0", late)
    labeller.rename("ash", "rowan")
    bench.label("ash-3", "ash")  # by a tab that has not heard of the new name
    bench.label("ash-6", "ash", is_new=True)
    assert bench.labels() == {"ash-0": "rowan", "ash-3": "rowan", "ash-6": "ash"}


def test_every_row_is_offered_once_though_another_tab_holds_some(bench):
    labeller, seen = bench.open(), []
    labeller.next_rows("closed", 8, None)
    while offers := labeller.next_rows("open", 8, None):
        seen += offers
        labeller.answer(
            [Reply(labeller.pool.keys[at], None if at % 2 else "a", audit) for at, audit in offers]
        )
    assert sorted(offer.position for offer in seen) == list(range(90))
    assert 25 <= sum(offer.audit for offer in seen) <= 30


def test_suggested_rows_show_a_guess_and_neighbors_and_audit_rows_neither(bench):
    labeller = bench.open()
    for code in labeller.pool.cells["code"].sort_index()[:9]:
        bench.label(code, code[:3])
    labeller.guesses = learn(labeller.pool_labels())
    offers = labeller.next_rows("tab", 6, None)
    assert [at for at, audit in offers if not audit] == labeller.guesses.queue[:4]
    for row in cards(SimpleNamespace(ready=labeller, naming=None), offers)["rows"]:
        hints = [row["guess"] and row["guess"][0], *(near["label"] for near in row["neighbors"])]
        assert hints == ([None] if row["audit"] else [row["cells"][0][:3]] * 4)


def test_answered_rows_are_held_though_the_sample_lacks_them(bench, monkeypatch):
    labeller = bench.open()
    codes = labeller.pool.cells["code"].tolist()[-5:]
    for code in codes:
        bench.label(code, "late")
    monkeypatch.setattr("protogrove._tables.sampling._capacity", lambda *_: 20)
    monkeypatch.setattr(pool, "_ROWS", 10)
    monkeypatch.setattr(pool, "_FEWEST_ROWS", 10)
    labeller = bench.open()
    assert bench.labels() == dict.fromkeys(codes, "late")
    assert (len(labeller.pool.keys), len(labeller.pool.X), len(labeller.pool.fair)) == (90, 15, 15)
    assert set(codes) < set(labeller.pool.cells["code"][:15])


def test_single_columns_can_be_left_out_and_insisted_on(bench, trees):
    bench.write(trees.assign(id=np.arange(90), site=["north", "south"] * 45))
    kinds = bench.open({"mass": "ignore", "id": "use", "site": "category"}).pool.kinds
    assert set(kinds) == {"height", "bark", "id", "site"}
    assert "mass" in bench.open({"mass": "use"}, ignore=("mass,bark",)).pool.kinds


def test_guesses_use_no_column_that_was_filled_in_beside_the_labels(bench, trees):
    bench.open()
    codes = bench.audit(30)
    bench.write(trees.assign(note=trees["code"].str[:3].where(trees["code"].isin(codes))))
    found = bench.open().pool
    assert "beside the labels" in found.left_out["note"]
    assert not found.X[:, np.array(found.feature_columns) == "note"].any()


def test_a_column_for_each_label_is_read_as_several_labels(bench, trees):
    bench.write(trees.assign(tall=pd.Series(["0", "1", "1"]), heavy=pd.Series(["0", "", "1"])))
    labeller = bench.open(target="tall,heavy")
    assert bench.labels() == {"ash-0": "none", "elm-1": "tall; ?", "oak-2": "tall; heavy"}
    bench.label("oak-5", "tall; HEAVY")
    labeller.rename("heavy", "tall", merge=True)
    assert (bench.labels()["oak-5"], labeller.state.counts) == ("tall", {"tall": 3})
    with pytest.raises(ValueError, match="',' parts a row's labels"):
        labeller.add_classes(["big, old"])
