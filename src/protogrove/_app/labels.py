"""The labels as they stand: those of the file, and then every step of the store."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple

import pandas as pd

from .._tables import cells, names
from .._tables.own import AUDIT, AUDIT_SKIPPED, CHOSEN, SKIPPED
from .._tables.target import NONE, UNKNOWN, Target
from .store import Answer, Step

NAME_CHARACTERS = 100


class Given(NamedTuple):
    """What a file says of its rows, by their keys."""

    labels: dict[int, str]
    marks: dict[int, str]  # as in the column `suggested`
    multilabel: bool = False  # If so, a label is a cell such as "food; service" or "none".
    drafts: Mapping[int, str] = {}
    last_number: int = 0  # in the columns of reading order


class LabelState:
    """The result of replaying the steps.

    Attributes
    ----------
    steps
        Those that stand.
    labels, marks
        By the rows' keys.
    counts, slots
        By class: its labels, and its place on the keyboard, which it keeps when others go.
    """

    def __init__(self, given: Given, steps: dict[int, Step], lost: frozenset[int]) -> None:
        """`lost` are the keys of answers whose rows have left the file."""
        self.given, self.lost, self.multilabel = given, lost, given.multilabel
        self.steps: dict[int, Step] = {}
        self.labels, self.marks = dict(given.labels), dict(given.marks)
        self.counts: dict[str, int] = {}
        self.slots: dict[str, int] = {}
        self._renamed: dict[str, str] = {}
        # For a new name that was undone: the old one, and the last step that may have used it.
        self._withdrawn: dict[str, tuple[str, int]] = {}
        counts = Counter(name for label in self.labels.values() for name in self.classes_in(label))
        for name in sorted({*counts, *given.drafts.values()}, key=_natural_order):
            self.counts[self._add(name)] += counts[name]
        for id, step in steps.items():
            self.take(id, step)

    def take(self, id: int, step: Step) -> None:
        def meant(name: str) -> str:
            old, until = self._withdrawn.get(name, (name, 0))
            return self._current(old) if id <= until else name

        old, new = step.old_class and self._current(meant(step.old_class)), step.new_class
        if step.undone:
            if old in self.counts and old and new and new not in self.counts:
                self._withdrawn[new], self._renamed[new] = (old, step.undone), old
            return
        self.steps[id] = step
        if old in self.counts and old:
            self._rename(old, meant(new)) if new else self._delete(old)
        for name in step.added_classes:
            self._add(name)
        for answer in step.answers:
            # A label in the file that has changed since the answer overrides it.
            in_file = self.given.labels.get(answer.key)
            if answer.key not in self.lost and (in_file is None or self._same(in_file, answer)):
                self._set(answer, answer.label and self.mapped(answer.label, meant))

    def classes_in(self, label: str) -> list[str]:
        if not self.multilabel:
            return [label]
        return [name for name in _parts(label) if name not in (NONE, UNKNOWN)]

    def mapped(self, label: str, function: Callable[[str], str]) -> str:
        """The label with each of its classes passed through the function."""
        if not self.multilabel:
            return function(label)
        own = sorted(set(map(function, self.classes_in(label))))
        return "; ".join(own + [UNKNOWN] * (UNKNOWN in _parts(label))) or NONE

    def current(self, label: str) -> str:
        """With today's names. Another tab, or the model, may know a class by an older one."""
        return self.mapped(label, self._current)

    def is_open(self, key: int) -> bool:
        return key not in self.labels and not self.is_skipped(key)

    def is_skipped(self, key: int) -> bool:
        return key not in self.labels and self.marks.get(key) in (SKIPPED, AUDIT_SKIPPED)

    def is_audit(self, key: int) -> bool:
        return self.marks.get(key) in (AUDIT, AUDIT_SKIPPED)

    def spelled(self, name: str) -> str:
        """Case and spacing make no new class."""
        if name in self.counts:
            return name
        return next((old for old in self.counts if names.folded(old) == names.folded(name)), name)

    def _current(self, name: str) -> str:
        return name if name in self.counts else self._renamed.get(name, name)

    def _same(self, in_file: str, answer: Answer) -> bool:
        """A cell of several labels is spelled in one way as a class, and in another as a set."""
        return {*_parts(in_file)} == {*_parts(answer.in_file or "")}

    def _add(self, name: str) -> str:
        if (name := self.spelled(name)) not in self.counts:
            taken = set(self.slots.values())
            self.counts[name], self.slots[name] = 0, next(n for n in count() if n not in taken)
        return name

    def _set(self, answer: Answer, label: str | None) -> None:
        before = self.labels.pop(answer.key, None)
        for name in self.classes_in(before) if before else ():
            self.counts[self.spelled(name)] -= 1
        if label is None:
            self.marks[answer.key] = AUDIT_SKIPPED if answer.audit else SKIPPED
            return
        self.marks[answer.key] = AUDIT if answer.audit else CHOSEN
        label = self.labels[answer.key] = self.mapped(label, self._add)
        for name in self.classes_in(label):
            self.counts[name] += 1

    def _delete(self, name: str) -> None:
        if not self.counts[name]:
            del self.counts[name], self.slots[name]

    def _rename(self, old: str, new: str) -> None:
        new = new if self.spelled(new) == old else self.spelled(new)
        slot, _ = self.slots.pop(old), self.counts.pop(old)
        self.slots.setdefault(new, slot)
        sizes = Counter(self.labels.values())
        now = {one: self.mapped(one, lambda name: new if name == old else name) for one in sizes}
        self.labels = {key: now[label] for key, label in self.labels.items()}
        self.counts[new] = sum(n for one, n in sizes.items() if new in self.classes_in(now[one]))
        self._renamed |= {first: new for first, name in self._renamed.items() if name == old}
        self._renamed[old] = new


def _parts(label: str) -> list[str]:
    return [part.strip() for part in label.split(";")]


def _natural_order(name: str) -> list[int | str]:
    """2 comes before 10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d{1,18})", name))]


def answered(steps: dict[int, Step]) -> dict[int, Answer]:
    """The last answer that stands for each key."""
    return {one.key: one for step in steps.values() if not step.undone for one in step.answers}


def tidy(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > NAME_CHARACTERS:
        raise ValueError(f"A name has at most {NAME_CHARACTERS} characters.")
    if any(unicodedata.category(mark) in ("Cc", "Cs") for mark in name):
        raise ValueError("A name cannot hold control characters.")
    return name


def class_name(name: str, na_values: tuple[str, ...], multilabel: bool) -> str:
    """One that the commands will read back as a class."""
    name = tidy(name)
    is_label, _ = Target("label", na_values).count(
        pd.DataFrame({"label": [name]}, dtype=cells.TEXT)
    )
    if not is_label[0] or (multilabel and name.lower() == NONE):
        raise ValueError(f"In a table, {name!r} means that there is no label. Use another name.")
    if multilabel and (mark := re.search("[;|#,]", name)):
        raise ValueError(f"In a table, {mark[0]!r} parts a row's labels. Use a name without it.")
    return name
