"""Names of columns, as users type them and as protogrove adds them."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

CLUSTER_COLUMNS = ("cluster", "leaf", "path")
LABEL_COLUMNS = ("predicted", "confidence")
SUGGEST_COLUMNS = ("row", "suggested")
ACCEPTED, SUSPECT, UNFAMILIAR = "accepted", "suspect", "unfamiliar"
LABEL_CONFIDENCE = "confidence: "  # and then a label, where a row has several
READING_ORDER = "reading order: "  # and then the class that is sought, or DRAFTS
DRAFTS = "drafts"


def folded(name: str) -> str:
    """What is left of a name when case and spacing do not count."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _loose(name: str) -> str:
    """Programs respell "Body mass" as body_mass, and keyboards differ in their brackets."""
    return folded(unicodedata.normalize("NFKC", name).replace("_", " "))


def lookup(name: str, names: Sequence[str]) -> str | None:
    if name in names:
        return name
    alike = [other for other in names if _loose(other) == _loose(name)]
    return alike[0] if len(alike) == 1 else None


def nearest(name: str, names: Sequence[str], similarity: float = 0.8) -> str | None:
    by_fold = {folded(other): other for other in names}
    near = difflib.get_close_matches(folded(name), by_fold, 1, similarity)
    return by_fold[near[0]] if near else None


def find(name: str, names: Sequence[str], what: str = "column") -> str:
    """The one of `names` that is meant: by name, or else by its position, counted from 1."""
    if found := lookup(name, names):
        return found
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    if near := nearest(name, names, 0.5):
        raise ValueError(f"There is no {what} {name!r}. Did you mean {near!r}?")
    raise ValueError(f"There is no {what} {name!r}. The {what}s are {listed(map(repr, names))}.")


def listed(items: Iterable[object], most: int = 12) -> str:
    words = list(map(str, items))
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if words[most:] else "")


def unused(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The wanted names, each with a numbered suffix if it is taken."""
    used, names = set(taken), []
    for stem in wanted:
        name, number = stem, 1
        while name in used:
            number += 1
            name = f"{stem}_{number}"
        used.add(name)
        names.append(name)
    return names
