"""Whether a comma in a number marks decimals or thousands."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from . import cells

_CELLS = 200_000  # that are looked at


class Marks(NamedTuple):
    commas: list[Any]  # the columns whose numbers have a decimal comma
    unsure: dict[Any, str]  # by column, a cell that nothing settles


def decimal_marks(frame: pd.DataFrame, decimal: str | None = None, sep: str = ",") -> Marks:
    """`1,234` can be read both ways. Other cells of its column settle it, or else other columns."""
    if decimal == "." or frame.empty:
        return Marks([], {})
    # All columns at once, since a pattern takes longer to set up than to match a short column.
    head = frame.head(max(_CELLS // frame.shape[1], 100))
    text = pa.concat_arrays([cells.as_text(column) for _, column in head.items()])
    owner = np.flatnonzero(has_mark := cells.matches(text, "[.,]")) // len(head)
    marked = text.filter(has_mark)
    point, comma = cells.matches(marked, cells.WITH_POINT), cells.matches(marked, cells.WITH_COMMA)
    n_marked, n_numbers, n_commas, n_points = (
        np.bincount(owner[which], minlength=frame.shape[1])
        for which in (slice(None), point | comma, comma, point)
    )
    numeric = 2 * n_numbers >= n_marked  # Dates such as 1.2.2020 are neither.
    # By column: how many more cells a comma explains, and a cell in doubt.
    lead = dict(zip(frame.columns[numeric], (n_commas - n_points)[numeric].tolist()))
    doubts = np.flatnonzero(point & comma & (numeric & (n_commas == n_points))[owner])
    firsts = doubts[np.unique(owner[doubts], return_index=True)[1]]
    unsure = dict(zip(frame.columns[owner[firsts]], marked.take(firsts).to_pylist()))
    commas, points = max(lead.values(), default=0) > 0, min(lead.values(), default=0) < 0
    if decimal == "," or (commas and not points):
        return Marks([name for name in frame if lead.get(name, 0) >= 0], {})
    # A lone point is a decimal point, except beside semicolons, as in much of Europe.
    unsure = {name: cell for name, cell in unsure.items() if "," in cell or sep == ";"}
    return Marks([name for name in lead if lead[name] > 0], unsure if commas or not points else {})
