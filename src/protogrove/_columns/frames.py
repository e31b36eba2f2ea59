"""Any table from Python as a DataFrame whose columns have different names."""

from typing import Any

import pandas as pd
from sklearn.utils.validation import check_array

from .._tables import names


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
