"""The printed summary of `predict`."""

from .._core.wording import counted, share, shortened
from .._describe.drift import Drift
from .printer import Printer

_MOST_SHOWN, _MOST_CHANGES = 20, 5


def show_counts(printer: Printer, counts: dict[str, int], names: dict[str, str], noun: str) -> None:
    total = sum(counts.values())
    printer.heading(f"Results for {counted(total, 'row')}")
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHOWN]
    rows = ([g, f"{size:,}", share(size, total), names.get(g, "")] for g, size in largest)
    printer.table(rows, "lrrl", [noun, "rows", "", ""])
    if len(counts) > _MOST_SHOWN:
        printer.line(f"  and {len(counts) - _MOST_SHOWN:,} smaller")


def show_drift(printer: Printer, drift: Drift, noun: str) -> None:
    if not drift.checked:
        printer.heading("Drift unknown", ": this model holds no record of its rows")
        return
    if not drift.detected:
        printer.heading("No drift", ": the rows are like those that the model learned from")
        return
    printer.heading("Drift", ": the rows differ from those that the model learned from")
    changes = [
        *drift.columns[:_MOST_CHANGES],
        *(change._replace(name=f"{noun} {change.name}") for change in drift.groups[:_MOST_CHANGES]),
        *([drift.far._replace(name="rows", what="unlike any seen")] if drift.far else []),
    ]
    rows = ([c.name, shortened(c.what), share(c.before, 1), share(c.now, 1)] for c in changes)
    printer.table(rows, "llrr", ["", "", "then", "now"])
    printer.line("  Look for a changed unit or code. If the change is real, fit the model again.")
