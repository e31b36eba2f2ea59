"""What every kind of input table offers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa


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
    nominal: tuple[str, ...] = ()
    schema: pa.Schema | None = None  # of Parquet input

    def __init__(self) -> None:
        # From the last full reading, by reason:
        self.left_out: dict[str, Tally] = {}
        self.short_rows = Tally()

    def chunks(self) -> Iterator[pd.DataFrame]:
        raise NotImplementedError

    def respelled(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The chunk with its numbers spelled as `TableEncoder` reads them."""
        return chunk
