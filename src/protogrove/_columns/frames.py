"""Any table from Python as a DataFrame with distinct column names and decimal points."""

from typing import Any, NamedTuple

import pandas as pd
from sklearn.utils.validation import check_array

from .._tables import cells, names
from .._tables.cells import decimal_marks


def from_other_library(X: Any) -> Any:
    """A Polars frame or an Arrow table as a DataFrame, and anything else as it is."""
    return X.to_pandas() if hasattr(X, "to_pandas") else X


def has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)


def numbered(count: int) -> list[str]:
    return [f"column_{number + 1}" for number in range(count)]


def as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False)).infer_objects()
    if 0 in X.shape:
        raise ValueError(f"The table is empty: it has {len(X)} rows and {X.shape[1]} columns.")
    titles = names.unused(map(str, X.columns)) if has_names(X) else numbered(X.shape[1])
    return X.set_axis(titles, axis=1)


class Respelled(NamedTuple):
    table: Any  # with decimal points
    marks: dict[str, str]  # of the columns that settle theirs
    ambiguous: dict[str, str]  # by column, a cell in doubt


def respelled(X: Any, settled: dict[str, str] | None = None) -> Respelled:
    """A column's own cells settle its mark; or else `settled` does; or else the other columns."""
    X = from_other_library(X)
    if not isinstance(X, pd.DataFrame):
        return Respelled(X, {}, {})
    frame, settled = as_frame(X), settled or {}
    other = (name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind))
    text = frame[[name for name in other if pd.api.types.infer_dtype(frame[name]) == "string"]]
    commas, ambiguous = decimal_marks(text)
    marks = {name: "," if name in commas else "." for name in text if name not in ambiguous}
    for name in text:
        if known := names.lookup(name, list(settled)):
            # Beside semicolons, a lone point is in doubt too.
            if decimal_marks(text[[name]], sep=";").ambiguous:
                marks[name] = settled[known]
            ambiguous.pop(name, None)
    changed = {
        name: cells.with_decimal_point(cells.as_text(frame[name])).to_pandas().array
        for name, mark in marks.items()
        if mark == ","
    }
    frame = pd.DataFrame(dict(frame.items()) | changed, frame.index) if changed else frame
    return Respelled(frame if has_names(X) else frame.set_axis(X.columns, axis=1), marks, ambiguous)
