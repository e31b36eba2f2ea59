"""The printed summary of `predict`."""

from .._core.errors import Message, Option
from .._core.wording import counted, share, shortened
from .._describe.drift import Drift
from .printer import Printer

_MOST_SHOWN, _MOST_CHANGES = 20, 5


def show_counts(
    printer: Printer, counts: dict[str, int], names: dict[str, str], noun: str, total: int
) -> None:
    printer.heading(f"Results for {counted(total, 'row')}")
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHOWN]
    rows = ([g, f"{size:,}", share(size, total), names.get(g, "")] for g, size in largest)
    printer.table(rows, "lrrl", [noun, "rows", "", ""])
    if len(counts) > _MOST_SHOWN:
        printer.line(f"  and {len(counts) - _MOST_SHOWN:,} smaller")


def show_drift(printer: Printer, drift: Drift, noun: str) -> None:
    heading, sentence = drift.headline()
    printer.heading(heading, f": {sentence}")
    printer.sentences(drift.on_new_rows())
    new = enumerate(drift.new_groups[:_MOST_CHANGES], 1)
    printer.table(
        ([f"new group {n}", counted(g.rows, "row"), g.description] for n, g in new), "lrl"
    )
    groups = (one._replace(name=f"{noun} {one.name}") for one in drift.groups[:_MOST_CHANGES])
    if changes := [*drift.columns[:_MOST_CHANGES], *groups]:
        rows = ([c.name, shortened(c.what), share(c.before, 1), share(c.now, 1)] for c in changes)
        printer.table(rows, "llrr", ["", "", "then", "now"])
    if drift.columns:
        printer.line("  Look for a changed unit or code.")
    if drift.detected and noun == "cluster":
        carry = (
            "  If the change is real, `cluster` with ",
            Option("previous"),
            " carries the groups on.",
        )
        printer.line(Message(*carry))
    elif drift.detected:
        printer.line("  If the change is real, label some of the new rows and fit the model again.")
