"""A table as features, chunk by chunk: for estimators to learn from, and to give results to."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from .._columns.encoder import TableEncoder
from .._core.progress import track
from .._rows.array import ArrayRows
from .._rows.source import Block, Rows
from .._tables import cells
from .._tables.survey import Survey
from .._tables.table import Table, Tally
from .._tables.target import Target

T = TypeVar("T")
# How a task is run on blocks: like `map`, here or on workers.
Spread = Callable[[Callable[[Block], Any], Iterable[Block]], Iterable[Any]]

IN_MEMORY_CELLS = 2**24
_EXAMPLES = 3


class Batch(NamedTuple):
    cells: pd.DataFrame  # the user's own
    usable: np.ndarray  # which of those rows have any feature
    block: Block  # of the usable rows


class Flaws:
    """What was wrong with the cells of the features, by column."""

    def __init__(self) -> None:
        self.missing: Counter[str] = Counter()
        self.bounds: dict[str, OddCells] = {}
        self.words: dict[str, OddCells] = {}
        self.empty_rows = Tally()


class OddCells:
    def __init__(self) -> None:
        self.count = 0
        self.examples: dict[str, int] = {}  # each with the place where it first stands

    def add(self, found: pd.Series) -> None:
        self.count += len(found)
        for place, cell in found.drop_duplicates().head(_EXAMPLES).items():
            if len(self.examples) < _EXAMPLES:
                self.examples.setdefault(str(cell), int(place))


class Features:
    def __init__(
        self,
        table: Table,
        survey: Survey,
        encoder: TableEncoder,
        target: Target | None = None,
        spread: Spread | None = None,
    ) -> None:
        self.table, self.survey, self.encoder = table, survey, encoder
        self.target, self.spread = target, spread
        self.names: list[str] = encoder.get_feature_names_out().tolist()
        self.flaws = Flaws()  # from the last pass

    def of(self, chunk: pd.DataFrame, flaws: Flaws | None = None) -> Batch:
        values, odd = self.encoder._read(self.table.respelled(chunk))
        gaps = np.isnan(values)
        usable = ~gaps.all(axis=1)
        if flaws is not None:
            flaws.empty_rows.add(chunk.index[~usable])
            self._note_gaps(flaws, gaps, odd, chunk)
        X = self.encoder._scaled(values if usable.all() else values[usable])
        y = self.target.codes(chunk)[usable] if self.target else None
        return Batch(chunk, usable, Block(X, None, y))

    def batches(self, what: str) -> Iterator[Batch]:
        """One pass over the table. `what` names it on the progress bar."""
        self.flaws = Flaws()
        whole = len(self.survey.rows) == self.survey.n_rows
        chunks = [self.survey.rows] if whole else self.table.chunks()
        for chunk in track(chunks, what, True, self.survey.n_chunks):
            if len(chunk):
                yield self.of(chunk, self.flaws)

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

    def rows(self) -> Rows:
        """In memory if that is small, and otherwise read again whenever they are needed."""
        if self.spread or self.survey.n_rows * len(self.names) > IN_MEMORY_CELLS:
            return FileRows(self)
        X, y = np.empty((self.survey.n_rows, len(self.names))), np.empty(self.survey.n_rows, int)
        filled = 0
        for _, _, block in self.batches("Loading"):
            part = slice(filled, filled + len(block.X))
            X[part], y[part], filled = block.X, -1 if block.y is None else block.y, part.stop
        return ArrayRows(Block(X[:filled], None, y[:filled] if self.target else None), None)

    def _note_gaps(
        self, flaws: Flaws, gaps: np.ndarray, odd: dict[str, pd.Series], chunk: pd.DataFrame
    ) -> None:
        counts = gaps.sum(axis=0)
        for name, span in self.encoder._spans().items():
            # A category is one cell, however many features it becomes.
            count = counts[span.start] if name in self.encoder.categories_ else counts[span].sum()
            flaws.missing[name] += int(count)
        for name, found in odd.items():
            read = ~np.isnan(cells.numbers(found).values)
            own = chunk.get(found.name, found).loc[found.index]  # as the user spelled them
            for kind, which in [(flaws.bounds, read), (flaws.words, ~read)]:
                if which.any():
                    kind.setdefault(name, OddCells()).add(own[which])


class FileRows:
    """The `Rows` of a table that stays in its file."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._reservoir = ArrayRows(features.of(features.survey.rows).block)
        # Only a full pass shows how many rows have no feature at all.
        unusable = len(features.survey.rows) - self._reservoir.n_rows
        self.n_rows = features.survey.n_rows - unusable

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        return self._reservoir.sample(size, rng)

    def map(self, task: Callable[[Block], T]) -> Iterator[T]:
        features = self._features
        blocks = (part for batch in features.batches("Refining") for part in batch.block.chunks())
        yield from (features.spread or map)(task, blocks)
        self.n_rows = features.survey.n_rows - features.flaws.empty_rows.count
