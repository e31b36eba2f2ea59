"""Where the table lies in a grid of cells, and how it spells its numbers."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import cells
from .cells import is_number, is_word
from .names import unused

_TOP = 60  # The header is looked for among this many rows.
_SUMMARY = re.compile(
    r"(?i)\W*((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt|mean|average|avg"
    r"|median|std|stdev|min|max|count|overall)(\W*$|\s*\(.*\)\W*$| (of|all|général) ?.*)"
)


class Layout(NamedTuple):
    names: list[str]
    places: list[int]  # of the named columns in the grid
    numeric: list[int]  # of the columns that hold mostly numbers, among the named ones
    header: list[str] | None  # as it stands in the file
    header_line: int
    first_line: int


def locate(head: dict[int, list[str]], header_line: int | None, names: list[str] | None) -> Layout:
    """Find the header and the columns. `header_line` is the user's word on it; 0 is none."""
    head = {line: row for line, row in head.items() if not (names and row[0].startswith("%"))}
    if not head:
        raise ValueError("The file is empty." if names is None else "The table has no rows.")
    body = [row for row in head.values() if not is_comment(row[0])] or list(head.values())
    numeric = _numeric_places(body[min(len(body) // 2, _TOP) :])
    if names is not None:
        return Layout(unused(names), list(range(len(names))), numeric, None, 0, 0)
    if header_line is None:
        header_line, first_line = _find_header(head, numeric, body)
    elif header_line and header_line not in head:
        raise ValueError(f"--header names line {header_line}, but there is no header on it.")
    else:
        first_line = header_line + 1
    rows = [row for line, row in head.items() if line >= first_line and not is_comment(row[0])]
    if not rows:
        raise ValueError("The table has a header but no rows.")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    header = head.get(header_line, [])
    titles = [cell.strip() for cell in header]
    if titles:
        titles[0] = titles[0].removeprefix("# ") if len(titles[0].split()) == 2 else titles[0]
        titles = titles[1:] if titles[0] == "#" and len(titles) == width + 1 else titles
    if titles and len(titles) == width - 1 and _has_row_names(rows, width):
        titles.insert(0, "")
    if not titles:
        titles = [""] * width
    titles += [""] * (width - len(titles) if not header_line or _ends_empty(rows, titles) else 0)
    used = [row for row in rows if any(map(is_number, row))] or rows
    places = [
        place
        for place, title in enumerate(titles)
        if title or any(row[place].strip() for row in used if place < len(row))
    ]
    named = unused(titles[place] or f"column_{number}" for number, place in enumerate(places, 1))
    numbers = set(numeric)
    among = [number for number, place in enumerate(places) if place in numbers]
    return Layout(named, places, among, header or None, header_line, first_line)


def is_comment(cell: str) -> bool:
    return cell == "#" or cell.startswith(("# ", "##", "// "))


def _numeric_places(rows: list[list[str]]) -> list[int]:
    rows = [row for row in rows if any(map(is_number, row))]
    lead: Counter[int] = Counter()
    for row in rows:
        for place, cell in enumerate(row):
            lead[place] += 1 if is_number(cell) else -is_word(cell)
    return sorted(place for place in lead if lead[place] > 0)


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no title above its row names, so its header is one cell short."""
    full = [row for row in rows if len(row) == width]
    return any(row[-1].strip() for row in full) and len({row[0] for row in full}) == len(full)


def _ends_empty(rows: list[list[str]], titles: list[str]) -> bool:
    return not any(cell.strip() for row in rows for cell in row[len(titles) :])


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_header(
    head: dict[int, list[str]], numeric: list[int], body: list[list[str]]
) -> tuple[int, int]:
    """The line of the header (0 for none) and the first line of data."""
    usual = np.median([_filled(row) for row in body[len(body) // 2 :]])
    top = dict(list(head.items())[:_TOP])
    wide = [line for line, row in top.items() if _filled(row) >= min(0.6 * usual, usual - 1)]
    wide = [line for line in wide if _filled(top[line]) > 1 or usual < 2] or wide or list(top)
    if not numeric:
        return wide[0], wide[0] + 1

    def measures(line: int) -> list[str]:
        return [top[line][place] for place in numeric if place < len(top[line])]

    def is_data(line: int) -> bool:
        values = measures(line)
        count = sum(map(bool, map(is_number, values)))
        return count > 0 and count >= sum(map(is_word, values)) and not is_comment(top[line][0])

    start = next((at for at in range(len(wide)) if all(map(is_data, wide[at : at + 3]))), len(wide))
    titles = [
        line
        for line in wide[:start]
        if not any(map(is_number, measures(line))) and any(map(is_word, top[line]))
        if any(map(is_word, measures(line))) or line == wide[0]
    ]
    # numpy.savetxt writes its header as a comment, with one name for each column.
    titles = [line for line in titles if not is_comment(top[line][0])] or [
        line for line in titles[-1:] if _filled(top[line]) - (top[line][0] == "#") == len(body[-1])
    ]
    if titles:
        # A line of groups may stand above the names, and a line of units below them.
        last = [line for at, line in enumerate(titles) if titles[-1] - line == len(titles) - 1 - at]
        best = max(
            last,
            key=lambda line: (
                len({c for c in top[line] if c.strip()})
                * (len(top[line]) <= max(map(len, body[len(body) // 2 :])) + 1)
            ),
        )
        return best, titles[-1] + 1
    lines = [line for line in wide if not is_comment(top[line][0])] or wide
    if _are_names(top[lines[0]], numeric, [top[line] for line in lines[1:]]):
        return lines[0], lines[0] + 1
    return 0, min(
        [
            lines[0],
            *(
                line
                for line in top
                if is_data(line)
                and len(top[line]) == len(top[lines[0]])
                and not any(map(is_word, top[line]))
            ),
        ]
    )


def _are_names(row: list[str], numeric: list[int], below: list[list[str]]) -> bool:
    """Whether a first row with numbers in it is a header, such as `0,1,2` or `name,2019,2020`."""

    def column(place: int) -> list[str]:
        return [other[place] for other in below if place < len(other)]

    def even_steps(cells_: list[str]) -> np.ndarray | None:
        values = pd.to_numeric([cells_[p] for p in numeric if p < len(cells_)], errors="coerce")
        values = values[~np.isnan(values)]
        steps = np.diff(values)
        return values if len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]) else None

    if any(p < len(row) and is_word(row[p]) and not any(map(is_word, column(p))) for p in numeric):
        return True
    series = even_steps(row)
    if series is None or (below and even_steps(below[0]) is not None and len(series) > 2):
        return False
    counts_up = series[1] - series[0] == 1 and (series[0] == 0 or 1800 < series[0] < 2200)
    whole = all(
        cell.strip().isdigit() and int(cell) < len(row) + 9 for p in numeric for cell in column(p)
    )
    return bool((counts_up or len(series) > 3) and not whole)


def decimal_commas(frame: pd.DataFrame, decimal: str | None, sep: str) -> list[str]:
    """The columns whose numbers have a decimal comma.

    `1,234` can be read both ways. Other cells of its column settle it, or else other columns.
    """
    if decimal == ".":
        return []
    lead, unsure = {}, {}
    for name in frame:
        text = cells.as_text(frame[name])
        marked = text.filter(cells.matches(text, "[.,]"))
        point, comma = (
            cells.matches(marked, cells.WITH_POINT),
            cells.matches(marked, cells.WITH_COMMA),
        )
        if 2 * (point | comma).sum() >= len(marked):  # Dates such as 1.2.2020 are neither.
            lead[name] = int(comma.sum() - point.sum())
            if not lead[name] and (point & comma).any():
                unsure[name] = marked.filter(point & comma)[0].as_py()
    commas, points = (any(sign * value > 0 for value in lead.values()) for sign in (1, -1))
    if decimal == "," or (commas and not points):
        return [name for name in frame if lead.get(name, 0) >= 0]
    for name, cell in unsure.items():
        # A lone point is a decimal point, except beside semicolons, as in much of Europe.
        if (commas or not points) and ("," in cell or sep == ";"):
            line = frame.index[frame[name] == cell][0]
            raise ValueError(
                f"Line {line:,}, column {name!r}: in {cell!r} the mark may part thousands or "
                "decimals. Name the decimal mark with --decimal point or --decimal comma."
            )
    return [name for name, value in lead.items() if value > 0]


def footer(tail: pd.DataFrame, numeric: list[int], sums: np.ndarray | None) -> list[str]:
    """Why each of the last rows is not data, from the first such row on.

    `sums` are those of the numeric columns over all rows, if they are known.
    """
    reasons: list[str] = []
    rows, lines = tail.to_numpy().tolist(), tail.index.tolist()
    gaps = np.flatnonzero(np.diff(lines) > 1)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        filled = [cell for cell in row if cell.strip()]
        values = [row[place] for place in numeric]
        apart = len(gaps) in (1, 2) and at > gaps[0]
        if any(_SUMMARY.match(cell) for cell in filled[:1]) and not any(
            filled[0] in other for other in rows[:at]
        ):
            reasons.append("a total below the table")
        elif numeric and _is_note(row, filled, values, apart):
            reasons.append("a note below the table")
        elif sums is not None and at > 3 and _holds_sums(values, sums, reasons):
            reasons.append("a total below the table")
        else:
            break
    return reasons[::-1]


def _is_note(row: list[str], filled: list[str], values: list[str], apart: bool) -> bool:
    if not is_word(filled[0]) or (len(filled) == len(row) and any(map(is_number, values))):
        return False
    prose = len(filled[0].split()) > 2 or ":" in filled[0].rstrip("0123456789:")
    if any(map(is_number, values)):
        return prose and len(filled) <= 2 and len(row) > 3 and (apart or ":" in filled[0])
    has_blanks_only = not any(cell.strip() for cell in values)
    return (
        any(map(is_word, values))
        and len(filled) < max(len(row), 2)
        or (has_blanks_only and len(filled) <= 2 and (prose or apart))
    )


def _holds_sums(values: list[str], sums: np.ndarray, below: list[str]) -> bool:
    """A row of totals with no caption is half the sum of each column that it is part of."""
    own = cells.numbers(pd.Series(values, dtype="str")).values
    given = ~np.isnan(own)
    return bool(
        "a total below the table" not in below
        and (own[given] != 0).sum() >= 2
        and np.allclose(2 * own[given], sums[given], rtol=1e-4)
    )
