"""Delimited text and ARFF, plain or gzipped, as a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .. import limits
from ..cells import is_number
from .grid import HEAD_ROWS, Grid, Piece, ReadOptions, piece_rows
from .text_file import TextFile

SPACES = " "
_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))\s*(\S*)""", re.IGNORECASE)


class Dialect(NamedTuple):
    sep: str
    quote: str = '"'
    escape: str | None = None
    spaced: bool = False  # whether to drop spaces after a separator, which would hide a quote

    def reader(self, lines: Iterable[str]) -> Any:
        if self.sep == SPACES:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        return csv.reader(
            lines,
            delimiter=self.sep,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.sep == SPACES or self.spaced,
        )


def text_grid(path: Path, options: ReadOptions, gzipped: bool) -> Grid:
    file = TextFile(path, options.encoding, gzipped)
    start = next(file.blocks(), "")
    if start[:100].count("\0") > 5:
        raise ValueError("The file is not text. If it is UTF-16, give --encoding utf-16-le.")
    if re.match(r"(\s*%.*\n)*\s*@relation\s", start[:100_000], re.IGNORECASE):
        return _arff_grid(file, start)
    lines = list(islice(io.StringIO(start), 100_000))
    filled = list(islice(filter(str.strip, lines), HEAD_ROWS))
    sep = options.sep or _for_one_column(filled, options.decimal) or _find_separator(filled)
    dialect = Dialect(sep, spaced=bool(re.search(re.escape(sep) + ' +"[^\n]*"', start[:100_000])))
    form = f"text with {_NAMES.get(sep, repr(sep))}"
    form += "" if file.encoding.startswith("utf-8") else f", {file.encoding}"
    return Grid(_head(lines, dialect, 0), lambda: _pieces(file, dialect), form, sep)


def _arff_grid(file: TextFile, start: str) -> Grid:
    lines = list(io.StringIO(start))
    data = next((i + 1 for i, line in enumerate(lines) if line.lower().split()[:1] == ["@data"]), 0)
    attributes = [found.groups() for found in map(_ATTRIBUTE.match, lines[:data]) if found]
    if not attributes:
        raise ValueError("The ARFF file has no @attribute lines before a @data line.")
    body = [line for line in lines[data:] if line.strip() and not line.startswith("%")][:HEAD_ROWS]
    if any(line.lstrip().startswith("{") for line in body):
        raise ValueError("This is sparse ARFF, which cannot be read. Save it as ordinary ARFF.")
    names = [single or double or bare for single, double, bare, _ in attributes]
    nominal = tuple(name for name, (*_, kind) in zip(names, attributes) if kind.startswith("{"))
    quote = max("'\"", key="".join(body).count)
    dialect = Dialect("," if len(names) == 1 or "," in "".join(body) else SPACES, quote, "\\", True)
    head = _head(lines[data:], dialect, data)
    return Grid(head, lambda: _pieces(file, dialect, data), "ARFF", ",", names, nominal)


def _for_one_column(lines: list[str], decimal: str | None) -> str | None:
    """A separator that leaves numbers such as 2,5 whole, if those under one title are all."""
    title, *rest = lines or [""]
    if re.search("[,;\t|]", title) or decimal == "." or "," not in "".join(rest):
        return None
    if not all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in rest):
        return None
    if decimal is None:
        raise ValueError(
            "The commas may part two columns, or mark the decimals of one. Settle it with --sep , "
            "or --decimal comma."
        )
    return ";"


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the lines that hold digits into equally many cells."""
    lines = [line for line in lines if not line.startswith("# ")]
    lines = [line for line in lines if re.search(r"\d", line)] or lines
    widest = max((line.count(sep) for line in lines[-3:] for sep in ",;\t|"), default=0)
    lines = lines[-max(20_000 // (widest + 1), 10) :]
    splits = {sep: [row for row in Dialect(sep).reader(lines) if row] for sep in _NAMES}
    regular, numeric = dict.fromkeys(_NAMES, 0.0), dict.fromkeys(_NAMES, 0.0)
    for sep, rows in splits.items():
        width, count = max(Counter(map(len, rows)).items(), key=lambda kv: kv[::-1], default=(0, 0))
        if width > 1:
            cells = [cell for row in rows if len(row) == width for cell in row[:200]]
            regular[sep] = count / len(rows)
            numeric[sep] = sum(map(bool, map(is_number, cells))) / len(cells)
    # Commas and spaces also stand inside numbers and names, so the other marks come first.
    marks = [sep for sep in "\t;|" if regular[sep] >= 0.5 and (numeric[sep] or not numeric[","])]
    best = max(marks or [",", SPACES], key=lambda sep: regular[sep] * (numeric[sep] + 0.01))
    if best == "\t" and regular[SPACES] > regular["\t"]:
        # Tabs doubled to line columns up make rows too long. Empty cells do not.
        filled = Counter(sum(map(bool, row)) for row in splits["\t"]).most_common(1)[0][0]
        if all(len(row) <= filled or sum(map(bool, row)) == filled for row in splits["\t"]):
            return SPACES
    return best if numeric[best] or best != SPACES else ","


def _head(lines: list[str], dialect: Dialect, before: int) -> dict[int, list[str]]:
    head: dict[int, list[str]] = {}
    for line, row in _records(dialect.reader(lines), before):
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


def _pieces(file: TextFile, dialect: Dialect, skip: int = 0) -> Iterator[Piece]:
    blocks, done = file.blocks(), 0
    for block in blocks:
        piece = None if done < skip else _regular_piece(block, dialect, done)
        if piece:
            done += len(piece.line)
            yield piece
            continue
        lines = list(io.StringIO(block))
        if not done:
            lines[:skip] = ["\n"] * skip
        yield from _ragged_pieces(lines, blocks, dialect, done)
        done += len(lines)


def _regular_piece(block: str, dialect: Dialect, before: int) -> Piece | None:
    """The quick way, for a block in which every line is one row of one length."""
    if dialect.sep == SPACES or dialect.spaced or not dialect.sep.isascii():
        return None
    width = len(next(dialect.reader([block[: block.find("\n") + 1]]), []))
    limits.check_columns(width)
    if not width or block.count('"') % 2:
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
    if len(table) != data.count(b"\n") + (not block.endswith("\n")):
        return None
    columns = [column.combine_chunks() for column in table.columns]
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
