"""Which mark parts the cells of a text file."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from ..cells import is_number
from .grid import HEAD_ROWS

SPACES = " "
WHOLE_LINES = "\x1f"  # a mark that no text holds
NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}

_QUOTED = re.compile(
    r'(?:(?<![^,;\t|\n])"(?:[^"]++|"")*+"|(?<= )"(?:[^"\n]++|"")*+")(?![^,;\t| \n])'
)


class _Cut(NamedTuple):
    """How well a mark cuts the records into a table."""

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
    """The mark that cuts the `records` into equally many cells."""
    if _are_decimal_commas(lines, decimal):
        return ";"
    lines = [line for line in lines if not line.startswith("# ")] or [""]
    has_digit = re.compile(r"\d").search
    # Where the rows hold digits, titles and notes are told by their lack of them.
    many = sum(map(bool, map(has_digit, lines[-10:]))) >= min(3, len(lines) - 1)
    body = (list(filter(has_digit, lines)) if many else []) or lines
    widest = max(line.count(sep) for line in body[-3:] for sep in ",;\t|")
    body = body[-max(20_000 // (widest + 1), 10) :]
    cuts = {sep: _cut(lines, body, sep) for sep in NAMES}
    commas, spaces = cuts[","], cuts[SPACES]
    # Commas and spaces also stand inside numbers and names, so the other marks come first.
    marks = [sep for sep in "\t;|" if cuts[sep].regular >= 0.5 and not _in_cells(cuts[sep], commas)]
    marks = marks or ([","] if _in_cells(spaces, commas) or _is_prose(spaces) else [",", SPACES])
    best = max(marks, key=lambda sep: cuts[sep].regular * (cuts[sep].numeric + 0.01))
    if best == "\t" and spaces.regular > cuts["\t"].regular and _are_lined_up(body):
        return SPACES
    if cuts[best].regular < 0.7 and _are_texts(lines, cuts[best]):
        return WHOLE_LINES
    return best


def _split(line: str, sep: str) -> list[str]:
    return line.replace('"', "").split(None if sep == SPACES else sep)


def _cut(lines: list[str], body: list[str], sep: str) -> _Cut:
    rows = [_split(line, sep) for line in body]
    width, count = max(Counter(map(len, rows)).items(), key=lambda kv: kv[::-1])
    if width < 2:
        return _Cut(1, 0.0, 0.0, len(lines), False)
    cells = [cell for row in rows if len(row) == width for cell in row[:200]]
    fits = [len(_split(line, sep)) == width for line in lines[:70]]
    start = next((at for at in range(len(fits)) if all(fits[at : at + 5])), len(lines))
    top = (_split(line, sep) for line in lines[max(start - 1, 0) : start + 1])
    headed = any(len(row) - width in (-1, 0) and not any(map(is_number, row)) for row in top)
    numeric = sum(map(bool, map(is_number, cells))) / len(cells)
    return _Cut(width, count / len(rows), numeric, start, headed)


def _in_cells(mark: _Cut, commas: _Cut) -> bool:
    """Whether a mark belongs to the cells between commas, as in a column of `red;blue`."""
    if commas.regular < 0.8 * mark.regular:
        return False
    return commas.start < mark.start or (commas.numeric > 0 and not mark.numeric)


def _is_prose(spaces: _Cut) -> bool:
    """Sentences hold a few numbers too. A table of mostly words must be even from its top."""
    even = spaces.numeric > 0 and spaces.regular > 0.7 and (spaces.headed or not spaces.start)
    all_alike = spaces.regular == 1 and spaces.width > 2 and not spaces.start
    return spaces.numeric < 0.5 and not (even or all_alike)


def _are_texts(lines: list[str], best: _Cut) -> bool:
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
        raise ValueError(
            "The commas may part two columns, or mark the decimals of one. Settle it with --sep , "
            "or --decimal comma."
        )
    return True
