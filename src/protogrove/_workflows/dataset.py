"""A table with its features: opened, sampled, and then encoded chunk by chunk."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._columns.codec import ParseOptions
from .._columns.encoder import Reader, TableEncoder, options_of, reader_of
from .._columns.encoding import fit_encoding
from .._columns.numeric import Vector
from .._columns.selection import NoColumns, further_columns
from .._columns.text.tokens import is_prose
from .._core import parameters
from .._core.errors import Option, OptionError
from .._core.estimator import with_state
from .._core.progress import track
from .._labelling.leakage import leaking_columns
from .._labelling.selection import in_population, is_labelled
from .._rows.source import ArrayRows, Block, BlockMap, Rows, Spill, StreamedRows
from .._rows.threads import prefetch
from .._tables import cells, names, own
from .._tables.frame import FrameTable
from .._tables.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.sampling import TableSample, sample_table
from .._tables.table import Table, TableView
from .._tables.target import Target
from .._tables.vectors import vector_width, with_vectors
from .notes import CellProblems
from .options import FILE_OPTIONS, Options
from .rounds import Rounds, round_columns

T = TypeVar("T")

IN_MEMORY_CELLS = 2**24
_BATCH_CELLS = 2**22  # of features
_HINT_ROWS = 5_000
# Why a column that the file declares so is left out, unless the user names it.
_DECLARED = {"text": "text", "date": "dates or times", "aside": "declared to be no feature"}


def as_table(data: Any, options: Options) -> Table:
    """`data` is a path, a frame, an array, or a table that is open already."""
    if isinstance(data, Table | TableView):
        return cast(Table, data)
    if not isinstance(data, str | os.PathLike):
        return FrameTable(data, options.decimal)
    if not (path := Path(data).expanduser()).exists():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    table = open_table(path, ReadOptions(**{n: getattr(options, n) for n in FILE_OPTIONS}))
    table.set_path(path)
    return with_vectors(table, path)


def sample_of(table: Table, options: Options, target: Target | None = None) -> TableSample:
    """The first pass. The target counts its labels on the way."""
    chunks = track(prefetch(table.chunks()), "Reading")
    return sample_table(chunks, np.random.default_rng([options.random_state, 1]), target)


class Batch(NamedTuple):
    cells: pd.DataFrame  # the user's own
    usable: np.ndarray  # which of those rows have any feature
    block: Block  # of the usable rows


class Dataset:
    """A table, a random sample of it, and the reader that turns its rows into features."""

    def __init__(
        self,
        table: Table,
        options: Options,
        sample: TableSample,
        reader: Reader,
        rounds: Rounds = Rounds(),  # noqa: B008
    ) -> None:
        self.table, self.options, self.reader = table, options, reader
        self.rounds, self.target = rounds, rounds.target
        self.encoding, self.n_rows = reader.encoding, sample.n_rows
        self.sample = sample.thinned(self.encoding.width)
        self.feature_names = self.encoding.feature_names()
        self.shown = find_columns(options.show, table)
        self.further: list[str] = []  # the columns that use="all" would add
        self.problems = CellProblems()  # from the last pass

    @property
    def is_in_memory(self) -> bool:
        """Whether the sample is the whole table."""
        return len(self.sample.rows) == self.n_rows

    def chunks(self) -> Iterable[pd.DataFrame]:
        """One pass over the user's own cells, in their order."""
        if self.is_in_memory:
            return [self.sample.rows.sort_index()]
        self.table.check_unchanged()
        return prefetch(self.table.chunks())

    def encode(self, chunk: pd.DataFrame, problems: CellProblems | None = None) -> Batch:
        parsed = self.reader.read(self.table.respelled(chunk))
        usable = parsed.usable
        if problems is not None:
            problems.add(self.encoding, parsed, chunk)
        X = self.encoding.features(parsed.values if usable.all() else parsed.values[usable])
        y = self.target.codes(chunk)[usable] if self.target else None
        return Batch(chunk, usable, Block(X, None, y))

    def batches(self, what: str, width: int = 0) -> Iterator[Batch]:
        """One pass over the features. `what` names it on the progress bar.

        `width` is the number of values that the caller makes of each row.
        """
        self.problems = CellProblems()
        size = _BATCH_CELLS // max(self.encoding.width, width)
        for chunk in track(self.chunks(), what, total=self.sample.n_chunks):
            for start in range(0, len(chunk), size):
                yield self.encode(chunk.iloc[start : start + size], self.problems)

    def map(
        self, task: Callable[[Block], T], what: str, width: int = 0
    ) -> Iterator[tuple[Batch, T | None]]:
        """Each batch with the task's result, or with None if it has no usable row."""
        waiting: deque[Batch] = deque()

        def blocks() -> Iterator[Block]:
            for batch in self.batches(what, width):
                waiting.append(batch)
                yield batch.block

        def unless_empty(block: Block) -> T | None:
            return task(block) if len(block.X) else None

        for result in self._block_map(unless_empty, blocks()):
            yield waiting.popleft(), result

    @contextmanager
    def training_rows(self) -> Iterator[Rows]:
        """In memory if that is small, and otherwise read again whenever they are needed.

        The features of a file wait in a temporary file, unless they take much more room than it.
        """
        if not self.options.client and self.n_rows * self.encoding.width <= IN_MEMORY_CELLS:
            yield ArrayRows(self._whole(), None)
        elif self.table.path and self.encoding.width <= 2 * len(self.table.names):
            with TemporaryFile() as scratch:
                yield self._streamed(scratch)
        else:
            yield self._streamed(None)

    @property
    def _block_map(self) -> BlockMap:
        if self.options.client is None:
            return map
        from .._rows.workers import on_workers

        return partial(on_workers, self.options.client)

    def _whole(self) -> Block:
        if self.is_in_memory:  # in the sample's order
            return self.encode(self.sample.rows).block
        X, y, filled = np.empty((self.n_rows, self.encoding.width)), np.empty(self.n_rows, int), 0
        for _, _, block in self.batches("Loading"):
            part = slice(filled, filled + len(block.X))
            X[part], y[part], filled = block.X, -1 if block.y is None else block.y, part.stop
        return Block(X[:filled], None, y[:filled] if self.target else None)

    def _streamed(self, scratch: IO[bytes] | None) -> StreamedRows:
        def blocks() -> Iterator[Block]:
            return (batch.block for batch in self.batches("Refining"))

        reservoir = self.encode(self.sample.rows).block
        unusable = len(self.sample.rows) - len(reservoir.X)
        again = Spill(blocks, scratch).blocks if scratch and not self.target else blocks
        return StreamedRows(reservoir, self.n_rows - unusable, again, self._block_map)


def fit_dataset(
    table: Table, options: Options, target: Target | None = None
) -> tuple[Dataset, TableEncoder]:
    """Sample the table, and choose and scale its columns by that sample."""
    encoder_for(table, options, target)  # A mistyped name shows before the first pass.
    sample = sample_of(table, options, target)
    rounds, leaks = Rounds(), {}
    if target:
        target.check()
        _check_no_predictions(target, sample.rows)
        rounds = Rounds.of(round_columns(table, target.name), target, sample.rows)
        sample = _in_canonical_order(sample, table, target, rounds)
        leaks = _leaks(table, sample, target, rounds)
    encoder = _fitted(table, options, sample, rounds, leaks)
    dataset = Dataset(table, options, sample, reader := reader_of(encoder), rounds)
    if encoder.use == "numeric":
        rows = sample.fair_rows.iloc[:: len(sample.fair_rows) // _HINT_ROWS + 1]
        dataset.further = further_columns(rows, reader.encoding.ignored, reader.parsing)
    return dataset, encoder


def find_columns(given: Sequence[Any], table: Table) -> list[str]:
    """Also those in a list such as "a,b". A column's name may itself hold a comma."""
    texts = map(table.name_of, given)
    lists = ([text] if names.lookup(text, table.names) else text.split(",") for text in texts)
    return [names.find(n.strip(), table.names) for parts in lists for n in parts if n.strip()]


def encoder_for(
    table: Table, options: Options, target: Target | None, rows: pd.DataFrame | None = None
) -> tuple[TableEncoder, dict[str, str]]:
    """An encoder to fit, and the reasons for the columns that are left out before it looks."""
    use = options.use or "all"
    columns, ignore, show, categorical, text = (
        find_columns(getattr(options, name), table)
        for name in ("columns", "ignore", "show", "categorical", "text")
    )
    reasons = dict.fromkeys(show, "only shown") | ({target.name: "the target"} if target else {})
    for option, named in [("columns", columns), ("text", text)]:
        for name in reasons.keys() & named:
            raise OptionError(
                f"{name!r} is {reasons[name]}, so it cannot be among ", Option(option), "."
            )
    declared = [n for n in table.nominal if n not in [*ignore, *categorical, *text, *reasons]]
    if use == "all":
        categorical += [name for name in declared if not columns or name in columns]
    else:
        reasons |= {name: "categories" for name in declared if name not in columns}
    spoken_for = {*columns, *ignore, *categorical, *text, *reasons}
    reasons |= {
        name: _DECLARED[kind]
        for name, kind in table.declared.items()
        if kind in _DECLARED and name not in spoken_for and (kind, use) != ("date", "all")
        if (kind, use) != ("text", "all") or rows is None or not is_prose(rows[name])
    }
    encoder = TableEncoder(
        columns or None,
        ignore=[*ignore, *reasons] or None,
        scale=options.scale or "auto",
        na_values=list(options.na_values) or None,
        use=use,
        categorical=categorical or None,
        dayfirst=options.dayfirst,
        text=text or None,
        embedder=options.embedder,
        text_weight=options.text_weight,
    )
    parameters.check(**encoder.get_params())
    return encoder, reasons


def _fitted(
    table: Table, options: Options, sample: TableSample, rounds: Rounds, leaks: dict[str, str]
) -> TableEncoder:
    encoder, reasons = encoder_for(table, options, rounds.target, sample.rows)
    if leaks := {name: why for name, why in leaks.items() if name not in (encoder.ignore or ())}:
        reasons |= leaks
        encoder.ignore = [*(encoder.ignore or ()), *leaks]
        for option in ("categorical", "text"):
            named = [name for name in getattr(encoder, option) or () if name not in leaks]
            setattr(encoder, option, named or None)
    spelled = table.respelled(rows := _numbered_as_at_first(sample.fair_rows))
    try:
        encoding = fit_encoding(spelled, options_of(encoder), _labels(rows, rounds))
    except NoColumns as error:
        for name, reason in leaks.items():
            raise NoColumns(f"There is no column to use: {name!r} is {reason}.") from error
        raise
    texts = (name for name in rows if pd.api.types.is_string_dtype(spelled[name]))
    commas = [] if spelled is rows else [n for n in texts if not _same(spelled[n], rows[n])]
    encoding = encoding.with_decimals(dict.fromkeys(commas, ","))
    return with_state(encoder, replace(encoding, ignored=encoding.ignored | reasons))


def _labels(rows: pd.DataFrame, rounds: Rounds) -> np.ndarray | None:
    """NaN where there is none. Audit rows judge the model, so they have no say in its features."""
    if rounds.target is None:
        return None
    codes = rounds.target.codes(rows).reshape(len(rows), -1)
    is_audit = np.isin(rounds.marks(rows), own.AUDIT_MARKS)
    return np.where((codes < 0) | is_audit[:, None], np.nan, codes)


def _check_no_predictions(target: Target, rows: pd.DataFrame) -> None:
    for name in set(target.columns) & set(own.prediction_columns(rows)):
        raise ValueError(
            f"{name!r} holds protogrove's own predictions, which are no labels: any accuracy "
            "measured on them would be false. Name the column that people filled in."
        )


def _leaks(table: Table, sample: TableSample, target: Target, rounds: Rounds) -> dict[str, str]:
    rows, marks = sample.rows, rounds.marks(sample.rows)
    offered = ~np.isin(marks, ["", own.ADDED])
    seen = is_labelled(target.codes(rows)) | offered
    others = rows.drop(columns=[*{*own.added(rows, target.columns), *target.columns}])
    population = ~seen & sample.fair & in_population(marks)
    return leaking_columns(table.respelled(others), seen, marks == own.AUDIT, population)


def _numbered_as_at_first(rows: pd.DataFrame) -> pd.DataFrame:
    """`suggest` reorders the rows, which would hide a column that only counts them."""
    if not any(names.folded(name).startswith(names.SUGGEST_COLUMNS) for name in rows):
        return rows
    row, mark, _ = own.round_columns(rows)
    numbers = pd.Index(cells.numbers(rows[row]).values) if row and mark else None
    if numbers is None or numbers.hasnans or not numbers.is_unique:
        return rows
    return rows.set_axis(numbers.astype(np.int64))


def _same(first: pd.Series, second: pd.Series) -> bool:
    return cells.as_text(first).equals(cells.as_text(second))


def _in_canonical_order(
    sample: TableSample, table: Table, target: Target, rounds: Rounds
) -> TableSample:
    """Sorted by a hash of each row, so that no figure depends on how someone sorted the table."""
    if len(rows := sample.rows) < sample.n_rows:
        return sample
    ours = own.added(rows, target.columns) | set(target.columns)
    spelled, hashes = table.respelled(rows), np.zeros(len(rows), np.uint64)
    for name in sorted(set(rows.columns) - ours):
        hashes = hashes * np.uint64(1_000_003) + _hashed(spelled[name])
    labels = target.codes(rows).reshape(len(rows), -1).T
    order = np.lexsort((pd.util.hash_array(rounds.marks(rows)), *labels, hashes))
    draws = sample.draws[order]
    draws["key"] = sample.draws["key"]
    return sample._replace(rows=rows.iloc[order], draws=draws)


def _hashed(column: pd.Series) -> np.ndarray:
    """Numbers count by value, since a spreadsheet saves 1.50 as 1.5."""
    if length := vector_width(column):
        with suppress(ValueError):  # Lists of several lengths count as text.
            values = Vector(name="", length=length).read(column, ParseOptions()).values
            return pd.util.hash_array(values[:, 0].astype(np.float32))
    with np.errstate(over="ignore"):
        values = cells.numbers(column).values.astype(np.float32)
    hashes, is_text = pd.util.hash_array(values + 0), np.isnan(values)
    text = cells.as_text(column[is_text])
    words = np.where(cells.is_missing(text), "", pc.utf8_lower(text))
    hashes[is_text] = pd.util.hash_array(words.astype(object))
    return hashes
