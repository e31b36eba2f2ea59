"""Reading the table: a first look at its columns, and then the rows that stay in memory."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._columns.encoding import Encoding
from .._columns.selection import KINDS, NoColumns
from .._core.errors import Option, OptionError, worded
from .._core.progress import track
from .._core.wording import shortened
from .._labelling.learners import Features
from .._tables import cells, own
from .._tables.table import Table, file_stamp
from .._tables.target import UNKNOWN, Target, label_cells
from .._tables.vectors import vector_width
from .._workflows.dataset import Dataset, as_table, find_columns
from .._workflows.features import fit_dataset, new_target, target_of
from .._workflows.notes import notes
from .._workflows.options import Options
from .._workflows.ranking import check_drafts_fit, check_job, drafts_in
from .._workflows.suggest import sheet_columns
from .audit import Batches
from .keys import keys_of
from .labels import Given, LabelState, answered
from .settings import ROLES, as_control
from .sheet import LabelledTable, Preview, Sheet, TableSpec
from .store import KnownRows, Step

_EXAMPLES, _EXAMPLE_ROWS = 4, 50
_ROWS, _CELLS, _FEWEST_ROWS = 20_000, 2**22, 500  # of the blank rows, and again of the labelled
_LISTED_ROWS, _LISTED_BYTES = 2**20, 2**27  # beyond the sample
_COLUMNS, _CELL_CHARACTERS = 200, 20_000
_KINDS = {codec: name for name, codec in KINDS.items()}


def read_preview(path: Path, options: Options, target: str | None) -> Preview:
    stamp, table = file_stamp(path), as_table(path, options)
    rows = next(table.chunks())
    sheet = sheet_columns(table, target)
    added = {*sheet.labels, *own.added(rows, sheet.labels)}
    examples = {name: _examples(column) for name, column in rows.head(_EXAMPLE_ROWS).items()}
    return Preview(examples, sheet, [name for name in table.names if name not in added], stamp)


def _examples(column: pd.Series) -> list[str]:
    distinct = pc.unique(cells.as_text(column)).to_pylist()
    return [shortened(cell, 60) for cell in distinct if cell.strip()][:_EXAMPLES]


class Pool(NamedTuple):
    """The rows in memory. First comes a sample in random order, which alone has features."""

    spec: TableSpec
    keys: list[int]
    numbers: list[str]  # as the column `row` has them
    cells: pd.DataFrame  # as text, with the index of the table
    text: pa.Array  # each row's cells in one string, as `searchable` spells it
    X: np.ndarray
    fair: np.ndarray  # which rows of the sample were drawn at random
    feature_columns: list[str]  # the column that each feature comes from
    # These are of the whole table.
    table_keys: pd.Series
    batches: Batches
    known: KnownRows
    given: Given
    lost: frozenset[int]  # the keys of answers that no row has
    form: str
    kinds: dict[str, str]  # of the columns in use
    left_out: dict[str, str]  # the others, with their reasons
    notes: list[tuple[str, str]]
    # With `find` or `draft`: its column of reading order, and the sample as its learners take it.
    job: str | None = None
    features: Features | None = None

    def with_features(self) -> "Pool":
        if not self.job:
            return self
        texts = [self.cells[name].head(len(self.X)) for name in self.cells if self.is_prose(name)]
        return self._replace(features=Features.of(self.X, texts))

    def is_prose(self, column: str) -> bool:
        return self.kinds.get(column) in ("words", "sentences")

    def sheet(self, state: LabelState) -> Sheet:
        return Sheet.of(self.spec, self.table_keys, self.batches, state)

    def without(self, ignored: dict[str, str]) -> "Pool":
        """With no feature from these columns, which `label` leaves out for these reasons."""
        if not (gone := {name: why for name, why in ignored.items() if name in self.kinds}):
            return self
        return self._replace(
            X=self.X * ~np.isin(self.feature_columns, list(gone)),
            kinds={name: kind for name, kind in self.kinds.items() if name not in gone},
            left_out=self.left_out | gone,
        ).with_features()


def read_pool(
    spec: TableSpec, roles: dict[str, str], known: KnownRows | None, steps: dict[int, Step]
) -> Pool:
    spec = _with_roles(spec, table := spec.open(), roles)
    _, options, preview = spec
    check_job(options)
    columns = preview.label_columns if options.draft is None else preview.sheet.labels
    target = new_target(table, columns, options) if columns else None
    dataset, _ = fit_dataset(table, options, target)
    job = _job(dataset)
    if target and options.find is not None and (at := target.index_of(options.find)) is not None:
        options = replace(options, find=str(target.classes[at]))
    several = (
        options.labels == "several" or preview.sheet.labels[1:] or (target and target.multilabel)
    )
    spec = spec._replace(options=replace(options, labels="several" if several else "one"))
    answers = {one.key for step in steps.values() for one in step.answers}
    keys, batches, known = _identified(dataset, preview, known, steps)
    given, is_added = _given(dataset, keys, preview, bool(several))
    rows, fair = _sample(dataset, keys, given, answers, whole=bool(job))
    for _ in dataset.batches("Checking cells"):  # for the notes on odd ones
        pass
    _, usable, block, _ = dataset.encode(rows)
    encoding = dataset.encoding
    kinds = {codec.name: _KINDS[type(codec)] for codec in encoding.codecs}
    # Ids and remarks, which no model uses, tell a person most.
    chosen = set(sorted(preview.own, key=lambda name: kinds.get(name) == "number")[:_COLUMNS])
    names = [name for name in preview.own if name in chosen - {target and target.draft}]
    numbers, parts = zip(*_listed(dataset, rows[usable], names, preview.sheet.row))
    listed = pd.concat(parts)
    texts = [cells.as_text(listed[name]) for name in names]
    numbered = pa.concat_arrays(numbers)
    pool = Pool(
        spec,
        keys[listed.index].tolist(),
        numbered.to_pylist(),
        pd.DataFrame({n: pd.array(t, cells.TEXT) for n, t in zip(names, texts)}, listed.index),
        searchable(pc.binary_join_element_wise(*texts, pa.scalar("\n", numbered.type))),
        block.X,
        fair[usable],
        _feature_columns(encoding),
        keys,
        Batches(keys, 2 * batches + is_added),
        known,
        given,
        frozenset(answers.difference(keys[keys.isin(answers)])),
        table.form,
        kinds,
        reasons(encoding),
        [(note.heading, worded(note.with_hint(), as_control)) for note in notes(dataset)],
        job,
    ).with_features()
    if answered(steps):
        with suppress(ValueError):  # Progress says what is wrong with the labels.
            table = LabelledTable(pool.sheet(LabelState(given, steps, pool.lost)))  # type: ignore[assignment]
            target = target_of(table, preview.label, spec.options)
            return pool.without(reasons(fit_dataset(table, spec.options, target)[0].encoding))
    return pool


def _job(dataset: Dataset) -> str | None:
    """Both jobs need all rows. In a sample, a search would take the last find for the table's."""
    if dataset.options.draft is not None:
        check_drafts_fit(dataset)
    elif dataset.options.find is None:
        return None
    elif not dataset.is_in_memory:
        raise OptionError(
            "With these columns, ",
            Option("find"),
            f" takes {len(dataset.sample.fair_rows):,} rows, and the table has {dataset.n_rows:,}. "
            "Search it in parts, or with `protogrove suggest`.",
        )
    return dataset.rounds.ordered_by


def reasons(encoding: Encoding) -> dict[str, str]:
    """For the columns that are left out."""
    return {name: worded(reason, as_control) for name, reason in encoding.ignored.items()}


def searchable(text: pa.Array) -> pa.Array:
    """Without case, accents and full-width forms."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKD"), "[\u0300-\u036f]", "")
    return pc.utf8_lower(text)


def _feature_columns(encoding: Encoding) -> list[str]:
    indicated = [name for name in encoding.columns if name in (encoding.indicated or ())]
    return [codec.name for codec in encoding.codecs for _ in range(codec.width)] + indicated


def _identified(
    dataset: Dataset, preview: Preview, known: KnownRows | None, steps: dict[int, Step]
) -> tuple[pd.Series, np.ndarray, KnownRows]:
    """Rows that come once there are audit rows make a batch of their own."""
    if not (known and (known.columns == preview.own or any(one.answers for one in steps.values()))):
        known = KnownRows(preview.own)
    answers = answered(steps)
    in_file = np.isin(dataset.rounds.marks(dataset.sample.rows), own.AUDIT_MARKS).any()
    has_audit = (
        len(known.keys) and answers and (in_file or any(one.audit for one in answers.values()))
    )
    batch = int(known.batches.max()) + 1 if has_audit else 0
    return keys_of(dataset.table, known, answers.keys(), batch)


def _given(
    dataset: Dataset, keys: pd.Series, preview: Preview, multilabel: bool
) -> tuple[Given, np.ndarray]:
    """With the mask of the rows that the file itself shows to have come after its audit."""
    given, target = Given({}, {}, multilabel), dataset.target
    if target is None:
        return given, np.zeros(len(keys), bool)
    is_added, drafts, last = pd.Series(False, keys.index), dict[int, str](), 0.0
    for chunk in track(dataset.chunks(), "Reading labels"):
        here, labels = keys[chunk.index].to_numpy(), _labels(target, chunk)
        given.labels.update(zip(here[labels != ""].tolist(), labels[labels != ""]))
        if mark := preview.sheet.old_mark:
            marks = own.marks_of(chunk[mark])
            offered = ~np.isin(marks, ["", own.ADDED])
            given.marks.update(zip(here[offered].tolist(), marks[offered]))
            is_added[chunk.index] = dataset.rounds.marks(chunk) == own.ADDED
        for name in own.order_columns(chunk):
            last = np.nanmax(cells.numbers(chunk[name]).values, initial=last)
        if target.draft:
            codes = drafts_in(dataset, chunk)
            drafts.update(
                zip(here[codes >= 0].tolist(), map(str, target.classes[codes[codes >= 0]]))
            )
    return given._replace(drafts=drafts, last_number=int(last)), is_added.to_numpy()


def _labels(target: Target, chunk: pd.DataFrame) -> np.ndarray:
    codes, classes = target.codes(chunk), np.array([*map(str, target.classes), ""], object)
    if not target.multilabel:
        return classes[codes]
    ending = np.where((codes < 0).any(axis=1), f"; {UNKNOWN}", "").astype(object)
    return np.where((codes < 0).all(axis=1), "", label_cells(codes, classes[:-1], True) + ending)


def _sample(
    dataset: Dataset, keys: pd.Series, given: Given, answers: set[int], whole: bool
) -> tuple[pd.DataFrame, np.ndarray]:
    """With the mask of the rows that were drawn at random."""
    sample, wanted = dataset.sample, keys.index[keys.isin(answers | set(given.marks))]
    order = np.random.default_rng([dataset.options.random_state, 2]).permutation(len(sample.rows))
    rows, fair = sample.rows.iloc[order], sample.fair[order]
    size = int(np.clip(_CELLS // dataset.encoding.width, _FEWEST_ROWS, _ROWS))
    size = len(rows) if whole else size
    labelled = keys[rows.index].isin(given.labels.keys()).to_numpy()
    asked = rows.index.isin(wanted)
    early = np.where(labelled, (labelled & ~asked).cumsum(), (~labelled & ~asked).cumsum()) <= size
    rows, fair = rows[early | asked], (fair & early)[early | asked]
    if len(beyond := wanted.difference(rows.index)):
        chunks = track(dataset.chunks(), "Finding your rows", total=sample.n_chunks)
        rows = pd.concat([rows, *(chunk[chunk.index.isin(beyond)] for chunk in chunks)])
    return rows, np.pad(fair, (0, len(beyond)))


def _listed(
    dataset: Dataset, sample: pd.DataFrame, names: list[str], numbers: str
) -> Iterator[tuple[pa.Array, pd.DataFrame]]:
    """The numbers and the cells of the sample, and then of as many others as there is room for."""

    def listed(rows: pd.DataFrame) -> tuple[pa.Array, pd.DataFrame]:
        number = rows.get(numbers, pd.Series(dataset.table.row_numbers(rows.index)))
        return cells.as_text(number), pd.DataFrame({n: _shown(rows[n]) for n in names}, rows.index)

    yield listed(sample)
    n_rows = n_bytes = 0
    for chunk in track(dataset.chunks(), "Listing rows", total=dataset.sample.n_chunks):
        if len(rest := chunk[~chunk.index.isin(sample.index)]):
            yield (part := listed(rest))
            n_rows, n_bytes = n_rows + len(rest), n_bytes + part[1].memory_usage().sum()
        if n_rows >= _LISTED_ROWS or n_bytes >= _LISTED_BYTES:
            return


def _shown(column: pd.Series) -> pd.Series:
    if length := vector_width(column):
        return pd.Series(f"({length:,} numbers)", column.index, cells.TEXT)
    text = cells.as_text(column)
    cut = pc.utf8_replace_slice(text, _CELL_CHARACTERS, 2**31, " [...]")
    text = pc.if_else(pc.greater(pc.utf8_length(text), _CELL_CHARACTERS), cut, text)
    return pd.Series(pd.array(text, cells.TEXT), column.index)


def _with_roles(spec: TableSpec, table: Table, roles: dict[str, str]) -> TableSpec:
    """From what a person says of single columns to the lists of columns in the options."""
    options, labels = spec.options, spec.preview.label_columns
    roles = {n: role for n, role in roles.items() if n in table.names and n not in labels}
    lists: dict[str, Any] = {}
    for role, field in ROLES.items():
        kept = (name for name in find_columns(getattr(options, field), table) if name not in roles)
        lists[field] = (*kept, *(name for name in roles if roles[name] == role))
    lists["show"] = tuple(name for name in find_columns(options.show, table) if name not in roles)
    spec = spec._replace(options=replace(options, **lists))
    if not lists["columns"] or options.columns:
        return spec
    try:  # To insist on one column takes a list of them all.
        automatic = replace(Options(**spec.keywords_without_labels()), columns=())
        used = fit_dataset(table, automatic)[0].encoding.columns
    except NoColumns:
        used = []
    columns = tuple(dict.fromkeys([*lists["columns"], *used]))
    return spec._replace(options=replace(spec.options, columns=columns))
