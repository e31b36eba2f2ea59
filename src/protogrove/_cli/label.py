"""`protogrove label`: learn from the labelled rows, and label the rest."""

from pathlib import Path

import numpy as np
import pandas as pd

import protogrove

from .._rows.array import ArrayRows
from .._tables import names
from .._tables.target import Target
from .checking import Check, cross_validate
from .choosing import features_of
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep
from .options import Settings
from .printing import Printer, summarize
from .results import write_results
from .wording import counted, share

_METHODS = {
    "prototype": "PrototypeClassifier",
    "hesitant": "HesitantNeuralGas",
    "class": "ClassNeuralGas",
    "fuzzy": "FuzzyNeuralGas",
    "wta": "WTANeuralGas",
    "lvq": "LVQ",
}
_MOST_CLASSES, _MOST_SUSPECTS = 20, 10  # that are printed


def run(file: Path, settings: Settings, column: str, method: str) -> None:
    with start("label", file, settings, [LABELS, REPORT, MODEL]) as job:
        target = Target(names.find(column, job.table.names), settings.na)
        features = features_of(job, target)
        model = getattr(protogrove, _METHODS[method])(random_state=settings.seed)
        check = cross_validate(model, features, target, settings.seed)
        rows = features.rows()
        # Rows from a file show their own progress. In a file, -1 is a class like any other.
        model.set_params(unlabeled=None, verbose=isinstance(rows, ArrayRows))
        model.n_features_in_ = len(features.names)
        model.classes_, model.unlabeled_ = target.classes, None
        model._fit_rows(rows).set_params(verbose=False)
        del rows
        outcome = write_results(job, features, model)
        given, checked = check.given, check.rows["predicted"]
        keep(job, features, model, outcome, target=target.name, given=given, checked=checked)
    filled = outcome.sizes - outcome.given
    facts = {
        "method": method,
        "classes": target.classes.tolist(),
        "predicted": int(filled.sum()),
        "counts": dict(zip(map(str, target.classes), outcome.sizes.tolist())),
        **check.facts(job.table.place),
    }

    def findings(printer: Printer) -> None:
        _show_classes(printer, target, filled, check)
        _show_accuracy(printer, check)
        _show_suspects(printer, check.suspects(), job.table.place)

    summarize(job, features, facts, findings)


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
