"""The `Rows` of an array in memory."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from .sampling import draw, subset, with_labels
from .source import Block
from .threads import in_threads

T = TypeVar("T")


class ArrayRows:
    def __init__(self, block: Block, n_jobs: int | None = 1) -> None:
        self.block = block
        self.n_rows = block.n_rows
        self.n_jobs = n_jobs

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        weight = self.block.weight
        if self.block.y is not None:
            usable = self.block if weight is None or weight.all() else self.block.take(weight > 0)
            few = usable.n_rows <= size
            return usable if few else usable.take(with_labels(usable.labels, size, rng))
        if weight is None:
            which = subset(self.n_rows, size, rng)
        else:
            # Whole weights count as repeats. Others say nothing about how many rows there are.
            rows = weight.sum() if (weight % 1 == 0).all() else np.count_nonzero(weight)
            which = draw(self.n_rows, weight, int(min(size, rows)), rng)
        return self.block.take(which)._replace(weight=None)

    def map(self, task: Callable[[Block], T]) -> Iterator[T]:
        return in_threads(task, self.block.chunks(), self.n_jobs)
