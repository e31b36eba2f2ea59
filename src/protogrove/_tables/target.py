"""The labels of a table, as people type them: one class a row, or several labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.errors import Option, OptionError
from .._rows.sampling import first_of_class
from . import cells, limits
from .spelling import ANSWERS, are_answers, canonical, canonical_spellings

# Fewer than for numbers: "none", "-" and "**" are classes in many tables.
_UNLABELLED = ("", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?", "#n/a")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_SEPARATORS = ";|#,"  # Where a column has several of them, the first parts its labels.
NONE, UNKNOWN = "none", "?"  # among several labels: none applies; others may apply too
_TICKS = {"x", "\u00d7", "\u2713", "\u2714", "\u2714\ufe0f", "\u2611", "\u2705", "+", "checked"}
_CROSSES = {"-", "\u2610", "unchecked"}
_JOINT = "\x1f"  # between the cells of several columns


class Coding(NamedTuple):
    classes: np.ndarray
    # For each spelling, its class number or, with several labels, 1, 0 or -1 for each of them.
    codes: dict[str, Any]
    merged: dict[str, list[str]]  # the spellings of each class that has several
    multilabel: bool = False


class Target:
    """Shown every row by `count`, it knows the classes. Case and spacing make no new class.

    It is one column, or a column for each of several labels. `labels` is "one" or "several" for
    what a cell holds, or None to work that out. The column `draft` holds unchecked labels, whose
    classes count too; a table with drafts need not have the target yet.
    """

    def __init__(
        self,
        columns: str | Sequence[str],
        na_values: Iterable[Any] = (),
        labels: str | None = None,
        draft: str | None = None,
    ) -> None:
        self.columns = [columns] if isinstance(columns, str) else list(columns)
        self.name, self._na_values, self._labels = ",".join(self.columns), list(na_values), labels
        if labels not in ("one", "several", None) or (labels == "one" and self.columns[1:]):
            raise OptionError(
                Option("labels"), " is 'one' for one column, or 'several', and not ", f"{labels!r}."
            )
        self._spellings: Counter[str] = Counter()
        self._by_key: Counter[str] = Counter()
        self.draft, self._drafts = draft, Target(draft, na_values, labels) if draft else None
        self._blanks, self._is_boolean = 0, False
        self.not_labels: Counter[str] = Counter()  # cells such as "NA", which might be a class

    def count(self, chunk: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Note the chunk's labels.

        Returns which rows have one, and which are among the first rows of their class or of
        those with no label.
        """
        if self._drafts:
            self._drafts.count(chunk)
        which, spellings = self._cells(chunk)
        first = self._column(chunk, self.columns[0])
        self._is_boolean |= pd.api.types.infer_dtype(first) == "boolean"
        spelled = cells.as_text(first).filter(which < 0).to_pandas().str.strip()
        self.not_labels.update(spelled[spelled != ""].value_counts().to_dict())
        code, keys = pd.factorize(np.array(list(map(canonical, spellings)), object))
        before = np.array([*(self._by_key[key] for key in keys), self._blanks])
        blanks, *sizes = np.bincount(which + 1, minlength=1).tolist()
        for at, spelling, size in zip(code, spellings, sizes):
            self._spellings[spelling] += size
            self._by_key[keys[at]] += size
        self._blanks += blanks
        if len(self._by_key) > limits.CLASSES:  # Sets of labels may be many more.
            parts = {part for key in self._by_key for part in re.split(r"\s*[;|#,\x1f]\s*", key)}
            self._check_count(len(parts))
        return which >= 0, first_of_class(np.append(code, -1)[which], before)

    def codes(self, chunk: pd.DataFrame) -> np.ndarray:
        """Each row's index in `classes` or, with several labels, a matrix of 0 and 1.

        In both, -1 is not known.
        """
        which, spellings = self._cells(chunk)
        blank = np.full(len(self.classes), -1, np.int8) if self.multilabel else -1
        return np.array([*map(self._coding.codes.__getitem__, spellings), blank])[which]

    def drafts(self, chunk: pd.DataFrame) -> np.ndarray:
        """Each row's draft as an index in `classes`, or -1."""
        assert self._drafts
        which, spellings = self._drafts._cells(chunk)
        return np.array([*map(self._coding.codes.__getitem__, spellings), -1])[which]

    @property
    def classes(self) -> np.ndarray:
        """In order, each in its commonest spelling. Whole numbers are numbers."""
        return self._coding.classes

    @property
    def multilabel(self) -> bool:
        return self._coding.multilabel

    @property
    def merged(self) -> dict[str, list[str]]:
        return self._coding.merged

    @property
    def n_labelled(self) -> int:
        return self._spellings.total()

    @cached_property
    def counts(self) -> np.ndarray:
        counts = np.zeros(len(self.classes), np.int64)
        for spelling, code in self._coding.codes.items():
            counts[code > 0 if self.multilabel else code] += self._spellings[spelling]
        return counts

    def index_of(self, name: Any) -> int | None:
        """Of the class that someone names in any of its spellings, if a row has it."""
        keys = canonical_spellings([*map(str, self.classes), str(name)])
        found = (at for at, one in enumerate(self.classes) if keys[str(one)] == keys[str(name)])
        return next(found, None)

    def tally(self, at: int) -> tuple[int, int]:
        """How many rows have this class or label, and of how many that is known."""
        codes = self._coding.codes.items() if self.multilabel else ()
        unknown = sum(self._spellings[spelling] for spelling, code in codes if code[at] < 0)
        return int(self.counts[at]), self.n_labelled - unknown

    def check(self) -> None:
        """Refuse a column that holds something other than classes."""
        if self._drafts:
            self._drafts.check()
            if not self._drafts.n_labelled:
                raise ValueError(f"Column {self.draft!r} is blank, so it holds no drafts.")
        self._refuse_measurements()
        self._check_count(len(self.classes))
        if np.count_nonzero(self.counts) > 50 and self.counts.max() == 1 and not self.draft:
            raise ValueError(
                f"No two rows share a value of {self.name!r}, so it looks like an identifier and "
                "not like classes."
            )

    @cached_property
    def _coding(self) -> Coding:
        if self._drafts:
            several = self.columns[1:] or (self._labels != "one" and self._separator())
            if several or self._drafts.multilabel:
                raise OptionError(
                    Option("draft"),
                    " takes one class a row, and not several labels. If each cell is one class, "
                    "give ",
                    Option("labels", "one"),
                    ".",
                )
            both = self._spellings + self._drafts._spellings
            is_boolean = self._drafts._is_boolean and are_answers(map(canonical, both))
            return _from_classes(both, is_boolean)
        if self.columns[1:]:
            return _from_columns(self.columns, list(self._spellings))
        separator = None if self._labels == "one" else self._separator()
        if separator or self._labels == "several":
            coding = _from_sets(self._spellings, separator or _SEPARATORS[0])
            if len(coding.classes) > 1:
                return coding
        return _from_classes(self._spellings, self._is_boolean)

    def _separator(self) -> str | None:
        """The mark between the labels in a cell, if any cell has several."""
        for mark in _SEPARATORS:
            lists = {tuple(map(canonical, _parts(cell, mark))) for cell in self._spellings}
            if not (several := [parts for parts in lists if parts[1:]]):
                continue
            if mark != "," or self._labels == "several":
                return mark
            # The parts of a name neither stand alone as well, nor change their places.
            alone = {parts[0] for parts in lists if len(parts) == 1}
            combine = [parts for parts in several if len(alone.intersection(parts)) > 1]
            moving = {parts[0] for parts in several} & {p for parts in several for p in parts[1:]}
            if 2 * sum(parts in combine or bool(moving & {*parts}) for parts in several) > len(
                several
            ):
                return mark
            if combine or moving:
                example = ", ".join(min(combine or several))
                raise OptionError(
                    f"In {self.name!r}, a cell such as {example!r} may be "
                    "one class or several labels. Say which with ",
                    Option("labels", "one"),
                    " or ",
                    Option("labels", "several"),
                    ".",
                )
        return None

    def _column(self, chunk: pd.DataFrame, name: str) -> pd.Series:
        is_new = self.draft and name not in chunk
        return pd.Series("", chunk.index, cells.TEXT) if is_new else chunk[name]

    def _cells(self, chunk: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """The distinct spellings, and each row's index among them, or -1 for no label."""
        texts = [cells.as_text(self._column(chunk, name)) for name in self.columns]
        blanks = [cells.is_missing(text, self._na_values, _UNLABELLED) for text in texts]
        if texts[1:]:
            gaps = (pc.if_else(cells.matches(text, r"\?"), UNKNOWN, "") for text in texts)
            texts = [pc.if_else(b, g.cast(t.type), t) for b, g, t in zip(blanks, gaps, texts)]
            texts = [pc.binary_join_element_wise(*texts, pa.scalar(_JOINT, texts[0].type))]
        which, spellings = texts[0].to_pandas().mask(np.all(blanks, axis=0)).factorize()
        return which, spellings.tolist()

    def _check_count(self, count: int) -> None:
        if count > limits.CLASSES:
            self._refuse_measurements()
            raise ValueError(
                f"Column {self.name!r} holds more than {limits.CLASSES:,} classes, the limit."
            )

    def _refuse_measurements(self) -> None:
        if self._labels == "several":
            return
        keys = pd.Series([key.replace(",", ".") for key in self._by_key], dtype="str")
        values = cells.numbers(keys).values
        values = values[~np.isnan(values)]
        if len(values) < max(0.9 * len(keys), 3):
            return
        if (values % 1).any():
            continuous = len(values) > min(20, 0.75 * self.n_labelled)
        else:
            numbered = values.min() <= 1 and np.ptp(values) < 2 * len(values)
            continuous = len(values) > max(20, min(self.n_labelled / 5, 200)) and not numbered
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


def _from_classes(spellings: Counter[str], is_boolean: bool = False) -> Coding:
    keys, groups = canonical_spellings(spellings), dict[str, list[str]]()
    for spelling in sorted(spellings, key=lambda one: (-spellings[one], one)):
        groups.setdefault(keys[spelling], []).append(spelling)
    names: dict[str, Any] = {key: own[0].strip() for key, own in groups.items()}
    if is_boolean:
        names = {key: key == "yes" for key in groups}
    elif all(_WHOLE.fullmatch(canonical(name)) for name in names.values()):
        names = {key: int(canonical(name)) for key, name in names.items()}
    order = sorted(groups, key=names.__getitem__)
    is_text = any(isinstance(name, str) for name in names.values())
    classes = np.array([names[key] for key in order], object if is_text else None)
    codes = {spelling: at for at, key in enumerate(order) for spelling in groups[key]}
    return Coding(
        classes, codes, {str(names[key]): groups[key] for key in order if groups[key][1:]}
    )


def _parts(cell: str, separator: str) -> list[str]:
    return [part.strip() for part in cell.split(separator) if part.strip()]


def _from_sets(spellings: Counter[str], separator: str) -> Coding:
    lists, labels = {cell: _parts(cell, separator) for cell in spellings}, Counter[str]()
    for cell, parts in lists.items():
        labels.update({p: spellings[cell] for p in parts if canonical(p) not in (NONE, UNKNOWN)})
    each, codes = _from_classes(labels), {}
    for cell, parts in lists.items():
        codes[cell] = np.full(len(each.classes), -1 if UNKNOWN in parts else 0, np.int8)
        codes[cell][[each.codes[part] for part in parts if part in each.codes]] = 1
    return Coding(each.classes, codes, each.merged, True)


def _from_columns(columns: list[str], spellings: list[str]) -> Coding:
    """In a column of ticks a blank is a no. Where noes are written, it is not known."""
    rows = np.array([spelling.split(_JOINT) for spelling in spellings], object)
    codes = np.zeros((len(spellings), len(columns)), np.int8)
    for at, (name, column) in enumerate(zip(columns, rows.T)):
        answers = {cell: _answer(cell, name) for cell in set(column) - {""}}
        blank = -1 if 0 in answers.values() else 0
        codes[:, at] = [answers.get(cell, blank) for cell in column]
    # A column of that name lets a row with no tick count as labelled.
    kept = np.array([canonical(name) != NONE for name in columns])
    return Coding(np.array(columns, object)[kept], dict(zip(spellings, codes[:, kept])), {}, True)


def _answer(cell: str, column: str) -> int:
    key = canonical(cell)
    if ANSWERS.get(key) == "yes" or key in _TICKS or key == canonical(column):
        return 1
    if ANSWERS.get(key) == "no" or key in _CROSSES:
        return 0
    if key in (UNKNOWN, "-1"):
        return -1
    raise ValueError(
        f"Column {column!r} holds {cell[:40]!r}. With a column for each label, a cell is 1, yes or "
        "a tick where the label applies, and 0, no or blank where it does not."
    )
