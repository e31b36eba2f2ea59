"""Where an estimator's rows come from.

Estimators ask two things of their data: a sample, and the results of a task on every chunk.
`ArrayRows` answers from memory, on threads. Files and Dask collections answer the same way.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, reduce
from operator import add
from typing import Any, NamedTuple, Protocol, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

# Chunks have a fixed size and are combined in order, so threads change no result.
_CHUNK_ROWS = 16_384
_CHUNK_CELLS = 2**19
ROWS_A_CLASS = 20


class Block(NamedTuple):
    """Some rows. `y` holds class numbers, with -1 for an unlabelled row."""

    X: np.ndarray
    weight: np.ndarray | None = None
    y: np.ndarray | None = None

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
        return [self.take(slice(start, start + size)) for start in range(0, len(self.X), size)]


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


class ArrayRows:
    def __init__(self, block: Block, n_jobs: int | None = 1) -> None:
        self.block = block
        self.n_rows = len(block.X)
        self.n_jobs = n_jobs

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        weight = self.block.weight
        if self.block.y is not None:
            usable = self.block if weight is None or weight.all() else self.block.take(weight > 0)
            few = len(usable.X) <= size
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


def joined(results: Sequence[Any]) -> Any:
    """Results of several chunks as one: rows are stacked, and sums are added."""
    first = results[0]
    if isinstance(first, tuple):
        parts = [joined(column) for column in zip(*results)]
        return Block(*parts) if isinstance(first, Block) else tuple(parts)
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


def subset(n_rows: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """The sorted places of `size` rows, or of all if there are no more."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, size, replace=False, shuffle=False))


def with_labels(y: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Like `subset`, but labelled rows get at least half of the places, and each class some."""
    labelled, blank = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    kept = labelled[subset(len(labelled), max(size // 2, size - len(blank)), rng)]
    others = blank[subset(len(blank), size - len(kept), rng)]
    scarce = np.bincount(y[kept], minlength=y.max(initial=-1) + 1) < ROWS_A_CLASS
    first = [np.flatnonzero(y == code)[:ROWS_A_CLASS] for code in np.flatnonzero(scarce)]
    return np.unique(np.concatenate([kept, others, *first]))


def draw(n_rows: int, weight: np.ndarray | None, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` places in random order. Each row comes as often as its weight says, give or take 1."""
    if weight is None:
        rounds, rest = divmod(size, n_rows)
        which = np.concatenate([np.tile(np.arange(n_rows), rounds), subset(n_rows, rest, rng)])
    else:
        edges = np.cumsum(weight)
        marks = (np.arange(size) + rng.uniform(1e-6, 1 - 1e-6)) * (edges[-1] / size)
        which = np.searchsorted(edges, marks).clip(max=n_rows - 1)
    rng.shuffle(which)
    return which


def in_threads(task: Callable[[Any], T], items: list[Any], n_jobs: int | None) -> Iterator[T]:
    threads = min(thread_count(n_jobs), len(items)) if len(items) > 1 else 1
    if threads == 1:
        yield from map(task, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(task, items)  # Closing it cancels what has not started.


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as in joblib, but None means every core that joblib and threadpoolctl allow."""
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1]
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)
    limits = [pool.num_threads for pool in _pools().select(user_api="openmp").lib_controllers]
    return min([_cores(), *limits])


def serial_blas() -> AbstractContextManager[Any]:
    """BLAS on one thread: it then sums in one order, and leaves the cores to the chunks."""
    return _pools().limit(limits=1, user_api="blas")


_pools = cache(ThreadpoolController)
_cores = cache(joblib.cpu_count)
