"""Small turns of phrase."""

import re
from collections.abc import Sequence

# Control codes, and the marks that reverse the direction of text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Text in which a user's escape codes and line breaks are shown, and not obeyed."""
    return _ACTIVE.sub(lambda found: repr(found[0])[1:-1], text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def share(part: float, whole: float) -> str:
    """A percentage that is 0% only for none, and 100% only for all."""
    percent = 100 * part / (whole or 1)
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{int(percent + 0.5)}%"


def places(place: str, first: Sequence[int], count: int) -> str:
    """Such as "line 5" or "lines 5, 9, 12, ..."."""
    listed = ", ".join(map(str, first)) + (", ..." if count > len(first) else "")
    return f"{place}{'' if count == 1 else 's'} {listed}"


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
