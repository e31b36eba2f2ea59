"""The rows that a session holds in memory: a fair sample, and those that have an answer."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..._columns.kinds import KINDS
from ..._core.progress import track
from ..._tables import cells, own
from ..._tables.table import Table
from ..._tables.target import Target
from ..._tables.vectors import vector_width
from .. import reading
from ..choosing import features_of
from ..features import Features
from ..settings import Settings, Source
from .book import Given
from .glance import Glance, only_reading
from .identity import keys_of
from .roles import with_roles

_ROWS, _CELLS, _FEWEST_ROWS = 20_000, 2**22, 500  # of the blank rows, and again of the labelled
_CELL_CHARACTERS = 20_000
_KINDS = {codec: name for name, codec in KINDS.items()}


class Recipe(NamedTuple):
    """All that it takes to read the table in the same way again."""

    source: Source
    settings: Settings
    seen: Glance
    identity: list[str]  # the columns that make a row's key


class Pool(NamedTuple):
    """Its rows are in random order."""

    recipe: Recipe
    keys: list[int]
    numbers: list[str]  # as the column `row` has them
    cells: pd.DataFrame  # as text, with the index of the table
    X: np.ndarray
    fair: np.ndarray  # which were drawn by lot alone
    given: Given  # for the whole table
    lost: frozenset[int]  # the keys that were asked for, and that no row has
    n_rows: int
    form: str
    kinds: dict[str, str]  # of the columns in use
    left_out: dict[str, str]  # the others, with their reasons
    uses_all: bool
    notes: list[tuple[str, str]]


def read_pool(recipe: Recipe, roles: dict[str, str], answered: set[int]) -> Pool:
    source, settings, seen, identity = recipe
    settings = with_roles(source, settings, seen, roles)
    with only_reading(source, settings) as job:
        target = Target(seen.label, settings.na) if seen.has_labels else None
        features, encoder = features_of(job, target)
        keys = keys_of(job.table, identity)
        given = given_in(job.table, keys, seen, target)
        rows, fair = _rows(features, keys, given, answered, settings.seed)
        for _ in features.batches("Checking cells"):  # for the notes on odd ones
            pass
    _, usable, block = features.of(rows)
    rows, encoding = rows[usable], features.encoding
    numbers = rows.get(seen.row, pd.Series(job.table.row_numbers(rows.index)))
    return Pool(
        recipe._replace(settings=settings),
        keys[rows.index].tolist(),
        cells.as_text(numbers).to_pylist(),
        pd.DataFrame({name: _shown(rows[name]) for name in seen.own}, rows.index),
        block.X,
        fair[usable],
        given,
        frozenset(answered.difference(keys[keys.isin(answered)])),
        features.survey.n_rows,
        job.table.form,
        {codec.name: _KINDS[type(codec)] for codec in encoding.codecs},
        encoding.ignored,
        encoder.use == "all",
        reading.notes(features),
    )


def given_in(table: Table, keys: pd.Series, seen: Glance, target: Target | None) -> Given:
    """The target has seen every row."""
    given = Given({}, {})
    if target is None:
        return given
    classes = np.array(list(map(str, target.classes)), object)
    for chunk in track(table.chunks(), "Reading labels"):
        here, codes = keys[chunk.index].to_numpy(), target.codes(chunk)
        given.labels.update(zip(here[codes >= 0].tolist(), classes[codes[codes >= 0]]))
        if seen.has_marks:
            marks = own.marks_of(chunk[seen.mark])
            given.marks.update(zip(here[marks != ""].tolist(), marks[marks != ""]))
    return given


def _rows(
    features: Features, keys: pd.Series, given: Given, answered: set[int], seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """With the mask of those that were drawn by lot."""
    survey, wanted = features.survey, keys.index[keys.isin(answered | set(given.marks))]
    order = np.random.default_rng([seed, 2]).permutation(len(survey.rows))
    rows, fair = survey.rows.iloc[order], survey.fair[order]
    size = int(np.clip(_CELLS // len(features.names), _FEWEST_ROWS, _ROWS))
    labelled = keys[rows.index].isin(given.labels.keys()).to_numpy()
    asked = rows.index.isin(wanted)
    early = np.where(labelled, (labelled & ~asked).cumsum(), (~labelled & ~asked).cumsum()) <= size
    rows, fair = rows[early | asked], (fair & early)[early | asked]
    if len(beyond := wanted.difference(rows.index)):
        chunks = track(features.table.chunks(), "Finding your rows", total=survey.n_chunks)
        rows = pd.concat([rows, *(chunk[chunk.index.isin(beyond)] for chunk in chunks)])
    return rows, np.pad(fair, (0, len(beyond)))


def _shown(column: pd.Series) -> pd.Series:
    if length := vector_width(column):
        return pd.Series(f"({length:,} numbers)", column.index, cells.TEXT)
    text = cells.as_text(column)
    cut = pc.utf8_replace_slice(text, _CELL_CHARACTERS, 2**31, " [...]")
    text = pc.if_else(pc.greater(pc.utf8_length(text), _CELL_CHARACTERS), cut, text)
    return pd.Series(text.to_pylist(), column.index, cells.TEXT)
