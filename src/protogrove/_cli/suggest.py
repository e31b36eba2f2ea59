"""`protogrove suggest`: mark the rows that are most worth labelling."""

import re
import shlex
from pathlib import Path

from .._core.wording import counted
from .._tables.names import listed
from .._workflows.choosing import repeated_options
from .._workflows.settings import Settings
from .._workflows.suggest import Suggested, suggest
from .printing import Printer, summarize
from .session import in_terminal


def run(file: Path, settings: Settings, count: int, target: str | None) -> None:
    with in_terminal(file) as source:
        result = suggest(source, settings, count, target)
    summarize(result, lambda printer: _show(printer, result, count), _advice(result))


def _show(printer: Printer, result: Suggested, count: int) -> None:
    rows = counted(len(result.numbers), "row")
    printer.heading(f"{rows} to label", f", at the top of {result.files[0].name}")
    if len(result.numbers) < count:
        printer.line(f"  That is fewer than {count:,}, since no others were found blank.")
    printer.table([[result.row_column, listed(result.numbers, 40)]], "dl")
    if result.meant:
        printer.line(
            f"  The column {result.target_column!r} is new. Did you mean {result.meant!r}?"
        )
    if result.passed_over:
        printer.line(f"  The labels of the last round, in {result.passed_over!r}, play no part.")


def _advice(result: Suggested) -> list[str]:
    options = repeated_options(result.job, result.features)
    again = [str(result.files[0]), "--target", result.target_column, *options]
    return [
        f"fill in the column {result.target_column!r} of those rows, save the file, and run",
        shlex.join(["protogrove", "label", *again]),
        "or, for another round,",
        shlex.join(["protogrove", "suggest", *again, "--out", _next_round(result.job.out)]),
    ]


def _next_round(out: Path) -> str:
    """`trees-suggest` is followed by `trees-suggest-2`, and `round-2` by `round-3`."""
    stem = str(out) if out.name else str(out / "round")
    numbered = re.fullmatch(r"(.*-)(\d+)", stem)
    return f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else f"{stem}-2"
