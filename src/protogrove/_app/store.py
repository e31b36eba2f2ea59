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

from .. import __version__

STORE = "labels.sqlite"
VERSION = 1
_APPLICATION = int.from_bytes(b"PGRV")
_SCHEMA = f"""
BEGIN;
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
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Answer(NamedTuple):
    key: int  # see `keys`
    row: str  # its number at the time, by which to tell of it once it has gone
    label: str | None  # None for a skip
    audit: bool
    in_file: str | None  # the label that the file had for it at the time


class Step(NamedTuple):
    """Answers; or a new class; or, with `old_class`, another name for a class."""

    answers: tuple[Answer, ...] = ()
    old_class: str | None = None
    new_class: str | None = None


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
            raise ValueError(
                f"{path} cannot be opened ({error}). It was left as it is. Put a backup in its "
                "place, or start afresh with another --out."
            ) from error

    def _prepare(self) -> None:
        application, version, size = (
            self._db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count")
        )
        if size and application != _APPLICATION:
            raise ValueError(f"{self.path} is not a file of protogrove's. Choose another --out.")
        if version > VERSION:
            raise ValueError(
                f"{self.path} has format version {version}, and protogrove {__version__} reads up "
                f"to version {VERSION}. Upgrade protogrove to go on with these labels."
            )
        # No write-ahead log: after any commit, a copy of this one file holds every label.
        self._db.executescript(
            "PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
        )
        if not size:
            self._db.executescript(_SCHEMA)
        elif (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(verdict.split()))

    def close(self) -> None:
        self._db.close()

    def steps(self, target: str) -> dict[int, Step]:
        """Those that stand, by their ids."""
        answers = defaultdict(list)
        for step, *answer in self._db.execute("SELECT * FROM answers ORDER BY rowid"):
            answers[step].append(Answer(*answer))
        found = self._db.execute(
            "SELECT id, old_class, new_class FROM steps WHERE target = ? AND NOT undone ORDER BY 1",
            [target],
        )
        return {id: Step(tuple(answers[id]), old, new) for id, old, new in found}

    def add(self, target: str, step: Step) -> int:
        with self._writing():
            id = self._db.execute(
                "INSERT INTO steps (target, old_class, new_class) VALUES (?, ?, ?)",
                [target, step.old_class, step.new_class],
            ).lastrowid
            assert id is not None
            rows = [(id, *answer) for answer in step.answers]
            self._db.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)", rows)
        return id

    def undo(self, id: int) -> None:
        with self._writing():
            self._db.execute("UPDATE steps SET undone = 1 WHERE id = ?", [id])

    def note(self, name: str, default: Any = None) -> Any:
        found = self._db.execute("SELECT json FROM notes WHERE name = ?", [name]).fetchone()
        return json.loads(found[0]) if found else default

    def set_note(self, name: str, value: Any) -> None:
        text = json.dumps(value)
        if json.loads(text) != self.note(name):  # so that a session resumes on a full disk
            with self._writing():
                self._db.execute("REPLACE INTO notes VALUES (?, ?)", [name, text])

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
