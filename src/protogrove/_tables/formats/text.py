"""Delimited text, plain or gzipped, as a grid of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .. import limits
from .arff import arff_grid, is_arff
from .grid import HEAD_ROWS, Grid, Piece, ReadOptions, piece_rows
from .separator import NAMES, SPACES, WHOLE_LINES, find_separator, records
from .text_file import TextFile


class Dialect(NamedTuple):
    sep: str
    spaced: bool = False  # whether to drop spaces after a separator, which would hide a quote

    def reader(self, lines: Iterable[str]) -> Any:
        if self.sep == SPACES:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        skip = self.sep == SPACES or self.spaced
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=skip)


def text_grid(path: Path, options: ReadOptions, gzipped: bool) -> Grid:
    file = TextFile(path, options.encoding, gzipped)
    start = next(file.blocks(), "")
    if start[:100].count("\0") > 5:
        raise ValueError("The file is not text. If it is UTF-16, give --encoding utf-16-le.")
    if is_arff(start):
        return arff_grid(file)
    first = records(start)
    sep = options.sep or find_separator(first, options.decimal)
    dialect = Dialect(sep, any(re.search(re.escape(sep) + ' +"[0x]"', line) for line in first))
    form = "text in one column" if sep == WHOLE_LINES else f"text with {NAMES.get(sep, repr(sep))}"
    form += "" if file.encoding.startswith("utf-8") else f", {file.encoding}"
    return Grid(_head(io.StringIO(start), dialect), lambda: _pieces(file, dialect), form, sep)


def _head(lines: Iterable[str], dialect: Dialect) -> dict[int, list[str]]:
    head: dict[int, list[str]] = {}
    for line, row in _records(dialect.reader(lines), 0):
        if any(cell.strip() for cell in row):
            head[line] = row
        if len(head) >= min(HEAD_ROWS, max(60_000 // max(len(row), 1), 30)):
            break
    return head


def _records(reader: Any, before: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    line = before + 1
    try:
        for row in reader:
            limits.check_columns(len(row))
            yield line, row
            line = before + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line:,} opens a quote that is not closed properly.") from error


def _pieces(file: TextFile, dialect: Dialect) -> Iterator[Piece]:
    blocks, done = file.blocks(), 0
    for block in blocks:
        piece = _regular_piece(block, dialect, done)
        if piece:
            done += len(piece.line)
            yield piece
            continue
        lines = list(io.StringIO(block))
        yield from _ragged_pieces(lines, blocks, dialect, done)
        done += len(lines)


def _regular_piece(block: str, dialect: Dialect, before: int) -> Piece | None:
    """The quick way, for a block in which every line is one row of one length."""
    if dialect.sep == SPACES or dialect.spaced or not dialect.sep.isascii():
        return None
    width = len(next(dialect.reader([block[: block.find("\n") + 1]]), []))
    limits.check_columns(width)
    if not width or ('"' in block and block.count('"') % 2):
        return None
    names, data = [str(column) for column in range(width)], block.encode()
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(data),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pa.csv.ParseOptions(delimiter=dialect.sep),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    breaks = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))  # faster than `count`
    if len(table) != breaks + (not block.endswith("\n")):
        return None
    columns = [column.chunk(0) for column in table.combine_chunks().columns]
    return Piece(columns, before + 1 + np.arange(len(table)), np.full(len(table), width))


def _ragged_pieces(
    lines: list[str], blocks: Iterator[str], dialect: Dialect, before: int
) -> Iterator[Piece]:
    """Any rows. A quoted cell that runs past the block draws the next one into `lines`."""

    def more() -> Iterator[str]:
        for block in blocks:
            added = list(io.StringIO(block))
            lines.extend(added)
            yield from added
        yield "\n"  # Only an open quote asks for this line.

    reader = dialect.reader(chain(lines[:], more()))
    rows: dict[int, list[str]] = {}
    width = 1
    for line, row in _records(reader, before):
        if reader.line_num > len(lines):
            raise ValueError(f"Line {line:,} opens a quote that is never closed.")
        width = max(width, len(row))
        if rows and len(rows) >= piece_rows(width):
            yield Piece.of(list(rows.values()), list(rows))
            rows, width = {}, len(row)
        rows[line] = row
        if reader.line_num == len(lines):
            break
    yield Piece.of(list(rows.values()), list(rows))
