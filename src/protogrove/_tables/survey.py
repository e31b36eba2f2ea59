"""The first pass over a table: count its rows and keep a fair sample of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .target import Target
from .vectors import vector_width

SAMPLE_CELLS = 2**22
_SAMPLE_BYTES = 2**27  # which binds only where cells hold long text
_FEWEST_ROWS = 500
_TICKET = np.dtype([("lot", float), ("labelled", bool), ("early", bool)])


class Survey(NamedTuple):
    n_rows: int
    n_chunks: int
    rows: pd.DataFrame  # the user's own cells, in the order of the file
    tickets: np.ndarray  # one for each of those rows
    fair: np.ndarray  # which were drawn by lot alone; the others are kept for their labels

    @property
    def fair_rows(self) -> pd.DataFrame:
        return self.rows if self.fair.all() else self.rows[self.fair]

    def thinned(self, n_features: int) -> "Survey":
        """A smaller sample, if categories or text make many features of few cells."""
        size = max(2 * SAMPLE_CELLS // n_features, _FEWEST_ROWS)
        if np.count_nonzero(self.fair) <= size:
            return self
        reservoir = _Reservoir(size)
        reservoir.add(self.rows, self.tickets)
        return Survey(self.n_rows, self.n_chunks, *reservoir.contents())


def survey(
    chunks: Iterable[pd.DataFrame], rng: np.random.Generator, target: Target | None = None
) -> Survey:
    """Every row draws a lot, and the lowest lots are kept, so the file's order does not matter."""
    reservoir, n_rows, n_chunks = None, 0, 0
    for chunk in chunks:
        n_chunks += 1
        if chunk.empty:
            continue
        reservoir = reservoir or _Reservoir(_capacity(chunk))
        none = np.zeros(len(chunk), bool)
        labelled, early = target.count(chunk) if target else (none, none)
        lot = rng.random(len(chunk))
        reservoir.add(chunk, np.rec.fromarrays([lot, labelled, early], dtype=_TICKET))
        n_rows += len(chunk)
    if reservoir is None:
        raise ValueError("The table has no rows.")
    return Survey(n_rows, n_chunks, *reservoir.contents())


class _Reservoir:
    """The `size` rows of lowest lot, as many labelled ones, and the first rows of every class."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._parts: list[tuple[pd.DataFrame, np.ndarray]] = []
        self._bar = self._labelled_bar = 1.0
        self._fresh = 0

    def add(self, chunk: pd.DataFrame, tickets: np.ndarray) -> None:
        self._parts.append(self._kept(chunk, tickets))
        self._fresh += len(self._parts[-1][1])
        if self._fresh > self._size // 2:
            self._lower_bars()

    def contents(self) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        self._lower_bars()
        ((rows, tickets),) = self._parts
        return rows, tickets, tickets["lot"] < self._bar

    def _kept(self, rows: pd.DataFrame, tickets: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        bar = np.where(tickets["labelled"], self._labelled_bar, self._bar)
        keep = (tickets["lot"] < bar) | tickets["early"]
        return (rows, tickets) if keep.all() else (rows[keep], tickets[keep])

    def _lower_bars(self) -> None:
        frames, parts = zip(*self._parts)
        tickets = np.concatenate(parts)
        self._bar = self._lowered(self._bar, tickets["lot"])
        self._labelled_bar = self._lowered(self._labelled_bar, tickets["lot"][tickets["labelled"]])
        self._parts, self._fresh = [self._kept(pd.concat(frames), tickets)], 0

    def _lowered(self, bar: float, lots: np.ndarray) -> float:
        if len(lots) <= self._size:
            return bar
        return min(bar, float(np.partition(lots, self._size)[self._size]))


def _capacity(chunk: pd.DataFrame) -> int:
    width = sum(vector_width(column) or 1 for _, column in chunk.head(20).items())
    row_bytes = int(chunk.memory_usage().sum()) // len(chunk) + 1
    return max(min(SAMPLE_CELLS // width, _SAMPLE_BYTES // row_bytes), _FEWEST_ROWS)
