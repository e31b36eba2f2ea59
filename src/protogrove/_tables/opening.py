"""Open a file as the kind of table that it is."""

from pathlib import Path

from .delimited import text_grid
from .grid import ReadOptions
from .grid_table import GridTable
from .table import Table
from .typed import ArrayTable, ParquetTable


def open_table(path: Path, options: ReadOptions) -> Table:
    """The file's first bytes say what it is, whatever it is called."""
    if path.is_dir():
        return ParquetTable(path)
    with path.open("rb") as file:
        magic = file.read(6)
    if not magic:
        raise ValueError("The file is empty.")
    if magic.startswith(b"PAR1\x15"):
        return ParquetTable(path)
    if magic == b"\x93NUMPY":
        return ArrayTable(path)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("This is an old .xls or an encrypted workbook. Save it as .xlsx or CSV.")
    if magic.startswith(b"PK\x03\x04"):
        from .workbook import workbook_grid

        return GridTable(workbook_grid(path, options.sheet), options)
    return GridTable(text_grid(path, options, magic.startswith(b"\x1f\x8b")), options)
