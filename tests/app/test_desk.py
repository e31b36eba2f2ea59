import numpy as np
import pytest

from protogrove._app.cards import cards
from protogrove._workflows.session import pool
from protogrove._workflows.session.desk import Overtaken, Reply
from protogrove._workflows.session.lessons import learn_lesson


def test_undo_takes_back_labels_names_and_merges_in_any_order(bench):
    desk = bench.open()
    first = bench.label("ash-0", "ash")
    bench.label("elm-1", "elm")
    bench.label("ash-3", " ASH ")
    assert desk.book.counts == {"ash": 2, "elm": 1}
    desk.rename("elm", "Elm")
    merge = desk.rename("ash", "elm")
    assert desk.book.counts == {"Elm": 3}
    desk.undo(merge)
    desk.undo(first)
    assert bench.labels() == {"elm-1": "Elm", "ash-3": "ash"}
    bench.open()
    assert bench.labels() == {"elm-1": "Elm", "ash-3": "ash"}


def test_a_name_that_a_table_would_lose_is_refused(bench):
    bench.open(na=("-1",))
    for name in ["", " ", "N/A", "?", "-1", "x" * 101, "a\x00"]:
        with pytest.raises(ValueError, match="name"):
            bench.label("ash-0", name)
    assert bench.labels() == {}


def test_two_tabs_get_other_rows_and_do_not_overwrite_each_other(bench):
    desk = bench.open()
    mine, yours = ({offer.place for offer in desk.next_rows(tab, 8, None)} for tab in "ab")
    assert len(mine | yours) == 16
    bench.label("ash-0", "ash")
    for late in ("elm", None):
        with pytest.raises(Overtaken, match="Row 1 was labelled 'ash' in another tab"):
            bench.label("ash-0", late)
    desk.rename("ash", "rowan")
    bench.label("ash-3", "ash")  # by a tab that has not heard of the new name
    bench.label("ash-6", "ash", is_new=True)
    assert bench.labels() == {"ash-0": "rowan", "ash-3": "rowan", "ash-6": "ash"}


def test_every_row_is_offered_once_though_another_tab_holds_some(bench):
    desk, seen = bench.open(), []
    desk.next_rows("closed", 8, None)
    while offers := desk.next_rows("open", 8, None):
        seen += offers
        desk.answer(
            [Reply(desk.pool.keys[at], None if at % 2 else "a", audit) for at, audit in offers]
        )
    assert sorted(offer.place for offer in seen) == list(range(90))
    assert 25 <= sum(offer.audit for offer in seen) <= 30


def test_suggested_rows_show_a_guess_and_neighbors_and_audit_rows_neither(bench):
    desk = bench.open()
    for code in desk.pool.cells["code"].sort_index()[:9]:
        bench.label(code, code[:3])
    desk.lesson = learn_lesson(desk.homework())
    offers = desk.next_rows("tab", 6, None)
    assert [at for at, audit in offers if not audit] == desk.lesson.queue[:4]
    for row in cards(desk, offers)["rows"]:
        hints = [row["guess"] and row["guess"][0], *(near["label"] for near in row["neighbors"])]
        assert hints == ([None] if row["audit"] else [row["cells"][0][:3]] * 4)


def test_answered_rows_are_held_though_the_sample_lacks_them(bench, monkeypatch):
    desk = bench.open()
    codes = desk.pool.cells["code"].tolist()[-5:]
    for code in codes:
        bench.label(code, "late")
    monkeypatch.setattr("protogrove._tables.survey._capacity", lambda *_: 20)
    monkeypatch.setattr(pool, "_ROWS", 10)
    monkeypatch.setattr(pool, "_FEWEST_ROWS", 10)
    desk = bench.open()
    assert bench.labels() == dict.fromkeys(codes, "late")
    assert len(desk.pool.keys) == len(desk.pool.X) == len(desk.pool.fair) == 15


def test_single_columns_can_be_left_out_and_insisted_on(bench, trees):
    bench.write(trees.assign(id=np.arange(90), site=["north", "south"] * 45))
    kinds = bench.open({"mass": "ignore", "id": "use", "site": "category"}).pool.kinds
    assert set(kinds) == {"height", "bark", "id", "site"}
    assert "mass" in bench.open({"mass": "use"}, ignore=("mass,bark",)).pool.kinds
