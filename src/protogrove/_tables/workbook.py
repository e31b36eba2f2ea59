"""A sheet of a workbook as a grid of cells."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from .._core.errors import Option, OptionError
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
    except (CalamineError, zipfile.BadZipFile, expat.ExpatError) as error:
        raise ValueError(
            f"The file is a zip archive but no readable workbook ({error})."
        ) from error
    heads = {name: _head(rows) for name, rows in sheets.items()}
    tables = _tables(heads)
    if len(tables) > 1:
        listed = ", ".join(map(repr, tables))
        raise OptionError(
            f"Several sheets hold tables: {listed}. Choose one with ", Option("sheet"), "."
        )
    name = tables[0] if tables else max(heads, key=lambda name: len(heads[name]))
    rows = sheets[name]
    if (
        not heads[name]
        and not sheet
        and (hidden := [n for n in book.sheet_names if n not in shown])
    ):
        raise OptionError(
            "Only hidden sheets may hold a table. Give ", Option("sheet", hidden[0]), "."
        )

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
            if "worksheets/" not in part and part != "content.xml":
                continue
            with archive.open(part) as xml:
                rows, columns = _ods_extent(xml) if part == "content.xml" else _xlsx_extent(xml)
            if rows * columns > limits.WORKBOOK_CELLS:
                raise ValueError(
                    f"A sheet reaches to row {rows:,} and column {columns:,}; the limit is "
                    f"{limits.WORKBOOK_CELLS:,} cells. Clear the stray cells, or save it as CSV."
                )


def _xlsx_extent(xml: IO[bytes]) -> tuple[int, int]:
    """The last row and column that hold anything. A cell with only a format is empty."""
    rows = columns = 0
    while text := xml.read(2**22) + xml.readline(256):
        filled = re.findall(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>(?!</)', text)
        for letters in {letters for letters, _ in filled}:
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters))))
        rows = max([rows, *(int(row) for _, row in filled)])
    return rows, columns


def _ods_extent(xml: IO[bytes]) -> tuple[int, int]:
    """The same, where a row or a cell says how often it repeats."""
    row = column = rows = columns = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns
        if tag == "table:table":
            row = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
        if tag == "text:p" or "office:value-type" in attributes:
            rows, columns = max(rows, row), max(columns, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(xml)
    return rows, columns
