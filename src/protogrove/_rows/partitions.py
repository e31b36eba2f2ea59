"""The `Rows` of a Dask collection. Only samples and sums leave the workers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from .labels import as_labels
from .sampling import Pick, needed, picks, shared_out
from .source import FLOATS, Block, joined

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
        shared = _whole(partial(_on_chunks, task))
        return self._results([dask.delayed(_apply)(shared, block) for block in self._blocks()])

    def sample(self, size: int, rng: np.random.Generator) -> Block:
        """Without labels, the very rows that would be drawn from an array of all the data."""
        if self._classes is None:
            ranks = shared_out(self._sizes, size, rng)
            return joined([*self._results(list(map(dask.delayed(_take), self._blocks(), ranks)))])
        counts = np.array([t.reindex(self._classes, fill_value=0) for t in self._tallies])
        chosen = picks(counts, self._sizes - counts.sum(axis=1), size, rng)
        tasks = list(map(dask.delayed(_candidates), self._blocks(), map(_whole, chosen)))
        block, drawn = joined([*self._results(tasks)])
        return block.take(needed(block.labels, drawn))

    def _blocks(self) -> list[Any]:
        return [dask.delayed(_as_block)(X, y, self._classes) for X, y in self._parts]

    def _results(self, tasks: list[Any]) -> Iterator[Any]:
        # Everything derives from the collection's own graph, so Dask can redo a lost worker's part.
        futures = self._client.compute(tasks)[::-1]
        while futures:
            yield futures.pop().result()


def _count(X: Any, y: Any) -> tuple[int, pd.Series | None]:
    if y is None:
        return len(X), None
    counts = pd.Series(as_labels(y, len(X))).value_counts(sort=False)
    return len(X), counts.set_axis(counts.index.astype(object))


def _as_block(X: Any, y: Any, classes: pd.Index | None) -> Block:
    codes = None if classes is None else classes.get_indexer(as_labels(y, len(X)).astype(object))
    return Block(check_array(X, dtype=FLOATS, input_name="data"), None, codes)


def _whole(value: Any) -> Any:
    """An argument that Dask passes on as it is, and does not search for tasks."""
    return dask.delayed(value, traverse=False)


def _take(block: Block, places: np.ndarray) -> Block:
    return block.take(places)


def _candidates(block: Block, pick: Pick) -> tuple[Block, np.ndarray]:
    places, drawn = pick.candidates(block.labels)
    return block.take(places), drawn


def _on_chunks(task: Callable[[Block], T], block: Block) -> T:
    return joined([task(chunk) for chunk in block.chunks()])


def _apply(function: Callable[[Block], T], block: Block) -> T:
    return function(block)
