"""`protogrove label`: learn from the labelled rows, and label the rest."""

from pathlib import Path

from .._core.wording import counted, share
from .._describe.trust import Trust
from .._workflows.job import TO_LABEL
from .._workflows.label import Labelled, label
from .._workflows.settings import Settings
from .onward import next_round, same_features
from .printing import Printer, summarize
from .quoting import command_lines
from .session import in_terminal

_MOST_CLASSES, _MOST_SUSPECTS = 20, 10  # that are printed
_AUDIT_ROWS = 100  # They give an interval of under 20 points.


def run(file: Path, settings: Settings, column: str, method: str) -> None:
    with in_terminal(file) as source:
        result = label(source, settings, column, method)

    def findings(printer: Printer) -> None:
        trust = result.trust
        _show_classes(printer, result)
        printer.heading(*trust.headline())
        printer.table(([sentence] for sentence in trust.on_accuracy()), "l")
        if trust.acceptance:
            heading, sentence = trust.on_acceptance()
            printer.heading(heading)
            printer.table([[sentence]], "l")
        if warnings := list(trust.warnings()):
            printer.heading("Look at this")
            printer.table(([sentence] for sentence in warnings), "l")
        _show_suspects(printer, trust)
        if trust.n_blank or trust.assessment.too_few_labels:
            _show_progress(printer, trust)

    summarize(result, findings, _next_steps(result, file))


def _show_classes(printer: Printer, result: Labelled) -> None:
    if result.filled.any():
        printer.heading(f"{counted(result.filled.sum(), 'row')} labelled by the model")
    else:
        printer.heading("No blank to fill in", ": every row has a label")
    target, assessment = result.target, result.trust.assessment
    recall = [
        (share(right, n), f"{right:,} of {n:,}") if n else ("", "")
        for right, n in zip(*assessment.recall)
    ]
    rows = [
        [str(name), f"{given:,}", f"{new:,}", *found]
        for name, given, new, found in zip(target.classes, target.counts, result.filled, recall)
    ]
    judges = "audit rows" if assessment.audited else "hidden labels"
    printer.table(rows[:_MOST_CLASSES], "lrrrd", ["class", "given", "predicted", "recall", judges])
    if rows[_MOST_CLASSES:]:
        printer.line(f"  and {len(rows) - _MOST_CLASSES:,} more")


def _show_suspects(printer: Printer, trust: Trust) -> None:
    if (suspects := trust.suspects()).empty:
        return
    verb = "looks" if len(suspects) == 1 else "look"
    printer.heading(f"{counted(len(suspects), 'given label')} {verb} wrong", ", left as given")
    rows = (
        [str(at), str(given), str(predicted), share(min(confidence, 0.999), 1)]
        for at, given, predicted, confidence in suspects.head(_MOST_SUSPECTS).itertuples()
    )
    printer.table(
        rows, "rllr", [f"{trust.place} in the file", "given", "if hidden, looks like", "confidence"]
    )
    if len(suspects) > _MOST_SUSPECTS:
        printer.line(f"  and {len(suspects) - _MOST_SUSPECTS:,} more (--json lists them)")


def _show_progress(printer: Printer, trust: Trust) -> None:
    printer.heading("When to stop")
    if len(curve := trust.assessment.curve) > 1:
        labels = ["labels", *(f"{count:,}" for count, _ in curve)]
        accuracy = ["accuracy", *(f"{value:.0%}" for _, value in curve)]
        printer.table([labels, accuracy], "d" + "r" * len(curve))
    printer.table(([sentence] for sentence in [*trust.on_last_round(), trust.advice]), "l")


def _next_steps(result: Labelled, file: Path) -> list[str]:
    trust, rule, audited = result.trust, result.trust.acceptance, result.trust.assessment.audited
    if trust.n_accepted == trust.n_blank:
        return []
    audit = max(rule.needed if rule else 0, 0 if audited else _AUDIT_ROWS)
    out = next_round(file.parent if file.stem == Path(TO_LABEL).stem else result.job.out)
    words: list[str | Path] = ["suggest", *_table_to_go_on_with(result, file), "--out", out]
    steps = ["for another round,", *command_lines(*words)]
    if audit := min(audit, trust.n_blank):
        audit_only = command_lines(*words, "-n", "0", "--audit", str(audit))
        steps += ["or, for rows drawn at random that measure the accuracy,", *audit_only]
    return steps


def _table_to_go_on_with(result: Labelled, file: Path) -> list[str | Path]:
    """Only the result says which rows were accepted, but its predictions will go out of date."""
    options = same_features(result, result.target.name)
    if result.trust.n_accepted or not (file.is_file() or file.is_dir()):
        return [result.files[0], *options]
    for name in ("sep", "decimal", "header", "sheet", "encoding"):
        value = getattr(result.job.settings, name)
        if value is not None and f"--{name}" not in options:
            options += [f"--{name}", {"\t": "tab", 0: "none"}.get(value, str(value))]
    return [file, *options]
