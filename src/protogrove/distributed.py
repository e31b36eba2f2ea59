"""Fit and predict on Dask arrays and DataFrames. Needs the extra `dask`."""

import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._core.estimator import PrototypeEstimator, Schema, check_divisible, learn
from ._core.state import lean_copy
from ._rows.labels import encode, settle_marker
from ._rows.workers import distributed

# isort: split
# Only now, since `_workers` says what to install if Dask is missing.
import dask.array
import dask.dataframe

from ._rows.partitions import Partitions

__all__ = ["fit", "predict"]

_Estimator = TypeVar("_Estimator", bound=PrototypeEstimator)


def fit(estimator: _Estimator, data: Any, y: Any = None, *, client: Any = None) -> _Estimator:
    """Fit the estimator on all partitions, and return it. The data stays on the workers.

    Results for the training rows, such as `labels_`, are not set; `predict` gives them.

    Parameters
    ----------
    estimator : TreeClustering, PrototypeClassifier, NeuralGas or SelfOrganizingMap
        The last two with `algorithm="batch"`.
    data : Dask array or DataFrame of numbers
        It is computed again for each pass, unless it is persisted.
    y : Dask array or Series, or the name of a column of `data`
        The labels, for `PrototypeClassifier`, partitioned as `data` is.
    client : distributed.Client or None
        None means the current one.
    """
    if not isinstance(estimator, PrototypeEstimator):
        name = type(estimator).__name__
        raise TypeError(f"A {name} is not one of protogrove's clusterers or classifiers.")
    check_divisible(estimator)
    data = _by_rows(data)
    if isinstance(y, str):
        if y not in getattr(data, "columns", ()):
            raise ValueError(f"data has no column {y!r}.")
        data, y = data.drop(columns=y), data[y]
    labels = _delayed(_aligned(y, data)) if is_classifier(estimator) else None
    rows = Partitions(_delayed(data), labels, client or distributed.get_client())
    schema = _schema(data)
    if labels:
        counts = rows.label_counts()
        # The marker is judged by the labels' proportions, so a miniature of y serves.
        miniature = counts.index.to_numpy().repeat(counts * 1_000 // rows.n_rows + 1)
        marker = settle_marker(miniature, estimator.get_params()["unlabeled"])
        rows.set_classes(classes := encode(miniature, marker)[0])
        schema = schema._replace(classes=classes, unlabeled=marker)
    learn(estimator, rows, schema)
    return estimator


def predict(model: Any, data: Any, *, client: Any = None) -> Any:
    """Each row's cluster or class, lazily: a Dask array for an array, a Series for a DataFrame.

    Parameters
    ----------
    model : any fitted estimator of protogrove, or a Pipeline that ends in one
    data : Dask array or DataFrame
    client : distributed.Client or None
        With a client, the model is sent to the cluster now and once, and not with each graph.
    """
    check_is_fitted(model)
    *before, (name, last) = model.steps if isinstance(model, Pipeline) else [("", model)]
    data, last = _by_rows(data), lean_copy(last).set_params(n_jobs=1)  # Workers have the cores.
    model = Pipeline([*copy.deepcopy(before), (name, last)]) if before else last
    dtype = last.classes_.dtype if is_classifier(last) else np.dtype(np.intp)
    shared = dask.delayed(partial(_predict, model, dtype), traverse=False)
    shared = shared if client is None else client.persist(shared)
    if isinstance(data, dask.array.Array):
        return data.map_blocks(_call, shared, drop_axis=1, meta=np.empty(0, dtype))
    return data.map_partitions(_call, shared, meta=pd.Series(np.empty(0, dtype), name="predicted"))


def _call(rows: Any, function: Any) -> Any:
    return function(rows)


def _predict(model: Any, dtype: np.dtype, rows: Any) -> Any:
    found = model.predict(rows) if len(rows) else np.empty(0, dtype)
    return pd.Series(found, rows.index, name="predicted") if hasattr(rows, "index") else found


def _by_rows(data: Any) -> Any:
    if isinstance(data, dask.dataframe.DataFrame):
        return data
    if isinstance(data, dask.array.Array) and data.ndim == 2:
        return data if data.numblocks[1] == 1 else data.rechunk({1: -1})
    raise TypeError(f"data must be a Dask DataFrame or 2-D array, not a {type(data).__name__}.")


def _aligned(y: Any, data: Any) -> Any:
    if not isinstance(y, dask.array.Array | dask.dataframe.Series):
        raise TypeError("y must be a Dask array or Series, or the name of a column of data.")
    arrays = isinstance(y, dask.array.Array) and isinstance(data, dask.array.Array)
    return y.rechunk(data.chunks[:1]) if arrays and y.shape == data.shape[:1] else y


def _delayed(collection: Any) -> list[Any]:
    parts = collection.to_delayed()
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def _schema(data: Any) -> Schema:
    """Columns have names, for scikit-learn, only if all of those are strings."""
    names = list(data.columns) if isinstance(data, dask.dataframe.DataFrame) else []
    named = names and all(isinstance(name, str) for name in names)
    return Schema(data.shape[1], np.array(names, object) if named else None)
