"""A table as features, chunk by chunk: for estimators to learn from, and to give results to."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from .._columns.encoder import Reader
from .._core.progress import track
from .._rows.array import ArrayRows
from .._rows.source import Block, Rows
from .._rows.spill import Spill
from .._rows.streamed import Spread, StreamedRows
from .._rows.threads import ahead
from .._tables.survey import Survey
from .._tables.table import Table
from .._tables.target import Target
from .flaws import Flaws

T = TypeVar("T")

IN_MEMORY_CELLS = 2**24
_BATCH_CELLS = 2**22  # of features


class Batch(NamedTuple):
    cells: pd.DataFrame  # the user's own
    usable: np.ndarray  # which of those rows have any feature
    block: Block  # of the usable rows


class Features:
    def __init__(
        self,
        table: Table,
        survey: Survey,
        reader: Reader,
        target: Target | None = None,
        spread: Spread | None = None,
        further: Sequence[str] = (),
    ) -> None:
        self.table, self.survey, self.reader = table, survey.thinned(reader.encoding.width), reader
        self.encoding, self.target, self.spread = reader.encoding, target, spread
        self.names = self.encoding.feature_names()
        self.further = list(further)  # the columns that `--use all` would add
        self.flaws = Flaws()  # from the last pass

    def of(self, chunk: pd.DataFrame, flaws: Flaws | None = None) -> Batch:
        reading = self.reader.read(self.table.respelled(chunk))
        usable = reading.usable
        if flaws is not None:
            flaws.add(self.encoding, reading, chunk)
        X = self.encoding.features(reading.values if usable.all() else reading.values[usable])
        y = self.target.codes(chunk)[usable] if self.target else None
        return Batch(chunk, usable, Block(X, None, y))

    def batches(self, what: str) -> Iterator[Batch]:
        """One pass over the table. `what` names it on the progress bar."""
        self.flaws = Flaws()
        whole = len(self.survey.rows) == self.survey.n_rows
        chunks = [self.survey.rows] if whole else ahead(self.table.chunks())
        size = _BATCH_CELLS // len(self.names)
        for chunk in track(chunks, what, total=self.survey.n_chunks):
            for start in range(0, len(chunk), size):
                yield self.of(chunk.iloc[start : start + size], self.flaws)

    def results(self, task: Callable[[Block], T], what: str) -> Iterator[tuple[Batch, T | None]]:
        """Each batch with the task's result, or with None if it has no usable row."""
        waiting: deque[Batch] = deque()

        def blocks() -> Iterator[Block]:
            for batch in self.batches(what):
                waiting.append(batch)
                yield batch.block

        def unless_empty(block: Block) -> T | None:
            return task(block) if len(block.X) else None

        for result in (self.spread or map)(unless_empty, blocks()):
            yield waiting.popleft(), result

    def rows(self, scratch: IO[bytes] | None = None) -> Rows:
        """In memory if that is small, and otherwise read again whenever they are needed.

        Unlabelled rows are kept in `scratch`, unless they would take much more room than the table.
        """
        if self.spread or self.survey.n_rows * len(self.names) > IN_MEMORY_CELLS:
            return self._streamed(scratch if len(self.names) <= 2 * len(self.table.names) else None)
        X, y = np.empty((self.survey.n_rows, len(self.names))), np.empty(self.survey.n_rows, int)
        filled = 0
        for _, _, block in self.batches("Loading"):
            part = slice(filled, filled + len(block.X))
            X[part], y[part], filled = block.X, -1 if block.y is None else block.y, part.stop
        return ArrayRows(Block(X[:filled], None, y[:filled] if self.target else None), None)

    def _streamed(self, scratch: IO[bytes] | None) -> StreamedRows:
        def blocks() -> Iterator[Block]:
            return (batch.block for batch in self.batches("Refining"))

        reservoir = self.of(self.survey.rows).block
        unusable = len(self.survey.rows) - len(reservoir.X)
        again = Spill(blocks, scratch).blocks if scratch and not self.target else blocks
        return StreamedRows(reservoir, self.survey.n_rows - unusable, again, self.spread or map)
