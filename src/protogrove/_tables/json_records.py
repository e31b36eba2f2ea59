"""JSON Lines, or a JSON array of records, as a grid of cells."""

import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from . import limits
from .cells import is_number
from .grid import HEAD_ROWS, Grid, RowBlock, block_rows
from .text_file import TextFile

_REMARK = re.compile(r"^[ \t]*(```|//|#).*", re.MULTILINE)  # a code fence or a comment
_START = re.compile(r'\s*(\[\s*)?\{\s*("(?:[^"\\]|\\.)*"\s*:|\})')

# Numbers keep their spelling, and a column may mix types, as in any other text.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def is_json(start: str) -> bool:
    return bool(_START.match(_REMARK.sub("", start)))


def json_grid(file: TextFile) -> Grid:
    """A nested field is a column such as `meta.mass`."""
    found: dict[str, None] = {}
    for batch in _batches(file, block_rows(64)):
        found |= dict.fromkeys(batch.columns)
        limits.check_columns(len(found))
    # A record that is null in some rows is no column of its own.
    parents = {name[: dot.start()] for name in found for dot in re.finditer(r"\.", name)}
    names = [name for name in found if name not in parents or _has_values(file, name)]
    if not names:
        raise ValueError("The JSON records have no fields.")

    def rows(size: int) -> Iterator[list[list[str]]]:
        for batch in _batches(file, size):
            yield [
                list(map(_as_text, row)) for row in batch.reindex(columns=names).to_numpy(object)
            ]

    def row_blocks() -> Iterator[RowBlock]:
        done = 0
        for part in rows(block_rows(len(names))):
            yield RowBlock.of(part, range(done + 1, done + len(part) + 1))
            done += len(part)

    return Grid(dict(enumerate(next(rows(HEAD_ROWS)), 1)), row_blocks, "JSON records", "", names)


def _has_values(file: TextFile, name: str) -> bool:
    return any(name in part and part[name].notna().any() for part in _batches(file, block_rows(64)))


def _batches(file: TextFile, size: int) -> Iterator[pd.DataFrame]:
    records = _records(file)
    while batch := list(islice(records, size)):
        if not all(isinstance(record, dict) for record in batch):
            raise ValueError("The JSON holds something other than records, each in braces.")
        yield pd.json_normalize(batch)


def _records(file: TextFile) -> Iterator[Any]:
    """One on each line, or else the whole file is one document."""
    lines = _lines(file, whole=True)
    first, second = [*islice(filter(str.strip, lines), 2), ""][:2]
    if second and first.strip().startswith("{") and first.strip().rstrip(",").endswith("}"):
        for number, line in enumerate(_lines(file, whole=False)):
            if line.strip():
                yield _decoded(line.strip().rstrip(","), number)
        return
    document = _decoded("".join(_lines(file, whole=True)), 0)
    if isinstance(document, dict):  # such as {"count": 90, "results": [...]}
        lists = [v for v in document.values() if v and isinstance(v, list) and type(v[0]) is dict]
        if len(lists) != 1:
            raise ValueError("The JSON holds no single list of records.")
        document = lists[0]
    yield from document


def _lines(file: TextFile, whole: bool) -> Iterator[str]:
    return (line for block in file.blocks(whole) for line in io.StringIO(_REMARK.sub("", block)))


def _decoded(text: str, lines_before: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"Line {lines_before + error.lineno:,} is no JSON: {error.msg}.") from None
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None


def _as_text(value: Any) -> str:
    """A list of numbers is spelled as a vector, and one of words as choices."""
    if isinstance(value, list):
        if not all(isinstance(item, str) for item in value):
            return json.dumps(value, ensure_ascii=False)
        return f"[{', '.join(value)}]" if value and all(map(is_number, value)) else "; ".join(value)
    if isinstance(value, bool):
        return json.dumps(value)
    return value if isinstance(value, str) else ""
