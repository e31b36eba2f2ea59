"""Rare labels that look like typing slips of common ones."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.wording import counted

_MOST_WARNINGS = 5
_RARER = 3  # times, than the label that was meant


def typo_warnings(classes: np.ndarray, counts: np.ndarray) -> Iterator[str]:
    for slip, meant in list(typos(classes.tolist(), counts).items())[:_MOST_WARNINGS]:
        rare, common = (
            f"{str(classes[at])!r} ({counted(counts[at], 'row')})" for at in (slip, meant)
        )
        yield f"The label {rare} looks like a typing slip of {common}."


def typos(classes: Sequence[Any], counts: np.ndarray) -> dict[int, int]:
    """The place of each such class, with that of the one that was probably meant."""
    names = [str(name).casefold() for name in classes]
    meant: dict[str, int] = {}  # the commonest class that gives each variant
    found = {}
    for place in np.argsort(-counts, kind="stable").tolist():
        variants = _variants(names[place])
        near = sorted({meant[v] for v in variants if v in meant}, key=lambda at: (-counts[at], at))
        for other in near:
            rare = counts[other] >= min(_RARER * counts[place], counts[place] ** 2 + 1)
            if rare and _is_slip(names[place], names[other]):
                found[place] = other
                break
        for variant in variants:
            meant.setdefault(variant, place)
    return found


def _variants(name: str) -> set[str]:
    """Two names share one if a letter is missing, added, wrong or out of place."""
    return {name, *(name[:at] + name[at + 1 :] for at in range(min(len(name), 100)))}


def _is_slip(name: str, other: str) -> bool:
    """Not where they differ in a number or a very short word, as `type A` and `type B` do."""
    if re.findall(r"\d+|[-+]+$", name) != re.findall(r"\d+|[-+]+$", other):
        return False
    words, known = (set(re.findall(r"[^\W\d_]+", text)) for text in (name, other))
    return max(map(len, words ^ known or known), default=0) > 2
