"""Labelling one table: rows go out, and answers come in and are stored before they count."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from ..._core.wording import counted
from ..._tables import limits
from .book import Book, class_name
from .lessons import Homework, Lesson
from .offers import Offer, Offers
from .pool import Pool
from .store import Answer, Step, Store

_NEIGHBORS = 3
_ROUND = 20  # answers that count as the last round


class Reply(NamedTuple):
    """What a person says of a row."""

    key: int
    label: str | None  # None for a skip
    audit: bool
    before: str | None = None  # the label that it was shown with
    is_new: bool = False  # whether the class is meant to be, even if another once had its name


class Desk:
    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self.pool, self.target = store, pool, pool.recipe.seen.label
        self.places = {key: place for place, key in enumerate(pool.keys)}
        self.book = Book(pool.given, store.steps(self.target), pool.lost)
        self.lesson = Lesson([], [])
        self.revision = 0  # goes up with every change
        self._offers = Offers(pool, self.places)
        if pool.lost and len(pool.lost) == len(answered(self.book.steps)) > 1:
            raise ValueError(
                f"None of the {counted(len(pool.lost), 'row')} that you labelled is in the table "
                "as it is now read. The labels are safe. Put the earlier file or options back to "
                "go on, or start afresh with another --out or another name for the file."
            )

    def next_rows(self, tab: str, count: int, only: np.ndarray | str | None) -> list[Offer]:
        """`only` is "audit", or a mask of the pool's rows."""

        def offers() -> list[Offer]:
            if isinstance(only, np.ndarray):
                return self._offers.among(tab, count, self.book, self.lesson.queue, only)
            if only == "audit":
                return self._offers.audit(tab, count, self.book)
            return self._offers.mixed(tab, count, self.book, self.lesson.queue)

        if not (found := offers()):  # The last rows may lie in a tab that was closed.
            self._offers.end_leases()
        return found or offers()

    def answer(self, replies: list[Reply]) -> int:
        """Returns the step's id, by which to undo it."""
        return self._take(Step(tuple(map(self._answer, replies))))

    def add_class(self, name: str) -> int:
        return self._take(Step(new_class=self._class(name)))

    def rename(self, old: str, new: str) -> int:
        """To the name of another class, it merges the two."""
        if old not in self.book.counts:
            raise ValueError(f"There is no class {old!r} any more. Another tab has changed it.")
        return self._take(Step(old_class=old, new_class=self._class(new)))

    def undo(self, id: int) -> Step:
        if id not in self.book.steps:
            return Step()  # A copy of the tab has undone it.
        self._store.undo(id)
        step, self.book = self.book.steps[id], self.book.without(id)
        self.revision += 1
        return step

    def guess(self, place: int) -> tuple[str, float] | None:
        _, classes, guess, confidence = self.lesson
        if guess is None or confidence is None:
            return None
        name = self.book.current(classes[guess[place]])
        return (name, float(confidence[place])) if name in self.book.counts else None

    def labelled(self) -> np.ndarray:
        keys = self.places.keys() & self.book.labels.keys()
        return np.sort(np.fromiter(map(self.places.__getitem__, keys), int))

    def last_answered(self, count: int) -> list[int]:
        """Keys, the latest first."""
        keys = (a.key for step in reversed(self.book.steps.values()) for a in step.answers[::-1])
        return list(dict.fromkeys(islice(filter(self.places.__contains__, keys), count)))

    def lost_rows(self) -> list[str]:
        """The numbers that rows had when they were labelled, and before they left the file."""
        answers = answered(self.book.steps) if self.pool.lost else {}
        return [a.row for key, a in answers.items() if key in self.pool.lost and a.label]

    def neighbors(self, places: list[int]) -> list[list[int]]:
        """For each row, the labelled rows that are nearest to it."""
        labelled = self.labelled()
        known, found = self.pool.X[labelled], []
        lengths = np.einsum("ij,ij->i", known, known)
        for place in places:
            farness = lengths - 2 * np.einsum("ij,j->i", known, self.pool.X[place])
            order = labelled[np.argsort(farness)[: _NEIGHBORS + 1]]
            found.append(order[order != place][:_NEIGHBORS].tolist())
        return found

    def homework(self) -> Homework:
        book, keys = self.book, self.pool.keys
        classes = [name for name, count in book.counts.items() if count]
        codes = {name: code for code, name in enumerate(classes)}
        y, labelled = np.full(len(keys), -1), self.labelled().tolist()
        y[labelled] = [codes[book.labels[keys[place]]] for place in labelled]
        audit, skipped, recent = np.zeros((3, len(keys)), bool)
        for key in book.marks.keys() & self.places.keys():
            if not book.is_open(key):
                audit[self.places[key]] = book.is_audit(key)
                skipped[self.places[key]] = key not in book.labels
        recent[[self.places[key] for key in self.last_answered(_ROUND)]] = True
        n_blank, seed = self.pool.n_rows - len(book.labels), self.pool.recipe.settings.seed
        return Homework(self.pool.X, y, classes, audit, skipped, recent, n_blank, seed)

    def _answer(self, reply: Reply) -> Answer:
        if reply.key not in self.places:
            raise ValueError("That row is no longer in the table. Reload the page.")
        row, now = self.pool.numbers[self.places[reply.key]], self.book.labels.get(reply.key)
        label, before = (name and self.book.current(name) for name in (reply.label, reply.before))
        label = reply.label if reply.is_new else label
        if now not in (None, label, before):
            raise Overtaken(f"Row {row} was labelled {now!r} in another tab. That label stands.")
        label = None if label is None else self.book.spelled(self._class(label))
        return Answer(reply.key, row, label, reply.audit, self.pool.given.labels.get(reply.key))

    def _class(self, name: str) -> str:
        if name in self.book.counts:
            return name
        if len(self.book.counts) >= limits.CLASSES:
            raise ValueError(f"There are {limits.CLASSES:,} classes already, the limit.")
        return class_name(name, self.pool.recipe.settings.na)

    def _take(self, step: Step) -> int:
        id = self._store.add(self.target, step)
        self.book.take(id, step)
        self.revision += 1
        return id


class Overtaken(ValueError):
    """Another tab has labelled the row."""


def answered(steps: dict[int, Step]) -> dict[int, Answer]:
    """The last answer for each key."""
    return {answer.key: answer for step in steps.values() for answer in step.answers}
