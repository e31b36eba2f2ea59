"""`protogrove predict`: apply a saved model to a table."""

from pathlib import Path

from .._core.wording import counted, share, shortened
from .._describe.drift import Drift
from .._tables.names import listed
from .._workflows.predict import Predicted, predict
from .._workflows.settings import Settings
from .printing import Printer, summarize
from .running import notice
from .session import in_terminal

_MOST_SHOWN, _MOST_CHANGES = 20, 5


def run(path: Path, file: Path, settings: Settings) -> None:
    with in_terminal(file) as source:
        result = predict(source, settings, path)
    if result.drift.detected:
        columns = listed(change.name for change in result.drift.columns)
        where = f", in {columns}" if columns else ""
        notice(f"Warning: drift. The rows differ from those that the model learned from{where}.")

    def findings(printer: Printer) -> None:
        _show_counts(printer, result)
        _show_drift(printer, result.drift, result.noun)

    summarize(result, findings)


def _show_counts(printer: Printer, result: Predicted) -> None:
    counts, total = result.counts, sum(result.counts.values())
    printer.heading(f"Results for {counted(total, 'row')}")
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHOWN]
    rows = ([g, f"{size:,}", share(size, total), result.names.get(g, "")] for g, size in largest)
    printer.table(rows, "lrrl", [result.noun, "rows", "", ""])
    if len(counts) > _MOST_SHOWN:
        printer.line(f"  and {len(counts) - _MOST_SHOWN:,} smaller")


def _show_drift(printer: Printer, drift: Drift, noun: str) -> None:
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
