"""What a table says of earlier rounds of `suggest`: its own columns, and the marks in them."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from .._tables import names, own
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.own import AUDIT, AUDIT_SKIPPED, CHOSEN, SKIPPED, RoundColumns
from .._tables.table import Table
from .._tables.target import Target
from .job import TO_LABEL
from .ledger import Ledger


def columns_of(table: Table, path: Path, target: str | None = None) -> RoundColumns:
    """Where the table still lies in its folder, the ledger there names the column of labels."""
    found = RoundColumns()
    if any(names.folded(name).startswith(names.SUGGEST_COLUMNS) for name in table.names):
        found = own.round_columns(next(table.chunks()), [target] if target else [])
    noted = Ledger.of(path.parent).target if path.stem == Path(TO_LABEL).stem else None
    if noted in table.names:
        return found._replace(label=noted)
    return found if found.mark else RoundColumns()


def settled_marks(rows: pd.DataFrame, mark: str | None, target: Target | None) -> np.ndarray:
    """The marks, now that the rows have been labelled or passed over."""
    if not (mark and target):
        return np.full(len(rows), "", object)
    marks, labelled = own.marks_of(rows[mark]), target.codes(rows) >= 0
    audit, offered = np.isin(marks, [AUDIT, AUDIT_SKIPPED]), np.isin(marks, [CHOSEN, SKIPPED])
    return np.select(
        [audit & labelled, audit, offered & ~labelled, labelled & (marks == CHOSEN)],
        [AUDIT, AUDIT_SKIPPED, SKIPPED, CHOSEN],
        "",
    ).astype(object)


def check_no_labels_are_left(earlier: Path, name: str, target: Target | None) -> None:
    """An edited file is kept in any case. But a round that overlooks labels is a mistake."""
    if not Ledger.of(earlier.parent).may_be_edited(earlier):
        return
    try:
        table = open_table(earlier, ReadOptions(decimal="."))  # Only the labels matter.
        column = columns_of(table, earlier).label or names.lookup(name, table.names)
        typed = Target(column or "")
        for chunk in table.chunks() if column else ():
            typed.count(chunk)
    except ValueError as error:
        raise ValueError(
            f"{earlier} cannot be read, and may hold labels. Choose another --out, or delete it."
        ) from error
    if _by_class(typed) - _by_class(target):
        raise ValueError(
            f"{earlier} holds labels that the input lacks. Give it to `suggest` for another round, "
            "choose another --out, or delete it."
        )


def _by_class(target: Target | None) -> Counter[str]:
    pairs = zip(target.classes, target.counts) if target else ()
    return Counter({names.folded(str(name)): count for name, count in pairs})
