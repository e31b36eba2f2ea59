"""Lines and tables of text. All of it is printed as it is, never as markup."""

from collections.abc import Callable, Iterable, Sequence
from io import StringIO
from typing import IO, Any, Self

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .._core.errors import OptionFormat, as_keyword, worded
from .._core.wording import printable

_PIPED_WIDTH = 100
_SHORT = 14


class Printer:
    def __init__(self, file: IO[str], option_format: OptionFormat = as_keyword) -> None:
        width = None if file.isatty() else _PIPED_WIDTH
        plain = False if isinstance(file, StringIO) else None
        self._console = Console(file=file, width=width, force_jupyter=False, force_terminal=plain)
        self.width, self._option_format = self._console.width, option_format

    @classmethod
    def text_of(cls, show: Callable[[Self], None]) -> str:
        show(cls(file := StringIO()))
        return file.getvalue().rstrip()

    def line(self, *parts: str | tuple[str, str], wrap: bool = True) -> None:
        """Each part is text, or text and its style."""
        text = self._text(*parts)
        text.rstrip()
        self._console.print(text, soft_wrap=not wrap)

    def heading(self, title: str, rest: str = "") -> None:
        self.line()
        self.line((title, "bold"), rest)

    def sentences(self, sentences: Iterable[str]) -> None:
        self.table(([sentence] for sentence in sentences), "l")

    def notes(self, notes: Sequence[tuple[str, str]]) -> None:
        """Each under its heading, which is not repeated."""
        above = ["", *(heading for heading, _ in notes)]
        self.table(([new * (new != old), text] for old, (new, text) in zip(above, notes)), "dl")

    def table(self, rows: Iterable[Sequence[str]], layout: str, header: Sequence[str] = ()) -> None:
        """Indented columns. `layout` has a letter for each: left, right, or left and dim."""
        grid = Table.grid(padding=(0, 2))
        rows = list(rows)
        for at, kind in enumerate(layout):
            # Long text wraps, so that figures and titles stay whole.
            is_short = (
                max((cell_len(row[at]) for row in [*rows, header] if row), default=0) <= _SHORT
            )
            justify: Any = "right" if kind == "r" else "left"
            grid.add_column(
                justify=justify,
                style="dim" if kind == "d" else "",
                overflow="fold",
                no_wrap=is_short,
            )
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
            words = worded(words, self._option_format)
            if not encoding.startswith("utf"):
                words = words.translate(str.maketrans("├└│─", "+`|-"))
            text.append(printable(words).encode(encoding, "replace").decode(encoding), style)
        return text
