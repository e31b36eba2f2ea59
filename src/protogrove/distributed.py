"""Fit and predict on Dask arrays and DataFrames. Needs the extra `dask`."""

import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._core.estimator import PrototypeEstimator, Schema, check_divisible, lean_copy, learn
from ._rows.labels import encode, resolve_marker
from ._rows.workers import distributed
from ._tables.cells import TEXT
from ._tables.sampling import SAMPLE_CELLS

# isort: split
# Only now, since `_workers` says what to install if Dask is missing.
import dask.array
import dask.dataframe

from ._rows.partitions import Partitions

__all__ = ["fit", "predict"]

_Estimator = TypeVar("_Estimator", bound=PrototypeEstimator | Pipeline)
_SAMPLE_ROWS = 500, 200_000  # the fewest and the most that an encoder is fitted on


def fit(estimator: _Estimator, data: Any, y: Any = None, *, client: Any = None) -> _Estimator:
    """Fit the estimator on all partitions, and return it. The data stays on the workers.

    Results for the training rows, such as `labels_`, are not set; `predict` gives them.

    Parameters
    ----------
    estimator : TreeClustering, PrototypeClassifier, NeuralGas or SelfOrganizingMap
        The last two with `algorithm="batch"`. Or a `Pipeline` that ends in one: earlier steps,
        such as a `TableEncoder`, are fitted on rows drawn at random, and applied on the workers.
    data : Dask array or DataFrame
        Of numbers, unless it is encoded first. It is computed again for each pass, unless it is
        persisted.
    y : Dask array or Series, or the name of a column of `data`
        The labels, for `PrototypeClassifier`, partitioned as `data` is.
    client : distributed.Client or None
        None means the current one.

    Returns
    -------
    estimator

    Examples
    --------
    >>> from dask.distributed import Client, LocalCluster
    >>> import dask.array
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import TreeClustering, distributed
    >>> X = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0]
    >>> local = dict(host="127.0.0.1", protocol="tcp://", dashboard_address=None)
    >>> with LocalCluster(n_workers=1, **local) as workers, Client(workers):
    ...     model = distributed.fit(TreeClustering(), dask.array.from_array(X, (100, 2)))
    >>> model.n_clusters_
    3
    """
    *before, last = (
        [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    )
    if not isinstance(last, PrototypeEstimator):
        name = type(last).__name__
        raise TypeError(f"A {name} is not one of protogrove's clusterers or classifiers.")
    check_divisible(last)
    data = _by_rows(data)
    if isinstance(y, str) and y not in getattr(data, "columns", ()):
        raise ValueError(f"data has no column {y!r}.")
    features = data.drop(columns=y) if isinstance(y, str) else data
    parts = _pairs(data, y) if is_classifier(last) else [(X, None) for X in _delayed(features)]
    rows = Partitions(parts, client or distributed.get_client())
    if before:
        features = rows.raw_sample(
            int(np.clip(SAMPLE_CELLS // data.shape[1], *_SAMPLE_ROWS)), np.random.default_rng(0)
        )
        for step in before:
            features = step.fit_transform(features)
            rows.transform(step.transform)
    schema = _schema(features)
    if is_classifier(last):
        counts = rows.label_counts()
        # The marker is judged by the labels' proportions, so a miniature of y serves.
        miniature = counts.index.to_numpy().repeat(counts * 1_000 // rows.n_rows + 1)
        marker = resolve_marker(miniature, last.get_params()["unlabeled"])
        rows.set_classes(classes := encode(miniature, marker)[0])
        schema = schema._replace(classes=classes, unlabeled=marker)
    learn(last, rows, schema)
    return estimator


def predict(model: Any, data: Any, *, client: Any = None) -> Any:
    """Each row's cluster or class, lazily: a Dask array for an array, a Series for a DataFrame.

    Parameters
    ----------
    model : any fitted estimator of protogrove, or a Pipeline that ends in one
    data : Dask array or DataFrame
    client : distributed.Client or None
        With a client, the model is sent to the cluster now and once, and not with each graph.

    Returns
    -------
    Dask array or Series

    Examples
    --------
    >>> import dask.array
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import TreeClustering, distributed
    >>> X = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)[0]
    >>> model = TreeClustering(random_state=0).fit(X)
    >>> labels = distributed.predict(model, dask.array.from_array(X, (100, 2)))
    >>> bool((labels.compute() == model.labels_).all())
    True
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
    return data.map_partitions(_call, shared, meta=_series(np.empty(0, dtype), None))


def _call(rows: Any, function: Any) -> Any:
    return function(rows)


def _predict(model: Any, dtype: np.dtype, rows: Any) -> Any:
    found = model.predict(rows) if len(rows) else np.empty(0, dtype)
    return _series(found, rows.index) if hasattr(rows, "index") else found


def _series(found: np.ndarray, index: pd.Index | None) -> pd.Series:
    """Dask cannot tell what an empty Series of objects will hold, so strings get their own type."""
    return pd.Series(found, index, TEXT if found.dtype.kind in "OU" else None, "predicted")


def _by_rows(data: Any) -> Any:
    if isinstance(data, dask.dataframe.DataFrame):
        return data
    if isinstance(data, dask.array.Array) and data.ndim == 2:
        return data if data.numblocks[1] == 1 else data.rechunk({1: -1})
    raise TypeError(f"data must be a Dask DataFrame or 2-D array, not a {type(data).__name__}.")


def _pairs(data: Any, y: Any) -> list[Any]:
    """Each partition's features and labels, from one run of the steps that they share."""
    if isinstance(y, str):
        return [dask.delayed(_split)(part, y) for part in _delayed(data)]
    if not isinstance(y, dask.array.Array | dask.dataframe.Series):
        raise TypeError("y must be a Dask array or Series, or the name of a column of data.")
    arrays = isinstance(y, dask.array.Array) and isinstance(data, dask.array.Array)
    y = y.rechunk(data.chunks[:1]) if arrays and y.shape == data.shape[:1] else y
    # Optimized apart, the two would merge files differently, and each repeat a random step.
    X, y = _delayed(data, optimized=False), _delayed(y, optimized=False)
    if len(X) != len(y):
        raise ValueError(
            f"data has {len(X)} partitions, but y has {len(y)}. Take both from one DataFrame."
        )
    return list(zip(X, y))


def _split(part: pd.DataFrame, name: str) -> tuple[pd.DataFrame, pd.Series]:
    return part.drop(columns=name), part[name]


def _delayed(collection: Any, optimized: bool = True) -> list[Any]:
    parts = collection.to_delayed(optimize_graph=optimized)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def _schema(data: Any) -> Schema:
    """Columns have names, for scikit-learn, only if all of those are strings."""
    names = list(data.columns) if hasattr(data, "columns") else []
    named = names and all(isinstance(name, str) for name in names)
    return Schema(data.shape[1], np.array(names, object) if named else None)
