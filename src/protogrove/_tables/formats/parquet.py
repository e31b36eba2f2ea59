"""A Parquet file, or a folder of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from .. import limits
from ..names import listed
from ..table import Table
from .grid import piece_rows


class ParquetTable(Table):
    """One Parquet file, or all those in a folder, in the order of their names."""

    def __init__(self, path: Path) -> None:
        import pyarrow.dataset

        super().__init__()
        found = sorted(path.rglob("*.parquet"), key=_natural) if path.is_dir() else [path]
        found = [file for file in found if file == path or file.name[0] not in "._"]
        if not found:
            raise ValueError("The folder holds no .parquet file.")
        self._files = pyarrow.dataset.dataset(
            list(map(str, found)), partitioning="hive", partition_base_dir=str(path)
        )
        self.schema = self._files.schema.remove_metadata()
        self.names = self.schema.names
        self.form = "Parquet" if len(found) == 1 else f"{len(found):,} Parquet files"
        limits.check_columns(len(self.names))
        if len(set(self.names)) < len(self.names):
            raise ValueError("Two columns of the Parquet file have the same name.")

    def chunks(self) -> Iterator[pd.DataFrame]:
        import pyarrow.dataset
        import pyarrow.parquet

        assert self.schema is not None
        done = 0
        for part in self._files.get_fragments():
            file = pyarrow.parquet.ParquetFile(part.path, buffer_size=2**20, pre_buffer=False)
            keys = pyarrow.dataset.get_partition_keys(part.partition_expression)
            if differing := set(self.names) ^ {*file.schema_arrow.names, *keys}:
                raise ValueError(f"{part.path} differs from the first file in {listed(differing)}.")
            for batch in file.iter_batches(
                piece_rows(_values_a_row(file.metadata)), use_threads=False
            ):
                columns = [
                    pa.repeat(keys[name], len(batch)) if name in keys else batch[name]
                    for name in self.names
                ]
                chunk = pa.table(columns, self.names).cast(self.schema)
                index = pd.RangeIndex(done + 1, done + len(batch) + 1)
                yield chunk.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False).set_axis(index)
                done += len(batch)
        if not done:
            raise ValueError("The table has no rows.")


def _natural(path: Path) -> list[str]:
    """A sort key by which part.2 comes before part.10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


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
