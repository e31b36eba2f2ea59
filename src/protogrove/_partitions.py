"""The `Rows` of a Dask collection. Only samples and sums leave the workers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from ._base import FLOATS
from ._classify.labels import as_labels
from ._rows import ROWS_A_CLASS, Block, joined, subset

T = TypeVar("T")


class Partitions:
    def __init__(self, X: list[Any], y: list[Any] | None, client: Any) -> None:
        """From the delayed partitions of the features and of the labels. Counts them."""
        if y is not None and len(y) != len(X):
            raise ValueError(f"data has {len(X)} partitions, but y has {len(y)}.")
        self._client, parts = client, list(zip(X, y or [None] * len(X)))
        counted = self._results([dask.delayed(_count)(*part) for part in parts])
        kept = [(part, *count) for part, count in zip(parts, counted) if count[0]]
        if not kept:
            raise ValueError("data has no rows.")
        self._parts, sizes, self._tallies = zip(*kept)
        self._sizes, self.n_rows = np.array(sizes), sum(sizes)
        self._classes: pd.Index | None = None

    def label_counts(self) -> pd.Series:
        """How often each value of y occurs."""
        return pd.concat(self._tallies).groupby(level=0, sort=False).sum()

    def set_classes(self, classes: np.ndarray) -> None:
        self._classes = pd.Index(classes, dtype=object)

    def map(self, task: Callable[[Block], T]) -> Iterator[T]:
        shared = dask.delayed(partial(_on_chunks, task), traverse=False)
        return self._results([dask.delayed(_apply)(shared, block) for block in self._blocks()])

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        """Without labels, the very rows that would be drawn from an array of all the data."""
        picks: list[tuple[np.ndarray, ...]]
        if self._classes is None:
            picks = [(ranks,) for ranks in _shared_out(self._sizes, size, rng)]
        else:
            counts = np.array([t.reindex(self._classes, fill_value=0) for t in self._tallies])
            labelled, blank = counts.sum(axis=1), self._sizes - counts.sum(axis=1)
            taken = int(min(labelled.sum(), max(size // 2, size - blank.sum())))
            owed = ROWS_A_CLASS - (counts.cumsum(axis=0) - counts)
            picks = list(
                zip(_shared_out(blank, size - taken, rng), _shared_out(labelled, taken, rng), owed)
            )
        tasks = [dask.delayed(_pick)(block, *pick) for block, pick in zip(self._blocks(), picks)]
        X, y = zip(*self._results(tasks))
        return Block(np.concatenate(X), None, None if self._classes is None else np.concatenate(y))

    def _blocks(self) -> list[Any]:
        return [dask.delayed(_as_block)(X, y, self._classes) for X, y in self._parts]

    def _results(self, tasks: list[Any]) -> Iterator[Any]:
        # Everything derives from the collection's own graph, so Dask can redo a lost worker's part.
        futures = self._client.compute(tasks)[::-1]
        while futures:
            yield futures.pop().result()


def _shared_out(sizes: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A random subset of all rows, as places within each partition."""
    ends = sizes.cumsum()
    places = subset(int(ends[-1]), size, rng)
    parts = np.split(places, np.searchsorted(places, ends[:-1]))
    return [part - start for part, start in zip(parts, ends - sizes)]


def _count(X: Any, y: Any) -> tuple[int, pd.Series | None]:
    if y is None:
        return len(X), None
    counts = pd.Series(as_labels(y, len(X))).value_counts(sort=False)
    return len(X), counts.set_axis(counts.index.astype(object))


def _as_block(X: Any, y: Any, classes: pd.Index | None) -> Block:
    codes = None if classes is None else classes.get_indexer(as_labels(y, len(X)).astype(object))
    return Block(check_array(X, dtype=FLOATS, input_name="data"), None, codes)


def _pick(
    block: Block, blank: np.ndarray, labelled: np.ndarray | None = None, owed: Any = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The rows of those ranks, and of each class the first that are still `owed` to the sample."""
    if block.y is None:
        return block.X[blank], None
    given, y = np.flatnonzero(block.y >= 0), block.y
    first = given[pd.Series(y[given]).groupby(y[given]).cumcount().to_numpy() < owed[y[given]]]
    rows = np.unique(np.concatenate([np.flatnonzero(y < 0)[blank], given[labelled], first]))
    return block.X[rows], y[rows]


def _on_chunks(task: Callable[[Block], T], block: Block) -> T:
    return joined([task(chunk) for chunk in block.chunks()])


def _apply(function: Callable[[Block], T], block: Block) -> T:
    return function(block)
