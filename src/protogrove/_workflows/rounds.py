"""What a table says of earlier rounds of `suggest`: their columns, and the marks in them."""

import numpy as np
import pandas as pd

from .._labelling.selection import settled_marks
from .._results.folder import Ledger
from .._results.formats import TO_LABEL
from .._tables import names, own
from .._tables.own import RoundColumns
from .._tables.table import Table
from .._tables.target import Target


def round_columns(table: Table, target: str | None = None) -> RoundColumns:
    """Where the table still lies in its folder, the ledger there names the column of labels."""
    found, path = RoundColumns(), table.path
    if any(names.folded(name).startswith(names.SUGGEST_COLUMNS) for name in table.names):
        found = own.round_columns(next(table.chunks()), [target] if target else [])
    noted = Ledger.of(path.parent).target if path and path.stem == TO_LABEL else None
    if noted in table.names:
        return found._replace(label=noted)
    return found if found.mark else RoundColumns()


def marks_in(rows: pd.DataFrame, mark: str | None, target: Target | None) -> np.ndarray:
    if not (mark and target):
        return np.full(len(rows), "", object)
    return settled_marks(own.marks_of(rows[mark]), target.codes(rows) >= 0)
