"""The lines that programs write between the names and the rows: types, roles and import codes."""

import re
from typing import NamedTuple

from ..table import Kind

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


class Annotated(NamedTuple):
    header_line: int
    first_line: int
    kinds: list[Kind | None]  # by place in the grid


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
            for place, cell in enumerate(rows[at + 1][: len(kinds)]):
                if any(map(_ROLE.fullmatch, cell.split())):
                    kinds[place] = "aside"
            return Annotated(lines[at - 1], lines[at + 1] + 1, kinds)
    return None


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _spans(names: list[str], row: list[str]) -> bool:
    return len(_filled(names)) >= max(len(_filled(row)) - 1, min(len(row), 2))


def _are_codes(row: list[str]) -> bool:
    return len(_filled(row)) > 1 and all(map(_CODE.fullmatch, _filled(row)))


def _kind(cell: str) -> Kind | None:
    """Orange lets a list of values stand for the type."""
    return _TYPES.get(cell.strip().lower(), "category" if cell.split()[1:] else None)


def _are_types(row: list[str], below: list[list[str]]) -> bool:
    known = [cell.lower() in _TYPES for cell in _filled(row) if not cell.split()[1:]]
    enough = 2 * len(known) >= len(row) and len(known) > 1
    return enough and all(known) and not _recurs(row, below[1:])


def _are_roles(row: list[str], below: list[list[str]]) -> bool:
    words = " ".join(row).split()
    return all(_ROLE.fullmatch(word) or "=" in word for word in words) and not _recurs(row, below)


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    """Letters such as `c` and `d` are also values of categories. One alone proves nothing."""
    places = [place for place, cell in enumerate(row) if cell.strip()]
    again = sum(any(other[at : at + 1] == [row[at]] for other in below) for at in places)
    return 2 * again > len(places) and len(places) > min(len(row) // 2, 1)
