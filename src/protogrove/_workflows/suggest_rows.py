"""`suggest_rows`, which takes a raw table as well as features."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._classify.prototype import suggest
from .._columns.encoder import TableEncoder
from .._columns.frames import from_other_library
from .._core.estimator import Seed


def suggest_rows(
    X: ArrayLike, n: int, y: ArrayLike | None = None, random_state: Seed = None
) -> np.ndarray:
    """The indices of `n` distinct unlabelled rows that are most worth labelling, the best first.

    With no labels, they are the rows that stand for the most others. With some, they stand for
    the rows whose class is most in doubt, and for regions that no label has reached.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_rows, n_columns)
        A DataFrame with text, dates or gaps is read as `TableEncoder(use="all", scale="auto")`
        reads it, less a column that has the name of `y`.
    n : int
    y : array of shape (n_rows,) or (n_rows, n_labels), optional
        The labels so far, with None, NaN or -1 where there is none. A matrix of 0 and 1 stands
        for several labels a row.
    random_state : int, NumPy generator or None

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import suggest_rows
    >>> X, species = load_iris(return_X_y=True)
    >>> sorted(set(species[suggest_rows(X, 6, random_state=0)].tolist()))
    [0, 1, 2]
    """
    table = from_other_library(X)
    if isinstance(table, pd.DataFrame) and _is_raw(table):
        targets = y.columns if isinstance(y, pd.DataFrame) else getattr(y, "name", None) or []
        others = table.drop(columns=targets, errors="ignore")
        features = TableEncoder(use="all", scale="auto").fit_transform(others)
        table = pd.DataFrame(features, table.index)
    return suggest.suggest_rows(table, n, y, random_state)


def _is_raw(table: pd.DataFrame) -> bool:
    return not all(map(pd.api.types.is_numeric_dtype, table.dtypes)) or table.isna().any(axis=None)
