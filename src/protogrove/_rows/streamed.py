"""The `Rows` of a table that stays in its file."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from .array import ArrayRows
from .source import Block

T = TypeVar("T")
# How a task is run on blocks: like `map`, here or on workers.
Spread = Callable[[Callable[[Block], Any], Iterable[Block]], Iterable[Any]]


class StreamedRows:
    def __init__(
        self, reservoir: Block, n_rows: int, blocks: Callable[[], Iterable[Block]], spread: Spread
    ) -> None:
        """`blocks` reads the table again. `n_rows` may be too high until it has."""
        self._reservoir, self._blocks, self._spread = ArrayRows(reservoir), blocks, spread
        self.n_rows = n_rows

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        return self._reservoir.sample(size, rng)

    def map(self, task: Callable[[Block], T]) -> Iterator[T]:
        yield from self._spread(task, self._counted_chunks())

    def _counted_chunks(self) -> Iterator[Block]:
        count = 0
        for block in self._blocks():
            count += len(block.X)
            yield from block.chunks()
        self.n_rows = count
