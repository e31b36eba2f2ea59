"""Write result tables: the user's own cells, then protogrove's columns."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import cells


def write_csv(chunks: Iterable[pd.DataFrame], path: Path) -> bool:
    """UTF-8 with commas. No cell can run as a formula. Returns whether all of it is ASCII."""
    is_ascii = True
    comma, newline, nothing = (pa.scalar(mark, pa.large_string()) for mark in (",", "\n", ""))
    with path.open("wb") as file:
        for chunk in chunks:
            if not file.tell():
                header = cells.csv_fields(pa.array(list(chunk.columns), pa.large_string()))
                file.write(line := (",".join(header.to_pylist()) + "\n").encode())
                is_ascii = line.isascii()
            if len(chunk):
                fields = [cells.csv_fields(cells.as_text(column)) for _, column in chunk.items()]
                fields[-1] = pc.binary_join_element_wise(fields[-1], newline, nothing)
                lines = pc.binary_join_element_wise(*fields, comma)
                file.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
                is_ascii = is_ascii and not pc.string_is_ascii(lines).false_count
    return is_ascii


def write_parquet(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    import pyarrow.parquet

    with ExitStack() as stack:
        writer = None
        for chunk in chunks:
            table = pa.Table.from_pandas(chunk, preserve_index=False, nthreads=1)
            table = table.replace_schema_metadata()
            if writer is None:
                text = [
                    field.name for field in table.schema if not pa.types.is_floating(field.type)
                ]
                writer = pyarrow.parquet.ParquetWriter(path, table.schema, use_dictionary=text)
                stack.enter_context(writer)
            writer.write_table(table)
