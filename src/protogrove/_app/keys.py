"""A row's key, which it keeps when rows are sorted, added or removed, and columns moved or added.

Stores hold these keys, so a change to them is a change of the store's format.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b

import numpy as np
import pandas as pd

from .._columns.codec import ParseOptions
from .._columns.numeric import Vector
from .._core.progress import track
from .._tables import cells, names
from .._tables.table import Table
from .._tables.vectors import vector_width

_EXACT = 1e15  # Whole numbers from here on are codes, which a float would round.


def keys_of(table: Table, columns: Sequence[str]) -> pd.Series:
    """By the rows' index: a hash of the cells in `columns`, plus the number of earlier copies."""
    found = [names.lookup(name, table.names) for name in columns]
    if absent := [repr(name) for name, match in zip(columns, found) if match is None]:
        raise ValueError(
            f"The table has lost columns by which your labels know their rows: "
            f"{names.listed(absent)}. The labels are safe. Put the columns back to go on, or "
            "start afresh with another --out or another name for the file."
        )
    chunks = (
        table.respelled(chunk)[found] for chunk in track(table.chunks(), "Telling rows apart")
    )
    hashes = pd.concat(pd.Series(_hashes(chunk), chunk.index, np.int64) for chunk in chunks)
    return hashes + hashes.groupby(hashes.to_numpy()).cumcount()


def _hashes(chunk: pd.DataFrame) -> list[int]:
    numbers, words = zip(*(_contents(column) for _, column in chunk.items()))
    values = np.column_stack(numbers) + 0.0  # -0 is 0.
    values = np.where(np.isnan(values), np.inf, values).astype("<f8")
    digests = (
        blake2b(row.tobytes() + "\0".join(texts).encode(), digest_size=8).digest()
        for row, texts in zip(values, zip(*words))
    )
    return [int.from_bytes(digest) >> 2 for digest in digests]


def _contents(column: pd.Series) -> tuple[np.ndarray, Iterator[str]]:
    """Numbers count by value, since a spreadsheet saves 1.50 as 1.5. Other cells count as text."""
    if length := vector_width(column):
        with suppress(ValueError):  # Lists of several lengths count as text.
            values = Vector(name="", length=length).read(column, ParseOptions()).values
            return values, iter([""] * len(column))
    read = cells.numbers(column)
    is_number = (np.abs(read.values) < _EXACT) & ~read.invalid
    words = np.full(len(column), "", object)
    words[~is_number] = cells.as_text(column[~is_number]).to_pylist()
    return np.where(is_number, read.values, np.nan), (" ".join(word.split()) for word in words)
