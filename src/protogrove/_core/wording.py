"""Small turns of phrase."""

import re
from collections.abc import Callable, Sequence
from math import floor, log10

# Control codes, and the marks that reverse the direction of text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text in which a user's escape codes and line breaks are shown, and not obeyed."""
    return _ACTIVE.sub(lambda found: repr(found[0])[1:-1], text)


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def share(part: float, whole: float) -> str:
    """A percentage that is 0% only for none, and 100% only for all."""
    percent = 100 * part / (whole or 1)
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{int(percent + 0.5)}%"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def line_numbers(place: str, first: Sequence[int], count: int) -> str:
    """Such as "line 5" or "lines 5, 9, 12, ..."."""
    listed = ", ".join(map(str, first)) + (", ..." if count > len(first) else "")
    return f"{place}{'' if count == 1 else 's'} {listed}"


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def number(value: float, digits: int = 3) -> str:
    """A number as people write it: 5,076 and 47.5 and 0.00312."""
    if value == 0 or not 1e-5 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    text = f"{value:,.{max(digits - 1 - floor(log10(abs(value))), 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def distinct_texts(
    first: float, second: float, *, describe: Callable[[float, int], str] = number
) -> tuple[str, str]:
    """Two values, with as many digits as it takes to show that they differ."""
    digits = next((d for d in range(3, 13) if describe(first, d) != describe(second, d)), 3)
    return describe(first, digits), describe(second, digits)


SEPARATIONS = {
    "separate": "The groups stand apart.",
    "overlapping": "The groups overlap, so some rows could go either way.",
    "none": "These are not natural groups, only a useful division.",
}


def strength_word(strength: float) -> str:
    return "clear" if strength > 0.9 else "weak" if strength < 0.5 else "likely"


def stability_word(stability: float) -> str:
    """By Hennig's bounds on the mean Jaccard share."""
    return "stable" if stability >= 0.85 else "fairly stable" if stability >= 0.6 else "unstable"
