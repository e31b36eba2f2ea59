"""The labels as they stand: those of the file, and then every step of the store."""

import unicodedata
from collections import Counter
from typing import NamedTuple

import pandas as pd

from .._tables import cells, names
from .._tables.own import AUDIT, AUDIT_SKIPPED, CHOSEN, SKIPPED
from .._tables.target import Target
from .store import Answer, Step

NAME_CHARACTERS = 100


class Given(NamedTuple):
    """What a file says of its rows, by their keys."""

    labels: dict[int, str]
    marks: dict[int, str]  # as in the column `suggested`


class LabelState:
    def __init__(self, given: Given, steps: dict[int, Step], lost: frozenset[int]) -> None:
        """`lost` are the keys of answers whose rows have left the file."""
        self.given, self.lost = given, lost
        self.steps: dict[int, Step] = {}
        self.labels, self.marks = dict(given.labels), dict(given.marks)
        # In the order of their first use, so that no class changes its place on the keyboard.
        self.counts = dict(sorted(Counter(self.labels.values()).items()))
        self._renamed: dict[str, str] = {}
        for id, step in steps.items():
            self.take(id, step)

    def take(self, id: int, step: Step) -> None:
        self.steps[id] = step
        if step.old_class and step.new_class:
            self._rename(self.current(step.old_class), step.new_class)
        elif step.new_class:
            self.counts.setdefault(self.spelled(step.new_class), 0)
        for answer in step.answers:
            # Where the file's label has changed since, that is the later word.
            in_file = self.given.labels.get(answer.key)
            if answer.key not in self.lost and in_file in (None, answer.in_file):
                self._set(answer)

    def without(self, id: int) -> "LabelState":
        steps = {other: step for other, step in self.steps.items() if other != id}
        return LabelState(self.given, steps, self.lost)

    def current(self, name: str) -> str:
        """What a class is called now. Another tab, or the model, may know it by an older name."""
        return name if name in self.counts else self._renamed.get(name, name)

    def is_open(self, key: int) -> bool:
        return key not in self.labels and self.marks.get(key) not in (SKIPPED, AUDIT_SKIPPED)

    def is_audit(self, key: int) -> bool:
        return self.marks.get(key) in (AUDIT, AUDIT_SKIPPED)

    def spelled(self, name: str) -> str:
        """Case and spacing make no new class."""
        if name in self.counts:
            return name
        return next((old for old in self.counts if names.folded(old) == names.folded(name)), name)

    def _set(self, answer: Answer) -> None:
        if (before := self.labels.pop(answer.key, None)) is not None:
            self.counts[before] -= 1
        if answer.label is None:
            self.marks[answer.key] = AUDIT_SKIPPED if answer.audit else SKIPPED
            return
        self.marks[answer.key] = AUDIT if answer.audit else CHOSEN
        label = self.labels[answer.key] = self.spelled(answer.label)
        self.counts[label] = self.counts.get(label, 0) + 1

    def _rename(self, old: str, new: str) -> None:
        if old not in self.counts:
            return
        new = new if self.spelled(new) == old else self.spelled(new)
        if new != old and new in self.counts:
            self.counts[new] += self.counts.pop(old)
        else:
            self.counts = {new if name == old else name: n for name, n in self.counts.items()}
        self.labels |= {key: new for key, name in self.labels.items() if name == old}
        self._renamed |= {first: new for first, name in self._renamed.items() if name == old}
        self._renamed[old] = new


def tidy(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > NAME_CHARACTERS:
        raise ValueError(f"A name has at most {NAME_CHARACTERS} characters.")
    if any(unicodedata.category(mark) in ("Cc", "Cs") for mark in name):
        raise ValueError("A name cannot hold control characters.")
    return name


def class_name(name: str, na_values: tuple[str, ...]) -> str:
    """One that the commands will read back as a class."""
    name = tidy(name)
    if not Target("label", na_values).count(pd.DataFrame({"label": [name]}, dtype=cells.TEXT))[0][
        0
    ]:
        raise ValueError(f"In a table, {name!r} means that there is no label. Use another name.")
    return name
