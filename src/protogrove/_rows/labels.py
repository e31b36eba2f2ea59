"""Which rows are labelled, and with what."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d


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
        raise ValueError("No row is labelled. `suggest_rows` says which rows to label first.")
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


def folds(codes: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The labelled rows, dealt class by class into folds. A class's only row is in none."""
    labelled = rng.permutation(np.flatnonzero(codes >= 0))
    labelled = labelled[np.bincount(codes[labelled])[codes[labelled]] > 1]
    labelled = labelled[np.argsort(codes[labelled], kind="stable")]
    return [labelled[fold::count] for fold in range(min(count, len(labelled)))]
