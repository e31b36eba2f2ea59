"""`predict`: apply a fitted model to a table."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_clusterer

from .._classify.base import classifier_view
from .._cluster.base import clusterer_view
from .._columns.codec import ParseOptions
from .._columns.encoder import Reader, TableEncoder, reader_of
from .._columns.encoding import fit_encoding
from .._columns.selection import EncoderOptions
from .._core.errors import Option, OptionError
from .._core.estimator import PrototypeEstimator, notes_of, view_of
from .._describe.drift import Drift, changed_columns, changed_groups, far_rows
from .._model_file.models import load
from .._report.data import PredictionSummary
from .._rows.sampling import subset
from .._summary.drift import show_counts, show_drift
from .._summary.printer import Printer
from .._tables import names
from .._tables.sampling import TableSample
from .._tables.table import Table
from .classes import classified
from .cluster import with_clusters
from .dataset import Dataset, as_table, sample_of
from .names import estimator_of, with_names
from .options import Options
from .result import Result, with_columns

_DRIFT_ROWS = 20_000  # These show every change that is large enough to count.
_SETTLED = ("columns", "ignore", "use", "categorical", "scale", "text", "text_weight")


def predict(model: Any, data: Any, **options: Any) -> "PredictResult":
    """Give new rows their clusters or classes, and check whether they differ from the old ones.

    Parameters
    ----------
    model : Pipeline, estimator or path
        The `model` of `cluster` or `label`, a fitted estimator of protogrove, or a model file.
    data : DataFrame, array or path
        Its columns are matched to the model's by name.
    **options
        `na_values`, `dayfirst` and `embedder`, as for `TableEncoder`, and the options for a file.

    Returns
    -------
    PredictResult
        With `table`, `summary`, `model`, `rename` and `save`.

    Examples
    --------
    >>> import protogrove as pg
    >>> from sklearn.datasets import load_wine
    >>> wines = load_wine(as_frame=True).data
    >>> model = pg.cluster(wines[::2]).model
    >>> pg.predict(model, wines[1::2]).summary["drift"]["detected"]
    False
    >>> changed = wines[1::2].assign(alcohol=lambda rows: 2 * rows["alcohol"])
    >>> pg.predict(model, changed).summary["drift"]["columns"]
    ['alcohol']
    """
    shared, _ = Options.split(options)
    for name in shared.keywords().keys() & _SETTLED:
        raise OptionError("The model has its columns, so it takes no ", Option(name), ".")
    model = checked_model(model)
    table, has_encoder = as_table(data, shared), model is not estimator_of(model)
    # Before the first pass, so that a missing column is named at once.
    reader = _adapted(reader_of(model[0]), table, shared) if has_encoder else None
    sample = sample_of(table, shared)
    reader = reader or _adapted(_unscaled(model, table, shared, sample), table, shared)
    return PredictResult(Dataset(table, shared, sample, reader), model)


def checked_model(model: Any) -> Any:
    """The model, which is loaded if it is a path."""
    model = load(model) if isinstance(model, str | os.PathLike) else model
    estimator = estimator_of(model)
    kind = type(estimator).__name__
    if not (hasattr(estimator, "fit") and (is_classifier(estimator) or is_clusterer(estimator))):
        raise ValueError(f"The model is a {kind}, which predicts nothing.")
    if not isinstance(estimator, PrototypeEstimator):
        raise TypeError(f"The model is a {kind}, which is not one of protogrove's estimators.")
    if model is not estimator and [type(step) for _, step in model.steps[:-1]] != [TableEncoder]:
        raise ValueError(
            f"The model starts with a {type(model[0]).__name__}, which protogrove cannot apply to "
            "a table. Call the model's own `predict` in Python, or fit it with a TableEncoder in "
            "that place."
        )
    view_of(estimator)  # It must be fitted.
    return model


class PredictResult(Result):
    """A `Result` whose summary says whether the rows differ from those that the model knows."""

    def __init__(self, dataset: Dataset, model: Any) -> None:
        super().__init__(dataset)
        self._model, self._estimator = model, estimator_of(model)
        self._view, self._notes = view_of(self._estimator), notes_of(self._estimator)
        classes = self._view.classes
        groups = range(self._view.leaf_groups.max() + 1) if classes is None else classes
        self._groups = list(map(str, groups))

    @property
    def model(self) -> Any:
        return self._model

    def rename(self, names: Mapping[int, str]) -> "PredictResult":
        """A result whose table and model have these names, by the number of a cluster."""
        return PredictResult(self.dataset, with_names(self._model, names))

    @cached_property
    def drift(self) -> Drift:
        self.complete()
        dataset, notes = self.dataset, self._notes
        rows, encoding = dataset.sample.fair_rows, dataset.encoding
        rows = rows.iloc[subset(len(rows), _DRIFT_ROWS, np.random.default_rng(0))]
        parsed = dataset.reader.read(dataset.table.respelled(rows))
        values, baseline = parsed.values[parsed.usable], encoding.baseline
        if not len(values):
            return Drift([], [], None, False)
        now = np.array(self._predicted.group_sizes)
        return Drift(
            changed_columns(baseline, values, encoding.layout.variables) if baseline else [],
            changed_groups(self._groups, np.array(notes.sizes), now) if notes.sizes else [],
            far_rows(notes, encoding.features(values), self._view.prototypes),
            bool(baseline or notes.sizes),
        )

    def _pass(self) -> Iterator[pd.DataFrame]:
        predicted = PredictionSummary(self._view, self.dataset.n_rows)
        if self._view.classes is None:
            clusterer = clusterer_view(self._estimator)
            yield from with_clusters(self.dataset, clusterer, self._notes.names, predicted)
        else:
            for part in classified(self.dataset, classifier_view(self._estimator), predicted):
                yield with_columns(part.cells, part.columns() | part.label_columns())
        self._predicted = predicted

    def _facts(self) -> dict[str, Any]:
        counts = dict(zip(self._groups, self._predicted.group_sizes))
        counts |= {"-1": self._predicted.n_noise} if self._predicted.n_noise else {}
        names = dict(zip(self._groups, self._notes.names or ()))
        return {"counts": counts, "names": names, "drift": self.drift.facts()}

    def _show(self, printer: Printer) -> None:
        noun = "cluster" if self._view.classes is None else "class"
        show_counts(printer, self.summary["counts"], self.summary["names"], noun)
        show_drift(printer, self.drift, noun)


def _unscaled(model: Any, table: Table, options: Options, sample: TableSample) -> Reader:
    """For an estimator without an encoder: its columns as they are."""
    present = table.names
    columns = [names.find(name, present) for name in getattr(model, "feature_names_in_", present)]
    plain = EncoderOptions(
        columns, scale="none", parsing=ParseOptions(options.na_values), use="numeric", as_given=True
    )
    encoding = fit_encoding(table.respelled(sample.fair_rows)[columns], plain)
    if encoding.width != model.n_features_in_ or any(c.kind == "category" for c in encoding.codecs):
        raise ValueError(
            f"The model was saved without a TableEncoder, so it needs {model.n_features_in_} "
            "columns of numbers and, if it knows no column names, no others."
        )
    return Reader(replace(encoding, baseline=None), ParseOptions())


def _adapted(reader: Reader, table: Table, options: Options) -> Reader:
    """One that speaks of this table, and not of the one that it was fitted to."""
    encoding = reader.encoding
    if options.embedder:
        encoding = encoding.with_embedder(os.fspath(options.embedder))
    if encoding.column_names is not None:  # Otherwise it takes the columns by position.
        used = set(encoding.names_in(table.names))
        ignored = {name: "not in the model" for name in table.names if name not in used}
        encoding = replace(encoding, ignored=ignored)
    # What the user said of the first table's dates is settled in its codecs, and this may differ.
    na_values = [*reader.parsing.na_values, *options.na_values]
    return Reader(encoding, ParseOptions(na_values, options.dayfirst))
