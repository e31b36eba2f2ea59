"""Labelling one table: rows go out, and answers come in and are stored before they count."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from .._core.wording import counted
from .._tables import limits
from .._tables.own import CHOSEN
from .labels import LabelState, class_name
from .pool import Pool
from .store import Answer, Step, Store
from .tasks import Guesses, PoolLabels

_NEIGHBORS = 3
_AUDIT_EVERY = 3
_LEASE = 600  # seconds for which the rows of a tab are kept from the others


class Offer(NamedTuple):
    position: int  # in the pool
    audit: bool


class Reply(NamedTuple):
    """What a person says of a row."""

    key: int
    label: str | None  # None for a skip
    audit: bool
    before: str | None = None  # the label that it was shown with
    is_new: bool = False  # whether the class is meant to be, even if another once had its name


class Labeller:
    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self.pool, self.target = store, pool, pool.spec.preview.label
        self.indices = {key: index for index, key in enumerate(pool.keys)}
        self.state = LabelState(pool.given, store.steps(self.target), pool.lost)
        self.guesses = Guesses([], [])
        self.revision = 0  # goes up with every change
        self._queue = RowQueue(pool, self.indices)
        if pool.lost and len(pool.lost) == len(answered(self.state.steps)) > 1:
            raise ValueError(
                f"None of the {counted(len(pool.lost), 'row')} that you labelled is in the table "
                "as it is now read. The labels are safe. Put the earlier file or options back to "
                "go on, or start afresh with another --out or another name for the file."
            )

    def next_rows(self, tab: str, count: int, only: np.ndarray | str | None) -> list[Offer]:
        """`only` is "audit", or a mask of the pool's rows."""

        def offers() -> list[Offer]:
            if isinstance(only, np.ndarray):
                return self._queue.among(tab, count, self.state, self.guesses.queue, only)
            if only == "audit":
                return self._queue.audit(tab, count, self.state)
            return self._queue.mixed(tab, count, self.state, self.guesses.queue)

        if not (found := offers()):  # The last rows may lie in a tab that was closed.
            self._queue.end_leases()
        return found or offers()

    def answer(self, replies: list[Reply]) -> int:
        """Returns the step's id, by which to undo it."""
        return self._take(Step(tuple(map(self._answer, replies))))

    def add_class(self, name: str) -> int:
        return self._take(Step(new_class=self._class(name)))

    def rename(self, old: str, new: str) -> int:
        """To the name of another class, it merges the two."""
        if old not in self.state.counts:
            raise ValueError(f"There is no class {old!r} any more. Another tab has changed it.")
        return self._take(Step(old_class=old, new_class=self._class(new)))

    def undo(self, id: int) -> Step:
        if id not in self.state.steps:
            return Step()  # A copy of the tab has undone it.
        self._store.undo(id)
        step, self.state = self.state.steps[id], self.state.without(id)
        self.revision += 1
        return step

    def guess(self, index: int) -> tuple[str, float] | None:
        _, classes, guess, confidence = self.guesses
        if guess is None or confidence is None:
            return None
        name = self.state.current(classes[guess[index]])
        return (name, float(confidence[index])) if name in self.state.counts else None

    def labelled(self) -> np.ndarray:
        keys = self.indices.keys() & self.state.labels.keys()
        return np.sort(np.fromiter(map(self.indices.__getitem__, keys), int))

    def last_answered(self, count: int) -> list[int]:
        """Keys, the latest first."""
        keys = (a.key for step in reversed(self.state.steps.values()) for a in step.answers[::-1])
        return list(dict.fromkeys(islice(filter(self.indices.__contains__, keys), count)))

    def lost_rows(self) -> list[str]:
        """The numbers that rows had when they were labelled, and before they left the file."""
        answers = answered(self.state.steps) if self.pool.lost else {}
        return [a.row for key, a in answers.items() if key in self.pool.lost and a.label]

    def neighbors(self, indices: list[int]) -> list[list[int]]:
        """For each row, the labelled rows that are nearest to it."""
        labelled = self.labelled()
        known, found = self.pool.X[labelled], []
        lengths = np.einsum("ij,ij->i", known, known)
        for index in indices:
            distances = lengths - 2 * np.einsum("ij,j->i", known, self.pool.X[index])
            order = labelled[np.argsort(distances)[: _NEIGHBORS + 1]]
            found.append(order[order != index][:_NEIGHBORS].tolist())
        return found

    def pool_labels(self) -> PoolLabels:
        state, keys = self.state, self.pool.keys
        classes = [name for name, count in state.counts.items() if count]
        codes = {name: code for code, name in enumerate(classes)}
        y, labelled = np.full(len(keys), -1), self.labelled().tolist()
        y[labelled] = [codes[state.labels[keys[index]]] for index in labelled]
        marks = np.full(len(keys), "", object)
        for key in state.marks.keys() & self.indices.keys():
            marks[self.indices[key]] = "" if state.is_open(key) else state.marks[key]
        return PoolLabels(self.pool.X, y, classes, marks, self.pool.spec.options.random_state)

    def _answer(self, reply: Reply) -> Answer:
        if reply.key not in self.indices:
            raise ValueError("That row is no longer in the table. Reload the page.")
        row, now = self.pool.numbers[self.indices[reply.key]], self.state.labels.get(reply.key)
        label, before = (name and self.state.current(name) for name in (reply.label, reply.before))
        label = reply.label if reply.is_new else label
        if now not in (None, label, before):
            raise Conflict(f"Row {row} was labelled {now!r} in another tab. That label stands.")
        label = None if label is None else self.state.spelled(self._class(label))
        return Answer(reply.key, row, label, reply.audit, self.pool.given.labels.get(reply.key))

    def _class(self, name: str) -> str:
        if name in self.state.counts:
            return name
        if len(self.state.counts) >= limits.CLASSES:
            raise ValueError(f"There are {limits.CLASSES:,} classes already, the limit.")
        return class_name(name, self.pool.spec.options.na_values)

    def _take(self, step: Step) -> int:
        id = self._store.add(self.target, step)
        self.state.take(id, step)
        self.revision += 1
        return id


class Conflict(ValueError):
    """Another tab has labelled the row."""


def answered(steps: dict[int, Step]) -> dict[int, Answer]:
    """The last answer for each key."""
    return {answer.key: answer for step in steps.values() for answer in step.answers}


class RowQueue:
    def __init__(self, pool: Pool, indices: dict[int, int]) -> None:
        self._pool, self._indices = pool, indices
        self._leases: dict[str, tuple[float, list[int]]] = {}
        self._random = np.flatnonzero(pool.fair).tolist()

    def mixed(self, tab: str, count: int, state: LabelState, queue: list[int]) -> list[Offer]:
        """First those that the file offers. Then suggested rows, and now and then an audit row."""
        taken = self._taken(tab)
        in_file = self._free(self._in_file(state), state, taken)
        suggested = self._free(chain(queue, self._from_the_end()), state, taken)
        audit = self._free(self._random, state, taken)
        offers = [Offer(at, state.is_audit(self._pool.keys[at])) for at in islice(in_file, count)]
        done = sum(len(step.answers) for step in state.steps.values())
        for turn in range(done + len(offers) + 1, done + count + 1):
            if turn % _AUDIT_EVERY == 0 and (index := next(audit, None)) is not None:
                offers.append(Offer(index, True))
            elif (index := next(suggested, None)) is not None:
                offers.append(Offer(index, False))
        return self._lease(tab, offers)

    def audit(self, tab: str, count: int, state: LabelState) -> list[Offer]:
        in_file = (at for at in self._in_file(state) if state.is_audit(self._pool.keys[at]))
        at_random = (at for at in self._random if state.marks.get(self._pool.keys[at]) != CHOSEN)
        indices = self._free(chain(in_file, at_random), state, self._taken(tab))
        return self._lease(tab, [Offer(index, True) for index in islice(indices, count)])

    def among(
        self, tab: str, count: int, state: LabelState, queue: list[int], wanted: np.ndarray
    ) -> list[Offer]:
        indices = (index for index in chain(queue, self._from_the_end()) if wanted[index])
        free = islice(self._free(indices, state, self._taken(tab)), count)
        return self._lease(tab, [Offer(at, state.is_audit(self._pool.keys[at])) for at in free])

    def _in_file(self, state: LabelState) -> Iterator[int]:
        indices = self._indices
        return (indices[key] for key in state.given.marks if key in indices)

    def _from_the_end(self) -> range:
        """The pool is in random order, and audit rows come from its start."""
        return range(len(self._pool.keys) - 1, -1, -1)

    def _free(self, indices: Iterable[int], state: LabelState, taken: set[int]) -> Iterator[int]:
        """Each index that it gives is then taken."""
        for index in indices:
            if index not in taken and state.is_open(self._pool.keys[index]):
                taken.add(index)
                yield index

    def _taken(self, tab: str) -> set[int]:
        now = time.monotonic()
        self._leases = {other: lease for other, lease in self._leases.items() if lease[0] > now}
        return {
            at for other, (_, indices) in self._leases.items() if other != tab for at in indices
        }

    def _lease(self, tab: str, offers: list[Offer]) -> list[Offer]:
        self._leases[tab] = time.monotonic() + _LEASE, [offer.position for offer in offers]
        return offers

    def end_leases(self) -> None:
        self._leases.clear()
