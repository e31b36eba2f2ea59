"""The `Rows` of a Dask collection. Only samples and sums leave the workers."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from .labels import as_labels, is_reordered
from .sampling import Pick, needed, picks, split_subset
from .source import FLOATS, Block, check_magnitude, joined

T = TypeVar("T")
Pair = tuple[Any, Any]  # a partition's features and labels


class Partitions:
    def __init__(self, parts: list[Any], client: Any) -> None:
        """From delayed pairs of features and labels, which may be None. Counts them."""
        self._client = client
        counted = list(self._results(list(map(dask.delayed(_count), parts))))
        kept = [(part, *count) for part, count in zip(parts, counted) if count[0]]
        if not kept:
            raise ValueError("data has no rows.")
        self._parts, sizes, self._tallies, reordered = zip(*kept)
        if any(reordered):
            warnings.warn(
                "The index of y is that of data in another order, but rows are paired by position. "
                "Make y a column of data, and pass its name.",
                stacklevel=3,
            )
        self._sizes, self.n_rows = np.array(sizes), sum(sizes)
        self._classes: pd.Index | None = None

    def raw_sample(self, size: int, rng: np.random.Generator) -> Any:
        """Rows drawn by lot, as the collection has them."""
        ranks = split_subset(self._sizes, size, rng)
        parts = list(self._results(list(map(dask.delayed(_take_raw), self._parts, ranks))))
        return pd.concat(parts) if isinstance(parts[0], pd.DataFrame) else np.concatenate(parts)

    def transform(self, step: Callable[[Any], Any]) -> None:
        """From now on, the features of each partition go through the step."""
        shared = _whole(step)
        self._parts = tuple(dask.delayed(_transformed)(shared, part) for part in self._parts)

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
            ranks = split_subset(self._sizes, size, rng)
            return joined([*self._results(list(map(dask.delayed(_take), self._blocks(), ranks)))])
        counts = np.array([t.reindex(self._classes, fill_value=0) for t in self._tallies])
        chosen = picks(counts, self._sizes - counts.sum(axis=1), size, rng)
        tasks = list(map(dask.delayed(_candidates), self._blocks(), map(_whole, chosen)))
        block, drawn = joined([*self._results(tasks)])
        return block.take(needed(block.labels, drawn))

    def _blocks(self) -> list[Any]:
        return [dask.delayed(_as_block)(part, self._classes) for part in self._parts]

    def _results(self, tasks: list[Any]) -> Iterator[Any]:
        # Everything derives from the collection's own graph, so Dask can redo a lost worker's part.
        futures = self._client.compute(tasks)[::-1]
        while futures:
            yield futures.pop().result()


def _count(part: Pair) -> tuple[int, pd.Series | None, bool]:
    X, y = part
    if y is None:
        return len(X), None, False
    counts = pd.Series(as_labels(y, len(X))).value_counts(sort=False)
    return len(X), counts.set_axis(counts.index.astype(object)), is_reordered(X, y)


def _transformed(step: Callable[[Any], Any], part: Pair) -> Pair:
    return step(part[0]), part[1]


def _as_block(part: Pair, classes: pd.Index | None) -> Block:
    X, y = part
    codes = None if classes is None else classes.get_indexer(as_labels(y, len(X)).astype(object))
    X = check_array(X, dtype=FLOATS, input_name="data")
    check_magnitude(X)
    return Block(X, None, codes)


def _whole(value: Any) -> Any:
    """An argument that Dask passes on as it is, and does not search for tasks."""
    return dask.delayed(value, traverse=False)


def _within(places: np.ndarray, count: int) -> np.ndarray:
    """A random step may leave a partition fewer rows in this pass than when they were counted."""
    return places[places < count]


def _take_raw(part: Pair, places: np.ndarray) -> Any:
    return part[0].take(_within(places, len(part[0])), axis=0)


def _take(block: Block, places: np.ndarray) -> Block:
    return block.take(_within(places, block.n_rows))


def _candidates(block: Block, pick: Pick) -> tuple[Block, np.ndarray]:
    labelled = int(np.count_nonzero(block.labels >= 0))
    ranks = _within(pick.labelled, labelled), _within(pick.blank, block.n_rows - labelled)
    places, drawn = Pick(*ranks, pick.before).candidates(block.labels)
    return block.take(places), drawn


def _on_chunks(task: Callable[[Block], T], block: Block) -> T:
    return joined([task(chunk) for chunk in block.chunks()])


def _apply(function: Callable[[Block], T], block: Block) -> T:
    return function(block)
