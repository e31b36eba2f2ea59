"""Fit and predict on Dask arrays and DataFrames. Needs the extra `dask`."""

import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from ._classify.prototype.classifier import PrototypeClassifier
from ._cluster.quantizer import Quantizer
from ._cluster.tree_clustering import TreeClustering
from ._core.estimator import PrototypeEstimator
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
    _check_divisible(estimator)
    data = _by_rows(data)
    if isinstance(y, str):
        if y not in getattr(data, "columns", ()):
            raise ValueError(f"data has no column {y!r}.")
        data, y = data.drop(columns=y), data[y]
    if isinstance(estimator, PrototypeClassifier):
        rows = Partitions(
            _delayed(data), _delayed(_aligned(y, data)), client or distributed.get_client()
        )
        counts = rows.label_counts()
        # The marker is judged by the labels' proportions, so a miniature of y serves.
        labels = counts.index.to_numpy().repeat(counts * 1_000 // rows.n_rows + 1)
        estimator.unlabeled_ = settle_marker(labels, estimator.unlabeled)
        estimator.classes_ = encode(labels, estimator.unlabeled_)[0]
        rows.set_classes(estimator.classes_)
    else:
        rows = Partitions(_delayed(data), None, client or distributed.get_client())
    _forget_rows(estimator)
    validate_data(estimator, _blank_row(data))
    return estimator._fit_rows(rows)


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
    data, model = _by_rows(data), copy.deepcopy(model)
    last = model[-1] if hasattr(model, "steps") else model
    _forget_rows(last)
    last.n_jobs = 1  # The workers have the cores.
    dtype = last.classes_.dtype if hasattr(last, "classes_") else np.dtype(np.intp)
    shared = dask.delayed(partial(_predict, model, dtype), traverse=False)
    shared = shared if client is None else client.persist(shared)
    if isinstance(data, dask.array.Array):
        return data.map_blocks(_call, shared, drop_axis=1, meta=np.empty(0, dtype))
    return data.map_partitions(_call, shared, meta=pd.Series(np.empty(0, dtype), name="predicted"))


def _forget_rows(estimator: Any) -> None:
    for training_result in ("labels_", "leaf_labels_", "transduction_"):
        vars(estimator).pop(training_result, None)


def _call(rows: Any, function: Any) -> Any:
    return function(rows)


def _predict(model: Any, dtype: np.dtype, rows: Any) -> Any:
    found = model.predict(rows) if len(rows) else np.empty(0, dtype)
    return pd.Series(found, rows.index, name="predicted") if hasattr(rows, "index") else found


def _check_divisible(estimator: Any) -> None:
    if isinstance(estimator, TreeClustering | PrototypeClassifier):
        return
    name = type(estimator).__name__
    if not isinstance(estimator, PrototypeEstimator):
        raise TypeError(f"A {name} is not one of protogrove's clusterers or classifiers.")
    if not (isinstance(estimator, Quantizer) and estimator.algorithm == "batch"):
        batch = 'Set algorithm="batch", or fit' if isinstance(estimator, Quantizer) else "Fit"
        raise ValueError(
            f"{name} learns from one row after another, which workers cannot share. {batch} it on "
            "a sample and pass it to protogrove.distributed.predict."
        )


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


def _blank_row(data: Any) -> Any:
    """A row with the collection's columns, from which an estimator takes their number and names."""
    row = np.zeros((1, data.shape[1]))
    return row if isinstance(data, dask.array.Array) else pd.DataFrame(row, columns=data.columns)
