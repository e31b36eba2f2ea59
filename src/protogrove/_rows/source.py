"""Where an estimator's rows come from.

Estimators ask two things of their data: a sample, and the results of a task on every chunk.
`ArrayRows` answers from memory, `StreamedRows` from a file, and `partitions` from Dask.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import add
from typing import IO, Any, NamedTuple, Protocol, TypeVar

import numpy as np
from scipy import sparse

from .sampling import draw, subset, with_labels
from .threads import in_threads

T = TypeVar("T")
FLOATS = [np.float64, np.float32]

# Chunks have a fixed size and are combined in order, so threads change no result.
_CHUNK_ROWS = 16_384
_CHUNK_CELLS = 2**19
_DENSIFIED_CELLS = 2**22  # the most that a chunk of sparse rows stands for


class Block(NamedTuple):
    """Some rows. `y` holds class numbers, with -1 for an unlabelled row.

    `X` is an array. For an estimator whose tags allow sparse input, it may be a `csr_array`.
    """

    X: Any
    weight: np.ndarray | None = None
    y: np.ndarray | None = None

    @property
    def n_rows(self) -> int:
        return self.X.shape[0]

    @property
    def labels(self) -> np.ndarray:
        """`y`, where there must be one."""
        assert self.y is not None
        return self.y

    def take(self, which: np.ndarray | slice) -> "Block":
        X, weight, y = self
        return Block(
            X[which], None if weight is None else weight[which], None if y is None else y[which]
        )

    def chunks(self) -> list["Block"]:
        size = int(np.clip(_CHUNK_CELLS // self.X.shape[1], 256, _CHUNK_ROWS))
        if sparse.issparse(self.X):
            size = min(size, max(_DENSIFIED_CELLS // self.X.shape[1], 1))
        return [self.take(slice(start, start + size)) for start in range(0, self.n_rows, size)]


# How a task is run on blocks: like `map`, here or on workers.
BlockMap = Callable[[Callable[[Block], Any], Iterable[Block]], Iterable[Any]]


class Rows(Protocol):
    n_rows: int

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        """About `size` rows that stand for all.

        Without `y`, no weights are left to apply. With it, rows keep their weights, and labelled
        rows come first in the choice.
        """

    def map(self, task: Callable[[Block], T]) -> Iterable[T]:
        """The task's result for each chunk, in the order of the rows.

        Where results travel, those of neighboring chunks may come `joined` into one.
        """


def check_magnitude(X: Any) -> None:
    """Sums of squares must stay finite. Those of float32 do, as they are taken in float64."""
    values = X.data if sparse.issparse(X) else X
    if X.dtype == np.float64 and values.size and (most := max(values.max(), -values.min())) > 1e150:
        raise ValueError(
            f"X holds a number of about {most:.0e}, which cannot be squared in floating point. "
            "Rescale the columns."
        )


def joined(results: Sequence[Any]) -> Any:
    """Results of several chunks as one: rows are stacked, and sums are added."""
    first = results[0]
    if first is None:
        return None
    if isinstance(first, tuple):
        parts = [joined(column) for column in zip(*results)]
        return Block(*parts) if isinstance(first, Block) else tuple(parts)
    if sparse.issparse(first):
        return sparse.vstack(results, format="csr")
    return np.concatenate(results) if isinstance(first, np.ndarray) else reduce(add, results)


def total(rows: Rows, task: Callable[[Block], T]) -> T:
    """The sum of a task's results over all chunks."""
    return reduce(add, rows.map(task))


def gather(rows: Rows, task: Callable[[Block], np.ndarray]) -> np.ndarray:
    """A task's result for each row, as one array."""
    whole, filled = np.empty(0), 0
    for part in rows.map(task):
        if not filled:
            whole = np.empty((rows.n_rows, *part.shape[1:]), part.dtype)
        whole[filled : filled + len(part)] = part
        filled += len(part)
    return whole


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


class StreamedRows:
    def __init__(
        self,
        reservoir: Block,
        n_rows: int,
        blocks: Callable[[], Iterable[Block]],
        block_map: BlockMap,
    ) -> None:
        """`blocks` reads the table again. `n_rows` may be too high until it has."""
        self._reservoir, self._blocks, self._block_map = ArrayRows(reservoir), blocks, block_map
        self.n_rows = n_rows

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        return self._reservoir.sample(size, rng)

    def map(self, task: Callable[[Block], T]) -> Iterator[T]:
        yield from self._block_map(task, self._counted_chunks())

    def _counted_chunks(self) -> Iterator[Block]:
        count = 0
        for block in self._blocks():
            count += len(block.X)
            yield from block.chunks()
        self.n_rows = count


class Spill:
    """The blocks of `read`, which have no labels or weights: from `file` after the first pass.

    Reading numbers back is quicker than parsing them.
    """

    def __init__(self, read: Callable[[], Iterable[Block]], file: IO[bytes]) -> None:
        self._read, self._file = read, file
        self._count: int | None = None

    def blocks(self) -> Iterator[Block]:
        self._file.seek(0)
        if self._count is not None:
            yield from (Block(np.load(self._file)) for _ in range(self._count))
            return
        count = 0
        for block in self._read():
            np.save(self._file, block.X)
            count += 1
            yield block
        self._count = count
