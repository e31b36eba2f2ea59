"""The first rows of a grid, by their lines."""

import re
from collections.abc import Iterable

import numpy as np

TOP_ROWS = 60  # The header is looked for among this many rows.
COMMENT = r"^((# |##|// ).*|#|```\w*)$"  # in a row's first cell
COMMENT_STARTS = b"#/`"

Lines = dict[int, list[str]]  # rows by their line


def is_comment(cell: str) -> bool:
    return bool(re.match(COMMENT, cell))


def cells_at(row: list[str], places: Iterable[int]) -> list[str]:
    return [row[place] for place in places if place < len(row)]


def count_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def wide_lines(top: Lines, typical: list[list[str]]) -> list[int]:
    """The lines with about as many cells as the table has, which a title has not."""
    usual = np.median(list(map(count_filled, typical)))
    wide = [line for line, row in top.items() if count_filled(row) >= min(0.6 * usual, usual - 1)]
    return [line for line in wide if count_filled(top[line]) > 1 or usual < 2] or wide or list(top)
