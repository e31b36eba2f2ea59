"""A Parquet file, or a folder of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from .. import limits
from ..table import Table
from .grid import piece_rows


class ParquetTable(Table):
    """One Parquet file, or all those in a folder, in the order of their names."""

    def __init__(self, path: Path) -> None:
        from .parquet_folder import joint_schema, parts_of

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
        import pyarrow.parquet

        assert self.schema is not None
        done = 0
        for path, keys in self._parts.items():
            with pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
                size = piece_rows(_values_a_row(file.metadata))
                for batch in file.iter_batches(size, use_threads=False):
                    columns = [_column(batch, keys, field) for field in self.schema]
                    table = pa.table(columns, self.names)
                    chunk = table.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
                    yield chunk.set_axis(pd.RangeIndex(done + 1, done + len(batch) + 1))
                    done += len(batch)
        if not done:
            raise ValueError("The table has no rows.")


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
