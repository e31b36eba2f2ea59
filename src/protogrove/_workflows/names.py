"""The names that people give to a model's clusters."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import is_clusterer
from sklearn.pipeline import Pipeline

from .._core.estimator import annotate, lean_copy, notes_of, view_of
from .._tables import cells, names
from .._tables.table import Table


def estimator_of(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def count_clusters(model: Any) -> int:
    if not is_clusterer(estimator := estimator_of(model)):
        raise ValueError(f"The model is a {type(estimator).__name__}, with no clusters to name.")
    return int(view_of(estimator).leaf_groups.max()) + 1


def with_names(model: Any, given: Mapping[int, str]) -> Any:
    """A copy. A cluster that is given no name keeps the one that it had, or goes by its number."""
    count, estimator = count_clusters(model), lean_copy(estimator_of(model))
    for cluster, name in given.items():
        if cluster not in range(count):
            raise ValueError(f"There is no cluster {cluster!r}. They are 0 to {count - 1}.")
        if not (isinstance(name, str) and name.strip()):
            raise ValueError(f"The name of cluster {cluster} must be text, not {name!r}.")
    notes = notes_of(estimator)
    before = notes.names or [f"Cluster {cluster}" for cluster in range(count)]
    chosen = [given.get(cluster, old).strip() for cluster, old in enumerate(before)]
    annotate(estimator, replace(notes, names=chosen))
    if isinstance(model, Pipeline):
        return Pipeline([*model.steps[:-1], (model.steps[-1][0], estimator)])
    return estimator


def names_in(table: Table, count: int) -> dict[int, str]:
    """From the columns `cluster` and `name`."""
    given: dict[int, str] = {}
    for where, cell, text in _named_rows(table):
        digits = cell.removesuffix(".0")
        if not (digits.isdecimal() and int(digits) < count):
            raise ValueError(
                f"{where} names the cluster {cell!r}, but the model's are 0 to {count - 1}."
            )
        if given.setdefault(int(digits), text) != text:
            raise ValueError(
                f"{where} calls cluster {digits} {text!r}, but it is {given[int(digits)]!r} above."
            )
    if not given:
        raise ValueError("The column 'name' is empty.")
    return given


def _named_rows(table: Table) -> Iterator[tuple[str, str, str]]:
    titles = [names.find(title, table.names) for title in ("cluster", "name")]
    for chunk in table.chunks():
        clusters, texts = (cells.as_text(chunk[title]).to_pylist() for title in titles)
        for place, cluster, text in zip(chunk.index, clusters, texts):
            if text.strip():
                yield f"{table.place.capitalize()} {place:,}", cluster.strip(), text.strip()
