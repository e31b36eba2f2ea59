"""What every kind of input table offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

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
    schema: pa.Schema | None = None  # of Parquet input

    def __init__(self) -> None:
        self.declared: dict[str, Kind] = {}
        # From the last full reading, by reason:
        self.left_out: dict[str, Tally] = {}
        self.short_rows = Tally()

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
