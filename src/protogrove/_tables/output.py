"""Write result tables: the user's own cells, then protogrove's columns."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._rows.threads import behind
from . import cells
from .fields import csv_fields, packed


def write_csv(chunks: Iterable[pd.DataFrame], path: Path) -> bool:
    """UTF-8 with commas. No cell can run as a formula. Returns whether all of it is ASCII."""
    is_ascii = True
    with path.open("wb") as file:

        def write(chunk: pd.DataFrame) -> bool:
            text = (b"" if file.tell() else _header(chunk)) + _lines(chunk)
            file.write(text)
            return text.isascii()

        for is_plain in behind(write, chunks):
            is_ascii &= is_plain
    return is_ascii


def _header(chunk: pd.DataFrame) -> bytes:
    titles = csv_fields(pa.array(list(chunk.columns), pa.large_string()))
    return (",".join(titles.to_pylist()) + "\n").encode()


def _lines(chunk: pd.DataFrame) -> bytes:
    comma, newline, nothing = (pa.scalar(mark, pa.large_string()) for mark in (",", "\n", ""))
    fields = [csv_fields(cells.as_text(column)) for _, column in chunk.items()]
    fields[-1] = pc.binary_join_element_wise(fields[-1], newline, nothing)
    return packed(pc.binary_join_element_wise(*fields, comma))[0]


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
