"""The printed summary of `label`."""

import numpy as np

from .._core.wording import counted, share
from .._labelling.advice import Diagnostics
from .printer import Printer

_MOST_CLASSES, _MOST_SUSPECTS = 20, 10  # that are printed


def show_labels(printer: Printer, diagnostics: Diagnostics, filled: np.ndarray) -> None:
    """`filled` has the rows that the model gave to each class."""
    _show_classes(printer, diagnostics, filled)
    printer.heading(*diagnostics.headline())
    printer.sentences(diagnostics.on_accuracy())
    if diagnostics.acceptance:
        heading, sentence = diagnostics.on_acceptance()
        printer.heading(heading)
        printer.sentences([sentence])
    if warnings := list(diagnostics.warnings()):
        printer.heading("Look at this")
        printer.sentences(warnings)
    _show_suspects(printer, diagnostics)
    if diagnostics.n_blank or diagnostics.evaluation.too_few_labels:
        _show_progress(printer, diagnostics)


def _show_classes(printer: Printer, diagnostics: Diagnostics, filled: np.ndarray) -> None:
    if filled.any():
        printer.heading(f"{counted(filled.sum(), 'row')} labelled by the model")
    else:
        printer.heading("No blank to fill in", ": every row has a label")
    evaluation = diagnostics.evaluation
    recall = [
        (share(right, n), f"{right:,} of {n:,}") if n else ("", "")
        for right, n in zip(*evaluation.recall)
    ]
    rows = [
        [str(name), f"{given:,}", f"{new:,}", *found]
        for name, given, new, found in zip(diagnostics.classes, evaluation.counts, filled, recall)
    ]
    source = "audit rows" if evaluation.audited else "hidden labels"
    printer.table(rows[:_MOST_CLASSES], "lrrrd", ["class", "given", "predicted", "recall", source])
    if rows[_MOST_CLASSES:]:
        printer.line(f"  and {len(rows) - _MOST_CLASSES:,} more")


def _show_suspects(printer: Printer, diagnostics: Diagnostics) -> None:
    if (suspects := diagnostics.suspects()).empty:
        return
    verb = "looks" if len(suspects) == 1 else "look"
    printer.heading(f"{counted(len(suspects), 'given label')} {verb} wrong", ", left as given")
    rows = (
        [str(at), str(given), str(predicted), share(min(confidence, 0.999), 1)]
        for at, given, predicted, confidence in suspects.head(_MOST_SUSPECTS).itertuples()
    )
    printer.table(
        rows, "rllr", [f"{diagnostics.place}", "given", "if hidden, looks like", "confidence"]
    )
    if len(suspects) > _MOST_SUSPECTS:
        printer.line(f"  and {len(suspects) - _MOST_SUSPECTS:,} more")


def _show_progress(printer: Printer, diagnostics: Diagnostics) -> None:
    printer.heading("When to stop")
    if len(curve := diagnostics.evaluation.curve) > 1:
        labels = ["labels", *(f"{count:,}" for count, _ in curve)]
        accuracy = ["accuracy", *(f"{value:.0%}" for _, value in curve)]
        printer.table([labels, accuracy], "d" + "r" * len(curve))
    printer.sentences([*diagnostics.on_last_round(), diagnostics.advice])
