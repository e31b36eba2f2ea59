"""What a table says of earlier rounds of `suggest`: their columns, and the marks in them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .._labelling.selection import is_labelled, last_audited_number, settled_marks
from .._results.folder import Ledger
from .._results.formats import TO_LABEL
from .._tables import cells, names, own
from .._tables.own import RoundColumns
from .._tables.spelling import canonical_spellings
from .._tables.table import Table
from .._tables.target import Target
from .options import Options


def round_columns(table: Table, targets: Sequence[str] = ()) -> RoundColumns:
    """Where the table still lies in its folder, the ledger there names the column of labels."""
    found, path = RoundColumns(), table.path
    if any(names.folded(name).startswith(names.SUGGEST_COLUMNS) for name in table.names):
        found = own.round_columns(next(table.chunks()), targets)
    noted = Ledger.of(path.parent).target if path and path.stem == TO_LABEL else None
    if noted in table.names:
        return found._replace(label=noted)
    return found if found.mark else RoundColumns()


def order_column(table: Table, options: Options) -> str | None:
    """That of this job, which the table may still lack; or with no job, that of the last one.

    Each class has its own, since the order of one search says nothing of another class.
    """
    present = own.order_columns(table.names)
    if options.find is None and options.draft is None:
        return present[-1] if present else None
    job = names.DRAFTS if options.find is None else str(options.find).strip()
    jobs = {name: name.partition(":")[2] for name in present}
    keys = canonical_spellings([job, *jobs.values()])
    return next((n for n in present if keys[jobs[n]] == keys[job]), names.READING_ORDER + job)


class Rounds(NamedTuple):
    """Reads the marks of any rows of one table."""

    target: Target | None = None
    mark: str | None = None
    row: str | None = None  # the column of row numbers, if an audit has been drawn
    last_number: float = np.inf  # Rows with a higher one, or with none, were added since.
    ordered_by: str | None = None  # the column of the order in which rows were offered

    @classmethod
    def of(cls, columns: RoundColumns, target: Target, sample: pd.DataFrame) -> Self:
        row, mark, _ = columns
        is_audit = np.isin(own.marks_of(sample[mark]), own.AUDIT_MARKS) if mark else np.zeros(0)
        if not (row and is_audit.any()):
            return cls(target, mark)
        eligible = is_audit | ~is_labelled(target.codes(sample))
        numbers, is_audit = cells.numbers(sample[row][eligible]).values, is_audit[eligible]
        n_audit = len(np.unique(numbers[is_audit]))
        return cls(target, mark, row, last_audited_number(numbers, is_audit, n_audit))

    def order(self, rows: pd.DataFrame) -> np.ndarray:
        """Each row's running number, or NaN if it has none."""
        if self.ordered_by not in rows:
            return np.full(len(rows), np.nan)
        return cells.numbers(rows[self.ordered_by]).values.astype(float)

    def marks(self, rows: pd.DataFrame) -> np.ndarray:
        if not (self.mark and self.target):
            return np.full(len(rows), "", object)
        numbers = cells.numbers(rows[self.row]).values if self.row else np.zeros(len(rows))
        labelled = is_labelled(self.target.codes(rows))
        return settled_marks(
            own.marks_of(rows[self.mark]), labelled, ~(numbers <= self.last_number)
        )
