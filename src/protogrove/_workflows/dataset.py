"""A table with its features: opened, sampled, and then encoded chunk by chunk."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from .._columns.encoder import Reader
from .._core.progress import track
from .._rows.source import ArrayRows, Block, BlockMap, Rows, Spill, StreamedRows
from .._rows.threads import prefetch
from .._tables import names
from .._tables.frame import FrameTable
from .._tables.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.own import AUDIT_MARKS
from .._tables.sampling import TableSample, sample_table
from .._tables.table import Table, TableView
from .._tables.target import Target
from .._tables.vectors import with_vectors
from .notes import CellProblems
from .options import FILE_OPTIONS, Options
from .rounds import Rounds

T = TypeVar("T")

IN_MEMORY_CELLS = 2**24
_BATCH_CELLS = 2**22  # of features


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
    values: np.ndarray  # of those, in the table's units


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

    @cached_property
    def marked_rows(self) -> pd.DataFrame:
        """The sample, with every row that an audit drew or that has a place in the reading order.

        That of a long table lacks the skipped ones, and of many labels it has only some.
        """
        rounds = self.rounds
        if self.is_in_memory or not (rounds.mark or rounds.ordered_by in self.table.names):
            return self.sample.rows
        marked = (
            chunk[np.isin(rounds.marks(chunk), AUDIT_MARKS) | ~np.isnan(rounds.order(chunk))]
            for chunk in track(self.chunks(), "Finding marked rows", total=self.sample.n_chunks)
        )
        rows = pd.concat([self.sample.rows, *marked])
        return rows[~rows.index.duplicated()].sort_index()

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
        values = parsed.values if usable.all() else parsed.values[usable]
        y = self.target.codes(chunk)[usable] if self.target else None
        return Batch(chunk, usable, Block(self.encoding.features(values), None, y), values)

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

        With no target, a file's features wait in a temporary file, unless they are far larger.
        """
        if self.target and self.target.multilabel:  # The sample holds the labelled rows.
            yield ArrayRows(self.encode(self.sample.rows).block, None)
        elif not self.options.client and self.n_rows * self.encoding.width <= IN_MEMORY_CELLS:
            yield ArrayRows(self._whole(), None)
        elif (
            self.table.path and not self.target and self.encoding.width <= 2 * len(self.table.names)
        ):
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
        for _, _, block, _ in self.batches("Loading"):
            part = slice(filled, filled + len(block.X))
            X[part], y[part], filled = block.X, -1 if block.y is None else block.y, part.stop
        return Block(X[:filled], None, y[:filled] if self.target else None)

    def _streamed(self, scratch: IO[bytes] | None) -> StreamedRows:
        def blocks() -> Iterator[Block]:
            return (batch.block for batch in self.batches("Refining"))

        reservoir = self.encode(self.sample.rows).block
        unusable = len(self.sample.rows) - len(reservoir.X)
        again = Spill(blocks, scratch).blocks if scratch else blocks
        return StreamedRows(reservoir, self.n_rows - unusable, again, self._block_map)


def find_columns(given: Sequence[Any], table: Table) -> list[str]:
    """Also those in a list such as "a,b". A column's name may itself hold a comma."""
    texts = map(table.name_of, given)
    lists = ([text] if names.lookup(text, table.names) else text.split(",") for text in texts)
    return [names.find(n.strip(), table.names) for parts in lists for n in parts if n.strip()]
