"""`predict`: apply a fitted model to a table."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._classify.base import classifier_view
from .._cluster.base import clusterer_view
from .._core.errors import Option, OptionError
from .._core.estimator import notes_of, view_of
from .._core.wording import counted
from .._describe.drift import Change, Drift, NewGroup, changed_columns, changed_groups
from .._describe.novelty import Novelty
from .._describe.outline import GroupDescriber
from .._describe.topics import Topics
from .._report.data import PredictedRows, PredictionSummary
from .._report.new_rows import render_new_rows
from .._results.formats import REPORT
from .._rows.sampling import subset
from .._summary.drift import show_counts, show_drift
from .._summary.printer import Printer
from .._tables import names
from .classes import classified
from .cluster import clustered
from .dataset import Dataset, as_table, sample_of
from .models import checked_model, cluster_numbers, estimator_of, reader_for, with_names
from .options import Options
from .result import Result, report_data, with_columns

_DRIFT_ROWS = 20_000  # These show every change that is large enough to count.
_EXAMPLES = 8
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
        With `table`, whose column `unfamiliar` marks rows unlike those that the model learned from,
        `summary`, `model`, `report`, `rename` and `save`.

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
    table = as_table(data, shared)
    sample = cache(partial(sample_of, table, shared))
    reader = reader_for(model, table, shared, sample)  # A missing column is named at once.
    return PredictResult(Dataset(table, shared, sample(), reader), model)


class PredictResult(Result):
    """A `Result` whose summary says whether the rows differ from those that the model knows."""

    OTHER_FILES = (REPORT,)

    def __init__(self, dataset: Dataset, model: Any) -> None:
        super().__init__(dataset)
        self._model, self._estimator = model, estimator_of(model)
        self._view, self._notes = view_of(self._estimator), notes_of(self._estimator)
        classes = self._view.classes
        self._groups = list(map(str, cluster_numbers(model) if classes is None else classes))
        rows, rng = dataset.sample.fair_rows, np.random.default_rng(0)
        rows = rows.iloc[rng.permutation(subset(len(rows), _DRIFT_ROWS, rng))]
        self._sample = PredictedRows.of(self._view, dataset.reader, dataset.table.respelled(rows))
        self._novelty = Novelty(self._notes, self._view, self._sample.X)
        self._unfamiliar, self._new_group = self._assess(self._sample.X)
        self._drift = self._drift_in_sample()

    @property
    def model(self) -> Any:
        return self._model

    @cached_property
    def report(self) -> str:
        drift, names = self.drift, self._notes.names or self._notes.default_names
        titles = [f"{n}: {name}" for n, name in zip(self._groups, names)] if names else self._groups
        data = report_data(self.dataset, self._view, self._predicted)
        return render_new_rows(data, drift, titles, self._notes.sizes)

    def rename(self, names: Mapping[int, str]) -> "PredictResult":
        """A result whose table, model and report have these names, by the number of a cluster."""
        return PredictResult(self.dataset, with_names(self._model, names))

    @property
    def drift(self) -> Drift:
        self.complete()
        return self._drift

    @property
    def _accepts(self) -> bool:
        """An audit of the earlier rows says nothing of rows that differ from them."""
        return self._notes.accepted_confidence is not None and not self._drift.detected

    def _assess(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._novelty.assess(X) if len(X) else (np.empty(0, bool), np.empty(0, int))

    def _drift_in_sample(self) -> Drift:
        sample, notes, encoding = self._sample, self._notes, self.dataset.encoding
        if not (count := len(sample.X)):
            return Drift()
        baseline, variables = encoding.baseline, encoding.layout.variables
        drift = Drift(
            changed_columns(baseline, sample.values, variables) if baseline else [],
            self._changed_groups(),
            bool(baseline or notes.sizes),
        )
        if notes.reach is None:
            return drift
        return drift._replace(
            unfamiliar=Change("rows", notes.far_share, float(self._unfamiliar.mean())),
            has_too_many=self._novelty.are_too_many(int(self._unfamiliar.sum()), count),
            new_groups=self._new_groups(),
            unfamiliar_examples=sample.rows[self._unfamiliar & (self._new_group < 0)][:_EXAMPLES],
        )

    def _changed_groups(self) -> list[Change]:
        """Against the training rows, and against what the model itself predicts for such rows."""
        if not (sizes := self._notes.sizes):
            return []

        def counts(X: np.ndarray) -> tuple[np.ndarray, int]:
            leaf, _, noise = self._view.predict(X)
            groups = self._view.leaf_groups[leaf[~noise]]
            return np.bincount(groups, minlength=len(sizes)), len(groups)

        forms = () if self._notes.reference is None else self._notes.reference.astype(float)
        earlier = [counts(X) for X in forms]
        if not getattr(self._view, "multilabel", False):
            earlier.insert(0, (np.array(sizes), sum(sizes)))
        return changed_groups(self._groups, earlier, *counts(self._sample.X))

    def _new_groups(self) -> list[NewGroup]:
        dataset, (rows, values, _, leaf, *_) = self.dataset, self._sample
        if self._new_group.max() < 0:
            return []
        topics = Topics.of(dataset.encoding, rows, values, dataset.shown)
        describer = GroupDescriber(rows, values, dataset.encoding.layout.variables, leaf, topics)
        masks = (self._new_group == group for group in range(self._new_group.max() + 1))
        return [
            NewGroup(
                int(own.sum()), describer.traits(own, ~own), rows[own][:_EXAMPLES].sort_index()
            )
            for own in masks
        ]

    def _pass(self) -> Iterator[pd.DataFrame]:
        predicted, drift = PredictionSummary(self._view, self.dataset.n_rows), self._drift
        sizes, n_unfamiliar, self._n_accepted = np.zeros(len(drift.new_groups), int), 0, 0
        for cells, usable, X, columns, more in self._parts(predicted):
            unfamiliar, (is_far, group) = usable.copy(), self._assess(X)
            unfamiliar[usable] = is_far
            sizes += np.bincount(group[group >= 0], minlength=len(sizes))[: len(sizes)]
            n_unfamiliar += int(is_far.sum())
            if self._notes.accepted_confidence is not None:
                confidence = columns[names.LABEL_COLUMNS[1]].to_numpy(zero_copy_only=False)
                taken = (
                    (confidence >= self._notes.accepted_confidence) & ~unfamiliar & self._accepts
                )
                columns[names.ACCEPTED] = _marks(taken)
                self._n_accepted += int(taken.sum())
            yield with_columns(cells, columns | {names.UNFAMILIAR: _marks(unfamiliar)} | more)
        self._predicted = predicted
        self._drift = drift._replace(
            new_groups=[one._replace(rows=int(n)) for one, n in zip(drift.new_groups, sizes)],
            unfamiliar=drift.unfamiliar
            and drift.unfamiliar._replace(now=n_unfamiliar / predicted.n_rows),
        )

    def _parts(self, predicted: PredictionSummary) -> Iterator[tuple[Any, ...]]:
        """Each chunk's cells, usable rows and features, and the columns before and after ours."""
        if self._view.classes is None:
            view = clusterer_view(self._estimator)
            for batch, columns in clustered(self.dataset, view, self._notes.names, predicted):
                yield batch.cells, batch.usable, batch.block.X, columns, {}
        else:
            for part in classified(self.dataset, classifier_view(self._estimator), predicted):
                yield part.cells, part.usable, part.X, part.columns(), part.label_columns()

    def _facts(self) -> dict[str, Any]:
        counts = dict(zip(self._groups, self._predicted.group_sizes))
        counts |= {"-1": self._predicted.n_noise} if self._predicted.n_noise else {}
        names = dict(zip(self._groups, self._notes.names or ()))
        facts: dict[str, Any] = {"counts": counts, "names": names, "drift": self.drift.facts()}
        if level := self._notes.accepted_accuracy:
            facts["accept"] = {"accuracy": level, "accepted": self._n_accepted}
        return facts

    def _show(self, printer: Printer) -> None:
        noun = "cluster" if self._view.classes is None else "class"
        facts = self.summary
        show_counts(printer, facts["counts"], facts["names"], noun, self._predicted.n_rows)
        show_drift(printer, self.drift, noun)
        if level := self._notes.accepted_accuracy:
            accepted = counted(self._n_accepted, "prediction")
            why = (
                "if these rows are like the audited ones"
                if self._accepts
                else "since the rows differ from the audited ones"
            )
            printer.heading(f"{accepted} accepted at {100 * level:g}% accuracy", f", {why}")

    def _write_others(self, staging: Path, table_file: str) -> None:
        (staging / REPORT).write_bytes(self.report.encode())


def _marks(mask: np.ndarray) -> pa.Array:
    return pa.array(["", "yes"]).take(pa.array(mask.view(np.int8)))
