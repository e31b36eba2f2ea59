"""Which line of a grid is the header, if any is."""

import numpy as np
import pandas as pd

from ..cells import is_number, is_word
from .lines import TOP_ROWS, Lines, cells_at, count_filled, is_comment, wide_lines
from .wording import among_words, names_among


def find_header(head: Lines, numeric: list[int], body: list[list[str]]) -> tuple[int, int]:
    """The line of the header (0 for none) and the first line of data.

    `numeric` are the places of the columns of numbers, and `body` the rows that are no comments.
    """
    top = dict(list(head.items())[:TOP_ROWS])
    typical = body[len(body) // 2 :]
    wide = wide_lines(top, typical)
    if not numeric:
        return among_words(top, wide, body)
    above = wide[: _start_of_data(top, wide, numeric)]
    above = [line for line in above if not _has_usual_words(top[line], numeric, typical)]
    if titles := _title_lines({line: top[line] for line in above}, numeric, len(body[-1])):
        start = titles[-1] + 1
        start += _are_units(top.get(start, []), numeric)
        return names_among(titles, top, max(map(len, typical))), start
    first, *below = [line for line in wide if not is_comment(top[line][0])] or wide
    if _are_names(top[first], numeric, [top[line] for line in below]):
        return first, first + 1
    # A row of data that is mostly empty cells is not wide, but may well come first.
    sparse = [
        line
        for line, row in top.items()
        if _is_data(row, numeric) and len(row) == len(top[first]) and not any(map(is_word, row))
    ]
    return 0, min([first, *sparse])


def _has_usual_words(row: list[str], numeric: list[int], typical: list[list[str]]) -> bool:
    """Words such as "3+" or "none yet" that other rows have among their numbers too."""
    words = [place for place in numeric if any(map(is_word, cells_at(row, [place])))]
    others = [other for other in typical if other != row]
    return bool(words) and all(
        any(cells_at(other, [place]) == [row[place]] for other in others) for place in words
    )


def _is_data(row: list[str], numeric: list[int]) -> bool:
    values = cells_at(row, numeric)
    count = sum(map(bool, map(is_number, values)))
    return count > 0 and count >= sum(map(is_word, values)) and not is_comment(row[0])


def _start_of_data(top: Lines, wide: list[int], numeric: list[int]) -> int:
    """Its place among the wide lines. One or two rows of numbers may be settings above a table."""
    data = [_is_data(top[line], numeric) for line in wide]
    start = next((at for at in range(len(wide)) if all(data[at : at + 3])), len(wide))
    # But not if they stand right below a line of names, and run on with no gap.
    first = data.index(True) if any(data[:start]) else 0
    if first and wide[start - 1] - wide[first - 1] == start - first:
        names, row = top[wide[first - 1]], top[wide[first]]
        if len(names) == len(row) == len(top[wide[-1]]) and all(
            map(is_word, cells_at(names, numeric))
        ):
            return first
    return start


def _title_lines(above: Lines, numeric: list[int], width: int) -> list[int]:
    """Of the lines above the data, those that have words where the numbers will be."""
    titles = [
        line
        for line, row in above.items()
        if not any(map(is_number, cells_at(row, numeric)))
        and any(map(is_word, row if line == min(above) else cells_at(row, numeric)))
    ]
    if plain := [line for line in titles if not is_comment(above[line][0])]:
        return plain
    # numpy.savetxt writes its header as a comment, with one name for each column.
    return [
        line for line in titles[-1:] if count_filled(above[line]) - (above[line][0] == "#") == width
    ]


def _are_units(row: list[str], numeric: list[int]) -> bool:
    """Words in columns of numbers, or dashes for no unit, and nothing else. It need not be wide."""
    units = [cell for cell in cells_at(row, numeric) if is_word(cell) or set(cell.strip()) == {"-"}]
    return 0 < len(units) == count_filled(row)


def _are_names(row: list[str], numeric: list[int], below: list[list[str]]) -> bool:
    """Whether a first row with numbers in it is a header, such as `0,1,2` or `name,2019,2020`."""
    columns = {place: [other[place] for other in below if place < len(other)] for place in numeric}
    clean = [place for place, column in columns.items() if not any(map(is_word, column))]
    if words := sum(map(is_word, cells_at(row, clean))):
        # One word among numbers in no order is a slip in a row of data.
        steps = np.diff(_numbers(cells_at(row, numeric)))
        return bool(3 * words >= len(numeric) or (steps > 0).all() or (steps < 0).all())
    series = _even_steps(cells_at(row, numeric))
    if series is None:
        return False
    if len(series) > 2 and below and _even_steps(cells_at(below[0], numeric)) is not None:
        return False
    counts_up = series[1] - series[0] == 1 and (series[0] == 0 or 1800 < series[0] < 2200)
    # Among ratings, a row such as 1,2,3,4 comes up by chance.
    cells = (cell.strip() for column in columns.values() for cell in column)
    ratings = all(cell.isdecimal() and float(cell) < len(row) + 9 for cell in cells)
    return bool((counts_up or len(series) > 3) and not ratings)


def _numbers(cells: list[str]) -> np.ndarray:
    values = pd.to_numeric([cell.replace(",", ".") for cell in cells], errors="coerce")
    return values[~np.isnan(values)]


def _even_steps(cells: list[str]) -> np.ndarray | None:
    """The cells' numbers, if they rise by equal steps."""
    values = _numbers(cells)
    steps = np.diff(values)
    return values if len(steps) and steps[0] > 0 and np.allclose(steps, steps[0]) else None
