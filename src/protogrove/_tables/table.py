"""What every kind of input table offers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import TEXT

# What a file may declare a column to be, besides numbers. "aside" is anything but a feature.
Kind = Literal["category", "text", "date", "aside"]


@dataclass
class Tally:
    """How many times something was met, and where first."""

    count: int = 0
    first: tuple[int, ...] = ()

    def add(self, places: np.ndarray | pd.Index) -> None:
        self.count += len(places)
        self.first = (*self.first, *map(int, places[:3]))[:3]


class Table:
    """Chunks hold the user's own cells. Their index says where each row stands in the file."""

    form: str  # in words
    names: list[str]
    place = "row"  # what the index counts
    schema: pa.Schema | None = None  # of Parquet or Feather input
    title = ""
    encoding_notes: Sequence[tuple[str, str]] = ()  # each with a hint, if it was guessed
    path: Path | None = None

    def __init__(self) -> None:
        self.declared: dict[str, Kind] = {}
        # From the last full reading, by reason:
        self.left_out: dict[str, Tally] = {}
        self.short_rows = Tally()

    @property
    def is_typed(self) -> bool:
        """Whether its columns come with types, and not as text."""
        return self.schema is not None

    def set_path(self, path: Path) -> None:
        self.path, self.title, self._stamp = path, path.absolute().name, file_stamp(path)

    def check_unchanged(self) -> None:
        if self.path and file_stamp(self.path) != self._stamp:
            raise ValueError(f"{self.path} has changed since it was read. Run this again.")

    @property
    def nominal(self) -> tuple[str, ...]:
        return tuple(name for name, kind in self.declared.items() if kind == "category")

    def row_numbers(self, index: pd.Index) -> np.ndarray:
        """Of rows that have been read, from 1. As in pandas, records that are left out count."""
        return index.to_numpy()

    def chunks(self) -> Iterator[pd.DataFrame]:
        raise NotImplementedError

    def respelled(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The chunk with its numbers spelled as `TableEncoder` reads them."""
        return chunk

    def name_of(self, column: Any) -> str:
        """Of a column that a caller names in its own way."""
        return str(column)

    def as_input(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with further columns, indexed and typed as pandas would have read the input."""
        columns = {name: with_numpy_types(column) for name, column in rows.items()}
        return pd.DataFrame(columns).set_axis(pd.Index(self.row_numbers(rows.index) - 1))

    def for_file(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with all that a file must hold of them."""
        return rows


class TableView:
    """Stands for another table, whose `chunks` a subclass changes."""

    def __init__(self, table: Table) -> None:
        self.source = table

    def __getattr__(self, name: str) -> Any:
        return getattr(self.source, name)


def file_stamp(path: Path) -> tuple[int, int] | None:
    """It changes when the file does."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def with_numpy_types(column: pd.Series) -> pd.Series:
    """The types that pandas users expect. Whole numbers with gaps become `Int64`."""
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column
    kind = column.dtype.pyarrow_dtype
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return column.astype(TEXT)
    if column.hasnans and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        return column.convert_dtypes(dtype_backend="numpy_nullable")
    return pa.array(column.array).to_pandas().set_axis(column.index)


def stem_of(path: Path) -> str:
    """For the name of a folder of results."""
    return Path(re.sub(r"(?i)\.(gz|bz2|xz|zip|zst)$", "", path.absolute().name)).stem
