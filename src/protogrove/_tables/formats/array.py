"""A NumPy array in a .npy file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .. import limits
from ..table import Table
from .grid import piece_rows


class ArrayTable(Table):
    form = "a NumPy array"

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        array = self._array()
        if array.ndim != 2 or array.dtype.kind not in "fiub" or not array.size:
            raise ValueError(
                f"The array has shape {array.shape} and type {array.dtype}; a table is rows by "
                "columns of numbers."
            )
        limits.check_columns(array.shape[1])
        self.names = [f"column_{number + 1}" for number in range(array.shape[1])]

    def _array(self) -> np.ndarray:
        array = np.load(self._path, mmap_mode="r", allow_pickle=False)
        return array[:, None] if array.ndim == 1 else array

    def chunks(self) -> Iterator[pd.DataFrame]:
        size = piece_rows(len(self.names))
        for start in range(0, len(self._array()), size):
            part = self._array()[start : start + size]  # A fresh map keeps no pages resident.
            native = part.astype(part.dtype.newbyteorder("="))
            yield pd.DataFrame(native, range(start + 1, start + len(part) + 1), self.names)
