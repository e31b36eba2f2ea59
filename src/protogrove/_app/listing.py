"""The view of all rows: searching, filtering and sorting them, and labelling a selection."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._tables import cells
from .._tables.target import UNKNOWN
from .groups import Naming
from .labeller import Labeller, Reply
from .pool import searchable
from .tasks import Figures

PAGE = 25


class Query(NamedTuple):
    text: str = ""  # words, or phrases in quotes, that a row must all hold; or its number
    group: int | None = None  # its index in the level
    label: str | None = None  # a class, given or guessed
    status: str | None = None  # "labelled", "unlabelled", "skipped", "suspect" or "audit"
    confidence: tuple[float, float] | None = None  # the least and the most
    sort: str | int = "row"  # or "label", "confidence" or "group"; or the index of a column
    descending: bool = False


class Listing:
    """The rows of the pool at one moment. A guess is the prediction of `label`."""

    def __init__(self, labeller: Labeller, naming: Naming | None, figures: Figures | None) -> None:
        self._labeller, self._figures = labeller, figures
        self._pool, self._state = pool, state = labeller.pool, labeller.state
        self.groups = naming.of_rows() if naming else np.full(len(pool.keys), -1)
        self._is_labelled = self._mask(state.labels)
        self._is_audit = self._mask(filter(state.is_audit, state.marks))
        self._is_skipped = self._mask(filter(state.is_skipped, state.marks))
        self._given = np.full(len(pool.keys), "", object)
        labelled = np.flatnonzero(self._is_labelled).tolist()
        self._given[labelled] = [state.labels[pool.keys[index]] for index in labelled]
        self._guess, self._confidence = self._given.copy(), np.full(len(pool.keys), np.nan)
        if figures:
            names = [*map(state.current, figures.predicted.categories), ""]
            self._guess = np.array(names, object)[figures.predicted.codes]
            self._confidence = figures.confidence
        self._shows_guess = ~self._is_labelled & ~self._is_audit

    def found(self, query: Query) -> np.ndarray:
        """The indices of the rows that match, in order."""
        return self._found(query, self._shows_guess, self._with_status(query.status))

    def row(self, index: int) -> dict[str, Any]:
        is_guessed = self._shows_guess[index] and self._guess[index]
        return {
            "key": str(self._pool.keys[index]),
            "number": self._pool.numbers[index],
            "label": self._given[index] or None,
            "guess": (self._guess[index], self._confidence[index]) if is_guessed else None,
            "audit": bool(self._is_audit[index]),
            "isSkipped": bool(self._is_skipped[index]),
            "draft": self._labeller.draft(self._pool.keys[index]) if is_guessed else None,
            "suspect": self._suspects.get(index),
            "group": int(self.groups[index]),
        }

    @cached_property
    def _suspects(self) -> dict[int, str]:
        found = suspects(self._figures, self._labeller) if self._figures else ()
        return {index: predicted for index, predicted, _ in found}

    def label(
        self, query: Query, keys: list[int] | None, label: str, is_new: bool, add: bool
    ) -> tuple[int, int]:
        """Labels the rows of these keys, or all that match. With `add`, their labels stay too.

        Returns how many were labelled, and how many audit rows have left the audit.
        """
        rows = self.found(query) if keys is None else np.flatnonzero(self._mask(keys))
        leaving = np.empty(0, int)
        if keys is None or keys[1:]:  # An audit row needs a label of its own.
            rows = rows[~self._is_audit[rows]]
            leaving = self._audit_rows_among(query, rows)
        if not len(rows):
            raise ValueError("No row was labelled. Audit rows take their labels one by one.")

        def reply(index: int, label: str, audit: bool) -> Reply:
            return Reply(self._pool.keys[index], label, audit, self._given[index] or None, is_new)

        def wanted(index: int) -> str:
            return f"{label}; {self._given[index] or UNKNOWN}" if add else label

        self._labeller.answer(
            [reply(index, self._given[index], False) for index in leaving.tolist()]
            + [reply(index, wanted(index), bool(self._is_audit[index])) for index in rows.tolist()]
        )
        return len(rows), len(leaving)

    def _audit_rows_among(self, query: Query, selected: np.ndarray) -> np.ndarray:
        """The audit rows that stood for the selected ones, and would misrepresent the rest.

        They are listed as if they had no label, and each goes with the open row before it.
        """
        if query.status not in (None, "unlabelled"):
            return np.empty(0, int)
        is_open = self._shows_guess & ~self._is_skipped
        both = is_open | (self._is_audit & self._is_labelled)
        order = self._found(query, both, both)
        if not len(others := order[is_open[order]]):
            return np.empty(0, int)
        before = others[np.maximum(is_open[order].cumsum() - 1, 0)]
        return order[~is_open[order] & np.isin(before, selected)]

    def _found(self, query: Query, is_guessed: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        labels = np.where(is_guessed, self._guess, self._given)
        confidence = np.where(is_guessed, self._confidence, np.nan)
        if query.group is not None:
            wanted = wanted & (self.groups == query.group)
        if query.label is not None:
            codes, distinct = pd.factorize(labels)
            has = [query.label in self._state.classes_in(one) for one in distinct]
            wanted = wanted & np.array(has, bool)[codes]
        if query.confidence:
            wanted = (
                wanted & (confidence >= query.confidence[0]) & (confidence <= query.confidence[1])
            )
        rows = self._labeller.row_order
        rows = rows[(wanted & self._searched(query.text))[rows]]
        by: dict[Any, Callable[[], np.ndarray]] = {
            "row": lambda: np.arange(len(rows)),
            "label": lambda: _ranks(pd.Series(labels[rows], dtype=cells.TEXT)),
            "confidence": lambda: confidence[rows],
            "group": lambda: self.groups[rows],
        }
        ranks = by.get(query.sort, lambda: _ranks(self._pool.cells.iloc[rows, query.sort]))()
        return rows[np.argsort(-ranks if query.descending else ranks, kind="stable")]

    def _searched(self, text: str) -> np.ndarray:
        found, held = np.arange(len(self._pool.keys)), self._pool.text
        for phrase, word in re.findall(
            r'"([^"]+)"|([^\s"]+)', searchable(pa.array([text]))[0].as_py()
        ):
            has = pc.match_substring_regex(
                held, "".join(f"\\x{{{ord(c):x}}}" for c in phrase or word)
            )
            found, held = found[has.to_numpy(zero_copy_only=False)], held.filter(has)
        if (number := text.strip()).isdecimal() and number in self._pool.numbers:
            found = np.append(found, self._pool.numbers.index(number))
        return np.bincount(found, minlength=len(self._pool.keys)) > 0

    def _with_status(self, status: str | None) -> np.ndarray:
        if status == "suspect":
            return np.isin(np.arange(len(self.groups)), list(self._suspects))
        return {
            None: np.ones(len(self.groups), bool),
            "labelled": self._is_labelled,
            "unlabelled": ~self._is_labelled,
            "skipped": self._is_skipped,
            "audit": self._is_audit,
        }[status]

    def _mask(self, keys: Iterable[int]) -> np.ndarray:
        indices, mask = self._labeller.indices, np.zeros(len(self._pool.keys), bool)
        mask[[indices[key] for key in keys if key in indices]] = True
        return mask


def suspects(figures: Figures, labeller: Labeller) -> Iterator[tuple[int, str, float]]:
    """For each label that looks wrong: its row's index, and the model's label and confidence.

    Audit rows are not among them: to correct only those that the model disputes would flatter it.
    """
    found, pool, state = figures.diagnostics.suspects, labeller.pool, labeller.state
    indices = pool.cells.index.get_indexer(found.index).tolist()
    for index, (given, predicted, confidence) in zip(indices, found.itertuples(index=False)):
        label = state.labels.get(key := pool.keys[index]) if index >= 0 else None
        if label and state.current(label) == state.current(str(given)) and not state.is_audit(key):
            yield index, state.current(str(predicted)), float(confidence)


def _ranks(column: pd.Series) -> np.ndarray:
    """Numbers by value, if most cells hold one, and else text by the alphabet. Blanks are NaN."""
    text = cells.as_text(column)
    is_blank = pc.equal(text, "").to_numpy(zero_copy_only=False)
    if 2 * np.count_nonzero(cells.numbers(column.head(1_000)).invalid) < min(len(column), 1_000):
        return cells.numbers(column).values
    return np.where(is_blank, np.nan, pc.rank(pc.utf8_lower(text), tiebreaker="dense").to_numpy())
