"""Run `label` and `suggest` on the table as it would be with the session's labels typed in."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..._core.progress import track
from ..._tables import cells
from ..._tables.table import Table
from ..._tables.target import Target
from ..label import label
from ..settings import Source
from ..suggest import suggest
from .book import Book
from .identity import keys_of
from .pool import Recipe, given_in
from .store import Step

_SUGGESTED = 20


def export_labelled(recipe: Recipe, steps: dict[int, Step], out: Path, format: str) -> list[Path]:
    settings = replace(recipe.settings, out=out, format=format, force=True)
    return label(_amended(recipe, steps), settings, recipe.seen.label).files


def export_to_label(recipe: Recipe, steps: dict[int, Step], out: Path, format: str) -> list[Path]:
    settings = replace(recipe.settings, out=out, format=format, force=True)
    return suggest(_amended(recipe, steps), settings, _SUGGESTED, recipe.seen.label).files


def _amended(recipe: Recipe, steps: dict[int, Step]) -> Source:
    return recipe.source._replace(amended=partial(_WithLabels, recipe, steps))


class _WithLabels:
    """A table with the three columns of `suggest` in front. The file may have changed by now."""

    def __init__(self, recipe: Recipe, steps: dict[int, Step], table: Table) -> None:
        self._table, self._seen = table, recipe.seen
        keys, target = keys_of(table, recipe.identity), None
        if self._seen.label in table.names:
            target = Target(self._seen.label, recipe.settings.na)
            for chunk in track(table.chunks(), "Reading labels"):
                target.count(chunk)
        book = Book(given_in(table, keys, self._seen, target), steps, frozenset())
        # An offer that nobody has answered is no skip.
        marks = {key: mark for key, mark in book.marks.items() if not book.is_open(key)}
        self._labels, self._marks = (keys.map(known).dropna() for known in (book.labels, marks))
        front = [self._seen.row, self._seen.mark, self._seen.label]
        self.names = [*front, *(name for name in table.names if name not in front)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._table, name)

    def chunks(self) -> Iterator[pd.DataFrame]:
        row, mark, target = self.names[:3]
        for chunk in self._table.chunks():
            front = {
                row: chunk.get(row, self._table.row_numbers(chunk.index)),
                mark: _at(self._marks, chunk.index),
                target: _at(self._labels, chunk.index),
            }
            rest = chunk.drop(columns=list(front), errors="ignore")
            yield pd.concat([pd.DataFrame(front, chunk.index), rest], axis=1)


def _at(known: pd.Series, index: pd.Index) -> pd.Series:
    return known.astype(object).reindex(index, fill_value="").astype(cells.TEXT)
