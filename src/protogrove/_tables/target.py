"""A column of labels, as people type them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from .._rows.sampling import first_of_class
from . import cells, limits, names

# Fewer than for numbers: "none", "-" and "**" are classes in many tables.
_UNLABELLED = ("", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?", "#n/a")
NONE = "none"  # with several labels a row: one to which none applies
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Target:
    """Shown every row by `count`, it knows the classes. Case and spacing make no new class."""

    def __init__(self, name: str, na_values: Iterable[str] = ()) -> None:
        self.name, self._na_values = name, list(na_values)
        self._spellings: dict[str, Counter[str]] = {}  # by class
        self._blanks, self._is_boolean = 0, False
        self.not_labels: Counter[str] = Counter()  # cells such as "NA", which might be a class

    def count(self, chunk: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Note the chunk's labels.

        Returns which rows have one, and which are among the first rows of their class or of
        those with no label.
        """
        which, spellings = self._labels(chunk)
        self._is_boolean |= pd.api.types.infer_dtype(chunk[self.name]) == "boolean"
        spelled = cells.as_text(chunk[self.name]).filter(which < 0).to_pandas().str.strip()
        self.not_labels.update(spelled[spelled != ""].value_counts().to_dict())
        code, keys = pd.factorize(np.array(list(map(_key, spellings)), object))
        seen = [self._spellings.setdefault(key, Counter()) for key in keys]
        before = np.array([*(counts.total() for counts in seen), self._blanks])
        blanks, *sizes = np.bincount(which + 1, minlength=1).tolist()
        for place, spelling, size in zip(code, spellings, sizes):
            seen[place][spelling] += size
        self._blanks += blanks
        if len(self._spellings) > limits.CLASSES:
            self._refuse_measurements()
            raise ValueError(
                f"Column {self.name!r} holds more than {limits.CLASSES:,} classes, the limit."
            )
        return which >= 0, first_of_class(np.append(code, -1)[which], before)

    def codes(self, chunk: pd.DataFrame) -> np.ndarray:
        """Each row's place in `classes`; -1 for no label."""
        which, spellings = self._labels(chunk)
        return np.array([*(self._places[_key(spelling)] for spelling in spellings), -1])[which]

    @cached_property
    def classes(self) -> np.ndarray:
        """In order, each in its commonest spelling. Whole numbers are numbers."""
        if self._is_boolean:
            return np.array(sorted(key == _key("True") for key in self._spellings))
        if all(map(_WHOLE.fullmatch, self._spellings)):
            return np.array(sorted(map(int, self._spellings)), np.int64)
        commonest = (seen.most_common(1)[0][0].strip() for seen in self._spellings.values())
        return np.array(sorted(commonest), object)

    @property
    def counts(self) -> np.ndarray:
        return np.array([self._spellings[key].total() for key in self._places], np.int64)

    @property
    def n_labelled(self) -> int:
        return sum(seen.total() for seen in self._spellings.values())

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def merged(self) -> dict[str, list[str]]:
        """The spellings of each class that has several."""
        spellings = (list(self._spellings[key]) for key in self._places)
        return {str(name): found for name, found in zip(self.classes, spellings) if found[1:]}

    def check(self) -> None:
        """Refuse a column that holds something other than classes."""
        self._refuse_measurements()
        if len(self.counts) > 50 and self.counts.max() == 1:
            raise ValueError(
                f"No two rows share a value of {self.name!r}, so it looks like an identifier and "
                "not like classes."
            )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {_key(str(name)): place for place, name in enumerate(self.classes)}

    def _labels(self, chunk: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        text = cells.as_text(chunk[self.name])
        blank = cells.is_missing(text, self._na_values, _UNLABELLED)
        which, spellings = text.to_pandas().mask(blank).factorize()
        return which, spellings.tolist()

    def _refuse_measurements(self) -> None:
        keys = pd.Series([key.replace(",", ".") for key in self._spellings], dtype="str")
        values = cells.numbers(keys).values
        values = values[~np.isnan(values)]
        if len(values) < max(0.9 * len(keys), 3):
            return
        labelled = self.n_labelled
        if (values % 1).any():
            continuous = len(values) > min(20, 0.75 * labelled)
        else:
            numbered = values.min() <= 1 and np.ptp(values) < 2 * len(values)
            continuous = len(values) > max(20, min(labelled / 5, 200)) and not numbered
        if continuous:
            raise ValueError(
                f"Column {self.name!r} looks continuous: it holds {len(values):,} different "
                f"numbers from {values.min():g} to {values.max():g}. Labels are classes, so sort "
                "the numbers into a few named ranges first."
            )


def label_cells(labels: np.ndarray, classes: np.ndarray, multilabel: bool) -> np.ndarray:
    """For a matrix with a column for each class, each row's class or its labels as one cell."""
    if not multilabel:
        return classes[(labels > 0).argmax(axis=1)]
    sets, which = np.unique(labels > 0, axis=0, return_inverse=True)
    return np.array(["; ".join(map(str, classes[own])) or NONE for own in sets], object)[which]


def _key(spelling: str) -> str:
    """pandas writes the 3 of a column with gaps as 3.0."""
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", names.folded(spelling))
