"""The first pass over a table: count its rows and keep a uniform sample of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .target import Target
from .vectors import vector_width

SAMPLE_CELLS = 2**22
_SAMPLE_BYTES = 2**27  # which binds only where cells hold long text
_FEWEST_ROWS = 500
_DRAW = np.dtype([("key", float), ("labelled", bool), ("early", bool)])


class TableSample(NamedTuple):
    n_rows: int
    n_chunks: int
    rows: pd.DataFrame  # the user's own cells; the index gives their order in the file
    draws: np.ndarray  # one for each of those rows
    fair: np.ndarray  # which were drawn at random; the others are kept for their labels

    @property
    def fair_rows(self) -> pd.DataFrame:
        return self.rows if self.fair.all() else self.rows[self.fair]

    def thinned(self, n_features: int) -> "TableSample":
        """A smaller sample, if categories or text make many features of few cells."""
        size = max(2 * SAMPLE_CELLS // n_features, _FEWEST_ROWS)
        if np.count_nonzero(self.fair) <= size:
            return self
        reservoir = _Reservoir(size)
        reservoir.add(self.rows, self.draws)
        return TableSample(self.n_rows, self.n_chunks, *reservoir.contents())


def sample_table(
    chunks: Iterable[pd.DataFrame], rng: np.random.Generator, target: Target | None = None
) -> TableSample:
    """Reservoir sampling by random keys, so that the order of the file does not matter."""
    reservoir, n_rows, n_chunks = None, 0, 0
    for chunk in chunks:
        n_chunks += 1
        if chunk.empty:
            continue
        reservoir = reservoir or _Reservoir(_capacity(chunk))
        none = np.zeros(len(chunk), bool)
        labelled, early = target.count(chunk) if target else (none, none)
        key = rng.random(len(chunk))
        reservoir.add(chunk, np.rec.fromarrays([key, labelled, early], dtype=_DRAW))
        n_rows += len(chunk)
    if reservoir is None:
        raise ValueError("The table has no rows.")
    return TableSample(n_rows, n_chunks, *reservoir.contents())


class _Reservoir:
    """The `size` rows of lowest key, as many labelled ones, and the first rows of every class."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._parts: list[tuple[pd.DataFrame, np.ndarray]] = []
        self._threshold = self._labelled_threshold = 1.0
        self._fresh = 0

    def add(self, chunk: pd.DataFrame, draws: np.ndarray) -> None:
        self._parts.append(self._kept(chunk, draws))
        self._fresh += len(self._parts[-1][1])
        if self._fresh > self._size // 2:
            self._lower_thresholds()

    def contents(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        self._lower_thresholds()
        ((rows, draws),) = self._parts
        return rows, draws, draws["key"] < self._threshold

    def _kept(self, rows: pd.DataFrame, draws: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        threshold = np.where(draws["labelled"], self._labelled_threshold, self._threshold)
        keep = (draws["key"] < threshold) | draws["early"]
        return (rows, draws) if keep.all() else (rows[keep], draws[keep])

    def _lower_thresholds(self) -> None:
        frames, parts = zip(*self._parts)
        draws = np.concatenate(parts)
        self._threshold = self._lowered(self._threshold, draws["key"])
        self._labelled_threshold = self._lowered(
            self._labelled_threshold, draws["key"][draws["labelled"]]
        )
        self._parts, self._fresh = [self._kept(pd.concat(frames), draws)], 0

    def _lowered(self, threshold: float, keys: np.ndarray) -> float:
        if len(keys) <= self._size:
            return threshold
        return min(threshold, float(np.partition(keys, self._size)[self._size]))


def _capacity(chunk: pd.DataFrame) -> int:
    width = sum(vector_width(column) or 1 for _, column in chunk.head(20).items())
    row_bytes = int(chunk.memory_usage().sum()) // len(chunk) + 1
    return max(min(SAMPLE_CELLS // width, _SAMPLE_BYTES // row_bytes), _FEWEST_ROWS)
