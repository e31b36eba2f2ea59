"""The clusters as a printed tree."""

from collections.abc import Iterator
from dataclasses import replace

from .._core.wording import clarity, counted, steadiness
from .._describe.outline import MOST_NESTED, Node, Outline
from .drawing import Line, draw
from .printing import Printer

_TEXTS = {"cluster": 2, "branch": 1}  # the typical ones that are printed


def show_outline(printer: Printer, outline: Outline, leaves: bool) -> None:
    """A long list is cut short, unless the `leaves` are asked for."""
    count, root, model = len(outline.clusters), outline.root(), outline.model
    if count == 1:
        found = model.findings is not None and not model.findings.asked
        printer.heading("1 cluster", ": the rows do not fall into separate groups" * found)
        if found and len(model.prototypes) > 1 and not leaves:
            printer.line("  --leaves shows how they vary, and --clusters K parts them anyway.")
        if not leaves:
            _show_noise(printer, outline)
            return
    else:
        rest = "the rest of its branch" if root.depth > 1 else "the other rows"
        printer.heading(f"{count:,} clusters", f", each compared with {rest}")
    hidden = [] if leaves else root.children[MOST_NESTED:]
    shown = replace(root, children=root.children[:MOST_NESTED])
    draw(printer, list(_lines(outline, outline.with_leaves(root) if leaves else shown)))
    if hidden:
        rows = counted(sum(map(outline.size, hidden)), "row")
        printer.line(f"  and {len(hidden):,} smaller, with {rows} in all (--leaves lists them)")
    _show_noise(printer, outline)
    if any(node.stability is not None for node in outline.clusters.values()) and count > 1:
        printer.line(("  A stable cluster comes back when the rows are drawn again.", "dim"))
    if count > 1 and (
        others := [str(level) for level in outline.levels if level not in (1, count)]
    ):
        printer.line((f"  Also worth a look: --clusters {' or '.join(others[:3])}.", "dim"))


def _show_noise(printer: Printer, outline: Outline) -> None:
    if outline.noise:
        printer.line(f"  Noise, in no cluster: {counted(outline.noise, 'row')}, marked -1.")


def _lines(
    outline: Outline, node: Node, parent: Node | None = None, twigs: str = "", indent: str = ""
) -> Iterator[Line]:
    traits = outline.traits(node, parent) if parent else []
    rated = [(clarity, node.strength), (steadiness, node.stability)] if parent else []
    ratings = [words(value) for words, value in rated if value is not None]
    bars = indent + "│" * bool(node.children)
    shown = _TEXTS.get(node.name.split()[0], 0) if parent else 0
    texts = outline.texts(node)[:shown] if shown else []
    yield Line(twigs, bars, node.name, outline.size(node), ratings, traits, texts)
    for child in node.children:
        twig, bar = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _lines(outline, child, node, indent + twig, indent + bar)
