"""`protogrove name`: store names for a model's clusters."""

import json
from pathlib import Path

from .._core.wording import counted
from .._tables.names import listed
from .._workflows.name import name
from .._workflows.settings import Settings
from .printing import Printer
from .session import in_terminal

_MOST_SHOWN = 20


def run(path: Path, file: Path, settings: Settings) -> None:
    with in_terminal(file) as source:
        result = name(source, settings, path)
    if settings.json:
        print(json.dumps(result.facts()))
        return
    printer, count = Printer(), len(result.names) - len(result.unnamed)
    printer.line((f"{counted(count, 'cluster')} named", "bold"))
    printer.table(([str(at), text] for at, text in enumerate(result.names[:_MOST_SHOWN])), "rl")
    if result.unnamed:
        printer.line(f"  The table has no name for {listed(result.unnamed)}.")
    printer.line()
    printer.line(("Wrote ", "dim"), str(result.file), wrap=False)
