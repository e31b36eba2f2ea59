"""Whether a row is like those below it, where no numbers tell."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

_SENTENCE = 4  # words


def is_prose(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if cell.strip()]
    return 2 * sum(map(_is_sentence, filled)) > len(filled)


def likeness(row: list[str], below: list[list[str]]) -> float | None:
    """The share of the row's cells that suit their columns. None if no column has a character."""
    if 10 * below.count(row) < len(below):  # A header comes again where files were joined.
        below = [other for other in below if other != row]
    columns = zip_longest(*(other[:200] for other in below), fillvalue="")
    tests = ((_test(column), cell) for column, cell in zip(columns, row) if cell.strip())
    verdicts = [test(cell) for test, cell in tests if test]
    return sum(verdicts) / len(verdicts) if verdicts else None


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
