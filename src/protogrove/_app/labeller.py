"""Labelling one table: rows go out, and answers come in and are stored before they count."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.errors import Option, OptionError
from .._core.wording import counted
from .._tables import cells, limits
from .._tables.own import CHOSEN
from .._tables.target import UNKNOWN
from .audit import in_proportion
from .labels import LabelState, answered, class_name
from .pool import Pool
from .store import Answer, Step, Store
from .tasks import Guesses, PoolLabels

_NEIGHBORS = 3
_AUDIT_EVERY = 3
_LEASE = 600  # seconds for which the rows of a tab are kept from the others


class Offer(NamedTuple):
    position: int  # in the pool
    audit: bool
    in_order: bool = False  # whether the queue chose it, and not a person


class Reply(NamedTuple):
    """What a person says of a row."""

    key: int
    label: str | None  # None for a skip
    audit: bool
    before: str | None = None  # the label that it was shown with
    is_new: bool = False  # whether it asks for a new class, even under a name that another once had
    in_order: bool = False  # as it was offered


class Labeller:
    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self.pool, self.target = store, pool, pool.spec.preview.label
        self.indices = {key: index for index, key in enumerate(pool.keys)}
        self.guesses = Guesses([], [])
        self.revision = -1  # goes up with every change
        self.reload()
        self._queue = RowQueue(pool, self.indices)
        if len(keys := answered(self.state.steps).keys()) > 1 and keys <= pool.lost:
            raise OptionError(
                f"None of the {counted(len(keys), 'row')} that you labelled is in the table as it "
                "is now read. The labels are safe. Put the earlier file or options back to go on, "
                "or start afresh with another name for the file or another ",
                Option("folder"),
                ".",
            )

    def reload(self) -> None:
        """After a step was undone or redone."""
        self.state = LabelState(self.pool.given, self._store.steps(self.target), self.pool.lost)
        self.revision += 1

    def next_rows(self, tab: str, count: int, only: np.ndarray | str | None) -> list[Offer]:
        """`only` is "audit", "skipped", or a mask of the pool's rows."""

        def offers() -> list[Offer]:
            if isinstance(only, np.ndarray):
                return self._queue.among(tab, count, self.state, self.guesses.queue, only)
            if only == "audit":
                return self._queue.audit(tab, count, self.state)
            if only == "skipped":
                return self._queue.skipped(count, self.state)
            return self._queue.mixed(tab, count, self.state, self.guesses.queue)

        if not (found := offers()):  # The last rows may lie in a tab that was closed.
            self._queue.end_leases()
        return found or offers()

    def answer(self, replies: Sequence[Reply]) -> None:
        self._take(Step(tuple(map(self._answer, replies))))

    def add_classes(self, names: Sequence[str]) -> None:
        self._take(Step(added_classes=tuple(map(self._class, names))))

    def delete_class(self, name: str) -> None:
        self._check_is_free(name)
        if self.state.counts.get(name):
            raise ValueError(f"{name!r} has labels. Merge it into another class, or change those.")
        self._take(Step(old_class=name))

    def rename(self, old: str, new: str, merge: bool = False) -> None:
        """The name of another class is refused, unless the two are to `merge`."""
        if old not in self.state.counts:
            raise ValueError(f"There is no class {old!r} any more. Another tab has changed it.")
        self._check_is_free(old)
        other = self.state.spelled(new := self._class(new))
        if other != old and other in self.state.counts and not merge:
            raise Conflict(f"There is a class {other!r} already.")
        self._take(Step(old_class=old, new_class=new))

    def guess(self, index: int) -> tuple[str, float] | None:
        _, labels, guess, confidence, _ = self.guesses
        if guess is None or confidence is None or index >= len(guess):
            return None
        label = self.state.current(labels[guess[index]])
        is_known = all(name in self.state.counts for name in self.state.classes_in(label))
        return (label, float(confidence[index])) if is_known else None

    @cached_property
    def row_order(self) -> np.ndarray:
        """The indices of the pool's rows, by their numbers."""
        numbers = cells.numbers(pd.Series(self.pool.numbers, dtype=cells.TEXT)).values
        return np.lexsort((self.pool.cells.index, numbers))

    def labelled(self) -> np.ndarray:
        keys = self.indices.keys() & self.state.labels.keys()
        return np.sort(np.fromiter(map(self.indices.__getitem__, keys), int))

    def last_answered(self, count: int) -> list[int]:
        """Keys, the latest first."""
        steps = reversed(self.state.steps.values())
        keys = (answer.key for step in steps for answer in reversed(step.answers))
        return list(dict.fromkeys(islice(filter(self.indices.__contains__, keys), count)))

    def lost_rows(self) -> list[str]:
        """The numbers that rows had when they were labelled, and before they left the file."""
        answers = answered(self.state.steps) if self.pool.lost else {}
        return [a.row for key, a in answers.items() if key in self.pool.lost and a.label]

    def neighbors(self, indices: list[int]) -> list[list[int]]:
        """For each row of the sample, the labelled rows that are nearest to it."""
        X, labelled = self.pool.X, self._labelled_in_sample()
        known = X[labelled]
        lengths = np.einsum("ij,ij->i", known, known)

        def nearest(index: int) -> list[int]:
            distances = lengths - 2 * np.einsum("ij,j->i", known, X[index])
            order = labelled[np.argsort(distances)[: _NEIGHBORS + 1]]
            return order[order != index][:_NEIGHBORS].tolist()

        return [nearest(index) if index < len(X) else [] for index in indices]

    def pool_labels(self) -> PoolLabels:
        state, X, labelled = self.state, self.pool.X, self._labelled_in_sample()
        labels = [state.labels[self.pool.keys[index]] for index in labelled.tolist()]
        sets = {label: state.classes_in(label) for label in set(labels)}
        classes = sorted({name for own in sets.values() for name in own})
        y: np.ndarray
        # With fewer than two, the sets are classes, as they are to `label`.
        if state.given.drafts:
            y, classes = np.full(len(X), -1), list(state.counts)
            codes = {name: np.array(code) for code, name in enumerate(classes)}
        elif state.multilabel and classes[1:]:
            y = np.full((len(X), len(classes)), -1, np.int8)
            codes = {
                label: np.where(np.isin(classes, own), 1, -label.endswith(f"; {UNKNOWN}"))
                for label, own in sets.items()
            }
        else:
            y, classes = np.full(len(X), -1), sorted(sets)
            codes = {name: np.array(code) for code, name in enumerate(classes)}
        y[labelled] = [codes[label] for label in labels]
        marks = np.full(len(X), "", object)
        for key in state.marks.keys() & self.indices.keys():
            if self.indices[key] < len(X) and not state.is_open(key):
                marks[self.indices[key]] = state.marks[key]
        found = PoolLabels(X, y, classes, marks, self.pool.spec.options.random_state)
        if self.sought:
            finds = np.full(len(X), -1)
            finds[labelled] = [self.sought in sets[label] for label in labels]
            return found._replace(finds=finds, features=self.pool.features)
        if state.given.drafts:
            drafts = pd.Index(classes).get_indexer([*map(self.draft, self.pool.keys[: len(X)])])
            return found._replace(drafts=drafts, features=self.pool.features)
        return found

    @property
    def sought(self) -> str | None:
        """The class that a search is for."""
        find = self.pool.spec.options.find
        return None if find is None else self.state.spelled(str(find).strip())

    def draft(self, key: int) -> str | None:
        draft = self.state.given.drafts.get(key)
        return draft and self.state.current(draft)

    def _check_is_free(self, name: str) -> None:
        """The drafts are never changed, and a search knows its rows by the name of its class."""
        if name == self.sought:
            raise ValueError(f"{name!r} is the class to find, so it keeps its name.")
        if name in self.state.given.drafts.values():
            raise ValueError(f"{name!r} is a class of the drafts, so it keeps its name.")

    def _labelled_in_sample(self) -> np.ndarray:
        labelled = self.labelled()
        return labelled[labelled < len(self.pool.X)]

    def _answer(self, reply: Reply) -> Answer:
        if reply.key not in self.indices:
            raise ValueError("That row is no longer in the table. Reload the page.")
        state, row = self.state, self.pool.numbers[self.indices[reply.key]]
        label, before = (name and state.current(name) for name in (reply.label, reply.before))
        label, now = reply.label if reply.is_new else label, state.labels.get(reply.key)
        if now is not None and state.current(now) not in (label, before):
            raise Conflict(f"Row {row} was labelled {now!r} in another tab. That label stands.")
        if label is not None:
            label = state.mapped(label, lambda name: state.spelled(self._class(name)))
        in_file, job = self.pool.given.labels.get(reply.key), self.pool.job
        return Answer(reply.key, row, label, reply.audit, in_file, job if reply.in_order else None)

    def _class(self, name: str) -> str:
        if name in self.state.counts:
            return name
        if len(self.state.counts) >= limits.CLASSES:
            raise ValueError(f"There are {limits.CLASSES:,} classes already, the limit.")
        return class_name(name, self.pool.spec.options.na_values, self.state.multilabel)

    def _take(self, step: Step) -> None:
        self.state.take(self._store.add(self.target, step), step)
        self.revision += 1


class Conflict(ValueError):
    """What was asked for would overwrite something that the page did not show."""


class RowQueue:
    def __init__(self, pool: Pool, indices: dict[int, int]) -> None:
        self._pool, self._indices = pool, indices
        self._leases: dict[str, tuple[float, list[int]]] = {}
        self._random = np.flatnonzero(pool.fair)
        self._batches = pool.batches.of_keys[np.array(pool.keys)[self._random]].to_numpy()

    def mixed(self, tab: str, count: int, state: LabelState, queue: list[int]) -> list[Offer]:
        """First those that the file offers. Then suggested rows, and now and then an audit row."""
        taken = self._taken(tab)
        in_file = self._free(self._in_file(state), state, taken)
        suggested = self._free(chain(queue, self._from_the_end()), state, taken)
        audit = self._at_random(state, taken)
        offers = [Offer(at, state.is_audit(self._pool.keys[at])) for at in islice(in_file, count)]
        done = sum(len(step.answers) for step in state.steps.values())
        every, is_search = _AUDIT_EVERY, self._pool.spec.options.find is not None
        if is_search:  # It needs no audit. Rows with no feature come at the rate of chance instead.
            unranked = range(len(self._pool.X), len(self._pool.keys))
            every = len(self._pool.keys) // max(len(unranked), 1)
            audit = self._free(unranked, state, taken)
            suggested = chain(suggested, audit)
        for turn in range(done + len(offers) + 1, done + count + 1):
            if turn % every == 0 and (index := next(audit, None)) is not None:
                offers.append(Offer(index, not is_search))
            elif (index := next(suggested, None)) is not None:
                offers.append(Offer(index, False))
        return self._lease(tab, offers)

    def audit(self, tab: str, count: int, state: LabelState) -> list[Offer]:
        in_file = (at for at in self._in_file(state) if state.is_audit(self._pool.keys[at]))
        taken = self._taken(tab)
        indices = chain(self._free(in_file, state, taken), self._at_random(state, taken))
        return self._lease(tab, [Offer(index, True) for index in islice(indices, count)])

    def among(
        self, tab: str, count: int, state: LabelState, queue: list[int], wanted: np.ndarray
    ) -> list[Offer]:
        indices = (index for index in chain(queue, self._from_the_end()) if wanted[index])
        free = islice(self._free(indices, state, self._taken(tab)), count)
        return self._lease(tab, [Offer(at, state.is_audit(self._pool.keys[at])) for at in free])

    def skipped(self, count: int, state: LabelState) -> list[Offer]:
        """Those that were skipped the longest time ago."""
        latest = (answer.key for step in reversed(state.steps.values()) for answer in step.answers)
        keys = reversed(dict.fromkeys(chain(latest, state.given.marks)))
        skipped = (key for key in keys if state.is_skipped(key) and key in self._indices)
        return [Offer(self._indices[key], state.is_audit(key)) for key in islice(skipped, count)]

    def _at_random(self, state: LabelState, taken: set[int]) -> Iterator[int]:
        def free(indices: np.ndarray) -> Iterator[int]:
            keys, marks = self._pool.keys, state.marks
            rows = (at for at in map(int, indices) if marks.get(keys[at]) != CHOSEN)
            return self._free(rows, state, taken)

        if not (strata := self._pool.batches.strata(state)):
            return free(self._random)
        return in_proportion(strata, {b: free(self._random[self._batches == b]) for b in strata})

    def _in_file(self, state: LabelState) -> Iterator[int]:
        indices = self._indices
        return (indices[key] for key in state.given.marks if key in indices)

    def _from_the_end(self) -> range:
        """The sample is in random order, and audit rows come from its start."""
        return range(len(self._pool.X) - 1, -1, -1)

    def _free(self, indices: Iterable[int], state: LabelState, taken: set[int]) -> Iterator[int]:
        """Adds each index that it yields to `taken`."""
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
