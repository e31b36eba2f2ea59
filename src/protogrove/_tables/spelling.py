"""Which spellings of a category or a label are the same value."""

import re
import unicodedata
from collections.abc import Iterable

from .names import folded

ANSWERS = dict.fromkeys(["false", "f", "no", "n", "0", "off"], "no") | dict.fromkeys(
    ["true", "t", "yes", "y", "1", "on"], "yes"
)


def canonical(cell: str) -> str:
    """Without case, spacing, full-width forms, a closing period, and the ".0" of a whole number."""
    key = folded(unicodedata.normalize("NFKC", cell).replace("\u2019", "'"))
    return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", re.sub(r"(?<=[\w)]) ?[.\u3002]$", "", key))


def are_answers(keys: Iterable[str]) -> bool:
    """Whether all canonical spellings say yes or no. Among codes, "t" and "y" are not the same."""
    given = set(keys) - {""}
    letters = {key for key in given if key.isalpha() and len(key) == 1}
    return given <= set(ANSWERS) and (letters <= {"y", "n"} or letters <= {"t", "f"})


def canonical_spellings(spellings: Iterable[str]) -> dict[str, str]:
    """For each spelling in one column, a key that all spellings of its value share.

    `Yes`, `Y` and `TRUE` are "yes" where the whole column says yes or no. Beside other values,
    such as `Maybe`, a letter or `TRUE` joins `Yes` or `No` only if that word is there too.
    """
    keys = {cell: canonical(cell) for cell in spellings}
    present = set(keys.values())
    if are_answers(present):
        return {cell: ANSWERS.get(key, key) for cell, key in keys.items()}
    short = {key: ANSWERS[key] for key in ("y", "n", "true", "false") if ANSWERS[key] in present}
    return {cell: short.get(key, key) for cell, key in keys.items()}
