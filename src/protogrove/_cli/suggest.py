"""`protogrove suggest`: mark the rows that are most worth labelling."""

from pathlib import Path

from .._core.wording import counted
from .._describe.trust import slip_warnings
from .._tables.names import listed
from .._workflows.settings import Settings
from .._workflows.suggest import Suggested, suggest
from .onward import next_round, same_features
from .printing import Printer, summarize
from .quoting import command_lines
from .session import in_terminal


def run(file: Path, settings: Settings, count: int, target: str | None) -> None:
    with in_terminal(file) as source:
        result = suggest(source, settings, count, target)
    summarize(result, lambda printer: _show(printer, result, count), _advice(result))


def _show(printer: Printer, result: Suggested, count: int) -> None:
    offered, asked = len(result.numbers) + len(result.audit), count + result.job.settings.audit
    printer.heading(
        f"{counted(offered, 'row')} to label", f", at the top of {result.files[0].name}"
    )
    if offered < asked:
        printer.line(f"  That is fewer than {asked:,}, since no others were found to offer.")
    if result.numbers:
        printer.table([[result.row_column, listed(result.numbers, 40)]], "dl")
    if result.audit:
        audit = (
            f"{counted(len(result.audit), 'row')} drawn at random, to measure the accuracy. "
            "Label the hard ones too."
        )
        printer.table([["audit", audit]], "dl")
    if target := result.features.target:
        printer.table(([text] for text in slip_warnings(target.classes, target.counts)), "l")
    if result.meant:
        printer.line(
            f"  The column {result.target_column!r} is new. Did you mean {result.meant!r}?"
        )
    if result.passed_over:
        printer.line(f"  The labels of the last round, in {result.passed_over!r}, play no part.")


def _advice(result: Suggested) -> list[str]:
    again: list[str | Path] = [result.files[0], *same_features(result, result.target_column)]
    labelled = Path(f"{result.files[0].stem}-label")
    elsewhere: list[str | Path] = ["--out", next_round(labelled)] if labelled.exists() else []
    return [
        f"fill in the column {result.target_column!r} of those rows, save the file, and run",
        *command_lines("label", *again, *elsewhere),
        "or, for another round,",
        *command_lines("suggest", *again, "--out", next_round(result.job.out)),
    ]
