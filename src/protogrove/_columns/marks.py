"""The decimal marks of a DataFrame whose numbers are text."""

from typing import Any, NamedTuple

import pandas as pd

from .._tables import cells, names
from .._tables.decimals import decimal_marks
from .frames import as_frame, from_other_library, has_names


class Respelled(NamedTuple):
    table: Any  # with decimal points
    marks: dict[str, str]  # of the columns that settle theirs
    unsure: dict[str, str]  # by column, a cell in doubt


def respelled(X: Any, settled: dict[str, str] | None = None) -> Respelled:
    """A column's own cells settle its mark; or else `settled` does; or else the other columns."""
    X = from_other_library(X)
    if not isinstance(X, pd.DataFrame):
        return Respelled(X, {}, {})
    frame, settled = as_frame(X), settled or {}
    other = (name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind))
    text = frame[[name for name in other if pd.api.types.infer_dtype(frame[name]) == "string"]]
    commas, unsure = decimal_marks(text)
    marks = {name: "," if name in commas else "." for name in text if name not in unsure}
    for name in text:
        if known := names.lookup(name, list(settled)):
            # Beside semicolons, a lone point is in doubt too.
            if decimal_marks(text[[name]], sep=";").unsure:
                marks[name] = settled[known]
            unsure.pop(name, None)
    changed = {
        name: cells.with_decimal_point(cells.as_text(frame[name])).to_pandas().array
        for name, mark in marks.items()
        if mark == ","
    }
    frame = pd.DataFrame(dict(frame.items()) | changed, frame.index) if changed else frame
    return Respelled(frame if has_names(X) else frame.set_axis(X.columns, axis=1), marks, unsure)
