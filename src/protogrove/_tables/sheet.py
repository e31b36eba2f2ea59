"""Write a table as a workbook: typed cells, a frozen header, and text that stays text."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from .._core.errors import Option, OptionError
from . import cells, limits

_ROWS, _COLUMNS, _CHARACTERS = 1_048_575, 16_384, 32_767  # of a sheet below its header, and a cell
_LIST_CHARACTERS = 255  # of a drop-down list that is spelled out
_EXACT = 10**15  # A sheet rounds whole numbers from here on.
_INSTEAD = "Use ", Option("format", "csv"), " or ", Option("format", "parquet"), "."


class Form(NamedTuple):
    """A column that people fill in, and what its drop-down list offers."""

    column: str
    choices: Sequence[Any]
    hidden: Sequence[str] = ()  # columns that would sway them


def check_size(n_rows: int, n_columns: int) -> None:
    """Past these, a spreadsheet could not open the workbook, or protogrove not read it back."""
    for count, most, what in [
        (n_rows, _ROWS, "rows"),
        (n_columns, _COLUMNS, "columns"),
        ((n_rows + 1) * n_columns, limits.WORKBOOK_CELLS, "cells"),
    ]:
        if count > most:
            raise OptionError(
                f"The result would have {count:,} {what}, and a sheet holds {most:,}. ", *_INSTEAD
            )


def write_xlsx(chunks: Iterable[pd.DataFrame], path: Path, form: Form | None = None) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same result, the same bytes.
        sheet, done = book.add_worksheet(path.stem), 0
        write = _cell_writer(book, sheet)
        for chunk in chunks:
            if not done:
                names, done = list(chunk.columns), 1
                _lay_out(book, sheet, names, form)
            check_size(done - 1 + len(chunk), len(names))
            for row in zip(*(_values(column) for _, column in chunk.items())):
                for place, value in enumerate(row):
                    if value is not None and value != "":
                        write(done, place, value)
                done += 1
        sheet.autofilter(0, 0, done - 1, len(names) - 1)
        if form and len(form.choices):
            _offer(book, sheet, names.index(form.column), done - 1, form.choices)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # such as a full disk


def _lay_out(book: Any, sheet: Any, names: list[str], form: Form | None) -> None:
    bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    sheet.freeze_panes(1, 0)
    for place, name in enumerate(names):
        # As text, a typed 007 or 1/2 stays what it is.
        style = text if form and name == form.column else None
        width = min(max(len(name) + 4, 18 if style else 11), 40)
        sheet.set_column(place, place, width, style, {"hidden": bool(form and name in form.hidden)})
        _write_text(sheet, 0, place, name, bold)


def _offer(book: Any, sheet: Any, place: int, last: int, choices: Sequence[Any]) -> None:
    words = list(map(str, choices))
    source: str | list[str] = words
    if len(",".join(words)) > _LIST_CHARACTERS or set("".join(words)) & set(',"=\n'):
        hidden = book.add_worksheet("classes")
        hidden.hide()
        for row, word in enumerate(words):
            _write_text(hidden, row, 0, word)
        source = f"=classes!$A$1:$A${len(words)}"
    # With no error message, it takes a new class too.
    rule = {"validate": "list", "source": source, "show_error": False}
    sheet.data_validation(1, place, last, place, rule)


def _values(column: pd.Series) -> list[Any]:
    if cells.holds_objects(column):
        return cells.as_text(column).to_pylist()
    return column.tolist() if column.dtype == object else pa.array(column).to_pylist()


def _cell_writer(book: Any, sheet: Any) -> Callable[[int, int, Any], None]:
    day = book.add_format({"num_format": "yyyy-mm-dd"})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    widened: set[int] = set()

    def write(row: int, place: int, value: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, place, value)
        elif isinstance(value, float) and isfinite(value):
            sheet.write_number(row, place, value)
        elif isinstance(value, int | Decimal) and -_EXACT < value < _EXACT:
            sheet.write_number(row, place, float(value))
        elif isinstance(value, datetime) and value.year > 1900 and not value.tzinfo:
            if place not in widened:  # Otherwise it shows as ####.
                widened.add(place)
                sheet.set_column(place, place, 20)
            sheet.write_datetime(row, place, value, moment)
        elif type(value) is date and value.year > 1900:
            sheet.write_datetime(row, place, value, day)
        else:
            _write_text(sheet, row, place, str(value))

    return write


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    length = len(text.encode("utf-16-le", "surrogatepass")) // 2  # A sheet counts an emoji twice.
    if length > _CHARACTERS:
        raise OptionError(
            f"A cell in column {place + 1:,} has {length:,} characters, and a sheet holds "
            f"{_CHARACTERS:,}. ",
            *_INSTEAD,
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
