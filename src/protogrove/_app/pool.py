"""Reading the table: a first look at its columns, and then the rows that stay in memory."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._columns.selection import KINDS, NoColumns
from .._core.errors import worded
from .._core.progress import track
from .._core.wording import shortened
from .._tables import cells, own
from .._tables.table import Table
from .._tables.target import Target
from .._tables.vectors import vector_width
from .._workflows.dataset import Dataset, as_table, find_columns
from .._workflows.features import fit_dataset
from .._workflows.notes import notes
from .._workflows.options import Options
from .._workflows.suggest import SheetColumns, sheet_columns
from .keys import keys_of
from .labels import Given
from .settings import ROLES, as_control

_EXAMPLES, _EXAMPLE_ROWS = 4, 50
_ROWS, _CELLS, _FEWEST_ROWS = 20_000, 2**22, 500  # of the blank rows, and again of the labelled
_CELL_CHARACTERS = 20_000
_KINDS = {codec: name for name, codec in KINDS.items()}


class Preview(NamedTuple):
    examples: dict[str, list[str]]  # of every column
    sheet: SheetColumns  # which an export gets where the table lacks them
    own: list[str]  # the columns that are neither the labels nor protogrove's

    @property
    def label(self) -> str:
        return self.sheet.label

    @property
    def has_labels(self) -> bool:
        return self.label in self.examples


class TableSpec(NamedTuple):
    """All that it takes to read the table in the same way again."""

    path: Path
    options: Options
    preview: Preview
    identity: list[str]  # the columns that make a row's key

    def open(self) -> Table:
        return as_table(self.path, self.options)

    def without_labels(self) -> Options:
        label = [self.preview.label] * self.preview.has_labels
        return replace(self.options, ignore=(*self.options.ignore, *label))


def read_preview(path: Path, options: Options, target: str | None) -> Preview:
    table = as_table(path, options)
    rows = next(table.chunks())
    sheet = sheet_columns(table, target)
    added = {sheet.label, *own.added(rows, [sheet.label])}
    examples = {name: _examples(column) for name, column in rows.head(_EXAMPLE_ROWS).items()}
    return Preview(examples, sheet, [name for name in table.names if name not in added])


def _examples(column: pd.Series) -> list[str]:
    distinct = pc.unique(cells.as_text(column)).to_pylist()
    return [shortened(cell, 60) for cell in distinct if cell.strip()][:_EXAMPLES]


class Pool(NamedTuple):
    """Its rows are in random order."""

    spec: TableSpec
    keys: list[int]
    numbers: list[str]  # as the column `row` has them
    cells: pd.DataFrame  # as text, with the index of the table
    X: np.ndarray
    fair: np.ndarray  # which were drawn at random
    given: Given  # for the whole table
    lost: frozenset[int]  # the keys that were asked for, and that no row has
    n_rows: int
    form: str
    kinds: dict[str, str]  # of the columns in use
    left_out: dict[str, str]  # the others, with their reasons
    notes: list[tuple[str, str]]


def read_pool(spec: TableSpec, roles: dict[str, str], answered: set[int]) -> Pool:
    spec = _with_roles(spec, table := spec.open(), roles)
    _, options, preview, identity = spec
    target = (
        Target(preview.label, options.na_values, options.labels) if preview.has_labels else None
    )
    dataset, _ = fit_dataset(table, options, target)
    keys = keys_of(table, identity)
    given = given_in(table, keys, preview, target)
    rows, fair = _rows(dataset, keys, given, answered, options.random_state)
    for _ in dataset.batches("Checking cells"):  # for the notes on odd ones
        pass
    _, usable, block, _ = dataset.encode(rows)
    rows, encoding = rows[usable], dataset.encoding
    numbers = rows.get(preview.sheet.row, pd.Series(table.row_numbers(rows.index)))
    return Pool(
        spec,
        keys[rows.index].tolist(),
        cells.as_text(numbers).to_pylist(),
        pd.DataFrame({name: _shown(rows[name]) for name in preview.own}, rows.index),
        block.X,
        fair[usable],
        given,
        frozenset(answered.difference(keys[keys.isin(answered)])),
        dataset.n_rows,
        table.form,
        {codec.name: _KINDS[type(codec)] for codec in encoding.codecs},
        {name: worded(reason, as_control) for name, reason in encoding.ignored.items()},
        [(note.heading, worded(note.with_hint(), as_control)) for note in notes(dataset)],
    )


def given_in(table: Table, keys: pd.Series, preview: Preview, target: Target | None) -> Given:
    """The target has preview every row."""
    given = Given({}, {})
    if target is None:
        return given
    classes = np.array(list(map(str, target.classes)), object)
    for chunk in track(table.chunks(), "Reading labels"):
        here, codes = keys[chunk.index].to_numpy(), target.codes(chunk)
        given.labels.update(zip(here[codes >= 0].tolist(), classes[codes[codes >= 0]]))
        if mark := preview.sheet.old_mark:
            marks = own.marks_of(chunk[mark])
            given.marks.update(zip(here[marks != ""].tolist(), marks[marks != ""]))
    return given


def _rows(
    dataset: Dataset, keys: pd.Series, given: Given, answered: set[int], seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """With the mask of those that were drawn at random."""
    sample, wanted = dataset.sample, keys.index[keys.isin(answered | set(given.marks))]
    order = np.random.default_rng([seed, 2]).permutation(len(sample.rows))
    rows, fair = sample.rows.iloc[order], sample.fair[order]
    size = int(np.clip(_CELLS // dataset.encoding.width, _FEWEST_ROWS, _ROWS))
    labelled = keys[rows.index].isin(given.labels.keys()).to_numpy()
    asked = rows.index.isin(wanted)
    early = np.where(labelled, (labelled & ~asked).cumsum(), (~labelled & ~asked).cumsum()) <= size
    rows, fair = rows[early | asked], (fair & early)[early | asked]
    if len(beyond := wanted.difference(rows.index)):
        chunks = track(dataset.chunks(), "Finding your rows", total=sample.n_chunks)
        rows = pd.concat([rows, *(chunk[chunk.index.isin(beyond)] for chunk in chunks)])
    return rows, np.pad(fair, (0, len(beyond)))


def _shown(column: pd.Series) -> pd.Series:
    if length := vector_width(column):
        return pd.Series(f"({length:,} numbers)", column.index, cells.TEXT)
    text = cells.as_text(column)
    cut = pc.utf8_replace_slice(text, _CELL_CHARACTERS, 2**31, " [...]")
    text = pc.if_else(pc.greater(pc.utf8_length(text), _CELL_CHARACTERS), cut, text)
    return pd.Series(text.to_pylist(), column.index, cells.TEXT)


def _with_roles(spec: TableSpec, table: Table, roles: dict[str, str]) -> TableSpec:
    """From what a person says of single columns to the lists of columns in the options."""
    options, label = spec.options, spec.preview.label
    roles = {name: role for name, role in roles.items() if name in table.names and name != label}
    lists: dict[str, Any] = {}
    for role, field in ROLES.items():
        kept = (name for name in find_columns(getattr(options, field), table) if name not in roles)
        lists[field] = (*kept, *(name for name in roles if roles[name] == role))
    lists["show"] = tuple(name for name in find_columns(options.show, table) if name not in roles)
    spec = spec._replace(options=replace(options, **lists))
    if not lists["columns"] or options.columns:
        return spec
    try:  # To insist on one column takes a list of them all.
        used = fit_dataset(table, replace(spec.without_labels(), columns=()))[0].encoding.columns
    except NoColumns:
        used = []
    columns = tuple(dict.fromkeys([*lists["columns"], *used]))
    return spec._replace(options=replace(spec.options, columns=columns))
