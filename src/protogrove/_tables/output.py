"""Write result tables: the user's own cells, then protogrove's columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._rows.threads import map_in_background
from . import cells
from .cells import NUMBER, matches, plain_numbers
from .table import Table

_FORMULA = r"(?s)^'*(?:[=@\t\r]|[-+].*[^-])"
_MAY_START_FORMULA = np.isin(np.arange(256), list(b"'=@+-\t\r"))

_CODE = r"^\s*(\+|-?0\d|-?\d{16,}\s*$)"  # As a number it would lose a sign, a zero or its end.
_MARKED = r"[<>≤≥$€£¥%]"  # These say more than the number does.
_DATE = r"^(19[1-9]|[2-9]\d\d)\d-\d\d-\d\d( \d\d:\d\d:\d\d)?$"  # A sheet knows no earlier ones.


def _runs_as_formula(text: Any) -> np.ndarray:
    return matches(text, _FORMULA) & ~matches(text, NUMBER)


def packed(text: Any) -> tuple[bytes, np.ndarray]:
    """The bytes of all cells, end to end, and the first byte of each cell that has any."""
    if not len(text):
        return b"", np.empty(0, np.uint8)
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    starts = edges[:-1][edges[:-1] < edges[1:]]
    return data[edges[0] : edges[-1]].to_pybytes(), np.frombuffer(data, np.uint8)[starts]


def csv_fields(text: Any) -> Any:
    """Cells as CSV fields: formulas behind an apostrophe, and quotes where they are needed."""
    data, firsts = packed(text)
    if _MAY_START_FORMULA[firsts].any() and plain_numbers(text) is None:
        guarded = pc.utf8_replace_slice(text, 0, 0, "'")
        text = pc.if_else(_runs_as_formula(text), guarded, text)
    # A spreadsheet may split at semicolons or tabs, so those are quoted too.
    if not any(mark in data for mark in b'",;\t\r\n'):
        return text
    quoted = pc.replace_substring_regex(
        pc.replace_substring(text, '"', '""'), "(?s)^(.+)$", r'"\1"'
    )
    return pc.if_else(matches(text, '[",;\t\r\n]'), quoted, text)


def unguarded(text: Any) -> Any:
    """Take off the apostrophes that `csv_fields` put before formulas."""
    guarded = pc.starts_with(text, "'")
    if not guarded.true_count:
        return text
    rest = pc.utf8_slice_codeunits(text, 1)
    return pc.if_else(pc.and_(guarded, _runs_as_formula(rest)), rest, text)


def write_csv(chunks: Iterable[pd.DataFrame], path: Path) -> bool:
    """UTF-8 with commas. No cell can run as a formula. Returns whether all of it is ASCII."""
    is_ascii = True
    with path.open("wb") as file:

        def write(chunk: pd.DataFrame) -> bool:
            text = (b"" if file.tell() else _header(chunk)) + _lines(chunk)
            file.write(text)
            return text.isascii()

        for is_plain in map_in_background(write, chunks):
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


class CellTypes:
    """Shown every chunk by `watch`, it gives each column one type for the whole table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._seen: dict[str, Counter[str]] = {}

    def watch(self, chunks: Iterable[pd.DataFrame], but: str | None) -> Iterator[pd.DataFrame]:
        """`but` is the column of labels, in which 1.1 and 1.10 differ."""
        for chunk in chunks:
            for name, column in self._table.respelled(chunk).items():
                if isinstance(chunk[name].dtype, pd.StringDtype):
                    seen = self._seen.setdefault(name, Counter())
                    seen.update(_cell_counts(column))
                    if name == but:
                        seen["codes"] += seen["fractions"] + seen["filled"] - seen["plain"]
            yield chunk

    def typed(self, chunk: pd.DataFrame, mixed: bool) -> pd.DataFrame:
        """With `mixed`, a word among numbers stays a word. Without, its column stays text."""
        own = [name for name in chunk if name in self._seen]
        if not own:
            return chunk
        respelled, columns = self._table.respelled(chunk[own]), dict(chunk.items())
        for name in own:
            if (values := _typed(respelled[name], self._seen[name], mixed)) is not None:
                columns[name] = values
        return pd.DataFrame(columns)


def _cell_counts(column: pd.Series) -> dict[str, int]:
    text, read = cells.as_text(column), cells.numbers(column)
    number = pd.notna(read.values)
    return {
        "filled": (number | read.invalid).sum(),
        "numbers": number.sum(),
        "plain": (number & ~cells.matches(text, _MARKED)).sum(),
        "fractions": (number & cells.matches(text, r"[.eE]")).sum(),
        "codes": (number & cells.matches(text, _CODE) & ~cells.matches(text, r"\.")).sum(),
        "dates": len(_dates(text.filter(read.invalid)).drop_null()),
        "times": cells.matches(text.filter(read.invalid), ":").sum(),
    }


def _typed(column: pd.Series, seen: Counter[str], mixed: bool) -> pd.Series | None:
    text = cells.as_text(column)
    if 0 < seen["dates"] == seen["filled"]:
        values = _dates(text) if seen["times"] else _dates(text).cast(pa.date32())
    elif seen["codes"] or not seen["numbers"] or 2 * seen["numbers"] < seen["filled"]:
        return None
    elif mixed or seen["plain"] == seen["filled"]:
        numbers = pa.array(cells.numbers(column).values, from_pandas=True)
        numbers = pc.if_else(cells.matches(text, _MARKED), None, numbers)
        values = numbers if seen["fractions"] else numbers.cast(pa.int64(), safe=False)
    else:
        return column  # still text, but with the decimal point that a typed file is read by
    if mixed:
        both = zip(values.to_pylist(), text.to_pylist())
        return pd.Series(
            [cell if value is None else value for value, cell in both], column.index, object
        )
    return pd.Series(pd.arrays.ArrowExtensionArray(values), column.index)


def _dates(text: Any) -> Any:
    spelled = pc.if_else(cells.matches(text, _DATE), text, None).to_pandas()
    return pa.array(pd.to_datetime(spelled, format="ISO8601", errors="coerce")).cast(
        pa.timestamp("s")
    )
