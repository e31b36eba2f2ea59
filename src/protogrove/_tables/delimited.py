"""Delimited text and ARFF as a grid of cells: finding the separator, and splitting the lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .._core.errors import Option, OptionError
from . import limits
from .cells import is_number
from .grid import HEAD_ROWS, Grid, ReadOptions, RowBlock, block_rows
from .table import Kind
from .text_file import TextFile

SPACES = " "
WHOLE_LINES = "\x1f"  # a mark that no text holds
NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}

_QUOTED = re.compile(
    r'(?:(?<![^,;\t|\n])"(?:[^"]++|"")*+"|(?<= )"(?:[^"\n]++|"")*+")(?![^,;\t| \n])'
)

is_arff = re.compile(r"(\s*+%.*+\n)*+\s*+@relation\s", re.IGNORECASE).match

_ARFF_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_ARFF_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]*)", re.IGNORECASE)
_KINDS: dict[str, Kind] = {"{": "category", "string": "text", "date": "date"}
_TOKEN = re.compile(rf"%.*|{_ARFF_QUOTED}|\{{[^{{}}]*\}}|[^\s,%{{]+")
_BETWEEN_COMMAS = re.compile(rf",\s*({_ARFF_QUOTED}|[^,]*)\s*")
_WEIGHT = re.compile(r"\{\s*[-+.\deE]+\s*\}")
_ARFF_SPECIAL = re.compile(r"""['"%{]""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


class _Split(NamedTuple):
    """How well a mark splits the records into a table."""

    width: int  # the commonest
    regular: float  # the share of records that have it
    numeric: float  # the share of their cells that are numbers
    start: int  # the first record from which several in a row have it
    headed: bool  # whether names stand there, or right above with one less, as R writes them


def records(text: str) -> list[str]:
    """The first records, with `"0"` or `"x"` for a quoted cell, which may span marks and lines."""
    masked = _QUOTED.sub(lambda cell: '"0"' if is_number(cell[0][1:-1]) else '"x"', text)
    return list(islice(filter(str.strip, masked.split("\n")), HEAD_ROWS))


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The mark that splits the `records` into equally many cells."""
    if _are_decimal_commas(lines, decimal):
        return ";"
    lines = [line for line in lines if not line.startswith("# ")] or [""]
    has_digit = re.compile(r"\d").search
    # Where the rows hold digits, titles and notes are told by their lack of them.
    many = sum(map(bool, map(has_digit, lines[-10:]))) >= min(3, len(lines) - 1)
    body = (list(filter(has_digit, lines)) if many else []) or lines
    widest = max(line.count(sep) for line in body[-3:] for sep in ",;\t|")
    body = body[-max(20_000 // (widest + 1), 10) :]
    splits = {sep: _score_split(lines, body, sep) for sep in NAMES}
    commas, spaces = splits[","], splits[SPACES]
    # Commas and spaces also stand inside numbers and names, so the other marks come first.
    marks = [
        sep for sep in "\t;|" if splits[sep].regular >= 0.5 and not _in_cells(splits[sep], commas)
    ]
    marks = marks or ([","] if _in_cells(spaces, commas) or _is_prose(spaces) else [",", SPACES])
    best = max(marks, key=lambda sep: splits[sep].regular * (splits[sep].numeric + 0.01))
    if best == "\t" and spaces.regular > splits["\t"].regular and _are_lined_up(body):
        return SPACES
    if splits[best].regular < 0.7 and _are_texts(lines, splits[best]):
        return WHOLE_LINES
    return best


def _split(line: str, sep: str) -> list[str]:
    return line.replace('"', "").split(None if sep == SPACES else sep)


def _score_split(lines: list[str], body: list[str], sep: str) -> _Split:
    rows = [_split(line, sep) for line in body]
    width, count = max(Counter(map(len, rows)).items(), key=lambda kv: kv[::-1])
    if width < 2:
        return _Split(1, 0.0, 0.0, len(lines), False)
    cells = [cell for row in rows if len(row) == width for cell in row[:200]]
    fits = [len(_split(line, sep)) == width for line in lines[:70]]
    start = next((at for at in range(len(fits)) if all(fits[at : at + 5])), len(lines))
    top = (_split(line, sep) for line in lines[max(start - 1, 0) : start + 1])
    headed = any(len(row) - width in (-1, 0) and not any(map(is_number, row)) for row in top)
    numeric = sum(map(bool, map(is_number, cells))) / len(cells)
    return _Split(width, count / len(rows), numeric, start, headed)


def _in_cells(mark: _Split, commas: _Split) -> bool:
    """Whether a mark belongs to the cells between commas, as in a column of `red;blue`."""
    if commas.regular < 0.8 * mark.regular:
        return False
    return commas.start < mark.start or (commas.numeric > 0 and not mark.numeric)


def _is_prose(spaces: _Split) -> bool:
    """Sentences hold a few numbers too. A table of mostly words must be even from its top."""
    even = spaces.numeric > 0 and spaces.regular > 0.7 and (spaces.headed or not spaces.start)
    all_alike = spaces.regular == 1 and spaces.width > 2 and not spaces.start
    return spaces.numeric < 0.5 and not (even or all_alike)


def _are_texts(lines: list[str], best: _Split) -> bool:
    """One text a line, whose commas no one has quoted."""
    marked = [line for line in lines if "," in line]
    prose = sum(", " in line for line in marked) > 0.8 * len(marked)
    return prose and best.numeric < 0.25 and not re.search("[,;\t|]", lines[0])


def _are_lined_up(lines: list[str]) -> bool:
    """Tabs doubled to line columns up make rows too long. Empty cells do not."""
    rows = [line.split("\t") for line in lines]
    filled = Counter(sum(map(bool, row)) for row in rows).most_common(1)[0][0]
    return all(len(row) <= filled or sum(map(bool, row)) == filled for row in rows)


def _are_decimal_commas(lines: list[str], decimal: str | None) -> bool:
    """Whether all that stands under one title is numbers such as 2,5."""
    title, *rest = lines or [""]
    if re.search("[,;\t|]", title) or decimal == "." or "," not in "".join(rest):
        return False
    if not all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in rest):
        return False
    if decimal is None:
        raise OptionError(
            "The commas may part two columns, or mark the decimals of one. Settle it with ",
            *(Option("sep", ","), " or ", Option("decimal", ","), "."),
        )
    return True


class Dialect(NamedTuple):
    sep: str
    spaced: bool = False  # whether to drop spaces after a separator, which would hide a quote
    by_line: bool = False  # whether each line is a row, and a quote that is left open is text

    def reader(self, lines: Iterable[str]) -> Any:
        if self.sep == SPACES:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        if self.by_line:
            lines = (self._with_stray_quotes_escaped(line) for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        skip = self.sep == SPACES or self.spaced
        return csv.reader(lines, delimiter=self.sep, skipinitialspace=skip)

    def _with_stray_quotes_escaped(self, line: str) -> str:
        if self.is_well_quoted(line):
            return line
        parts = line.removesuffix("\n").split(self.sep)
        escaped = (p if self.is_well_quoted(p) else '"' + p.replace('"', '""') + '"' for p in parts)
        return self.sep.join(escaped) + "\n"

    def is_well_quoted(self, text: str) -> bool:
        """Whether each cell that opens a quote closes it at its end."""
        if '"' not in text:
            return True
        sep, lead = re.escape(self.sep), " *+" * (self.spaced or self.sep == SPACES)
        cell = rf'{lead}(?:"(?:[^"]++|"")*+" *?|(?!")[^{sep}\n]*+)'
        return bool(re.fullmatch(rf"{cell}(?:{sep}{cell})*+\n?", text))

    def joins_rows(self, lines: list[str]) -> bool:
        """Whether a record of several lines comes from a stray quote, and from no long cell."""
        if not self.is_well_quoted("".join(lines)):
            return True
        # A later quote may close it by chance. Prose has a space after each comma, and no tabs.
        counts = {len(re.findall(re.escape(self.sep) + "(?! )", line)) for line in lines}
        return (
            len(counts) == 1
            and counts != {0}
            and (self.sep == "\t" or len(lines) > 3)
            and self.sep != SPACES
        )


def _has_stray_quotes(start: str, dialect: Dialect) -> bool:
    """Whether every line is a whole row, though quotes would join some."""
    if '"' not in start or dialect.sep == SPACES:
        return False
    lines = [line for line in io.StringIO(start) if line.strip()]
    reader = dialect.reader([*lines, "\n"])  # Only an open quote joins that last line.
    ends = [0]
    with suppress(csv.Error):  # for a cell past the limit
        ends += (reader.line_num for _ in reader)
    spans = (lines[a:b] for a, b in pairwise(ends) if b - a > 1)
    if not any(map(dialect.joins_rows, spans)):
        return False
    widths = set(map(len, dialect._replace(by_line=True).reader(lines[len(lines) > 2 :])))
    return len(widths) == 1 and widths != {1}


def text_grid(file: TextFile, options: ReadOptions) -> Grid:
    start = next(file.blocks(), "")
    if start[:100].count("\0") > 5:
        raise OptionError(
            "The file is not text. If it is UTF-16, give ", Option("encoding", "utf-16-le"), "."
        )
    first = records(start)
    sep = options.sep or find_separator(first, options.decimal)
    dialect = Dialect(sep, any(re.search(re.escape(sep) + ' +"[0x]"', line) for line in first))
    dialect = dialect._replace(by_line=_has_stray_quotes(start, dialect))
    form = "text in one column" if sep == WHOLE_LINES else f"text with {NAMES.get(sep, repr(sep))}"
    return Grid(_head(io.StringIO(start), dialect), lambda: _row_blocks(file, dialect), form, sep)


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


def _row_blocks(file: TextFile, dialect: Dialect) -> Iterator[RowBlock]:
    blocks, done = file.blocks(), 0
    for block in blocks:
        row_block = _regular_rows(block, dialect, done)
        if row_block:
            done += len(row_block.line)
            yield row_block
            continue
        lines = list(io.StringIO(block))
        yield from _ragged_rows(lines, blocks, dialect, done)
        done += len(lines)


def _regular_rows(block: str, dialect: Dialect, before: int) -> RowBlock | None:
    """The quick way, for a block in which every line is one row of one length."""
    if dialect.sep == SPACES or dialect.spaced or dialect.by_line or not dialect.sep.isascii():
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
    return RowBlock(columns, before + 1 + np.arange(len(table)), np.full(len(table), width))


def _ragged_rows(
    lines: list[str], blocks: Iterator[str], dialect: Dialect, before: int
) -> Iterator[RowBlock]:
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
        spanned = lines[line - before - 1 : reader.line_num]
        if spanned[1:] and dialect.joins_rows(spanned):
            raise ValueError(f"Line {line:,} opens a quote that is not closed properly.")
        width = max(width, len(row))
        if rows and len(rows) >= block_rows(width):
            yield RowBlock.of(list(rows.values()), list(rows))
            rows, width = {}, len(row)
        rows[line] = row
        if reader.line_num == len(lines):
            break
    yield RowBlock.of(list(rows.values()), list(rows))


def arff_grid(file: TextFile) -> Grid:
    names, kinds, lines = [], [], _arff_lines(file)
    data = 0
    for number, line in lines:
        if line[:5].lower() == "@data":
            data = number
            break
        if found := _ATTRIBUTE.match(line):
            if found[2].lower() == "relational":
                raise ValueError(f"Line {number:,} declares a table within each row (relational).")
            names.append(_unquoted(found[1]))
            kinds.append(_KINDS.get(found[2].lower()))
    if not (names and data):
        raise ValueError("The ARFF file has no @attribute lines before a @data line.")
    limits.check_columns(len(names))
    size = block_rows(len(names))
    first = dict(islice(lines, min(HEAD_ROWS, size)))

    def row_blocks() -> Iterator[RowBlock]:
        rest = ((number, line) for number, line in _arff_lines(file) if number > data)
        while part := dict(islice(rest, size)):
            yield RowBlock.of([_arff_cells(line, len(names)) for line in part.values()], list(part))

    weighted = any(_WEIGHT.fullmatch(t) for line in first.values() for t in _TOKEN.findall(line))
    head = {number: _arff_cells(line, len(names)) for number, line in first.items()}
    return Grid(
        head, row_blocks, "ARFF" + ", without its row weights" * weighted, ",", names, kinds
    )


def _arff_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    lines = (line.strip() for block in file.blocks() for line in io.StringIO(block))
    return ((number, line) for number, line in enumerate(lines, 1) if line and line[0] != "%")


def _arff_cells(line: str, width: int) -> list[str]:
    if line[0] == "{":
        raise ValueError("This is sparse ARFF, which cannot be read. Save it as ordinary ARFF.")
    if not _ARFF_SPECIAL.search(line) and line.count(",") == width - 1:
        return [cell.strip() for cell in line.split(",")]
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        comment = tokens.pop()
        # Weka refuses an unquoted 5%, but other programs write it.
        if len(tokens) >= width or line.removesuffix(comment)[-1].isspace():
            line = line.removesuffix(comment)
    if tokens and _WEIGHT.fullmatch(tokens[-1]):
        line = line.rpartition(tokens.pop())[0].rstrip().removesuffix(",")
    # They also leave cells empty, and spaces unquoted.
    if "," in line and (len(tokens) != width or ",," in re.sub(_ARFF_QUOTED, "x", line)):
        tokens = [cell.strip() for cell in _BETWEEN_COMMAS.findall("," + line)]
    limits.check_columns(len(tokens))
    return list(map(_unquoted, tokens))


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPED.get(found[1], found[1]), token[1:-1])
