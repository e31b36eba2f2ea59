"""The SQLite file of a session: every step that a person took, in order. docs/app.md has its form.

A step is on disk when `add` returns. Nothing is ever deleted: an undone step is only marked.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import __version__
from .._core.errors import Option, OptionError

STORE = "labels.sqlite"
_APPLICATION = int.from_bytes(b"PGRV")
# Each script leads from one version to the next, and a new file goes through them all.
_MIGRATIONS = [
    f"""
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, target TEXT NOT NULL, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    old_class TEXT, new_class TEXT, undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE answers (
    step INTEGER NOT NULL REFERENCES steps, key INTEGER NOT NULL, row TEXT NOT NULL,
    label TEXT, audit INTEGER NOT NULL, in_file TEXT
);
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION};
""",
    """
ALTER TABLE steps ADD added_classes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE steps ADD note TEXT;
ALTER TABLE steps ADD old_json TEXT;
ALTER TABLE steps ADD new_json TEXT;
ALTER TABLE answers ADD job TEXT;
UPDATE steps SET added_classes = json_array(new_class), new_class = NULL
    WHERE old_class IS NULL AND new_class IS NOT NULL;
UPDATE steps SET undone = id WHERE undone;
CREATE TABLE rows (
    target TEXT NOT NULL, keys BLOB NOT NULL, batches BLOB NOT NULL, fingerprints BLOB NOT NULL
);
""",
]
VERSION = len(_MIGRATIONS)
_BLOB_ROWS, _BLOB_TYPES = 2**20, ("<i8", "<u4", "<u4")
_FOLDER = Option("folder")


class Answer(NamedTuple):
    key: int  # see `keys`
    row: str  # its number at the time, by which to name it once it has gone
    label: str | None  # None for a skip
    audit: bool
    in_file: str | None  # the label that the file had for it at the time
    job: str | None = (
        None  # the column of reading order, if a search or a check of drafts offered it
    )


class Step(NamedTuple):
    """Answers; or added classes; or another name for `old_class`, or none to delete it."""

    answers: tuple[Answer, ...] = ()
    old_class: str | None = None
    new_class: str | None = None
    added_classes: tuple[str, ...] = ()
    undone: int = 0  # if it is, the id of the last step at that time


class KnownRows(NamedTuple):
    """Every row that a table has had. `keys` says what they are known by."""

    columns: list[str]
    keys: np.ndarray = np.empty(0, np.int64)
    batches: np.ndarray = np.empty(0, np.uint32)  # 0, or from 1 for rows added after an audit began
    fingerprints: np.ndarray = np.empty((0, 0), np.uint32)

    def with_rows(self, keys: np.ndarray, fingerprints: np.ndarray, batch: int) -> "KnownRows":
        return KnownRows(
            self.columns,
            np.append(self.keys, keys),
            np.append(self.batches, np.full(len(keys), batch, np.uint32)),
            np.concatenate([self.fingerprints.reshape(-1, fingerprints.shape[1]), fingerprints]),
        )


class Store:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._db = sqlite3.connect(path, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise
        except sqlite3.Error as error:
            raise OptionError(
                f"{path} cannot be opened ({error}). It was left as it is. Put a backup in its "
                "place, or start afresh with another ",
                _FOLDER,
                ".",
            ) from error

    def _prepare(self) -> None:
        application, version, size = (
            self._db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count")
        )
        if size and application != _APPLICATION:
            raise OptionError(
                f"{self.path} is not a file of protogrove's. Choose another ", _FOLDER, "."
            )
        if version > VERSION:
            raise ValueError(
                f"{self.path} has format version {version}, and protogrove {__version__} reads up "
                f"to version {VERSION}. Upgrade protogrove to go on with these labels."
            )
        # No write-ahead log: after any commit, a copy of this one file holds every label.
        self._db.executescript(
            "PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
        )
        if (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(verdict.split()))
        if scripts := "".join(_MIGRATIONS[version:]):
            self._db.executescript(f"BEGIN; {scripts} PRAGMA user_version = {VERSION}; COMMIT;")

    def close(self) -> None:
        self._db.close()

    def steps(self, target: str) -> dict[int, Step]:
        """Those on one column of labels, by their ids. The undone ones are among them."""
        answers = defaultdict(list)
        for step, *answer in self._db.execute("SELECT * FROM answers ORDER BY rowid"):
            answers[step].append(Answer(*answer))
        found = self._db.execute(
            "SELECT id, old_class, new_class, added_classes, undone FROM steps "
            "WHERE target = ? AND note IS NULL ORDER BY id",
            [target],
        )
        return {
            id: Step(tuple(answers[id]), old, new, tuple(json.loads(added)), undone)
            for id, old, new, added, undone in found
        }

    def add(self, target: str, step: Step) -> int:
        with self._writing():
            id = self._db.execute(
                "INSERT INTO steps (target, old_class, new_class, added_classes) VALUES (?,?,?,?)",
                [target, step.old_class, step.new_class, json.dumps(step.added_classes)],
            ).lastrowid
            assert id is not None
            rows = [(id, *answer) for answer in step.answers]
            self._db.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        return id

    @property
    def last_step(self) -> int:
        return self._db.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0]

    def undoable(self, target: str | None) -> list[int]:
        """The next to undo first."""
        return self._ids(target, "NOT undone ORDER BY id DESC")

    def redoable(self, target: str | None) -> list[int]:
        """Those undone since the last step was taken, the next to redo first."""
        return self._ids(target, "undone = (SELECT max(id) FROM steps) ORDER BY id")

    def _ids(self, target: str | None, condition: str) -> list[int]:
        query = f"SELECT id FROM steps WHERE (target = ? OR note IS NOT NULL) AND {condition}"
        return [id for (id,) in self._db.execute(query, [target])]

    def set_undone(self, id: int, undone: bool) -> str | None:
        """Returns the name of the note that the step changed, if it changed one."""
        query = "SELECT note, old_json, new_json FROM steps WHERE id = ?"
        note, old, new = self._db.execute(query, [id]).fetchone()
        with self._writing():
            mark = self.last_step * undone
            self._db.execute("UPDATE steps SET undone = ? WHERE id = ?", [mark, id])
            if note:
                self._db.execute("REPLACE INTO notes VALUES (?, ?)", [note, old if undone else new])
        return note

    def known_rows(self, target: str) -> KnownRows | None:
        if (columns := self.note(f"identity for {target}")) is None:
            return None
        query = "SELECT keys, batches, fingerprints FROM rows WHERE target = ? ORDER BY rowid"
        blobs = zip(*self._db.execute(query, [target]))
        arrays = [np.frombuffer(b"".join(parts), kind) for parts, kind in zip(blobs, _BLOB_TYPES)]
        if not arrays:
            return KnownRows(columns)
        return KnownRows(columns, arrays[0], arrays[1], arrays[2].reshape(len(arrays[0]), -1))

    def set_known_rows(self, target: str, known: KnownRows) -> None:
        before = self.known_rows(target)
        if before and before[0] == known[0] and all(map(np.array_equal, before[1:], known[1:])):
            return  # so that a session resumes on a full disk
        with self._writing():
            self._db.execute("DELETE FROM rows WHERE target = ?", [target])
            for start in range(0, len(known.keys), _BLOB_ROWS):
                parts = (part[start : start + _BLOB_ROWS] for part in known[1:])
                blobs = [np.asarray(*pair).tobytes() for pair in zip(parts, _BLOB_TYPES)]
                self._db.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", [target, *blobs])
            identity = f"identity for {target}", json.dumps(known.columns)
            self._db.execute("REPLACE INTO notes VALUES (?, ?)", identity)

    def note(self, name: str, default: Any = None) -> Any:
        found = self._db.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
        return default if not found or found[0] == "null" else json.loads(found[0])

    def set_note(self, name: str, value: Any) -> None:
        text = json.dumps(value)
        if json.loads(text) != self.note(name):  # so that a session resumes on a full disk
            with self._writing():
                self._db.execute("REPLACE INTO notes VALUES (?, ?)", [name, text])

    def change_note(self, name: str, value: Any) -> None:
        """As a step, which can be undone."""
        old, new = json.dumps(self.note(name)), json.dumps(value)
        if old == new:
            return
        with self._writing():
            self._db.execute(
                "INSERT INTO steps (target, note, old_json, new_json) VALUES ('', ?, ?, ?)",
                [name, old, new],
            )
            self._db.execute("REPLACE INTO notes VALUES (?, ?)", [name, new])

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise ValueError(
                f"That was not saved, since {self.path} cannot be written ({error}). If the disk "
                "is full, make room and try again. All earlier work is safe."
            ) from error
