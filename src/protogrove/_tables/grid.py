"""Cells of text with no header yet: what text files and workbooks have in common."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from .table import Kind

HEAD_ROWS = 300


@dataclass(frozen=True)
class ReadOptions:
    """What the user has settled; None leaves it to be worked out."""

    sep: str | None = None
    decimal: str | None = None
    header: int | None = None  # the line of the header, from 1; 0 for none
    sheet: str | None = None
    encoding: str | None = None


class RowBlock(NamedTuple):
    """Consecutive rows, padded with empty cells to one width."""

    columns: list[Any]  # Arrow strings
    line: np.ndarray  # where each row starts in the file, from 1
    length: np.ndarray  # how many cells each row had

    @classmethod
    def of(cls, rows: list[list[str]], line: Any) -> "RowBlock":
        length = np.array([len(row) for row in rows], np.intp)
        width = length.max(initial=1)
        padded = (row + [""] * (width - len(row)) for row in rows)
        columns = [pa.array(column, pa.large_string()) for column in zip(*padded)]
        return cls(columns, np.asarray(line, np.intp), length)

    def take(self, keep: np.ndarray) -> "RowBlock":
        if keep.all():
            return self
        mask = pa.array(keep)
        return RowBlock(
            [cells.filter(mask) for cells in self.columns], self.line[keep], self.length[keep]
        )


class Grid(NamedTuple):
    head: dict[int, list[str]]  # the first rows that are not blank, by line
    row_blocks: Callable[[], Iterator[RowBlock]]
    form: str  # in words, for the summary
    sep: str = ""
    names: list[str] | None = None  # where the format declares them
    kinds: Sequence[Kind | None] = ()  # likewise
    encoding_notes: Sequence[tuple[str, str]] = ()


def block_rows(width: int) -> int:
    return int(np.clip(2**19 // max(width, 1), 16, 65_536))
