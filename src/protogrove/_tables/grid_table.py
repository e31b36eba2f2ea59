"""The table that lies in a grid of cells."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.errors import Option, OptionError
from .._rows.threads import prefetch
from . import cells
from .cells import decimal_marks
from .delimited import SPACES
from .footer import footer
from .grid import Grid, ReadOptions, RowBlock
from .header import COMMENT, COMMENT_STARTS, locate
from .output import packed, unguarded
from .table import Table, Tally

_FOOTER_ROWS = 40
_EXTRA, _LENGTH = "\0extra", "\0length"  # names that no user's column has
_TYPES = {pa.large_string(): cells.TEXT}


class GridTable(Table):
    """Text and workbooks: all cells are strings, and the table has to be found among them."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        super().__init__()
        self._grid, self._decimal = grid, options.decimal
        self._region = region = locate(grid, options.header)
        self.names = unguarded(pa.array(region.names)).to_pylist()
        shown = dict(zip(region.names, self.names))
        self.declared = {shown[name]: kind for name, kind in region.declared.items()}
        self.place = "line" if grid.sep else "row"
        self.encoding_notes = grid.encoding_notes
        self._numbering = Numbering()
        self._footer: dict[int, str] | None = None  # why each of its lines is no data
        self._commas: list[str] | None = None
        self.form = grid.form + ("" if region.header or grid.names else ", no header")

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

    def row_numbers(self, index: pd.Index) -> np.ndarray:
        return self._numbering.of(index.to_numpy())

    def chunks(self) -> Iterator[pd.DataFrame]:
        self.left_out, self.short_rows = {}, Tally()
        held, whole = None, True
        for row_block in prefetch(self._grid.row_blocks()):
            chunk = self._data_rows(row_block, self._leave_out)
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
        self._commas, ambiguous = decimal_marks(chunk[self.names], self._decimal, self._grid.sep)
        self.form += ", decimal commas" if self._commas else ""
        for name, cell in ambiguous.items():
            line = chunk.index[chunk[name] == cell][0]
            raise OptionError(
                f"Line {line:,}, column {name!r}: in {cell!r} the mark may part thousands or "
                "decimals. Name the decimal mark with ",
                *(Option("decimal", "."), " or ", Option("decimal", ","), "."),
            )

    def _leave_out(self, reason: str, lines: np.ndarray | pd.Index) -> None:
        if len(lines):
            self.left_out.setdefault(reason, Tally()).add(lines)

    def _data_rows(
        self, row_block: RowBlock, leave_out: Callable[[str, np.ndarray], None]
    ) -> pd.DataFrame:
        """The rows between header and footer. Two extra columns serve `_checked`."""
        region = self._region
        blank = _all_blank(row_block.columns)
        above = row_block.line < region.first_line
        repeated = np.full(len(blank), region.header is not None)
        for column, title in zip(row_block.columns, region.header or []):
            if repeated.any():
                repeated &= pc.equal(column, title).to_numpy(zero_copy_only=False)
        title = above & ~blank & ~np.isin(row_block.line, region.header_lines)
        leave_out("above the table", row_block.line[title])
        drop = above | (blank & (row_block.line < min(self._grid.head)))
        # pandas passes over an empty line of text, but counts `,,` and an empty row of a sheet.
        empty_line = blank & (row_block.length < 2) & bool(self._grid.sep)
        self._numbering.add(row_block.line[~(drop | empty_line)])
        for reason, rows in [
            ("blank", blank),
            ("a comment", self._comments(row_block)),
            ("the header again", repeated),
        ]:
            leave_out(reason, row_block.line[rows & ~drop])
            drop = drop | rows
        row_block = row_block.take(~drop)
        empty = pa.repeat(pa.scalar("", pa.large_string()), len(row_block.line))
        columns = dict(enumerate(row_block.columns))
        named = {
            name: unguarded(columns.pop(position, empty))
            for name, position in zip(self.names, region.indices)
        }
        extra = ~_all_blank([empty, *columns.values()])
        return _frame({**named, _EXTRA: extra, _LENGTH: row_block.length}, row_block.line)

    def _comments(self, row_block: RowBlock) -> np.ndarray:
        first, *others = row_block.columns
        if self._grid.names or not np.isin(packed(first)[1], list(COMMENT_STARTS)).any():
            return np.zeros(len(first), bool)
        comment = cells.matches(first, COMMENT)
        if others and (marked := cells.matches(first, "^#[A-Za-z]")).any():
            comment = comment | marked & _all_blank(others)
        if self._region.texts_first:
            return comment & (row_block.length <= self._region.indices[-1])
        return comment

    def _without_footer(self, chunk: pd.DataFrame, whole: bool) -> pd.DataFrame:
        if self._footer is None:
            self._footer = {} if self._grid.names else self._find_footer(chunk, whole)
        for line, reason in self._footer.items():
            self._leave_out(reason, np.array([line]))
        return chunk[chunk.index < min(self._footer)] if self._footer else chunk

    def _find_footer(self, chunk: pd.DataFrame, whole: bool) -> dict[int, str]:
        def numbers_above(line: int, indices: list[int]) -> np.ndarray:
            again = (
                self._data_rows(row_block, lambda *_: None) for row_block in self._grid.row_blocks()
            )
            parts = (part[part.index < line] for part in ([chunk] if whole else again))
            return np.vstack([self._numbers(part, indices) for part in parts])

        numeric, sums = self._region.numeric, None
        if whole and 0 < len(numeric) <= 200:
            with np.errstate(over="ignore", invalid="ignore"):
                sums = np.nansum(self._numbers(chunk, numeric), axis=0)
        tail = self.respelled(chunk[self.names].tail(_FOOTER_ROWS))
        tail = tail[~_all_blank([cells.as_text(tail[name]) for name in tail])]
        breaks = ["".join(row).count("\n") if self._grid.sep else 0 for row in tail.to_numpy()]
        gaps = 1 + np.flatnonzero(np.diff(tail.index) - breaks[:-1] > 1)
        reasons = footer(tail, gaps, numeric, sums, numbers_above)
        return dict(zip(tail.index[len(tail) - len(reasons) :], reasons))

    def _numbers(self, chunk: pd.DataFrame, indices: list[int]) -> np.ndarray:
        plain = self.respelled(chunk[[self.names[position] for position in indices]])
        return np.column_stack([cells.numbers(plain[name]).values for name in plain])

    def _checked(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Refuse rows whose cells cannot be matched to the columns."""
        width = self._region.indices[-1] + 1
        short = chunk[_LENGTH] < width
        wrong = chunk[_EXTRA] | (short & (self._grid.sep == SPACES))
        if wrong.any():
            line = wrong.idxmax()
            if not self._grid.sep:
                raise ValueError(f"Row {line:,} has a cell in a column with no header.")
            count = chunk[_LENGTH][line]
            raise OptionError(
                f"Line {line:,} has {count} cell{'s' * int(count != 1)}, but the table has {width} "
                "columns. Quote cells that hold the separator, or set ",
                *(Option("sep"), " or ", Option("header"), "."),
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
    return pa.table(columns).to_pandas(use_threads=False, types_mapper=_TYPES.get).set_axis(index)


class Numbering:
    """Keeps only the lines at which the two counts part further, so it stays small."""

    def __init__(self) -> None:
        self._lines, self._leads = [np.zeros(1, np.intp)], [np.zeros(1, np.intp)]
        self._count = self._last_line = 0

    def add(self, lines: np.ndarray) -> None:
        """The lines of the next records that count. Those of an earlier pass change nothing."""
        lines = lines[lines > self._last_line]
        if len(lines):
            leads = lines - (self._count + 1 + np.arange(len(lines)))
            changes = np.diff(leads, prepend=self._last_line - self._count) != 0
            self._lines.append(lines[changes])
            self._leads.append(leads[changes])
            self._count, self._last_line = self._count + len(lines), lines[-1]

    def of(self, lines: np.ndarray) -> np.ndarray:
        self._lines, self._leads = [np.concatenate(self._lines)], [np.concatenate(self._leads)]
        return lines - self._leads[0][np.searchsorted(self._lines[0], lines, "right") - 1]
