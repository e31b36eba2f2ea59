"""Models that users bring: loading them, reading another table for them, and naming clusters."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import is_classifier, is_clusterer
from sklearn.pipeline import Pipeline

from .._cluster.base import clusterer_view
from .._columns.codec import ParseOptions
from .._columns.encoder import Reader, TableEncoder, reader_of
from .._columns.encoding import fit_encoding
from .._columns.selection import EncoderOptions
from .._core.errors import Option, OptionError
from .._core.estimator import PrototypeEstimator, annotate, lean_copy, notes_of, view_of
from .._model_file.models import load
from .._results.folder import Ledger
from .._results.formats import LABELS
from .._tables import cells, names
from .._tables.sampling import TableSample
from .._tables.table import Table
from .options import Options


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


def reader_for(
    model: Any, table: Table, options: Options, sample: Callable[[], TableSample]
) -> Reader:
    """The `sample` of the table is needed only for a model without an encoder."""
    if model is estimator_of(model):
        return _adapted(_unscaled(model, table, options, sample()), table, options)
    return _adapted(reader_of(model[0]), table, options)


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


def estimator_of(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def cluster_numbers(model: Any) -> list[int]:
    if not is_clusterer(estimator := estimator_of(model)):
        raise ValueError(f"The model is a {type(estimator).__name__}, with no clusters to name.")
    return clusterer_view(estimator).numbers.tolist()


def with_names(model: Any, given: Mapping[int, str]) -> Any:
    """A copy. A cluster that is given no name keeps the one that it had, or goes by its number."""
    numbers, estimator = cluster_numbers(model), lean_copy(estimator_of(model))
    for cluster, name in given.items():
        if cluster not in numbers:
            raise ValueError(f"There is no cluster {cluster!r}. They are {_spelled(numbers)}.")
        if not (isinstance(name, str) and name.strip()):
            raise ValueError(f"The name of cluster {cluster} must be text, not {name!r}.")
    notes = notes_of(estimator)
    before = notes.names or [f"Cluster {cluster}" for cluster in numbers]
    chosen = [given.get(cluster, old).strip() for cluster, old in zip(numbers, before)]
    annotate(estimator, replace(notes, names=chosen))
    if isinstance(model, Pipeline):
        return Pipeline([*model.steps[:-1], (model.steps[-1][0], estimator)])
    return estimator


def names_in(table: Table, model: Any) -> dict[int, str]:
    """From the columns `cluster` and `name`."""
    given: dict[int, str] = {}
    numbers = cluster_numbers(model)
    _check_same_fit(table, dict(zip(numbers, notes_of(estimator_of(model)).sizes or ())))
    for where, cell, text in _named_rows(table):
        digits = cell.removesuffix(".0")
        if not (digits.isdecimal() and int(digits) in numbers):
            raise ValueError(
                f"{where} names the cluster {cell!r}, but the model's are {_spelled(numbers)}."
            )
        if given.setdefault(int(digits), text) != text:
            raise ValueError(
                f"{where} calls cluster {digits} {text!r}, but it is {given[int(digits)]!r} above."
            )
    if not given:
        raise ValueError("The column 'name' is empty.")
    return given


def _spelled(numbers: list[int]) -> str:
    is_range = numbers == list(range(len(numbers)))
    return f"0 to {len(numbers) - 1}" if is_range else names.listed(sorted(numbers))


def _check_same_fit(table: Table, sizes: dict[int, int]) -> None:
    """A profile has each cluster's rows, and those of another fit differ from the model's."""
    titles = [names.lookup(title, table.names) for title in ("cluster", "rows")]
    for chunk in table.chunks() if sizes and all(titles) else ():
        for cluster, rows in zip(*(cells.numbers(chunk[title]).values for title in titles)):
            if rows > 0 and sizes.get(cluster, rows) != rows:
                raise OptionError(
                    f"The table gives cluster {cluster:.0f} {rows:,.0f} rows and the model "
                    f"{sizes[cluster]:,}, so it is of another fit, whose numbers mean other "
                    "groups. To carry names on, name the earlier model and give it to `cluster` "
                    "with ",
                    Option("previous"),
                    ".",
                )


def _named_rows(table: Table) -> Iterator[tuple[str, str, str]]:
    titles = [names.find(title, table.names) for title in ("cluster", "name")]
    for chunk in table.chunks():
        clusters, texts = (cells.as_text(chunk[title]).to_pylist() for title in titles)
        for place, cluster, text in zip(chunk.index, clusters, texts):
            if text.strip():
                yield f"{table.place.capitalize()} {place:,}", cluster.strip(), text.strip()


def labels_beside(path: Path, model: Any) -> Path | None:
    """The table that `cluster` wrote with the model in this file, if it is still there."""
    written = Ledger.of(path.parent).digests if isinstance(model, Pipeline) else {}
    tables = (path.parent / name for name in written if Path(name).stem == LABELS)
    found = [table for table in tables if table.exists() and path.name in written]
    return max(found, key=lambda table: table.stat().st_mtime, default=None)
