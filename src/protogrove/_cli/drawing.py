"""The lines of a printed tree, in columns."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from .._core.wording import share
from .._describe.traits import Trait, parted
from .printing import Printer

_NARROWEST_TRAITS = 30
_RATINGS = ("evidence", "stability")


class Line(NamedTuple):
    twigs: str  # the drawing before the name
    bars: str  # the drawing below it, where the traits take more lines
    name: str
    rows: int
    ratings: list[str]  # of a cluster: its evidence and its stability
    traits: list[Trait]
    texts: list[str]


def draw(printer: Printer, lines: list[Line]) -> None:
    """The first line is the root."""
    total = lines[0].rows
    names = max(len(line.twigs + line.name) for line in lines)
    digits = max(len(f"{total:,}"), len("rows"))
    rated = [line.ratings for line in lines if line.ratings]
    columns = [max(map(len, words)) for words in zip(_RATINGS, *rated)] if rated else []

    def figures(rows: str, percent: str, ratings: Sequence[str]) -> str:
        words = (word.ljust(width + 2) for word, width in zip([*ratings, "", ""], columns))
        return f"  {rows:>{digits}}  {percent:>4}  {''.join(words)}"

    titles = " " * (2 + names) + figures("rows", "", _RATINGS)
    what = "keywords and typical texts" if any(line.texts for line in lines) else "typical values"
    printer.line((f"{titles}what sets it apart ({what})", "dim"), wrap=False)
    room = max(printer.width - len(titles), _NARROWEST_TRAITS)
    for twigs, bars, name, rows, ratings, traits, texts in lines:
        first, *others = _wrapped(traits, room)
        if others and name.startswith("leaf"):  # There are many, so each gets one line.
            first, *others = _wrapped(parted(traits)[0] or traits[:1], room)
        printer.line(
            (f"  {twigs}", "dim"),
            (name.ljust(names - len(twigs)), "bold" if name.startswith("cluster") else ""),
            figures(f"{rows:,}", share(rows, total), ratings),
            *first,
            wrap=False,
        )
        for parts in others:
            printer.line((f"  {bars}".ljust(len(titles)), "dim"), *parts, wrap=False)
        for text in texts:  # From further left, since they need the room.
            cut = _cut(text, max(printer.width - names - 6, _NARROWEST_TRAITS))
            printer.line((f"  {bars}".ljust(names + 4) + f'"{cut}"', "dim"), wrap=False)


def _wrapped(traits: list[Trait], room: int) -> list[list[tuple[str, str]]]:
    """Styled parts, in lines that break only between traits."""
    keywords, traits = parted(traits)
    lines: list[list[tuple[str, str]]] = [[]]
    for trait in traits:
        comma = "" if trait is traits[-1] else ","
        parts = [(trait.phrase, ""), (f" ({trait.figures}){comma}", "dim")]
        if lines[-1] and sum(len(text) for text, _ in lines[-1] + parts) + 1 > room:
            lines.append([])
        lines[-1] += [(" ", ""), *parts] if lines[-1] else parts
    if not keywords:
        return lines
    # As many as fit on a line of their own.
    lists = (", ".join(word.phrase for word in keywords[:n]) for n in range(len(keywords), 0, -1))
    listed = next((text for text in lists if cell_len(text) <= room), keywords[0].phrase)
    return [[(listed, "")], *filter(None, lines)]


def _cut(text: str, room: int) -> str:
    return text if cell_len(text) <= room else set_cell_size(text, room - 3).rstrip() + "..."
