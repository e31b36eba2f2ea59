"""Weka's ARFF, which declares the name and the type of each column."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from .. import limits
from ..table import Kind
from .grid import HEAD_ROWS, Grid, Piece, piece_rows
from .text_file import TextFile

is_arff = re.compile(r"(\s*+%.*+\n)*+\s*+@relation\s", re.IGNORECASE).match

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]*)", re.IGNORECASE)
_KINDS: dict[str, Kind] = {"{": "category", "string": "text", "date": "date"}
_TOKEN = re.compile(rf"%.*|{_QUOTED}|\{{[^{{}}]*\}}|[^\s,%{{]+")
_BETWEEN_COMMAS = re.compile(rf",\s*({_QUOTED}|[^,]*)\s*")
_WEIGHT = re.compile(r"\{\s*[-+.\deE]+\s*\}")
_MARKS = re.compile(r"""['"%{]""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def arff_grid(file: TextFile) -> Grid:
    names, kinds, lines = [], [], _lines(file)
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
    size = piece_rows(len(names))
    first = dict(islice(lines, min(HEAD_ROWS, size)))

    def pieces() -> Iterator[Piece]:
        rest = ((number, line) for number, line in _lines(file) if number > data)
        while part := dict(islice(rest, size)):
            yield Piece.of([_cells(line, len(names)) for line in part.values()], list(part))

    weighted = any(_WEIGHT.fullmatch(t) for line in first.values() for t in _TOKEN.findall(line))
    head = {number: _cells(line, len(names)) for number, line in first.items()}
    return Grid(head, pieces, "ARFF" + ", without its row weights" * weighted, ",", names, kinds)


def _lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    lines = (line.strip() for block in file.blocks() for line in io.StringIO(block))
    return ((number, line) for number, line in enumerate(lines, 1) if line and line[0] != "%")


def _cells(line: str, width: int) -> list[str]:
    if line[0] == "{":
        raise ValueError("This is sparse ARFF, which cannot be read. Save it as ordinary ARFF.")
    if not _MARKS.search(line) and line.count(",") == width - 1:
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
    if "," in line and (len(tokens) != width or ",," in re.sub(_QUOTED, "x", line)):
        tokens = [cell.strip() for cell in _BETWEEN_COMMAS.findall("," + line)]
    limits.check_columns(len(tokens))
    return list(map(_unquoted, tokens))


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPED.get(found[1], found[1]), token[1:-1])
