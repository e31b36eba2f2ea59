"""`write_report`: the report on a fitted estimator and rows in memory."""

import os
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._columns.encoder import Reader, TableEncoder, reader_of
from .._columns.frames import from_other_library, numbered, respelled
from .._core.estimator import PrototypeEstimator, notes_of, view_of
from .._core.files import replacing
from .._core.view import ModelView, Predictions
from .._core.wording import counted
from .._rows.labels import as_labels, is_labelled
from .._tables import names
from .data import (
    GivenLabels,
    PredictedRows,
    PredictionSummary,
    ReportData,
    SampledRows,
    random_rows,
)
from .page import render

_CHUNK_CELLS = 2**21


def write_report(
    model: Any,
    X: Any,
    path: str | os.PathLike[str],
    *,
    y: Any = None,
    title: str | None = None,
    show: Sequence[str] | str = (),
) -> None:
    """Write an interactive report on a fitted model: one HTML file that works offline.

    The file holds the index and the features of rows of X: all of a small table, and a sample of a
    large one.

    Parameters
    ----------
    model : estimator or Pipeline
        A fitted clusterer or classifier of protogrove, or a `Pipeline` of a `TableEncoder` and
        one. With the encoder, the report uses the table's own units.
    X : array or DataFrame
        The rows to describe, as `model.predict` takes them. They need not be the training rows.
    path : str or path
    y : array of shape (n_rows,), optional
        Known labels, marked as for `fit`. A classifier is checked against them; for a clusterer,
        the report shows how they spread over the clusters.
    title : str, optional
        What to call the data.
    show : list of str
        Columns that the encoder left out, and that the report may hold all the same.

    Examples
    --------
    >>> from pathlib import Path
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import TreeClustering, write_report
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> write_report(TreeClustering(random_state=0).fit(X), X, "iris.html", y=y, title="Iris")
    >>> "Iris" in Path("iris.html").read_text(encoding="utf-8")
    True
    """
    reader, estimator = _parts(model)
    view, frame = view_of(estimator), _as_frame(X, reader, estimator)
    if getattr(view, "multilabel", False):
        raise TypeError("For several labels a row, `protogrove.label(...).report` is the report.")
    predictions = _predictions(view, reader, frame)
    usable = np.flatnonzero(predictions.leaf >= 0)
    if not len(usable):
        raise ValueError("No row has any of the model's features, so there is nothing to show.")
    labels = None if y is None else _given(y, frame, usable, estimator)
    if labels and view.classes is not None:
        at = frame.index.get_indexer(labels.values.index)
        predicted = pd.Series(view.classes[predictions.leaf[at]], labels.values.index)
        labels, codes = labels._replace(predicted=predicted), np.full(len(frame), -1)
        codes[at] = pd.Index(view.classes).get_indexer(labels.values)
        predictions.leaf[codes >= 0] = codes[codes >= 0]
        predictions.score[codes >= 0] -= 1  # Unlabelled rows come first among the uncertain.
    notes = notes_of(estimator)
    summary = PredictionSummary(view, len(frame))
    summary.add(frame, predictions)
    sample = random_rows(frame.iloc[usable], estimator.n_features_in_)
    report = ReportData(
        view,
        reader,
        SampledRows(sample, summary.stratified, summary.extremes),
        summary,
        title or view.method,
        _notes(frame, reader, len(frame) - len(usable)),
        names=dict(zip(notes.numbers or count(), notes.names)) if notes.names else None,
        labels=labels,
        shown=[names.find(name, list(map(str, frame))) for name in np.atleast_1d(show).tolist()],
    )
    with replacing(path) as draft:
        draft.write_bytes(render(report).encode())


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


def _predictions(model: ModelView, reader: Reader | None, frame: pd.DataFrame) -> Predictions:
    size = max(_CHUNK_CELLS // model.prototypes.shape[1], 1)
    whole = Predictions.none(len(frame))
    for start in range(0, len(frame), size):
        chunk = frame.iloc[start : start + size].reset_index(drop=True)
        part = PredictedRows.of(model, reader, chunk)
        for target, values in zip(whole, (part.leaf, part.score, part.noise)):
            target[part.rows.index + start] = values
    return whole


def _given(y: Any, frame: pd.DataFrame, usable: np.ndarray, estimator: Any) -> GivenLabels:
    labels = as_labels(y, len(frame))[usable]
    known = is_labelled(labels, getattr(estimator, "unlabeled_", None))
    values = pd.Series(labels[known], frame.index[usable[known]]).infer_objects()
    return GivenLabels(str(getattr(y, "name", None) or "label"), values, frame.loc[values.index])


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
