"""Open a file as the kind of table that it is."""

import re
import zipfile
from pathlib import Path

from .delimited import arff_grid, is_arff, text_grid
from .grid import Grid, ReadOptions
from .grid_table import GridTable
from .json_records import is_json, json_grid
from .table import Table
from .text_file import TextFile
from .typed import ArrayTable, FeatherTable, ParquetTable, StataTable

_TYPED = {
    rb"PAR1\x15": ParquetTable,
    rb"\x93NUMPY": ArrayTable,
    rb"ARROW1\0\0": FeatherTable,
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01": StataTable,
}
_NO_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "a picture",
    rb"RIFF....WEBP|....ftyp(hei|avif)|BM....\0\0\0\0": "a picture",
    rb"\xd0\xcf\x11\xe0": "an old .xls, an old Word file or an encrypted workbook",
    rb"\{\\rtf": "a document in rich text",
    rb"SQLite format 3": "an SQLite database",
    rb"\$FL[23]@": "an SPSS file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05][\x95c}\](]": "a Python pickle",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar": "an archive of a kind that is not read",
}
_ZIPPED_NO_TABLES = {"word/document.xml": "a Word file", "ppt/presentation.xml": "a presentation"}
_MARKUP = re.compile(
    r"\s*(<\?xml|<!doctype html|<(html|head|meta|style|table)[\s>]|MIME-Version:)", re.IGNORECASE
)


def open_table(path: Path, options: ReadOptions) -> Table:
    """The file's first bytes say what it is, whatever it is called."""
    if path.is_dir():
        return ParquetTable(path)
    with path.open("rb") as file:
        magic = file.read(512)
    if not magic:
        raise ValueError("The file is empty.")
    for pattern, kind in _TYPED.items():
        if re.match(pattern, magic):
            return kind(path)
    for pattern, what in _NO_TABLES.items():
        if re.match(pattern, magic, re.DOTALL):
            raise _no_table(what)
    if magic.startswith(b"PK\x03\x04") and _is_workbook(path):
        from .workbook import workbook_grid

        return GridTable(workbook_grid(path, options.sheet), options)
    return GridTable(_text(TextFile(path, options.encoding), options), options)


def _is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.namelist()
    except zipfile.BadZipFile as error:
        raise ValueError(
            f"The zip archive or workbook is cut short or damaged ({error})."
        ) from None
    for part, what in _ZIPPED_NO_TABLES.items():
        if part in parts:
            raise _no_table(what)
    return any(part.startswith("xl/") or part == "content.xml" for part in parts)


def _text(file: TextFile, options: ReadOptions) -> Grid:
    start = file.start()
    if _MARKUP.match(start):
        raise _no_table("HTML or XML, whatever its name says")
    if is_arff(start):
        grid = arff_grid(file)
    elif options.sep is None and is_json(start):
        grid = json_grid(file)
    else:
        grid = text_grid(file, options)
    if file.encoding.startswith("utf-8"):
        return grid
    return grid._replace(form=f"{grid.form}, {file.encoding}", encoding_notes=file.encoding_notes)


def _no_table(what: str) -> ValueError:
    return ValueError(f"The file is {what}. Save its table as CSV or .xlsx.")
