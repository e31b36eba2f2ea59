"""What the workers run. Figures and exports come from `cluster`, `suggest` and `label`."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._classify.prototype.classifier import PrototypeClassifier
from .._core.progress import track
from .._labelling.acceptance import Acceptance
from .._labelling.advice import Diagnostics
from .._labelling.selection import most_useful
from .._tables import cells
from .._tables.own import CHOSEN
from .._tables.table import TableView
from .._tables.target import Target
from .._workflows.cluster import ClusterResult, cluster
from .._workflows.label import label
from .._workflows.suggest import suggest
from .groups import Explored, Group
from .keys import keys_of
from .labels import LabelState
from .pool import TableSpec, given_in
from .store import Step

LEVELS = (0.8, 0.9, 0.95, 0.99)  # of accuracy, at which predictions might be accepted
_QUEUE = 40  # More than a person labels while the model learns again.
_ROUND = 20  # The latest answers count as the last round, and an export offers as many rows.

Steps = dict[int, Step]


class PoolLabels(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # indices of `classes`; -1 for no label
    classes: list[str]
    marks: np.ndarray
    seed: int


class Guesses(NamedTuple):
    queue: list[int]  # indices in the pool, the most useful first
    classes: list[str]
    guess: np.ndarray | None = None  # None until two classes have a label
    confidence: np.ndarray | None = None


def learn(pool: PoolLabels) -> Guesses:
    """Quick enough to follow each answer."""
    queue = most_useful(pool.X, pool.y, pool.marks, _QUEUE, pool.seed).tolist()
    if len(np.unique(pool.y[pool.y >= 0])) < 2:
        return Guesses(queue, pool.classes)
    model = PrototypeClassifier(unlabeled=-1, random_state=pool.seed).fit(pool.X, pool.y)
    probability = model.predict_proba(pool.X)
    guess = model.classes_[probability.argmax(axis=1)]
    return Guesses(queue, pool.classes, guess, probability.max(axis=1))


class Figures(NamedTuple):
    diagnostics: Diagnostics
    accepted: list[tuple[Acceptance, float]]  # each with its share of the unlabelled rows


def evaluate(spec: TableSpec, steps: Steps) -> Figures:
    result = label(_WithLabels(spec, steps), spec.preview.label, **spec.options.keywords())
    rules = [result.acceptance(level) for level in LEVELS if result.diagnostics.n_blank]
    return Figures(result.diagnostics, [(rule, result.accepted_share(rule)) for rule in rules])


def export_labelled(
    spec: TableSpec, steps: Steps, accept: float | None, out: Path, format: str
) -> list[Path]:
    table, options = _WithLabels(spec, steps), spec.options.keywords()
    result = label(table, spec.preview.label, accept=accept, **options)
    return result.save(out, format=format, force=True).files


def export_to_label(spec: TableSpec, steps: Steps, out: Path, format: str) -> list[Path]:
    table, options = _WithLabels(spec, steps), spec.options.keywords()
    result = suggest(table, spec.preview.label, n=_ROUND, **options)
    return result.save(out, format=format, force=True).files


def explore(spec: TableSpec, pool_rows: pd.Index) -> Explored:
    found = _clustered(spec)
    model, rows = found.view, found.dataset.sample.rows
    rows, usable, block, _ = found.dataset.encode(rows[rows.index.isin(pool_rows)])
    leaves = pd.Series(model.leaves(block.X), rows.index[usable])
    shape = repr((model.paths(), model.prototypes.round(4).tolist()))
    return Explored(
        found.report,
        hashlib.sha256(shape.encode()).hexdigest()[:12],
        [
            Group(name, np.flatnonzero(model.leaf_groups == number).tolist())
            for number, name in sorted(found.outline.names.items())
        ],
        leaves.reindex(pool_rows, fill_value=-1).to_numpy(),
    )


def export_groups(
    spec: TableSpec, level: list[Group], clusters: list[Group], out: Path, format: str
) -> list[Path]:
    """The table gets the groups of `level`. The model keeps the clusters that were found."""
    found = _clustered(spec).rename({number: one.name for number, one in enumerate(clusters)})
    return found.with_groups(level).save(out, format=format, force=True).files


def _clustered(spec: TableSpec) -> ClusterResult:
    return cluster(spec.path, **spec.without_labels().keywords())


class _WithLabels(TableView):
    """The table with the three columns of `suggest` in front. The file may have changed by now."""

    def __init__(self, spec: TableSpec, steps: Steps) -> None:
        super().__init__(table := spec.open())
        keys, target, front = keys_of(table, spec.identity), None, spec.preview.sheet.front
        if spec.preview.label in table.names:
            target = Target(spec.preview.label, spec.options.na_values, spec.options.labels)
            for chunk in track(table.chunks(), "Reading labels"):
                target.count(chunk)
        state = LabelState(given_in(table, keys, spec.preview, target), steps, frozenset())
        recent = [answer.key for step in steps.values() for answer in step.answers][-_ROUND:]
        marks = {
            key: mark
            for key, mark in state.marks.items()
            # An offer that nobody has answered is no skip.
            if not state.is_open(key) and (mark != CHOSEN or key in recent or not recent)
        }
        self._labels, self._marks = (keys.map(known).dropna() for known in (state.labels, marks))
        self.names: list[Any] = [*front, *(name for name in table.names if name not in front)]

    def chunks(self) -> Iterator[pd.DataFrame]:
        row, mark, target = self.names[:3]
        for chunk in self.source.chunks():
            front = {
                row: chunk.get(row, self.source.row_numbers(chunk.index)),
                mark: _at(self._marks, chunk.index),
                target: _at(self._labels, chunk.index),
            }
            rest = chunk.drop(columns=list(front), errors="ignore")
            yield pd.concat([pd.DataFrame(front, chunk.index), rest], axis=1)


def _at(known: pd.Series, index: pd.Index) -> pd.Series:
    return known.astype(object).reindex(index, fill_value="").astype(cells.TEXT)
