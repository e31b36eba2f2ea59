"""The printed summary of `label`."""

from .._core.wording import counted, share
from .._labelling.advice import Diagnostics
from .._labelling.finding import Search
from .printer import Printer

_MOST_CLASSES, _MOST_SUSPECTS = 20, 10  # that are printed


def show_labels(printer: Printer, diagnostics: Diagnostics) -> None:
    search, draft, audited = diagnostics.search, diagnostics.draft, diagnostics.evaluation.audited
    if draft:
        printer.heading(*draft.headline())
        printer.sentences(draft.sentences())
        if len(pairs := draft.confusion_table()):
            printer.heading("What the drafts confuse")
            printer.table(pairs.to_numpy().tolist(), "llrr"[: pairs.shape[1]], list(pairs))
    if audited or not search:
        _show_classes(printer, diagnostics)
    # Both jobs label the rows least like the others, so only an audit tells of the predictions.
    if audited or not (search or draft):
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
    if search:
        show_search(printer, search)
    elif diagnostics.n_blank or diagnostics.too_few_labels:
        _show_progress(printer, diagnostics)


def show_search(printer: Printer, search: Search) -> None:
    printer.heading(*search.headline())
    printer.sentences([*search.sentences(), search.advice])


def _show_classes(printer: Printer, diagnostics: Diagnostics) -> None:
    if diagnostics.n_blank:
        printer.heading(f"{counted(diagnostics.n_blank, 'row')} labelled by the model")
    else:
        printer.heading("No blank to fill in", ": every row has a label")
    rows = diagnostics.class_table(_MOST_CLASSES)
    printer.table(rows.to_numpy().tolist(), "l" + "r" * (rows.shape[1] - 1), list(rows))
    if (more := len(diagnostics.classes) - len(rows)) > 0:
        printer.line(f"  and {more:,} more")
    printer.sentences([diagnostics.on_shares()])


def _show_suspects(printer: Printer, diagnostics: Diagnostics) -> None:
    if (suspects := diagnostics.suspects).empty:
        return
    verb = "looks" if len(suspects) == 1 else "look"
    printer.heading(
        f"{counted(len(suspects), 'given label')} {verb} wrong", ", marked in the column suspect"
    )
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
