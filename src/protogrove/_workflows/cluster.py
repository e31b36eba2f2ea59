"""`cluster`: find the groups in a table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, cached_property, partial
from math import isqrt
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.pipeline import Pipeline, make_pipeline

import protogrove

from .._cluster.base import clusterer_view
from .._cluster.tree_clustering import with_leaf_clusters
from .._cluster.view import ClustererView
from .._core.errors import Option, OptionError
from .._core.estimator import Schema, check_parameters, learn, notes_of
from .._core.view import Predictions
from .._core.wording import counted
from .._describe.outline import GroupDescriber, Outline, profile_of
from .._describe.topics import Topics
from .._describe.traits import split_keywords
from .._model_file.models import save
from .._report.data import PredictedRows, PredictionSummary
from .._report.page import render
from .._results.formats import MODEL, PROFILE, REPORT
from .._rows.source import Block
from .._summary.clusters import show_outline
from .._summary.printer import Printer
from .._tables import cells, names, own
from .._tables.output import write_csv
from .._tables.table import Table, TableView
from .dataset import Batch, Dataset, as_table, sample_of
from .features import fit_dataset
from .models import reader_for, with_names
from .options import CLUSTERERS, Options
from .previous import Previous, change_facts, change_sentences, previous_model
from .result import Result, note_training_rows, report_data, take, with_columns


def cluster(
    data: Any,
    *,
    n_clusters: int | tuple[int, int] | None = None,
    min_cluster_size: float | None = None,
    noise: bool = False,
    method: str = "tree",
    previous: Any = None,
    **options: Any,
) -> "ClusterResult":
    """Find the groups in a table, and how they nest.

    Parameters
    ----------
    data : DataFrame, array or path
        A pandas or Polars frame, an array, or a file in any form that the command reads.
    n_clusters : int or (int, int), optional
        Exactly so many clusters, or the best number in this range. By default the rows decide.
    min_cluster_size : int or float, optional
        The fewest rows of a cluster, or their least share.
    noise : bool
        Give background rows the cluster -1.
    method : {"tree", "scent", "cent", "gas", "som"}
        `TreeClustering`, or one of the published methods.
    previous : Pipeline or path, optional
        The `model` of an earlier result. Groups that go on keep their numbers and names.
    **options
        The parameters of `TableEncoder` and of the method's estimator, such as `text`, `ignore`
        and `random_state`, which is 0 by default. `show` names columns that are no features, but
        that the report may hold. A file also takes `sep`, `decimal`, `header`, `sheet` and
        `encoding`.

    Returns
    -------
    ClusterResult
        With `table`, `summary`, `profile`, `model`, `report`, `rename` and `save`.

    Examples
    --------
    >>> import protogrove as pg
    >>> from sklearn.datasets import load_wine
    >>> wines = load_wine(as_frame=True).data
    >>> groups = pg.cluster(wines, n_clusters=3).rename({0: "House wines"})
    >>> list(groups.table.columns[-4:])
    ['cluster', 'leaf', 'path', 'name']
    >>> groups.profile["name"][0]
    'House wines'
    """
    _check_method(method, n_clusters, min_cluster_size, noise, previous)
    estimator = getattr(protogrove, CLUSTERERS[method])()
    shared, parameters = Options.split(options, estimator.get_params())
    check_parameters(protogrove.TreeClustering(n_clusters, min_cluster_size=min_cluster_size))
    previous = None if previous is None else previous_model(previous)
    dataset, encoder = fit_dataset(as_table(data, shared), shared)
    earlier = None if previous is None else Previous(previous, dataset)
    with dataset.training_rows() as rows, earlier.guiding(estimator) if earlier else nullcontext():
        asked = _parameters(method, n_clusters, min_cluster_size, noise, rows.n_rows)
        estimator.set_params(**asked | parameters, random_state=shared.random_state)
        learn(estimator, rows, Schema(dataset.encoding.width))
    result = ClusterResult(dataset, make_pipeline(encoder, estimator), method, earlier)
    return result.rename({}) if earlier and earlier.has_given_names else result


class ClusterResult(Result):
    """A `Result` that also has a `profile`, with a row for each cluster, and `rename`."""

    OTHER_FILES = (REPORT, MODEL, PROFILE)

    def __init__(
        self, dataset: Dataset, model: Pipeline, method: str, earlier: Previous | None = None
    ) -> None:
        super().__init__(dataset)
        self._model, self._method, self.view = model, method, clusterer_view(model[-1])
        self._earlier = earlier
        self._names = notes_of(model[-1]).names
        self.shows_leaves = False  # in the summary

    @cached_property
    def model(self) -> Pipeline:
        self.complete()
        names = [self.outline.names.get(n, f"Cluster {n}") for n in self.view.numbers.tolist()]
        sizes = self._predicted.group_sizes
        note_training_rows(self._model, self.dataset, sizes=sizes, default_names=names)
        return self._model

    @cached_property
    def profile(self) -> pd.DataFrame:
        return profile_of(self.outline, self._totals.shares(self.view.numbers))

    @cached_property
    def report(self) -> str:
        names = self.outline.names
        data = replace(report_data(self.dataset, self.view, self._predicted), names=names)
        changes = list(change_sentences(self._earlier.changes)) if self._earlier else []
        return render(replace(data, changes=changes))

    def rename(self, names: Mapping[int, str]) -> "ClusterResult":
        """A result whose table, profile, model and report have these names.

        Parameters
        ----------
        names : dict
            By the number of a cluster. The others keep the names that they have.
        """
        before = self.outline.names
        return ClusterResult(
            self.dataset, with_names(self._model, before | {**names}), self._method, self._earlier
        )

    def with_groups(self, groups: Sequence[tuple[str, Sequence[int]]]) -> "ClusterResult":
        """A result whose table, profile, model and report have other groups of the tree's leaves.

        Each is given by its name, or "" for the default one, and by its leaves.
        """
        owners, result = np.full_like(self.view.leaf_groups, -1), self
        for number, (_, leaves) in enumerate(groups):
            owners[list(leaves)] = number
        if self._method != "tree" or owners.min() < 0 or len(np.unique(owners)) < len(groups):
            raise ValueError("The groups must divide the leaves of a TreeClustering among them.")
        if not np.array_equal(owners, self.view.leaf_groups):
            model = make_pipeline(self._model[0], with_leaf_clusters(self._model[-1], owners))
            result = ClusterResult(self.dataset, model, self._method)
        numbers = result.view.numbers.tolist()
        return result.rename({number: name for number, (name, _) in zip(numbers, groups) if name})

    @cached_property
    def outline(self) -> Outline:
        self.complete()
        dataset, predicted = self.dataset, self._predicted
        rows = dataset.table.respelled(dataset.sample.fair_rows)
        sample = PredictedRows.of(self.view, dataset.reader, rows)
        describer = GroupDescriber(
            sample.rows,
            sample.values,
            dataset.encoding.layout.variables,
            np.where(sample.noise, -1, sample.leaf),
            Topics.of(dataset.encoding, sample.rows, sample.values, dataset.shown),
        )
        given = dict(zip(self.view.numbers.tolist(), self._names or ()))
        kept = self._earlier.names if self._earlier else {}
        return Outline(self.view, predicted.sizes, describer, predicted.n_noise, given, kept)

    def _pass(self) -> Iterator[pd.DataFrame]:
        predicted = PredictionSummary(self.view, self.dataset.n_rows)
        totals = _Totals(self.dataset, len(self.view.numbers))
        for batch, columns in clustered(self.dataset, self.view, self._names, predicted, totals):
            yield with_columns(batch.cells, columns)
        self._predicted, self._totals = predicted, totals

    def _facts(self) -> dict[str, Any]:
        outline, parts = self.outline, self.outline.best_division
        return {
            "method": self._method,
            "n_clusters": len(outline.clusters),
            "n_leaves": len(self.view.prototypes),
            "clusters": list(map(self._cluster_facts, outline.clusters)),
            "levels": outline.levels,
            "noise": outline.noise,
            **({"changes": change_facts(self._earlier.changes)} if self._earlier else {}),
            "separation": self.view.separation,
            "best_division": parts
            and [
                {
                    "rows": parts.size(node),
                    "traits": [trait.facts() for trait in parts.cluster_traits[part]],
                }
                for part, node in parts.clusters.items()
            ],
        }

    def _cluster_facts(self, cluster: int) -> dict[str, Any]:
        outline = self.outline
        node, traits = outline.clusters[cluster], outline.cluster_traits[cluster]
        facts: dict[str, Any] = {
            "cluster": cluster,
            "rows": outline.size(node),
            "strength": node.strength,
            "traits": [trait.facts() for trait in traits],
            "name": outline.names[cluster],
            "stability": node.stability,
        }
        if outline.sample.topics:
            facts["keywords"] = [word.phrase for word in split_keywords(traits)[0]]
            facts["typical_texts"] = outline.texts(node)
        return facts

    def _show(self, printer: Printer) -> None:
        show_outline(printer, self.outline, self.shows_leaves)
        if self._earlier:
            printer.heading("Since the earlier model")
            printer.sentences(change_sentences(self._earlier.changes))

    def _write_others(self, staging: Path, table_file: str) -> None:
        write_csv([self.profile], staging / PROFILE)
        (staging / REPORT).write_bytes(self.report.encode())
        save(self.model, staging / MODEL)


class _Totals:
    """The sum of each column of amounts, by cluster."""

    def __init__(self, dataset: Dataset, n_clusters: int) -> None:
        spans = dataset.encoding.layout.value_spans
        self._features = {codec.name: span.start for codec, span in spans if codec.kind == "number"}
        self._shown, self._table = dataset.shown, dataset.table
        self._sums = np.zeros(
            (n_clusters + 1, len(self._features) + len(self._shown))
        )  # noise last
        self._is_amount = np.ones(self._sums.shape[1], bool)

    def add(self, batch: Batch, cluster: np.ndarray) -> None:
        """`cluster` is for the usable rows."""
        shown = self._table.respelled(batch.cells[self._shown])[batch.usable]
        columns = [batch.values[:, at] for at in self._features.values()]
        columns += [cells.numbers(column).values for _, column in shown.items()]
        cluster = cluster % len(self._sums)
        for at in np.flatnonzero(self._is_amount):
            self._is_amount[at] = not (columns[at] < 0).any()
            self._sums[:, at] += np.bincount(cluster, np.nan_to_num(columns[at]), len(self._sums))

    def shares(self, numbers: np.ndarray) -> pd.DataFrame:
        """Of the columns that are never negative, each cluster's share of the total."""
        sums = pd.DataFrame(self._sums, [*numbers, -1], [*self._features, *self._shown])
        sums = sums.loc[:, self._is_amount & (self._sums.sum(axis=0) > 0)]
        return sums / sums.sum()


def clustered(
    dataset: Dataset,
    model: ClustererView,
    cluster_names: Sequence[str] | None,
    predicted: PredictionSummary,
    totals: _Totals | None = None,
) -> Iterator[tuple[Batch, dict[str, pa.Array]]]:
    """One pass, with each row's cluster as columns. `predicted` and `totals` see every chunk."""
    paths, numbers = model.paths(), np.append(model.numbers, -1)
    for batch, found in dataset.map(partial(_predict, model), "Writing"):
        predictions = (found or Predictions.none(0)).scattered(batch.usable)
        predicted.add(batch.cells, predictions)
        leaf = predictions.leaf
        group = np.where(predictions.noise, -1, model.leaf_groups[leaf])
        if totals:
            totals.add(batch, group[batch.usable])
        columns = [
            *(pa.array(one, mask=leaf < 0) for one in (numbers[group], leaf)),
            take(paths, leaf),
        ]
        added = dict(zip(names.CLUSTER_COLUMNS, columns))
        if cluster_names:
            titles = [*cluster_names, "noise"]
            added["name"] = take(titles, np.where(batch.usable, group % len(titles), -1))
        yield batch, added


class _WithoutClusters(TableView):
    """A table less the columns that `cluster` added to it."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        ours = own.cluster_columns(next(table.chunks()))
        self.names = [name for name in table.names if name not in ours]

    def chunks(self) -> Iterator[pd.DataFrame]:
        return (chunk[self.names] for chunk in self.source.chunks())


def describe(model: Pipeline, table: Table, options: Options) -> ClusterResult:
    """The result of a fitted clusterer on a table, such as the one that it learned from."""
    if not isinstance(model, Pipeline):
        raise ValueError("The model has no TableEncoder, so it cannot describe a table.")
    table = cast(Table, _WithoutClusters(table))
    sample = cache(partial(sample_of, table, options))
    reader = reader_for(model, table, options, sample)
    method = {name: key for key, name in CLUSTERERS.items()}[type(model[-1]).__name__]
    result = ClusterResult(Dataset(table, options, sample(), reader), model, method)
    result.model = model  # It keeps the notes on its own training rows.
    return result


def _predict(model: ClustererView, block: Block) -> Predictions:
    return model.predict(block.X)


def _check_method(
    method: str, n_clusters: Any, min_cluster_size: Any, noise: bool, previous: Any
) -> None:
    if method not in CLUSTERERS:
        raise OptionError(Option("method"), f" is one of {', '.join(CLUSTERERS)}, not {method!r}.")
    count = Option("n_clusters")
    if n_clusters and method in ("scent", "cent"):
        raise OptionError(
            Option("method", method), " chooses its own size, so it takes no ", count, "."
        )
    for is_given, *option in [
        (isinstance(n_clusters, Sequence), "A range of ", count),
        (min_cluster_size is not None, Option("min_cluster_size")),
        (noise, Option("noise", True)),
        (previous is not None, Option("previous")),
    ]:
        if is_given and method != "tree":
            raise OptionError(*option, " goes only with ", Option("method", "tree"), ".")  # type: ignore[arg-type]


def _parameters(
    method: str, n_clusters: Any, min_cluster_size: float | None, noise: bool, n_rows: int
) -> dict[str, Any]:
    """For the method's estimator."""
    fewest = n_clusters[0] if isinstance(n_clusters, Sequence) else n_clusters
    if fewest and fewest > n_rows:
        raise OptionError(
            Option("n_clusters"), f" asks for {fewest:,}, but there are only {n_rows:,} rows."
        )
    size = min_cluster_size or 0
    if (fewest or 1) * (size * n_rows if size < 1 else size) > n_rows:
        raise OptionError(
            f"{n_rows:,} rows are too few for {counted(fewest or 1, 'cluster')} of that ",
            Option("min_cluster_size"),
            ".",
        )
    match method:
        case "tree":
            return {"n_clusters": n_clusters, "min_cluster_size": min_cluster_size, "noise": noise}
        case "gas" if fewest:
            return {"n_prototypes": fewest}
        case "som":
            return {"grid": _grid(fewest, n_rows)}
    return {}


def _grid(units: int | None, n_rows: int) -> tuple[int, int]:
    """The squarest grid of so many units; or else of about 5 sqrt(rows), and at most 100."""
    if units is None:
        side = min(isqrt(5 * isqrt(n_rows)), 10)
        return side, side
    rows = max(size for size in range(1, isqrt(units) + 1) if units % size == 0)
    return rows, units // rows
