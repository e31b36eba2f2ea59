"""Columns of text as numbers and dates, for the forms of output whose cells have types."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import cells
from .table import Table

_CODE = r"^\s*(\+|-?0\d|-?\d{16,}\s*$)"  # As a number it would lose a sign, a zero or its end.
_MARKED = r"[<>≤≥$€£¥%]"  # These say more than the number does.
_DATE = r"^(19[1-9]|[2-9]\d\d)\d-\d\d-\d\d( \d\d:\d\d:\d\d)?$"  # A sheet knows no earlier ones.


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
                    seen.update(_census(column))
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


def _census(column: pd.Series) -> dict[str, int]:
    text, read = cells.as_text(column), cells.numbers(column)
    number = pd.notna(read.values)
    return {
        "filled": (number | read.odd).sum(),
        "numbers": number.sum(),
        "plain": (number & ~cells.matches(text, _MARKED)).sum(),
        "fractions": (number & cells.matches(text, r"[.eE]")).sum(),
        "codes": (number & cells.matches(text, _CODE) & ~cells.matches(text, r"\.")).sum(),
        "dates": len(_dates(text.filter(read.odd)).drop_null()),
        "times": cells.matches(text.filter(read.odd), ":").sum(),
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
