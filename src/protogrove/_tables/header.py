"""Find a grid's header, its columns and its first row of data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._core.errors import Option, OptionError
from .cells import is_number, is_word
from .grid import Grid
from .names import unused
from .table import Kind

TOP_ROWS = 60  # The header is looked for among this many rows.
COMMENT = r"^((# |##|// ).*|#|```\w*)$"  # in a row's first cell
COMMENT_STARTS = b"#/`"

Lines = dict[int, list[str]]  # rows by their line

_RESPONSE = ("Response", "Open-Ended Response")  # below a question that has one column
_SENTENCE = 4  # words

_WORDS: dict[Kind | None, str] = {
    None: "c continuous numeric number real float float32 float64 double int int32 int64 integer",
    "category": "d discrete nominal categorical category factor ordinal bool boolean",
    "text": "s string str text character",
    "date": "t time date datetime timestamp",
}
_TYPES = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_PLAIN_TYPES = {"continuous", "discrete", "numeric", "nominal", "float", "string"}  # and no names
_ROLE = re.compile(r"c|class|m|meta|i|ignore|w|weight")
_CODE = re.compile(r"""\{\s*["'].*:.*\}""")


def is_comment(cell: str) -> bool:
    return bool(re.match(COMMENT, cell))


def cells_at(row: list[str], indices: Iterable[int]) -> list[str]:
    return [row[position] for position in indices if position < len(row)]


def count_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def wide_lines(top: Lines, typical: list[list[str]]) -> list[int]:
    """The lines with about as many cells as the table has, which a title has not."""
    usual = np.median(list(map(count_filled, typical)))
    wide = [line for line, row in top.items() if count_filled(row) >= min(0.6 * usual, usual - 1)]
    return [line for line in wide if count_filled(top[line]) > 1 or usual < 2] or wide or list(top)


class TableRegion(NamedTuple):
    names: list[str]
    indices: list[int]  # of the named columns in the grid
    numeric: list[int]  # of the columns that hold mostly numbers, among the named ones
    header: list[str] | None  # as it stands in the file
    header_lines: list[int]
    first_line: int
    declared: dict[str, Kind]
    texts_first: bool = False  # whether the first cell is free text, which may start like a comment


def locate(grid: Grid, header_line: int | None) -> TableRegion:
    """Find the header and the columns. `header_line` is the user's word on it; 0 is none."""
    head, names = grid.head, grid.names
    if not head:
        raise ValueError("The file is empty." if names is None else "The table has no rows.")
    body = [row for row in head.values() if not is_comment(row[0])] or list(head.values())
    numeric = _numeric_columns(body[min(len(body) // 2, TOP_ROWS) :])
    if names is not None:
        names = unused(names)
        declared = {name: kind for name, kind in zip(names, grid.kinds) if kind}
        numeric = [position for position in numeric if position < len(names)]
        return TableRegion(names, list(range(len(names))), numeric, None, [], 0, declared)
    kinds: dict[int, Kind | None] = {}
    lower: list[str] = []
    if (pair := _two_lines(head, body)) and header_line in (None, pair[0]):
        header_line, first_line, lower = pair[0], pair[1] + 1, head[pair[1]]
    elif (found := annotated(head)) and header_line in (None, found.header_line):
        header_line, first_line, kinds = *found[:2], dict(enumerate(found.kinds))
    elif header_line is None:
        header_line, first_line = find_header(head, numeric, body)
    elif header_line and header_line not in head:
        raise OptionError(Option("header"), f" names line {header_line}, which is empty.")
    else:
        first_line = header_line + 1
    rows = [row for line, row in head.items() if line >= first_line and not is_comment(row[0])]
    if not rows:
        raise ValueError("The table has a header but no rows.")
    header = head.get(header_line)
    titles = _joined_titles(header, lower) if header and lower else _titles(header, rows)
    header_lines = [header_line, *[first_line - 1] * bool(lower)]
    data = [row for row in rows if numeric and any(map(is_number, row))] or rows
    indices = [
        position
        for position, title in enumerate(titles)
        if title or any(row[position].strip() for row in data if position < len(row))
    ]
    named = unused(
        titles[position] or f"column_{number}" for number, position in enumerate(indices, 1)
    )
    numbers = set(numeric)
    among = [number for number, position in enumerate(indices) if position in numbers]
    declared = {
        name: kind for name, position in zip(named, indices) if (kind := kinds.get(position))
    }
    texts_first = is_prose([row[0] for row in rows])
    return TableRegion(
        named, indices, among, header, header_lines, first_line, declared, texts_first
    )


def _two_lines(head: Lines, body: list[list[str]]) -> tuple[int, int] | None:
    """The lines of a survey's questions and, below them, of each question's options."""
    for (line, upper), (next_line, lower) in pairwise(list(head.items())[:5]):
        if len(upper) != len(lower) or count_filled(upper) < 2 or any(map(is_number, upper)):
            continue
        rest = [row for row in body if row is not upper and row is not lower]
        gaps = [(not a.strip(), not b.strip()) for a, b in zip(upper, lower)]
        # The options' line has nothing in the first column, which every row fills.
        starts_empty = gaps[0] == (False, True) and all(row[0].strip() for row in rest[-10:])
        has_options = (True, False) in gaps and not _is_bracketed(lower)
        has_marks = any(
            cell in _RESPONSE and all(row[at : at + 1] != [cell] for row in rest)
            for at, cell in enumerate(lower)
        )
        if rest and (
            has_marks or (starts_empty and has_options and not any(map(is_number, lower)))
        ):
            return line, next_line
        if not any(map(is_number, lower)) and count_filled(lower) > count_filled(upper):
            continue
        return None
    return None


def _joined_titles(questions: list[str], options: list[str]) -> list[str]:
    """A question stands above the first of its options only."""
    titles, question = [], ""
    for upper, lower in zip(questions, options):
        question, option = upper.strip() or question, "" if lower in _RESPONSE else lower.strip()
        titles.append(f"{question} - {option}" if question and option else upper.strip() or option)
    return titles


def _titles(header: list[str] | None, rows: list[list[str]]) -> list[str]:
    """A title, which may be empty, for each position in the grid that belongs to the table."""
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


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    lead: Counter[int] = Counter()
    for row in rows:
        # Rows with no number are notes, unless they are so many that the numbers are strays.
        against = 3 if any(map(is_number, row)) else 1
        for position, cell in enumerate(row):
            lead[position] += 3 if is_number(cell) else -against * is_word(cell)
    return sorted(position for position in lead if lead[position] > 0)


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no title above its row names, so its header is one cell short."""
    full = [row for row in rows if len(row) == width]
    return any(row[-1].strip() for row in full) and len({row[0] for row in full}) == len(full)


def find_header(head: Lines, numeric: list[int], body: list[list[str]]) -> tuple[int, int]:
    """The line of the header (0 for none) and the first line of data.

    `numeric` are the indices of the columns of numbers, and `body` the rows that are no comments.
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
    words = [position for position in numeric if any(map(is_word, cells_at(row, [position])))]
    others = [other for other in typical if other != row]
    return bool(words) and all(
        any(cells_at(other, [position]) == [row[position]] for other in others)
        for position in words
    )


def _is_data(row: list[str], numeric: list[int]) -> bool:
    values = cells_at(row, numeric)
    count = sum(map(bool, map(is_number, values)))
    return count > 0 and count >= sum(map(is_word, values)) and not is_comment(row[0])


def _start_of_data(top: Lines, wide: list[int], numeric: list[int]) -> int:
    """Its index in `wide`. One or two rows of numbers may be settings above a table."""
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
    columns = {
        position: [other[position] for other in below if position < len(other)]
        for position in numeric
    }
    clean = [position for position, column in columns.items() if not any(map(is_word, column))]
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


def among_words(top: Lines, wide: list[int], body: list[list[str]]) -> tuple[int, int]:
    """With no numbers to go by, the header is unlike the rows, and titles are sparse or apart."""
    wide = [line for line in wide if not is_comment(top[line][0])] or wide
    above: list[int] = []
    for line in wide[:12]:
        alike = similarity(
            top[line], body[body.index(top[line]) + 1 :] if top[line] in body else body
        )
        if alike is not None and alike >= (0.5 if above else 0.75):
            break
        above.append(line)
    else:
        above = above[:1]  # No row shows where the data starts.
    if not above:
        return 0, wide[0]
    first = above[0]
    for earlier, line in pairwise(above):
        apart = line - earlier > 1 + "".join(top[earlier]).count("\n")
        if (
            any(map(is_word, top[line]))
            and similarity(top[line], body[len(body) // 2 :]) == 0
            and (
                apart
                or count_filled(top[line]) > count_filled(top[first]) + (not top[first][0].strip())
            )
        ):
            first = line
    return first, first + 1


def names_among(titles: list[int], top: Lines, width: int) -> int:
    """A line of groups may stand above the names, and a line of units below them."""
    adjoining = [
        line for at, line in enumerate(titles) if titles[-1] - line == len(titles) - 1 - at
    ]
    fitting = [line for line in adjoining if len(top[line]) <= width + 1] or adjoining[:1]
    names = fitting[0]
    for line in fitting[1:]:
        names = line if _are_groups(top[names], top[line]) else names
    return names


def _are_groups(upper: list[str], lower: list[str]) -> bool:
    """Groups are fewer than their names. But a name may come twice, above wordier questions."""
    few, many = (len({cell for cell in row if cell.strip()}) for row in (upper, lower))
    if count_filled(upper) < count_filled(lower) or 3 * few < 2 * many:
        return few < many
    return (
        few < many and len("".join(lower)) <= 2 * len("".join(upper)) and not _is_bracketed(lower)
    )


def _is_bracketed(row: list[str]) -> bool:
    return all(cell.strip()[:1] in "([" for cell in row)


def is_prose(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if cell.strip()]
    return 2 * sum(map(_is_sentence, filled)) > len(filled)


def similarity(row: list[str], below: list[list[str]]) -> float | None:
    """The share of the row's cells that suit their columns. None if no column has a character."""
    if 10 * below.count(row) < len(below):  # A header comes again where files were joined.
        below = [other for other in below if other != row]
    columns = zip_longest(*(other[:200] for other in below), fillvalue="")
    tests = ((_test(column), cell) for column, cell in zip(columns, row) if cell.strip())
    outcomes = [test(cell) for test, cell in tests if test]
    return sum(outcomes) / len(outcomes) if outcomes else None


def _test(column: Sequence[str]) -> Callable[[str], bool] | None:
    """What the cells have in common: a few values, being sentences, or the form of a code."""
    filled = [cell.strip() for cell in column if cell.strip()]
    values = set(filled)
    if len(values) < 2:
        return None
    if is_prose(filled):
        asks = any(cell.endswith("?") for cell in values)  # Else a question is the column's name.
        return lambda cell: (
            cell.strip() in values or (_is_sentence(cell) and (asks or "?" not in cell))
        )
    if len(forms := set(map(_form, values))) < 3 and all("0" in form for form in forms):
        return lambda cell: _form(cell.strip()) in forms
    return (lambda cell: cell.strip() in values) if 2 * len(values) <= len(filled) else None


def _is_sentence(cell: str) -> bool:
    return len(cell.split(maxsplit=_SENTENCE)) >= _SENTENCE


def _form(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


class Annotated(NamedTuple):
    header_line: int
    first_line: int
    kinds: list[Kind | None]  # by position in the grid


def annotated(top: dict[int, list[str]]) -> Annotated | None:
    """The header, if a line of types or of codes shows where it is."""
    lines, rows = list(top), list(top.values())
    for at in range(1, min(len(rows) - 1, 10)):
        if _are_codes(rows[at]) and not _are_codes(rows[at + 1]):
            # Surveys have the names, then the questions, then the codes.
            names = at - 2 if at > 1 and _spans(rows[at - 2], rows[at]) else at - 1
            return Annotated(lines[names], lines[at] + 1, [])
        adjoins = lines[at] == lines[at - 1] + 1 and _spans(rows[at - 1], rows[at])
        if adjoins and _are_types(rows[at], rows[at + 1 :]):
            kinds = list(map(_kind, rows[at]))
            if not _are_roles(rows[at + 1], rows[at + 2 :]):
                # With no roles, "date, time, text" are more likely names. Types repeat.
                if len(set(rows[at])) == len(rows[at]) and not _PLAIN_TYPES & set(rows[at]):
                    continue
                blank_roles = lines[at + 1] > lines[at] + 1
                return Annotated(lines[at - 1], lines[at] + 1 + blank_roles, kinds)
            for position, cell in enumerate(rows[at + 1][: len(kinds)]):
                if any(map(_ROLE.fullmatch, cell.split())):
                    kinds[position] = "aside"
            return Annotated(lines[at - 1], lines[at + 1] + 1, kinds)
    return None


def _filled_cells(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _spans(names: list[str], row: list[str]) -> bool:
    return count_filled(names) >= max(count_filled(row) - 1, min(len(row), 2))


def _are_codes(row: list[str]) -> bool:
    return count_filled(row) > 1 and all(map(_CODE.fullmatch, _filled_cells(row)))


def _kind(cell: str) -> Kind | None:
    """Orange lets a list of values stand for the type."""
    return _TYPES.get(cell.strip().lower(), "category" if cell.split()[1:] else None)


def _are_types(row: list[str], below: list[list[str]]) -> bool:
    known = [cell.lower() in _TYPES for cell in _filled_cells(row) if not cell.split()[1:]]
    enough = 2 * len(known) >= len(row) and len(known) > 1
    return enough and all(known) and not _recurs(row, below[1:])


def _are_roles(row: list[str], below: list[list[str]]) -> bool:
    words = " ".join(row).split()
    return all(_ROLE.fullmatch(word) or "=" in word for word in words) and not _recurs(row, below)


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    """Letters such as `c` and `d` are also values of categories. One alone proves nothing."""
    indices = [position for position, cell in enumerate(row) if cell.strip()]
    again = sum(any(other[at : at + 1] == [row[at]] for other in below) for at in indices)
    return 2 * again > len(indices) and len(indices) > min(len(row) // 2, 1)
