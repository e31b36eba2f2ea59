"""A result's table as a file, or as a DataFrame."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from .._core.errors import Option, OptionError
from .._core.progress import track
from .._tables.output import CellTypes, write_csv, write_parquet
from .._tables.sheet import Form, check_size, write_xlsx
from .._tables.table import Table
from .formats import FORMATS, LABELS

_ADDED_COLUMNS = 3  # about; the writer counts them again


def table_name(stem: str, format: str | None, table: Table) -> str:
    if format not in (*FORMATS, None):
        raise OptionError(Option("format"), f" is one of {', '.join(FORMATS)}, not {format!r}.")
    return f"{stem}.{format or ('parquet' if table.schema and stem == LABELS else 'csv')}"


def check_fits_sheet(table: Table) -> None:
    """Lets a caller refuse a table that is too large for a workbook before any long work."""
    n_rows = sum(map(len, track(table.chunks(), "Counting rows")))
    check_size(n_rows, len(table.names) + _ADDED_COLUMNS)


class TableWriter:
    """Takes chunks of an input table, with further columns."""

    def __init__(
        self, table: Table, read: Callable[[], Iterable[pd.DataFrame]], target: str | None
    ) -> None:
        """`read` gives the input again, to settle the types of its columns."""
        self._table, self._read, self._target = table, read, target
        self.may_open_garbled = False  # whether a spreadsheet is likely to misread the CSV

    def write(self, chunks: Iterable[pd.DataFrame], path: Path, form: Form | None = None) -> None:
        if path.suffix == ".csv":
            is_ascii = write_csv(chunks, path)
            foreign = any(word in self._table.form for word in ("workbook", "semicolons"))
            self.may_open_garbled = foreign or not is_ascii
            return
        types = self._types  # before the chunks start another pass
        if path.suffix == ".xlsx":
            write_xlsx((types.typed(chunk, mixed=True) for chunk in chunks), path, form)
        else:
            write_parquet((types.typed(chunk, mixed=False) for chunk in chunks), path)

    def frame(self, chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
        types = self._types
        return self._table.as_input(pd.concat(types.typed(chunk, mixed=False) for chunk in chunks))

    @cached_property
    def _types(self) -> CellTypes:
        types = CellTypes(self._table)
        if not self._table.is_typed:
            for _ in types.watch(track(self._read(), "Checking types"), but=self._target):
                pass
        return types
