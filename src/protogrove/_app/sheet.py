"""The table with the app's labels and marks, as `suggest` writes it and `label` reads it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from .._tables import cells
from .._tables.own import ADDED, CHOSEN
from .._tables.table import Table, TableView, file_stamp
from .._workflows.dataset import as_table
from .._workflows.options import Options
from .._workflows.suggest import SheetColumns
from .audit import Batches, Stratum
from .labels import LabelState

ROUND = 20  # The latest answers count as the last round, and an export offers as many rows.


class Preview(NamedTuple):
    """What the first rows of a file tell."""

    examples: dict[str, list[str]]  # of every column
    sheet: SheetColumns  # which an export gets where the table lacks them
    own: list[str]  # the columns that are neither the labels nor protogrove's
    stamp: tuple[int, int] | None  # of the file

    @property
    def label(self) -> str:
        return self.sheet.label

    @property
    def label_columns(self) -> list[str]:
        """Those that the file has."""
        return [name for name in self.sheet.labels if name in self.examples]


class TableSpec(NamedTuple):
    """All that it takes to read the table in the same way again."""

    path: Path
    options: Options
    preview: Preview

    def open(self) -> Table:
        self.check_unchanged()
        return as_table(self.path, self.options)

    def check_unchanged(self) -> None:
        if file_stamp(self.path) != self.preview.stamp:
            raise ValueError('The file has changed since it was read. Press "Read it again".')

    def keywords_without_labels(self) -> dict[str, Any]:
        drafts = [] if self.options.draft is None else [self.options.draft]
        ignored = (*self.options.ignore, *self.preview.label_columns, *drafts)
        plain = replace(self.options, ignore=ignored, find=None, draft=None, recall=Options.recall)
        return plain.keywords()


class Sheet(NamedTuple):
    """The labels at one moment, for a worker."""

    spec: TableSpec
    keys: pd.Series  # by the rows' index
    batches: Batches
    strata: dict[int, Stratum]
    labels: dict[int, str]
    marks: dict[int, str]
    orders: dict[str, dict[int, int]]  # by column of reading order, each key's running number

    @classmethod
    def of(cls, spec: TableSpec, keys: pd.Series, batches: Batches, state: LabelState) -> Self:
        answers = [answer for step in state.steps.values() for answer in step.answers]
        recent = {answer.key for answer in answers[-ROUND:]}
        marks = {
            key: mark
            for key, mark in state.marks.items()
            # An offer that nobody has answered is no skip.
            if not state.is_open(key) and (mark != CHOSEN or key in recent or not recent)
        }
        orders: dict[str, dict[int, int]] = {}
        for answer in answers:
            if answer.job:
                order = orders.setdefault(answer.job, {})
                order.setdefault(answer.key, state.given.last_number + len(order) + 1)
        return cls(spec, keys, batches, batches.strata(state), dict(state.labels), marks, orders)


class LabelledTable(TableView):
    """With the three columns of `suggest` in front. A column for each label becomes one cell."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(table := sheet.spec.open())
        columns = sheet.spec.preview.sheet
        outside = set(sheet.batches.outside(sheet.strata).tolist()) - sheet.labels.keys()
        marks = dict.fromkeys(outside, ADDED) | sheet.marks
        self._labels, self._marks = (sheet.keys.map(own).dropna() for own in (sheet.labels, marks))
        self._n_rows, front = len(sheet.keys), [columns.row, columns.mark, columns.label]
        others = (name for name in table.names if name not in (*front, *columns.labels))
        self._others = list(others)
        self._orders = {name: sheet.keys.map(own).dropna() for name, own in sheet.orders.items()}
        self.names: list[Any] = list(dict.fromkeys([*front, *self._others, *self._orders]))

    def chunks(self) -> Iterator[pd.DataFrame]:
        row, mark, target = self.names[:3]
        for chunk in self.source.chunks():
            front = {
                row: self._numbers(chunk),
                mark: _at(self._marks, chunk.index),
                target: _at(self._labels, chunk.index),
            }
            rows = pd.concat([pd.DataFrame(front, chunk.index), chunk[self._others]], axis=1)
            for name, order in self._orders.items():
                order = order.reindex(chunk.index)
                if name in chunk:  # The file's own numbers stay.
                    order = pd.Series(cells.numbers(chunk[name]).values, chunk.index).fillna(order)
                rows[name] = _at(order.dropna().astype(int).astype(str), chunk.index)
            yield rows

    def _numbers(self, chunk: pd.DataFrame) -> Any:
        """`label` would take a row with no number for one that was added, whatever its mark."""
        own = self.source.row_numbers(chunk.index)
        if self.names[0] not in chunk:
            return own
        given = pd.Series(cells.numbers(column := chunk[self.names[0]]).values, chunk.index)
        filled = given.fillna(pd.Series(self._n_rows + own, chunk.index))
        return filled.astype(int) if given.hasnans else column


def _at(known: pd.Series, index: pd.Index) -> pd.Series:
    return known.astype(object).reindex(index, fill_value="").astype(cells.TEXT)
