"""Which rows are labelled, and with what."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

NO_LABELS = "No row is labelled. `suggest_rows` says which rows to label first."


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """`y` as one dimension, with a number among strings still a number."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) or isinstance(
        getattr(y, "dtype", 0), pd.api.extensions.ExtensionDtype
    ):
        y = np.array(y, dtype=object)
    labels = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_rows:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {n_rows} and {len(labels)}."
        )
    return labels


def is_reordered(X: Any, y: Any) -> bool:
    """Whether both come from pandas, with one index in two orders."""
    if not all(isinstance(one, pd.Series | pd.DataFrame) for one in (X, y)) or len(X) != len(y):
        return False
    return not X.index.equals(y.index) and bool(X.index.isin(y.index).all())


def check_pairing(X: Any, y: Any, name: str = "y") -> None:
    if is_reordered(X, y):
        warnings.warn(
            f"The index of {name} is that of X in another order, but rows are paired by position. "
            f"Pass {name}.loc[X.index] to pair them by index, or {name}.to_numpy() to confirm.",
            stacklevel=3,
        )


def resolve_marker(y: np.ndarray, unlabeled: Any) -> Any:
    """What marks an unlabelled row, besides None, NaN and "". None if nothing else does."""
    if not (isinstance(unlabeled, str) and unlabeled == "auto"):
        return None if pd.isna(unlabeled) else unlabeled
    blank = ~is_labelled(y, None)
    present = set(pd.unique(y[~blank]).tolist())
    if present in ({-1, 1}, {"-1", "1"}):
        return None
    is_scale = present == {-1, 0, 1} and not _outnumbers(y[~blank])
    has_other_signs = any(isinstance(label, Real) and label < -1 for label in present)
    if -1 in present and (is_scale or has_other_signs):
        warnings.warn(
            "y holds -1, which is taken to mark unlabelled rows, but may be a class. Pass "
            "unlabeled=-1 to confirm this, or unlabeled=None to make it a class.",
            stacklevel=4,
        )
    return -1


def _outnumbers(y: np.ndarray) -> bool:
    """Where four rows in five are -1, the intent is clear."""
    return bool(np.mean(y == -1) >= 0.8)


def is_labelled(y: np.ndarray, marker: Any) -> np.ndarray:
    codes, values = pd.factorize(y)
    # NumPy turns the -1 among strings into "-1".
    markers = [] if marker is None else [marker, "-1", "-1.0"] if marker == -1 else [marker]
    given = (value not in markers and bool(str(value).strip()) for value in values.tolist())
    return np.array([*given, False])[codes]


def encode(y: np.ndarray, marker: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's class number, -1 for none."""
    given = is_labelled(y, marker)
    if not given.any():
        raise ValueError(NO_LABELS)
    labels = y[given]
    if labels.dtype == object and not all(isinstance(label, str) for label in pd.unique(labels)):
        kinds = {isinstance(label, str) for label in pd.unique(labels)}
        if len(kinds) > 1:
            raise ValueError("Unknown label type: y mixes strings and numbers. Use one kind.")
        labels = pd.Series(labels).infer_objects().to_numpy()
    if labels.dtype.kind in "fc":
        with warnings.catch_warnings(action="ignore"):  # of many classes for so few labels
            check_classification_targets(labels)
    codes = np.full(len(y), -1, np.intp)
    codes[given], classes = pd.factorize(labels, sort=True)
    return np.asarray(classes), codes


def is_label_matrix(y: Any) -> bool:
    """Whether `y` has a column for each of several labels."""
    shape = y.shape if hasattr(y, "shape") else np.array(y, dtype=object).shape
    return len(shape) == 2 and shape[1] > 1


def encode_matrix(Y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The labels' names, and `Y` as 0, 1 and -1. None, NaN and "" become -1, for not known."""
    table = Y if isinstance(Y, pd.DataFrame) else pd.DataFrame(Y.toarray() if issparse(Y) else Y)
    if table.columns.has_duplicates:
        raise ValueError(
            f"y has two columns named {table.columns[table.columns.duplicated()][0]!r}."
        )
    codes = np.full((n_rows, table.shape[1]), -1, np.int8)
    for at, (name, column) in enumerate(table.items()):
        values = as_labels(column, n_rows)
        known = is_labelled(values, -1)
        if wrong := [value for value in pd.unique(values[known]).tolist() if value not in (0, 1)]:
            raise ValueError(
                f"y has several columns, so each must be a label with 1 where it applies, 0 where "
                f"it does not and -1 where that is not known. Column {name!r} holds {wrong[0]!r}."
            )
        codes[known, at] = values[known]
    return table.columns.to_numpy(), codes


def strata(y: np.ndarray) -> np.ndarray:
    """Class numbers as they are. For a matrix, each row's rarest label, or one more for none.

    An unlabelled row has -1.
    """
    if y.ndim == 1:
        return y
    has = y == 1
    rarest = np.where(has, has.sum(axis=0), np.inf).argmin(axis=1)
    return np.where(has.any(axis=1), rarest, np.where((y == 0).any(axis=1), y.shape[1], -1))


def duplicate_groups(X: Any) -> np.ndarray:
    """A number for each dense or sparse row, which equal rows share. They count up from 0."""
    values = ((X.data if issparse(X) else X) + 0).astype(np.float64)  # -0.0 becomes 0.0.
    hashes = pd.util.hash_array(values.ravel()).reshape(values.shape)
    if issparse(X):
        hashes = csr_array((hashes, X.indices, X.indptr), X.shape)
    factors = np.random.default_rng(0).integers(2**64, size=X.shape[1], dtype=np.uint64)
    return pd.factorize(hashes @ factors)[0]


def folds(X: Any, y: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The indices of the labelled rows in at most `count` stratified folds.

    Equal rows are in one fold. A class with one distinct row is in none.
    """
    codes = strata(y)
    rows = np.flatnonzero(codes >= 0)
    group = duplicate_groups(X[rows])
    codes = codes[rows[np.unique(group, return_index=True)[1]]]
    order = rng.permutation(np.flatnonzero((np.bincount(codes)[codes] > 1) | (y.ndim > 1)))
    fold = np.full(len(codes), -1)
    fold[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(order)) % count
    return [rows[fold[group] == one] for one in range(min(count, len(order)))]
