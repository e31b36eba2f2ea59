"""Columns of embeddings: telling them, and keeping them in files beside a table that people open.

A cell such as `vectors.v1.0123456789ab.npy#17` stands for row 17 of that array, counted from 0.
The file is named for its contents, so that any file of that name is the right one.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.files import replacing
from . import cells
from .grid import block_rows
from .table import Table, TableView

_ELEMENT = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan)"
_SPELLED = re.compile(rf"\[\s*{_ELEMENT}(?:,\s*{_ELEMENT})+\s*\]")

_REFERENCE = re.compile(r"(vectors\.v1\.[0-9a-f]{12}\.npy)#(\d{1,15})")


def vector_width(column: pd.Series) -> int:
    """The length of the vectors in a column of embeddings; 0 for any other column."""
    if pd.api.types.is_numeric_dtype(column):
        return 0
    first = column.array[0] if len(column) else None
    if not (first if isinstance(first, str) else pd.api.types.is_list_like(first)):
        first = next((cell for cell in column.dropna() if not isinstance(cell, str) or cell), None)
    if isinstance(first, str):
        return _spelled_width(first, column)
    if not isinstance(first, list | tuple | np.ndarray):
        return 0
    if all(isinstance(value, float | np.floating) for value in first):
        return len(first)
    # Whole numbers in lists of any length are codes, such as the tokens of a text.
    numeric = all(isinstance(value, float | int | np.number) for value in first)
    return len(first) if numeric and column.dropna().map(len).nunique() == 1 else 0


def _spelled_width(first: str, column: pd.Series) -> int:
    """Whole numbers in brackets are more often codes, and lists of any length are not vectors."""
    if not _SPELLED.fullmatch(first) or "." not in first:
        return 0
    text = cells.as_text(column)
    commas = pc.unique(pc.count_substring(text.filter(~cells.is_missing(text)), ","))
    return first.count(",") + 1 if len(commas) == 1 else 0


def save_vectors(blocks: Iterator[np.ndarray], shape: tuple[int, int], folder: Path) -> str:
    """Returns the name of the new file."""
    draft, contents = folder / "vectors.npy", hashlib.sha256(str(shape).encode())
    with replacing(draft) as part, part.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks:
            contents.update(data := block.astype("<f8").tobytes())
            file.write(data)
    return draft.replace(folder / f"vectors.v1.{contents.hexdigest()[:12]}.npy").name


def references(name: str, indices: np.ndarray) -> list[str]:
    return [f"{name}#{position}" for position in indices]


def with_vectors(table: Table, path: Path) -> Table:
    """The table at `path`, with the vectors in the place of any references to them."""
    return cast(Table, _WithVectors(table, path))


class _WithVectors(TableView):
    def __init__(self, table: Table, path: Path) -> None:
        super().__init__(table)
        self._folder = path.absolute().parent
        self._array = cache(self._open)

    def chunks(self) -> Iterator[pd.DataFrame]:
        for chunk in self.source.chunks():
            found = {
                name: match[1]
                for name, cell in (chunk.iloc[0].items() if len(chunk) else ())
                if isinstance(cell, str) and (match := _REFERENCE.fullmatch(cell))
            }
            if not found:
                yield chunk
                continue
            size = block_rows(sum(self._array(file).shape[1] for file in found.values()))
            for start in range(0, len(chunk), size):
                part = chunk.iloc[start : start + size].copy()
                for name in found:
                    part[name] = self._vectors(part[name])
                yield part

    def _vectors(self, column: pd.Series) -> Any:
        vectors = []
        for position, cell in zip(column.index, cells.as_text(column).to_pylist()):
            match = _REFERENCE.fullmatch(cell)
            if cell and not (match and int(match[2]) < len(self._array(match[1]))):
                raise ValueError(
                    f"{self.source.place.capitalize()} {position:,}, column {column.name!r}: "
                    f"{cell[:40]!r} names no vector. Leave that column as protogrove wrote it."
                )
            vector = self._array(match[1])[int(match[2])] if match else None
            vectors.append(None if vector is None or np.isnan(vector).all() else vector)
        return pd.arrays.ArrowExtensionArray(pa.array(vectors, pa.list_(pa.float64())))

    def _open(self, name: str) -> np.ndarray:
        """People save a filled-in table beside its folder as often as in it."""
        for folder in (self._folder, Path.cwd(), self._folder.parent):
            for pattern in (name, f"*/{name}"):
                if path := next(folder.glob(pattern), None):
                    return np.load(path, mmap_mode="r")
        raise ValueError(
            f"The table's vectors are in {name}, which `suggest` wrote beside it. Copy that file "
            "into the table's folder."
        )
