"""Where the table lies in a grid of cells."""

from collections import Counter
from typing import NamedTuple

from ..cells import is_number, is_word
from ..formats.grid import Grid
from ..names import unused
from ..table import Kind
from .annotations import annotated
from .header import find_header
from .likeness import is_prose
from .lines import TOP_ROWS, is_comment


class Layout(NamedTuple):
    names: list[str]
    places: list[int]  # of the named columns in the grid
    numeric: list[int]  # of the columns that hold mostly numbers, among the named ones
    header: list[str] | None  # as it stands in the file
    header_line: int
    first_line: int
    declared: dict[str, Kind]
    texts_first: bool = False  # whether the first cell is free text, which may start like a comment


def locate(grid: Grid, header_line: int | None) -> Layout:
    """Find the header and the columns. `header_line` is the user's word on it; 0 is none."""
    head, names = grid.head, grid.names
    if not head:
        raise ValueError("The file is empty." if names is None else "The table has no rows.")
    body = [row for row in head.values() if not is_comment(row[0])] or list(head.values())
    numeric = _numeric_places(body[min(len(body) // 2, TOP_ROWS) :])
    if names is not None:
        names = unused(names)
        declared = {name: kind for name, kind in zip(names, grid.kinds) if kind}
        numeric = [place for place in numeric if place < len(names)]
        return Layout(names, list(range(len(names))), numeric, None, 0, 0, declared)
    kinds: dict[int, Kind | None] = {}
    if (found := annotated(head)) and header_line in (None, found.header_line):
        header_line, first_line, kinds = *found[:2], dict(enumerate(found.kinds))
    elif header_line is None:
        header_line, first_line = find_header(head, numeric, body)
    elif header_line and header_line not in head:
        raise ValueError(f"--header names line {header_line}, but there is no header on it.")
    else:
        first_line = header_line + 1
    rows = [row for line, row in head.items() if line >= first_line and not is_comment(row[0])]
    if not rows:
        raise ValueError("The table has a header but no rows.")
    header = head.get(header_line)
    titles = _titles(header, rows)
    data = [row for row in rows if numeric and any(map(is_number, row))] or rows
    places = [
        place
        for place, title in enumerate(titles)
        if title or any(row[place].strip() for row in data if place < len(row))
    ]
    named = unused(titles[place] or f"column_{number}" for number, place in enumerate(places, 1))
    numbers = set(numeric)
    among = [number for number, place in enumerate(places) if place in numbers]
    declared = {name: kind for name, place in zip(named, places) if (kind := kinds.get(place))}
    texts_first = is_prose([row[0] for row in rows])
    return Layout(named, places, among, header, header_line, first_line, declared, texts_first)


def _titles(header: list[str] | None, rows: list[list[str]]) -> list[str]:
    """A title, which may be empty, for each place in the grid that belongs to the table."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if header is None:
        return [""] * width
    titles = [cell.strip() for cell in header]
    # numpy.savetxt puts "# " before its header.
    if len(titles[0].split()) == 2:
        titles[0] = titles[0].removeprefix("# ")
    if titles[0] == "#" and len(titles) == width + 1:
        del titles[0]
    if len(titles) == width - 1 and _has_row_names(rows, width):
        titles.insert(0, "")
    return titles


def _numeric_places(rows: list[list[str]]) -> list[int]:
    lead: Counter[int] = Counter()
    for row in rows:
        # Rows with no number are notes, unless they are so many that the numbers are strays.
        against = 3 if any(map(is_number, row)) else 1
        for place, cell in enumerate(row):
            lead[place] += 3 if is_number(cell) else -against * is_word(cell)
    return sorted(place for place in lead if lead[place] > 0)


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no title above its row names, so its header is one cell short."""
    full = [row for row in rows if len(row) == width]
    return any(row[-1].strip() for row in full) and len({row[0] for row in full}) == len(full)
