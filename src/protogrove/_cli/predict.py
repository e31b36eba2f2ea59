"""`protogrove predict`: apply a saved model to a table."""

from pathlib import Path

from .._core.wording import counted, share
from .._workflows.predict import predict
from .._workflows.settings import Settings
from .printing import Printer, summarize
from .session import in_terminal

_MOST_SHOWN = 20


def run(path: Path, file: Path, settings: Settings) -> None:
    with in_terminal(file) as source:
        result = predict(source, settings, path)
    summarize(result, lambda printer: _show(printer, result.noun, result.counts))


def _show(printer: Printer, noun: str, counts: dict[str, int]) -> None:
    total = sum(counts.values())
    printer.heading(f"Results for {counted(total, 'row')}")
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHOWN]
    rows = ([name, f"{size:,}", share(size, total)] for name, size in largest)
    printer.table(rows, "lrr", [noun, "rows", ""])
    if len(counts) > _MOST_SHOWN:
        printer.line(f"  and {len(counts) - _MOST_SHOWN:,} smaller")
