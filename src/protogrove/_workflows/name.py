"""Store names for the clusters of a saved model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.base import is_clusterer
from sklearn.pipeline import Pipeline

from .._core.estimator import annotate, judge_of, notes_of
from .._model_file.models import load, save
from .._tables import cells, names
from .._tables.table import Table
from .job import MODEL, start
from .settings import Settings, Source


class Named(NamedTuple):
    names: list[str]
    unnamed: list[int]  # the clusters for which the table had no name
    file: Path

    def facts(self) -> dict[str, Any]:
        by_cluster = {str(cluster): name for cluster, name in enumerate(self.names)}
        return {"names": by_cluster, "unnamed": self.unnamed, "files": [str(self.file)]}


def name(source: Source, settings: Settings, path: Path) -> Named:
    """A cluster with no name in the table keeps the one that it had, or goes by its number."""
    saved = load(path)
    model = saved[-1] if isinstance(saved, Pipeline) else saved
    if not is_clusterer(model):
        raise ValueError(f"{path} holds a {type(model).__name__}, which has no clusters to name.")
    count, notes = int(judge_of(model).unit_groups.max()) + 1, notes_of(model)
    # No decimals are read, so none can be in doubt.
    with start("name", source, replace(settings, decimal="."), [MODEL]) as job:
        given = _names_in(job.table, count)
        before = notes.names or [f"Cluster {cluster}" for cluster in range(count)]
        chosen = [given.get(cluster, old) for cluster, old in enumerate(before)]
        annotate(model, replace(notes, names=chosen))
        save(saved, job.drafts / MODEL)
    return Named(chosen, sorted(set(range(count)) - set(given)), job.out / MODEL)


def _names_in(table: Table, count: int) -> dict[int, str]:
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
