"""`explain`: a classifier's reasons in the terms of the user's own table."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from .._classify.base import classifier_view
from .._classify.view import ClassifierView
from .._columns.encoder import TableEncoder, reader_of
from .._columns.encoding import Encoding
from .._columns.frames import as_frame, from_other_library, respelled
from .._core.estimator import PrototypeEstimator
from .._describe.topics import Topics, nearest_labelled
from .._rows.labels import as_labels, check_pairing, is_labelled
from .._tables import cells

_COLUMNS = 3


def explain(model: Pipeline, X: Any, y: Any = None) -> pd.DataFrame:
    """Why each row of a table gets its class.

    Parameters
    ----------
    model : Pipeline
        A fitted `TableEncoder` and one of protogrove's classifiers, as `label` saves them.
    X : DataFrame
    y : array of shape (n_rows,), optional
        The labels that some of these rows have, marked as for `fit`.

    Returns
    -------
    DataFrame
        With the index of X: `predicted`, `confidence` and the runner-up, `rival_label`. For a
        `PrototypeClassifier`, `column_1` to `column_3`, which speak most for the prediction. With
        `y`, the nearest other row that has a label: its index as `nearest_row`, `nearest_label`
        and, if the table has free text, `nearest_text`.

    Examples
    --------
    >>> import protogrove as pg
    >>> from sklearn.datasets import load_iris
    >>> flowers = load_iris(as_frame=True).frame
    >>> reasons = pg.explain(pg.label(flowers, "target").model, flowers)
    >>> reasons.loc[0, ["predicted", "rival_label"]].map(int).tolist()
    [0, 1]
    """
    encoder, classifier = _steps(model)
    reader, view = reader_of(encoder), classifier_view(classifier)
    table = respelled(from_other_library(X), reader.encoding.decimals).table
    values, index = reader.read(table).values, as_frame(table).index
    features = reader.encoding.features(values)
    probabilities = view.probabilities(features)
    order = np.argsort(-probabilities, axis=1, kind="stable")
    found = {
        "predicted": view.classes[order[:, 0]],
        "confidence": probabilities.max(axis=1),
        "rival_label": view.classes[order[:, 1]] if order.shape[1] > 1 else None,
        **_telling_columns(view, reader.encoding, features),
    }
    if y is not None:
        check_pairing(X, y)
        labels = as_labels(y, len(index))
        known = np.flatnonzero(is_labelled(labels, view.unlabeled))
        own = pd.Index(known).get_indexer(np.arange(len(index)))
        row = np.append(known, -1)[nearest_labelled(features, features[known], own)]
        row[np.isnan(values).all(axis=1)] = -1
        found |= {"nearest_row": _at(index, row), "nearest_label": _at(labels, row)}
        if topics := Topics.of(reader.encoding, table, values, list(reader.encoding.ignored)):
            found["nearest_text"] = _at(topics.texts.to_pylist(), row)
    return pd.DataFrame(found, index)


def _steps(model: Any) -> tuple[TableEncoder, Any]:
    match [step for _, step in model.steps] if isinstance(model, Pipeline) else []:
        case [TableEncoder() as encoder, PrototypeEstimator() as last] if is_classifier(last):
            return encoder, last
    raise TypeError(
        "explain takes a Pipeline of a TableEncoder and one of protogrove's classifiers. A "
        "PrototypeClassifier on its own has the method `explain`."
    )


def _telling_columns(model: ClassifierView, encoding: Encoding, X: np.ndarray) -> dict[str, Any]:
    if model.reasons is None:
        return {}
    starts = [span.start for _, span in encoding.layout.feature_spans]
    evidence = np.add.reduceat(model.reasons.evidence(X), starts, axis=1)
    evidence = np.pad(evidence, [(0, 0), (0, _COLUMNS)])
    best = np.argsort(-evidence, axis=1, kind="stable")[:, :_COLUMNS]
    best[np.take_along_axis(evidence, best, axis=1) <= 0] = -1
    names = pd.array(encoding.columns, cells.TEXT)
    return {f"column_{n}": names.take(at, allow_fill=True) for n, at in enumerate(best.T, 1)}


def _at(items: Any, indices: np.ndarray) -> Any:
    """Missing where the index is -1."""
    return pd.Series(list(items)).convert_dtypes().array.take(indices, allow_fill=True)
