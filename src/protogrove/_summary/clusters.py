"""The clusters as a printed tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from .._core.errors import Message, Option
from .._core.wording import SEPARATIONS, counted, share, stability_word, strength_word
from .._describe.outline import MOST_NESTED, Node, Outline
from .._describe.traits import Trait, split_keywords
from .printer import Printer

_TEXTS = {"cluster": 2, "part": 2, "branch": 1}  # the typical ones that are printed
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


def show_outline(printer: Printer, outline: Outline, leaves: bool) -> None:
    """A long list is cut short, unless the `leaves` are asked for."""
    count, root, model = len(outline.clusters), outline.root(), outline.model
    if count == 1:
        found = model.evidence is not None and not model.evidence.asked
        printer.heading("1 cluster", ": the rows do not fall into separate groups" * found)
        if (parts := outline.best_division) and not leaves:
            printer.heading(
                f"Best division: {len(parts.clusters)} parts", f". {SEPARATIONS['none']}"
            )
            _draw(printer, list(_lines(parts, parts.root())))
        if not leaves:
            _show_noise(printer, outline)
            return
    else:
        rest = "the rest of its branch" if root.depth > 1 else "the other rows"
        printer.heading(f"{count:,} clusters", f", each compared with {rest}")
    hidden = [] if leaves else root.children[MOST_NESTED:]
    shown = replace(root, children=root.children[:MOST_NESTED])
    _draw(printer, list(_lines(outline, outline.with_leaves(root) if leaves else shown)))
    if hidden:
        rows = counted(sum(map(outline.size, hidden)), "row")
        printer.line(f"  and {len(hidden):,} smaller, with {rows} in all")
    _show_noise(printer, outline)
    if count > 1 and model.separation:
        printer.line(f"  {SEPARATIONS[model.separation]}")
    if any(node.stability is not None for node in outline.clusters.values()) and count > 1:
        printer.line(("  A stable cluster comes back when the rows are drawn again.", "dim"))
    if count > 1 and (others := [level for level in outline.levels if level not in (1, count)]):
        first, more = Option("n_clusters", others[0]), (f" or {other}" for other in others[1:3])
        printer.line((Message("  Also worth a look: ", first, *more, "."), "dim"))


def _show_noise(printer: Printer, outline: Outline) -> None:
    if outline.noise:
        printer.line(f"  Noise, in no cluster: {counted(outline.noise, 'row')}, marked -1.")


def _lines(
    outline: Outline, node: Node, parent: Node | None = None, twigs: str = "", indent: str = ""
) -> Iterator[Line]:
    traits = outline.traits(node, parent) if parent else []
    rated = [(strength_word, node.strength), (stability_word, node.stability)] if parent else []
    ratings = [words(value) for words, value in rated if value is not None]
    bars = indent + "│" * bool(node.children)
    shown = _TEXTS.get(node.name.split()[0], 0) if parent else 0
    texts = outline.texts(node)[:shown] if shown else []
    yield Line(twigs, bars, node.title, outline.size(node), ratings, traits, texts)
    for child in node.children:
        twig, bar = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _lines(outline, child, node, indent + twig, indent + bar)


def _draw(printer: Printer, lines: list[Line]) -> None:
    """The first line is the root."""
    total = lines[0].rows
    names = max(cell_len(line.twigs + line.name) for line in lines)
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
            first, *others = _wrapped(split_keywords(traits)[0] or traits[:1], room)
        printer.line(
            (f"  {twigs}", "dim"),
            (set_cell_size(name, names - len(twigs)), "bold" if name.startswith("cluster") else ""),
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
    keywords, traits = split_keywords(traits)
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
