"""Columns of vectors, stowed in files beside a table that people have to open.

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

from .._core.files import replacing
from . import cells
from .formats.grid import piece_rows
from .table import Table

_REFERENCE = re.compile(r"(vectors\.v1\.[0-9a-f]{12}\.npy)#(\d{1,15})")


def stow(blocks: Iterator[np.ndarray], shape: tuple[int, int], folder: Path) -> str:
    """Returns the name of the new file."""
    draft, contents = folder / "vectors.npy", hashlib.sha256(str(shape).encode())
    with replacing(draft) as part, part.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for block in blocks:
            contents.update(data := block.astype("<f8").tobytes())
            file.write(data)
    return draft.replace(folder / f"vectors.v1.{contents.hexdigest()[:12]}.npy").name


def references(name: str, places: np.ndarray) -> list[str]:
    return [f"{name}#{place}" for place in places]


def with_vectors(table: Table, path: Path) -> Table:
    """The table at `path`, with the vectors in the place of any references to them."""
    return cast(Table, _Fetching(table, path))


class _Fetching:
    def __init__(self, table: Table, path: Path) -> None:
        self._table, self._folder = table, path.absolute().parent
        self._array = cache(self._open)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._table, name)

    def chunks(self) -> Iterator[pd.DataFrame]:
        for chunk in self._table.chunks():
            found = {
                name: match[1]
                for name, cell in (chunk.iloc[0].items() if len(chunk) else ())
                if isinstance(cell, str) and (match := _REFERENCE.fullmatch(cell))
            }
            if not found:
                yield chunk
                continue
            size = piece_rows(sum(self._array(file).shape[1] for file in found.values()))
            for start in range(0, len(chunk), size):
                part = chunk.iloc[start : start + size].copy()
                for name in found:
                    part[name] = self._vectors(part[name])
                yield part

    def _vectors(self, column: pd.Series) -> Any:
        vectors = []
        for place, cell in zip(column.index, cells.as_text(column).to_pylist()):
            match = _REFERENCE.fullmatch(cell)
            if cell and not (match and int(match[2]) < len(self._array(match[1]))):
                raise ValueError(
                    f"{self._table.place.capitalize()} {place:,}, column {column.name!r}: "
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
