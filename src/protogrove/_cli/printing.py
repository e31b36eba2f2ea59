"""The summary on standard output. All text is printed as it is, never as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .._core.wording import counted
from .._workflows.result import Result
from .running import harmless

_PIPED_WIDTH = 100


class Printer:
    def __init__(self) -> None:
        self._console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
        self.width = self._console.width

    def line(self, *parts: str | tuple[str, str], wrap: bool = True) -> None:
        """Each part is text, or text and its style."""
        text = self._text(*parts)
        text.rstrip()
        self._console.print(text, soft_wrap=not wrap)

    def heading(self, title: str, rest: str = "") -> None:
        self.line()
        self.line((title, "bold"), rest)

    def table(self, rows: Iterable[Sequence[str]], layout: str, header: Sequence[str] = ()) -> None:
        """Indented columns. `layout` has a letter for each: left, right, or left and dim."""
        grid = Table.grid(padding=(0, 2))
        for kind in layout:
            justify: Any = "right" if kind == "r" else "left"
            grid.add_column(justify=justify, style="dim" if kind == "d" else "", overflow="fold")
        if header:
            grid.add_row(*map(self._text, header), style="dim")
        for row in rows:
            grid.add_row(*map(self._text, row))
        if not grid.row_count:
            return
        for segments in self._console.render_lines(Padding.indent(grid, 2), pad=False):
            line = Text.assemble(*((part.text, part.style or "") for part in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)

    def _text(self, *parts: str | tuple[str, str]) -> Text:
        encoding, text = self._console.encoding, Text()
        for part in parts:
            words, style = (part, "") if isinstance(part, str) else part
            if not encoding.startswith("utf"):
                words = words.translate(str.maketrans("├└│─", "+`|-"))
            text.append(harmless(words).encode(encoding, "replace").decode(encoding), style)
        return text


def summarize(
    result: Result, findings: Callable[[Printer], None], advice: Sequence[str] = ()
) -> None:
    """What was read, the command's findings, and what was written; or all that as JSON."""
    job = result.job
    if job.settings.json:
        print(json.dumps(result.facts() | {"kept": list(map(str, job.stage.kept.values()))}))
        return
    printer, notes = Printer(), result.notes()
    rows = counted(result.features.survey.n_rows, "row")
    printer.line((job.title, "bold"), f": {rows} from {job.table.form}")
    above = ["", *(heading for heading, _ in notes)]
    printer.table(([new * (new != old), text] for old, (new, text) in zip(above, notes)), "dl")
    findings(printer)
    printer.line()
    for place, file in enumerate(result.files):
        printer.line(("      " if place else "Wrote ", "dim"), str(file), wrap=False)
    for path, kept in job.stage.kept.items():
        printer.line(
            ("Kept  ", "dim"),
            f"the earlier {path.name}, which may hold your work, as {kept}",
            wrap=False,
        )
    if job.may_open_garbled and not job.settings.format:
        offer = "a spreadsheet may garble this CSV; add --format xlsx to get a workbook"
        printer.line(("Tip   ", "dim"), offer, wrap=False)
    for place, step in enumerate(advice):
        printer.line(("      " if place else "Next  ", "dim"), step, wrap=False)
