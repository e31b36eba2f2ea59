"""`protogrove label`: learn from the labelled rows, and label the rest."""

from pathlib import Path

import numpy as np
import pandas as pd

from .._core.wording import counted, share
from .._tables.target import Target
from .._workflows.checking import Check
from .._workflows.label import label
from .._workflows.settings import Settings
from .printing import Printer, summarize
from .session import in_terminal

_MOST_CLASSES, _MOST_SUSPECTS = 20, 10  # that are printed


def run(file: Path, settings: Settings, column: str, method: str) -> None:
    with in_terminal(file) as source:
        result = label(source, settings, column, method)

    def findings(printer: Printer) -> None:
        _show_classes(printer, result.target, result.filled, result.check)
        _show_accuracy(printer, result.check)
        _show_suspects(printer, result.check.suspects(), result.job.table.place)

    summarize(result, findings)


def _show_classes(printer: Printer, target: Target, filled: np.ndarray, check: Check) -> None:
    if filled.any():
        printer.heading(f"{counted(filled.sum(), 'row')} labelled by the model")
    else:
        printer.heading("No blank to fill in", ": every row has a label")
    right = check.right.groupby(check.rows["given"]).mean()
    rows = [
        [str(name), f"{given:,}", f"{new:,}", share(right[name], 1) if name in right else ""]
        for name, given, new in zip(target.classes, target.counts, filled)
    ]
    printer.table(rows[:_MOST_CLASSES], "lrrr", ["class", "given", "predicted", "found again"])
    if rows[_MOST_CLASSES:]:
        printer.line(f"  and {len(rows) - _MOST_CLASSES:,} more")


def _show_accuracy(printer: Printer, check: Check) -> None:
    if check.accuracy is None:
        printer.heading("Accuracy unknown")
    else:
        digits = 0 if len(check.rows) < 500 else 1 if len(check.rows) < 10_000 else 2
        accuracy, low, high = (f"{x:.{digits}%}" for x in (check.accuracy, *check.interval))
        how = f", cross-validated on {counted(len(check.rows), 'label')} (likely {low} to {high})"
        printer.heading(f"Accuracy {accuracy}", how)
    if check.doubt:
        printer.table([[check.doubt]], "l")


def _show_suspects(printer: Printer, suspects: pd.DataFrame, place: str) -> None:
    if suspects.empty:
        return
    verb = "looks" if len(suspects) == 1 else "look"
    printer.heading(f"{counted(len(suspects), 'given label')} {verb} wrong", ", left as given")
    rows = (
        [str(at), str(given), str(predicted), share(min(confidence, 0.999), 1)]
        for at, given, predicted, confidence in suspects.head(_MOST_SUSPECTS).itertuples()
    )
    printer.table(rows, "rllr", [place, "given", "looks like", "confidence"])
    if len(suspects) > _MOST_SUSPECTS:
        printer.line(f"  and {len(suspects) - _MOST_SUSPECTS:,} more (--json lists them)")
