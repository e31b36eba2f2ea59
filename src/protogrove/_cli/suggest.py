"""`protogrove suggest`: mark the rows that are most worth labelling."""

import re
from pathlib import Path

from .._core.wording import counted
from .._describe.trust import slip_warnings
from .._tables.names import listed
from .._workflows.choosing import repeated_options
from .._workflows.result import Result
from .._workflows.settings import Settings
from .._workflows.suggest import Suggested, suggest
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


def same_features(result: Result, target: str) -> list[str]:
    """The options that take the written table on, with the same features and in its format."""
    job = result.job
    form = ["--format", job.settings.format] if job.settings.format else []
    options = repeated_options(job, result.features)
    for name, reason in result.features.encoding.ignored.items():
        if "counts the rows of" in reason:  # That no longer shows once the rows are reordered.
            options += ["--ignore", name]
    return ["--target", target, *options, *form]


def next_round(out: Path) -> Path:
    """`trees-suggest` is followed by `trees-suggest-2`, and `round-2` by `round-3`."""
    stem = str(out) if out.name not in ("", "..") else str(out / "round")
    numbered = re.fullmatch(r"(.*-)(\d+)", stem)
    folder = Path(f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else f"{stem}-2")
    return next_round(folder) if folder.exists() else folder
