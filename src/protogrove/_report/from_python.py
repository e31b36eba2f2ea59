"""`write_report`: a study of rows that are in memory."""

import os
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._columns.encoder import Reader, TableEncoder, reader_of
from .._columns.frames import from_other_library, numbered
from .._columns.marks import respelled
from .._core.estimator import PrototypeEstimator, judge_of, notes_of
from .._core.judge import Judge
from .._core.wording import counted
from .._rows.labels import as_labels, is_labelled
from .._rows.sampling import subset, turns
from .._tables import names
from .page import write_page
from .sample import Sample, highest, reserve_size
from .study import LISTED_ROWS, Study, sample_size

_CHUNK_CELLS = 2**21


def write_report(
    model: Any, X: Any, path: str | os.PathLike[str], *, y: Any = None, title: str | None = None
) -> None:
    """Write an interactive report on a fitted model: one HTML file that works offline.

    The file holds rows of X: all of a small table, and a sample of a large one.

    Parameters
    ----------
    model : estimator or Pipeline
        A fitted clusterer or classifier of protogrove, or a `Pipeline` of a `TableEncoder` and
        one. With the encoder, the report uses the table's own units and shows its text columns.
    X : array or DataFrame
        The rows to describe, as `model.predict` takes them. They need not be the training rows.
    path : str or path
    y : array of shape (n_rows,), optional
        Known labels, marked as for `fit`. A classifier is checked against them; for a clusterer,
        the report shows how they spread over the clusters.
    title : str, optional
        What to call the data.
    """
    reader, estimator = _parts(model)
    judge, frame = judge_of(estimator), _as_frame(X, reader, estimator)
    usable, leaf, oddness, noise = _verdicts(judge, reader, frame)
    if not len(usable):
        raise ValueError("No row has any of the model's features, so there is nothing to show.")
    given, checked, codes = _given(y, frame, usable, estimator), None, np.full(len(leaf), -1)
    if is_classifier(estimator) and given is not None:
        at = frame.index[usable].get_indexer(given.index)
        checked = pd.Series(estimator.classes_[leaf[at]], given.index)
        codes[at] = pd.Index(estimator.classes_).get_indexer(given)
    leaf = np.where(codes >= 0, codes, leaf)
    # A sample of a large table would miss its oddest rows and its smallest groups.
    rng = np.random.default_rng(0)
    order = rng.permutation(len(leaf))
    small = order[turns(judge.unit_groups[leaf][order]) < reserve_size(judge.unit_groups.max() + 1)]
    units = np.full(len(frame), -1)
    units[usable] = leaf + noise * len(judge.unit_groups)
    is_listed = len(frame) <= LISTED_ROWS and not is_classifier(estimator)
    study = Study(
        judge,
        reader,
        frame.iloc[usable[subset(len(usable), sample_size(estimator.n_features_in_), rng)]],
        n_rows=len(usable),
        title=title or judge.method,
        notes=_notes(frame, reader, len(frame) - len(usable)),
        sizes=np.bincount(units[usable], minlength=len(judge.unit_groups)),
        standouts=frame.iloc[usable[highest(oddness - (codes >= 0))]],
        reserves=frame.iloc[usable[small]],
        units=pd.Series(units, frame.index) if is_listed else None,
        names=dict(enumerate(notes_of(estimator).names or [])) or None,
        target=str(getattr(y, "name", None) or "label"),
        given=given,
        labelled=None if given is None else frame.loc[given.index],
        checked=checked,
        cross_validated=False,
    )
    write_page(study, path)


def _parts(model: Any) -> tuple[Reader | None, Any]:
    *before, estimator = (
        [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
    )
    kinds = [isinstance(step, TableEncoder) for step in before]
    if not isinstance(estimator, PrototypeEstimator) or kinds not in ([], [True]):
        raise TypeError(
            "write_report takes one of protogrove's clusterers or classifiers, or a Pipeline of a "
            "TableEncoder and one."
        )
    check_is_fitted(estimator)
    return reader_of(before[0]) if before else None, estimator


def _as_frame(X: Any, reader: Reader | None, estimator: Any) -> pd.DataFrame:
    """X with a name for every column, and an index that tells its rows apart."""
    frame = X = from_other_library(X)
    if not isinstance(X, pd.DataFrame):
        frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False), copy=False)
    if reader is None:
        validate_data(estimator, frame.head(1), reset=False)
    else:
        frame = respelled(frame, reader.encoding.decimals).table
        reader.read(frame.head(1))
    fitted_names = (
        reader.encoding.column_names if reader else getattr(estimator, "feature_names_in_", None)
    )
    # An encoder that was fitted with no names finds its columns by place, and names them so.
    if isinstance(frame.columns, pd.RangeIndex) or (reader and fitted_names is None):
        places = numbered(frame.shape[1])
        frame = frame.set_axis(places if fitted_names is None else fitted_names, axis=1)
    index = frame.index.to_flat_index()
    return frame.set_axis(index) if index.is_unique else frame.reset_index(drop=True)


def _verdicts(model: Judge, reader: Reader | None, frame: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """The places of the rows that have any feature, with their leaves, oddness and noise."""
    size, parts = max(_CHUNK_CELLS // model.prototypes.shape[1], 1), []
    for start in range(0, len(frame), size):
        part = Sample.of(model, reader, frame.iloc[start : start + size].reset_index(drop=True))
        parts.append((part.rows.index + start, part.leaf, part.oddness, part.noise))
    return tuple(map(np.concatenate, zip(*parts)))


def _given(y: Any, frame: pd.DataFrame, usable: np.ndarray, estimator: Any) -> pd.Series | None:
    if y is None:
        return None
    labels = as_labels(y, len(frame))[usable]
    known = is_labelled(labels, estimator.unlabeled_ if is_classifier(estimator) else None)
    return pd.Series(labels[known], frame.index[usable[known]]).infer_objects()


def _notes(frame: pd.DataFrame, reader: Reader | None, empty: int) -> list[str]:
    notes = [f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}."]
    if reader is None:
        return [*notes, f"Rows are compared by {names.listed(frame.columns)}, as they were given."]
    notes.append(f"Rows are compared by {names.listed(reader.encoding.columns)}.")
    if reader.encoding.ignored:
        reasons = (f"{name} ({reason})" for name, reason in reader.encoding.ignored.items())
        notes.append(f"Left out: {names.listed(reasons)}.")
    if empty:
        notes.append(f"Left out for having no feature at all: {counted(empty, 'row')}.")
    return [*notes, f"A missing cell is {reader.encoding.gap_rule}."]
