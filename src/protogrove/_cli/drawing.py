"""The lines of a printed tree, in columns."""

from typing import NamedTuple

from .._core.wording import share
from .._describe.traits import Trait
from .printing import Printer

_NARROWEST_TRAITS = 30


class Line(NamedTuple):
    twigs: str  # the drawing before the name
    bars: str  # the drawing below it, where the traits take more lines
    name: str
    rows: int
    evidence: str
    traits: list[Trait]


def draw(printer: Printer, lines: list[Line]) -> None:
    """The first line is the root."""
    total = lines[0].rows
    names = max(len(line.twigs + line.name) for line in lines)
    digits = max(len(f"{total:,}"), len("rows"))
    rated = any(line.evidence for line in lines)

    def figures(rows: str, percent: str, evidence: str) -> str:
        return f"  {rows:>{digits}}  {percent:>4}  " + (f"{evidence:10}" if rated else "")

    titles = " " * (2 + names) + figures("rows", "", "evidence")
    printer.line((f"{titles}what sets it apart (typical values)", "dim"), wrap=False)
    room = max(printer.width - len(titles), _NARROWEST_TRAITS)
    for twigs, bars, name, rows, evidence, traits in lines:
        first, *others = _wrapped(traits, room)
        if others and name.startswith("leaf"):  # There are many, so each gets one line.
            first, *others = _wrapped(traits[:1], room)
        printer.line(
            (f"  {twigs}", "dim"),
            (name.ljust(names - len(twigs)), "bold" if name.startswith("cluster") else ""),
            figures(f"{rows:,}", share(rows, total), evidence),
            *first,
            wrap=False,
        )
        for parts in others:
            printer.line((f"  {bars}".ljust(len(titles)), "dim"), *parts, wrap=False)


def _wrapped(traits: list[Trait], room: int) -> list[list[tuple[str, str]]]:
    """Styled parts, in lines that break only between traits."""
    lines: list[list[tuple[str, str]]] = [[]]
    for trait in traits:
        comma = "" if trait is traits[-1] else ","
        parts = [(trait.phrase, ""), (f" ({trait.figures}){comma}", "dim")]
        if lines[-1] and sum(len(text) for text, _ in lines[-1] + parts) + 1 > room:
            lines.append([])
        lines[-1] += [(" ", ""), *parts] if lines[-1] else parts
    return lines
