"""Formats whose columns have names and types: Parquet, Feather, Stata and NumPy arrays."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from . import limits
from .cells import TEXT
from .grid import block_rows
from .names import listed
from .table import Table

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,8}")

Keys = dict[str, str | None]  # of Hive partitions, from folders such as `site=east`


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
        size = block_rows(len(self.names))
        for start in range(0, len(self._array()), size):
            part = self._array()[start : start + size]  # A fresh map keeps no pages resident.
            native = part.astype(part.dtype.newbyteorder("="))
            yield pd.DataFrame(native, range(start + 1, start + len(part) + 1), self.names)


class ParquetTable(Table):
    """One Parquet file, or all those in a folder, in the order of their names."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._parts = parts_of(path)
        schema = joint_schema(self._parts)
        self.schema, self.names = schema.remove_metadata(), schema.names
        self.form = "Parquet" if len(self._parts) == 1 else f"{len(self._parts):,} Parquet files"
        # Parquet gives back a category of numbers as numbers, but pandas notes what it was.
        noted = (schema.pandas_metadata or {}).get("columns", [])
        categories = {note["name"] for note in noted if note["pandas_type"] == "categorical"}
        for field in schema:
            if pa.types.is_dictionary(field.type) or field.name in categories:
                self.declared[field.name] = "category"

    def chunks(self) -> Iterator[pd.DataFrame]:
        assert self.schema is not None
        done = 0
        for path, keys in self._parts.items():
            with pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
                size = block_rows(_values_a_row(file.metadata))
                for batch in file.iter_batches(size, use_threads=False):
                    columns = [_column(batch, keys, field) for field in self.schema]
                    table = pa.table(columns, self.names)
                    yield _chunk(table, done)
                    done += len(batch)
        if not done:
            raise ValueError("The table has no rows.")


class FeatherTable(Table):
    form = "Feather"

    def __init__(self, path: Path) -> None:
        import pyarrow.dataset

        super().__init__()
        self._file = pyarrow.dataset.dataset(path, format="feather")
        self.schema, self.names = self._file.schema.remove_metadata(), self._file.schema.names
        limits.check_columns(len(self.names))
        categories = (field for field in self._file.schema if pa.types.is_dictionary(field.type))
        self.declared = {field.name: "category" for field in categories}

    def chunks(self) -> Iterator[pd.DataFrame]:
        done = 0
        for batch in self._file.to_batches(
            batch_size=block_rows(len(self.names)), use_threads=False
        ):
            yield _chunk(pa.table(batch.columns, self.names), done)
            done += len(batch)


class StataTable(Table):
    """Held in memory whole. A value that has a label is read as that label."""

    form = "Stata"

    def __init__(self, path: Path) -> None:
        super().__init__()
        try:
            frame = pd.read_stata(path, order_categoricals=False)
        except (struct.error, IndexError) as error:
            raise ValueError(f"The Stata file is cut short or damaged ({error}).") from error
        limits.check_columns(frame.shape[1])
        labelled = dict.fromkeys(frame.select_dtypes("category"), TEXT)
        self._frame = frame.astype(labelled).set_axis(pd.RangeIndex(1, len(frame) + 1))
        self.names = list(frame.columns)

    def chunks(self) -> Iterator[pd.DataFrame]:
        size = block_rows(len(self.names))
        return (self._frame.iloc[at : at + size] for at in range(0, len(self._frame), size))


def _chunk(table: pa.Table, done: int) -> pd.DataFrame:
    chunk = table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
    return chunk.set_axis(pd.RangeIndex(done + 1, done + len(table) + 1))


def _column(batch: pa.RecordBatch, keys: dict[str, str | None], field: pa.Field) -> pa.Array:
    if batch.schema.get_field_index(field.name) < 0:
        return pa.repeat(pa.scalar(keys[field.name], pa.string()).cast(field.type), len(batch))
    column = batch[field.name]
    empty = column.null_count == len(column)
    return pa.nulls(len(column), field.type) if empty else column.cast(field.type)


def _values_a_row(metadata: Any) -> int:
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    rows = max(metadata.num_rows, 1)
    if sum(group.total_byte_size for group in groups) > limits.PARQUET_ROW_BYTES * rows:
        raise ValueError(
            f"A row unpacks to more than {limits.PARQUET_ROW_BYTES >> 20} MB, the limit."
        )
    count = sum(g.column(i).num_values for g in groups for i in range(g.num_columns)) // rows
    limits.check_columns(count)
    return count


def parts_of(path: Path) -> dict[Path, Keys]:
    """The files in the order of their names. As in pyarrow, `_` and `.` hide a file or a folder."""
    if not path.is_dir():
        return {path: {}}
    found = {}
    for file in sorted(path.rglob("*.parquet"), key=_natural):
        steps = file.relative_to(path).parts
        if file.is_file() and not any(step[0] in "._" for step in steps):
            pairs = (map(unquote, step.split("=", 1)) for step in steps[:-1] if "=" in step)
            found[file] = {key: None if value == _NULL_KEY else value for key, value in pairs}
    if not found:
        raise ValueError("The folder holds no .parquet file.")
    return found


def joint_schema(parts: dict[Path, Keys]) -> pa.Schema:
    """Each column with a type that holds its cells in every file. It has the first's metadata."""
    schemas = {file: pyarrow.parquet.read_schema(file) for file in parts}
    first = next(iter(schemas.values()))
    keys = [key for key in {k: 0 for own in parts.values() for k in own} if key not in first.names]
    limits.check_columns(len(first) + len(keys))
    for file, schema in schemas.items():
        if len(set(schema.names)) < len(schema.names):
            raise ValueError("Two columns of the Parquet file have the same name.")
        if differing := {*first.names, *keys} ^ {*schema.names, *parts[file]}:
            raise ValueError(f"{file} differs from the first file in {listed(sorted(differing))}.")
    fields = [(name, _joint_type(name, schemas)) for name in first.names]
    for key in keys:
        # Only where nothing is lost: the zero of `zip=01234` is part of the value.
        whole = all(_WHOLE.fullmatch(own.get(key) or "0") for own in parts.values())
        fields.append((key, pa.int32() if whole else pa.string()))
    return pa.schema(fields, first.metadata)


def _joint_type(name: str, schemas: dict[Path, pa.Schema]) -> pa.DataType:
    types = {file: own.field(name).type for file, own in schemas.items() if name in own.names}
    if len(set(types.values())) > 1:
        # Writers give a column that holds nothing any type.
        types = {file: kind for file, kind in types.items() if _holds_any(file, name)} or types
    kinds = list(dict.fromkeys(types.values()))
    if len(kinds) > 1 and not all(map(pa.types.is_dictionary, kinds)):
        kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]
    try:
        each = [pa.schema({name: kind}) for kind in kinds]
        return pa.unify_schemas(each, promote_options="permissive").field(name).type
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        where = {kind: file.name for file, kind in reversed(types.items())}
        clash = listed(f"{kind} in {file}" for kind, file in reversed(where.items()))
        raise ValueError(f"Column {name!r} has types that do not go together: {clash}.") from error


def _holds_any(file: Path, name: str) -> bool:
    with pyarrow.parquet.ParquetFile(file) as opened:
        batches = opened.iter_batches(columns=[name], use_threads=False)
        return any(batch[name].null_count < len(batch) for batch in batches)


def _natural(path: Path) -> list[str]:
    """A sort key by which part.2 comes before part.10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
