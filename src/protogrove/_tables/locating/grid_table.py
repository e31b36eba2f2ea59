"""The table that lies in a grid of cells."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .. import cells
from ..decimals import decimal_marks
from ..formats.grid import Grid, Piece, ReadOptions
from ..formats.text import SPACES
from ..table import Table, Tally
from .footer import footer
from .header import COMMENT
from .layout import locate

_FOOTER_ROWS = 40
_EXTRA, _LENGTH = "\0extra", "\0length"  # names that no user's column has


class GridTable(Table):
    """Text and workbooks: all cells are strings, and the table has to be found among them."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        super().__init__()
        self._grid, self._decimal = grid, options.decimal
        self._layout = layout = locate(grid.head, options.header, grid.names)
        self.names = cells.unguarded(pa.array(layout.names)).to_pylist()
        self.nominal, self.place = grid.nominal, "line" if grid.sep else "row"
        self._commas: list[str] | None = None
        self.form = grid.form + ("" if layout.header or grid.names else ", no header")

    def respelled(self, chunk: pd.DataFrame) -> pd.DataFrame:
        if not self._commas:
            return chunk
        return _frame(
            {
                name: cells.with_decimal_point(text) if name in self._commas else text
                for name, text in ((name, cells.as_text(chunk[name])) for name in chunk)
            },
            chunk.index,
        )

    def chunks(self) -> Iterator[pd.DataFrame]:
        self.left_out, self.short_rows = {}, Tally()
        held, whole = None, True
        for piece in self._grid.pieces():
            chunk = self._data_rows(piece)
            if held is not None and len(chunk) > _FOOTER_ROWS:
                self._settle_decimals(held)
                yield self._checked(held)
                held, whole = None, False
            held = chunk if held is None else pd.concat([held, chunk])
        assert held is not None
        self._settle_decimals(held)
        held = self._checked(self._without_footer(held, whole))
        if whole and held.empty:
            raise ValueError("The table has a header but no rows.")
        yield held

    def _settle_decimals(self, chunk: pd.DataFrame) -> None:
        if self._commas is not None:
            return
        self._commas, unsure = decimal_marks(chunk[self.names], self._decimal, self._grid.sep)
        self.form += ", decimal commas" if self._commas else ""
        for name, cell in unsure.items():
            line = chunk.index[chunk[name] == cell][0]
            raise ValueError(
                f"Line {line:,}, column {name!r}: in {cell!r} the mark may part thousands or "
                "decimals. Name the decimal mark with --decimal point or --decimal comma."
            )

    def _leave_out(self, reason: str, lines: np.ndarray | pd.Index) -> None:
        if len(lines):
            self.left_out.setdefault(reason, Tally()).add(lines)

    def _data_rows(self, piece: Piece) -> pd.DataFrame:
        """The rows between header and footer. Two extra columns serve `_checked`."""
        layout = self._layout
        blank = _all_blank(piece.columns)
        above = piece.line < layout.first_line
        first = piece.columns[0]
        comment = cells.matches(first, "^%" if self._grid.names else COMMENT)
        if len(piece.columns) > 1 and (marked := cells.matches(first, "^#[A-Za-z]")).any():
            comment = comment | marked & _all_blank(piece.columns[1:])
        repeated = np.full(len(blank), layout.header is not None)
        for column, title in zip(piece.columns, layout.header or []):
            if repeated.any():
                repeated &= pc.equal(column, title).to_numpy(zero_copy_only=False)
        title = above & ~blank & (piece.line != layout.header_line)
        self._leave_out("above the table", piece.line[title])
        drop = above | (blank & (piece.line < min(self._grid.head)))
        for reason, rows in [
            ("blank", blank),
            ("a comment", comment),
            ("the header again", repeated),
        ]:
            self._leave_out(reason, piece.line[rows & ~drop])
            drop = drop | rows
        piece = piece.take(~drop)
        empty = pa.repeat(pa.scalar("", pa.large_string()), len(piece.line))
        columns = dict(enumerate(piece.columns))
        named = {
            name: cells.unguarded(columns.pop(place, empty))
            for name, place in zip(self.names, layout.places)
        }
        extra = ~_all_blank([empty, *columns.values()])
        return _frame({**named, _EXTRA: extra, _LENGTH: piece.length}, piece.line)

    def _without_footer(self, chunk: pd.DataFrame, whole: bool) -> pd.DataFrame:
        numeric, sums = self._layout.numeric, None
        tail = self.respelled(chunk[self.names].tail(_FOOTER_ROWS))
        if whole and len(numeric) <= 200:
            plain = self.respelled(chunk[[self.names[place] for place in numeric]])
            sums = np.array([np.nansum(cells.numbers(plain[name]).values) for name in plain])
        tail = tail[~_all_blank([cells.as_text(tail[name]) for name in tail])]
        reasons = footer(tail, numeric, sums)
        lines = tail.index[len(tail) - len(reasons) :]
        for reason, line in zip(reasons, lines):
            self._leave_out(reason, np.array([line]))
        return chunk[chunk.index < lines[0]] if reasons else chunk

    def _checked(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Refuse rows whose cells cannot be matched to the columns."""
        width = self._layout.places[-1] + 1
        short = chunk[_LENGTH] < width
        wrong = chunk[_EXTRA] | (short & (self._grid.sep == SPACES))
        if wrong.any():
            line = wrong.idxmax()
            if not self._grid.sep:
                raise ValueError(f"Row {line:,} has a cell in a column with no header.")
            count = chunk[_LENGTH][line]
            raise ValueError(
                f"Line {line:,} has {count} cell{'s' * int(count != 1)}, but the table has {width} "
                "columns. Quote cells that hold the separator, or set --sep or --header."
            )
        self.short_rows.add(chunk.index[short])
        return chunk[self.names]


def _all_blank(columns: list[pa.Array]) -> np.ndarray:
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        if blank.any():
            blank &= pc.equal(pc.utf8_trim_whitespace(column), "").to_numpy(zero_copy_only=False)
    return blank


def _frame(columns: dict[str, pa.Array], index: np.ndarray | pd.Index) -> pd.DataFrame:
    return pa.table(columns).to_pandas(use_threads=False).set_axis(index)
