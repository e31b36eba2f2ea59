"""A table in memory: a pandas or Polars frame, an Arrow table or an array."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array

from . import cells, limits, names
from .grid import block_rows
from .table import Table, with_numpy_types


class FrameTable(Table):
    """Rows are numbered from 1. `as_input` gives them their own index back."""

    form, title = "a DataFrame", "Table"

    def __init__(self, data: Any, decimal: str | None = None) -> None:
        super().__init__()
        frame = _as_pandas(data)
        if 0 in frame.shape:
            raise ValueError(
                f"The table is empty: it has {len(frame)} rows and {frame.shape[1]} columns."
            )
        limits.check_columns(frame.shape[1])
        numbered = [f"column_{number + 1}" for number in range(frame.shape[1])]
        has_names = not isinstance(frame.columns, pd.RangeIndex)
        self.names = names.unused(map(str, frame.columns)) if has_names else numbered
        self._index = frame.index
        if isinstance(data, pd.DataFrame):
            self._labels = dict(zip(self.names, frame.columns))
        else:
            self._labels, self.form = {}, "a DataFrame" if has_names else "an array"
        # A copy, since a result reads it again after the caller may have changed theirs.
        self._frame = frame.copy().set_axis(self.names, axis=1)
        self._frame.index = pd.RangeIndex(1, len(frame) + 1)
        head = self._frame.head(block_rows(len(self.names)))
        text = [name for name in head if pd.api.types.infer_dtype(head[name]) == "string"]
        self._commas = cells.decimal_marks(head[text], decimal).commas

    @property
    def is_typed(self) -> bool:
        return True

    def chunks(self) -> Iterator[pd.DataFrame]:
        size = block_rows(len(self.names))
        for start in range(0, len(self._frame), size):
            yield self._frame.iloc[start : start + size]

    def respelled(self, chunk: pd.DataFrame) -> pd.DataFrame:
        changed = {
            name: pd.array(cells.with_decimal_point(cells.as_text(chunk[name])), cells.TEXT)
            for name in self._commas
            if name in chunk
        }
        return pd.DataFrame(dict(chunk.items()) | changed, chunk.index) if changed else chunk

    def name_of(self, column: Any) -> str:
        return next((name for name, own in self._labels.items() if own == column), str(column))

    def as_input(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = {n: c if n in self.names else with_numpy_types(c) for n, c in rows.items()}
        frame = pd.DataFrame(columns).set_axis(self._index[rows.index - 1])
        return frame.set_axis([self._labels.get(name, name) for name in frame], axis=1)

    def for_file(self, rows: pd.DataFrame) -> pd.DataFrame:
        """With the index in front, unless it only counts the rows."""
        if not any(self._index.names) and self._index.dtype.kind in "iu":
            return rows
        index = self._index[rows.index - 1].to_frame(index=False)
        wanted = [str(name or "index") for name in self._index.names]
        index = index.set_axis(names.unused(wanted, rows.columns), axis=1).set_axis(rows.index)
        return pd.concat([index, rows], axis=1)


def _as_pandas(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    if hasattr(data, "to_frame"):  # a Polars series
        data = data.to_frame()
    if hasattr(data, "to_arrow"):  # Polars
        data = data.to_arrow()
    if hasattr(data, "to_pandas"):  # Arrow, whose types keep whole numbers with gaps whole
        return data.to_pandas(types_mapper=pd.ArrowDtype)
    if sparse.issparse(data) or not hasattr(data, "__len__") or isinstance(data, dict | bytes):
        raise TypeError(
            f"The data must be a DataFrame, a dense array or a path, not {type(data).__name__}."
        )
    array = check_array(data, dtype=None, ensure_all_finite=False, ensure_2d=False)
    return pd.DataFrame(array).infer_objects()
