"""A sheet of a workbook as a grid of cells."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from . import limits
from .cells import is_number
from .grid import HEAD_ROWS, Grid, RowBlock, block_rows
from .names import find


def workbook_grid(path: Path, sheet: str | None) -> Grid:
    """The named sheet, or else the only visible one that holds a table."""
    try:
        _check_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [find(sheet, book.sheet_names, "sheet")] if sheet else shown or book.sheet_names
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"The file is a zip archive but no readable workbook ({error})."
        ) from error
    heads = {name: _head(rows) for name, rows in sheets.items()}
    tables = _tables(heads)
    if len(tables) > 1:
        listed = ", ".join(map(repr, tables))
        raise ValueError(f"Several sheets hold tables: {listed}. Choose one with --sheet.")
    name = tables[0] if tables else max(heads, key=lambda name: len(heads[name]))
    rows = sheets[name]
    if (
        not heads[name]
        and not sheet
        and (hidden := [n for n in book.sheet_names if n not in shown])
    ):
        raise ValueError(f"Only hidden sheets may hold a table. Give --sheet {hidden[0]!r}.")

    def row_blocks() -> Iterator[RowBlock]:
        size = block_rows(len(rows[0]))
        for start in range(0, len(rows), size):
            part = [list(map(_as_text, row)) for row in rows[start : start + size]]
            yield RowBlock.of(part, range(start + 1, start + len(part) + 1))

    return Grid(heads[name], row_blocks, f"sheet {name!r} of a workbook")


def _tables(heads: dict[str, dict[int, list[str]]]) -> list[str]:
    """The sheets of numbers. One of words may be a legend, unless it is far longer than they."""
    counts = {name: sum(any(map(is_number, row)) for row in heads[name].values()) for name in heads}
    numeric = [name for name in heads if counts[name] > 2]
    if numeric:
        longest = max(len(heads[name]) for name in numeric)
        return [name for name in heads if name in numeric or len(heads[name]) > 5 * longest]
    longest = max(map(len, heads.values()))
    return [name for name in heads if 5 * len(heads[name]) >= longest and len(heads[name]) > 2]


def _head(rows: list[list[Any]]) -> dict[int, list[str]]:
    filled = ((line, row) for line, row in enumerate(rows, 1) if any(cell != "" for cell in row))
    return {line: list(map(_as_text, row)) for line, row in islice(filled, HEAD_ROWS)}


def _as_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far cell can ask for terabytes."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise ValueError(
                f"The workbook unpacks to more than {limits.WORKBOOK_BYTES >> 20:,} MB, the limit. "
                "Save the sheet as CSV."
            )
        for part in archive.namelist():
            if "worksheets/" not in part:
                continue
            rows = columns = 0
            with archive.open(part) as xml:
                while text := xml.read(2**22) + xml.readline(64):
                    for letters in set(re.findall(rb' r="([A-Z]{1,3})\d', text)):
                        position = sum((c - 64) * 26**i for i, c in enumerate(reversed(letters)))
                        columns = max(columns, position)
                    rows = max(rows, *map(int, re.findall(rb'row r="(\d+)', text)), 0)
            if rows * columns > limits.WORKBOOK_CELLS:
                raise ValueError(
                    f"A sheet reaches to row {rows:,} and column {columns:,}; the limit is "
                    f"{limits.WORKBOOK_CELLS:,} cells. Clear the stray cells, or save it as CSV."
                )
