import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from protogrove._app.store import VERSION, Store


def run(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_a_newer_version_is_refused_by_name_and_left_alone(tmp_path):
    Store(path := tmp_path / "labels.sqlite").close()
    run(path, f"PRAGMA user_version = {VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(
        ValueError, match=rf"labels.sqlite has format version {VERSION + 1}.*Upgrade"
    ):
        Store(path)
    assert path.read_bytes() == before


def test_other_files_are_refused_and_left_alone(tmp_path):
    run(foreign := tmp_path / "foreign.sqlite", "CREATE TABLE steps (x)")
    (junk := tmp_path / "junk.sqlite").write_text("no database " * 100)
    for path, cause in [(foreign, "not a file of protogrove's"), (junk, "cannot be opened")]:
        before = path.read_bytes()
        with pytest.raises(ValueError, match=cause):
            Store(path)
        assert path.read_bytes() == before


def test_a_store_of_version_1_keeps_its_labels_with_their_rows(bench):
    """If this fails, the format or the rows' keys have changed, which takes a new version."""
    bench.store.close()
    bench.store.path.unlink()
    run(bench.store.path, Path(__file__).with_name("version_1.sql").read_text())
    run(bench.store.path, "INSERT INTO steps (target, new_class) VALUES ('label', 'yew')")
    bench.store = Store(bench.store.path)
    bench.file.write_text("code,height,mass\nb,2.5,\na,1,7\nb,2.5,\nç,-3e2,9\n", encoding="utf-8")
    labeller = bench.open(columns=("height", "mass"))
    labels = {
        number: labeller.state.labels.get(key)
        for number, key in zip(labeller.pool.numbers, labeller.pool.keys)
    }
    assert labels == {"1": None, "2": "ash", "3": "elm", "4": "elm"}
    assert labeller.state.counts == {"ash": 1, "elm": 2, "yew": 0}
    assert (
        sum(map(labeller.state.is_audit, labeller.pool.keys)),
        bench.store.undoable("label"),
    ) == (1, [5, 4, 3, 1])
    assert bench.store._db.execute("PRAGMA user_version").fetchone() == (VERSION,)
    # From now on they also outlast rounding.
    bench.file.write_text(bench.file.read_text("utf-8").replace("e2", "00.00000001"), "utf-8")
    assert bench.open(columns=("height", "mass")).lost_rows() == []


def test_on_a_full_disk_a_label_does_not_count_until_there_is_room(bench):
    labeller, db = bench.open(), bench.store._db
    db.execute("PRAGMA max_page_count = 1")  # no more pages than it has
    saved = {}
    with pytest.raises(ValueError, match=r"not saved.*disk is full"):
        for code in labeller.pool.cells["code"]:
            bench.label(code, code.ljust(99, "x"))
            saved[code] = code.ljust(99, "x")
    assert saved and bench.labels() == saved
    db.execute("PRAGMA max_page_count = 1000")
    bench.label(code, "oak")
    bench.open()
    assert bench.labels() == saved | {code: "oak"}
