"""`label`: learn from the labelled rows of a table, and label the rest."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.pipeline import Pipeline, make_pipeline

import protogrove

from .._classify.base import classifier_view
from .._classify.view import ClassifierView
from .._core.errors import Option, OptionError
from .._core.estimator import Schema, learn
from .._core.progress import track
from .._core.view import Predictions
from .._describe.outline import GroupDescriber
from .._describe.topics import Topics
from .._labelling.acceptance import Acceptance, accept
from .._labelling.advice import Diagnostics, UnlabelledCluster
from .._labelling.evaluation import evaluate, unlabelled_clusters
from .._model_file.models import save
from .._report.data import GivenLabels, OutputRows, PredictionSummary
from .._results.formats import MODEL, REPORT
from .._rows.sampling import subset
from .._rows.source import Block
from .._summary.labels import show_labels
from .._summary.printer import Printer
from .._tables import names, own
from .._tables.target import Target
from .dataset import Dataset, as_table, fit_dataset
from .options import CLASSIFIERS, Options
from .result import Result, note_training_rows, render_report, take, with_columns
from .rounds import marks_in, round_columns

_UNLABELLED_ROWS = 20_000  # More would slow the folds, and teach them little.
_DESCRIBED_ROWS = 5_000
_SUSPECTS = 20  # that the report shows, though its sample may lack them


def label(
    data: Any,
    target: str,
    *,
    accept: float | None = None,
    method: str = "prototype",
    **options: Any,
) -> "LabelResult":
    """Learn from the labelled rows of a table, label the rest, and say how far to trust that.

    Parameters
    ----------
    data : DataFrame, array or path
        Such as the `table` of `suggest`, with its labels filled in.
    target : str
        The column of labels, which is blank where there is none.
    accept : float, optional
        Mark the predictions that can be taken together at this accuracy, such as 0.95. It needs
        the labels of an audit.
    method : {"prototype", "hesitant", "class", "fuzzy", "wta", "lvq"}
        `PrototypeClassifier`, or one of the published methods.
    **options
        As for `cluster`.

    Returns
    -------
    LabelResult
        With `table`, which has `predicted` and `confidence`, `summary`, `model`, `report` and
        `save`.

    Examples
    --------
    >>> import protogrove as pg
    >>> from sklearn.datasets import load_wine
    >>> wines, cultivar = load_wine(return_X_y=True, as_frame=True)
    >>> sheet = pg.suggest(wines, n=12, audit=40).table
    >>> sheet["label"] = cultivar.where(sheet["suggested"] != "")  # You would type these.
    >>> done = pg.label(sheet, "label")
    >>> done.summary["accuracy_from"]
    'audit'
    >>> bool(done.table["predicted"].eq(cultivar).mean() > 0.9)
    True
    """
    if method not in CLASSIFIERS:
        raise OptionError(Option("method"), f" is one of {', '.join(CLASSIFIERS)}, not {method!r}.")
    if not (accept is None or (isinstance(accept, Real) and 0 < accept < 1)):
        raise OptionError(Option("accept"), f" is an accuracy between 0 and 1, not {accept!r}.")
    # In a table, -1 is a class like any other.
    estimator = getattr(protogrove, CLASSIFIERS[method])(unlabeled=None)
    shared, parameters = Options.split(options, estimator.get_params().keys() - {"unlabeled"})
    estimator.set_params(**parameters, random_state=shared.random_state)
    table = as_table(data, shared)
    labels = Target(names.find(table.name_of(target), table.names), shared.na_values)
    dataset, encoder = fit_dataset(table, shared, labels)
    sample = LabelledSample.of(dataset, labels, round_columns(table, labels.name).mark)
    with warnings.catch_warnings():
        # Early rounds give about one label a class, and `Target` has refused measurements.
        warnings.filterwarnings("ignore", "The number of unique classes")
        diagnostics = _diagnose(estimator, dataset, labels, sample)
        with dataset.training_rows() as rows:
            learn(estimator, rows, Schema(dataset.encoding.width, classes=labels.classes))
    model = make_pipeline(encoder, estimator)
    return LabelResult(dataset, labels, model, method, sample, diagnostics, accept)


class LabelledSample(NamedTuple):
    """The rows on which a model is evaluated: labelled ones, and a random sample of the others."""

    rows: pd.DataFrame
    X: np.ndarray
    y: np.ndarray
    marks: np.ndarray
    n_blank: int  # in the whole table
    n_skipped: int  # audit rows with no label

    @classmethod
    def of(cls, dataset: Dataset, target: Target, mark: str | None) -> "LabelledSample":
        rows = _with_audit_rows(dataset, mark)
        marks = marks_in(rows, mark, target)
        n_skipped = int(np.count_nonzero(marks == own.AUDIT_SKIPPED))
        _, usable, block = dataset.encode(rows)
        rows, marks, y = rows[usable], marks[usable], block.labels
        if not (y >= 0).any():
            raise ValueError(
                f"No row has both features and a label in {target.name!r}. `suggest` says which "
                "rows to label first."
            )
        blank = np.flatnonzero((y < 0) & rows.index.isin(dataset.sample.fair_rows.index))
        rng = np.random.default_rng(dataset.options.random_state)
        blank = blank[subset(len(blank), _UNLABELLED_ROWS, rng)]
        kept = np.union1d(np.flatnonzero(y >= 0), blank)
        n_blank = dataset.n_rows - int(target.counts.sum()) - int(np.count_nonzero(~usable))
        n_blank = max(n_blank, len(blank))
        return cls(rows.iloc[kept], block.X[kept], y[kept], marks[kept], n_blank, n_skipped)


def _with_audit_rows(dataset: Dataset, mark: str | None) -> pd.DataFrame:
    """The sample of a long table lacks the skipped ones, and of many labels it has only some."""
    if not mark or dataset.is_in_memory:
        return dataset.sample.rows
    chunks = track(dataset.chunks(), "Finding audit rows", total=dataset.sample.n_chunks)
    audit = (chunk[np.isin(own.marks_of(chunk[mark]), own.AUDIT_MARKS)] for chunk in chunks)
    rows = pd.concat([dataset.sample.rows, *audit])
    return rows[~rows.index.duplicated()].sort_index()


def _diagnose(
    estimator: Any, dataset: Dataset, target: Target, sample: LabelledSample
) -> Diagnostics:
    rows, X, y, marks, n_blank, n_skipped = sample
    seed = dataset.options.random_state
    evaluation = evaluate(estimator, X, y, marks == own.AUDIT, marks == own.CHOSEN, seed, n_blank)
    return Diagnostics(
        replace(evaluation, counts=target.counts),
        target.classes,
        rows.index[evaluation.rows],
        dataset.table.place,
        n_blank,
        n_skipped,
        [_described(dataset, sample, one) for one in unlabelled_clusters(X, y >= 0, seed)],
    )


def _described(dataset: Dataset, sample: LabelledSample, cluster: np.ndarray) -> UnlabelledCluster:
    some = subset(len(sample.rows), _DESCRIBED_ROWS, np.random.default_rng(0))
    cells, inside, encoding = sample.rows.iloc[some], np.isin(some, cluster), dataset.encoding
    values = dataset.reader.read(dataset.table.respelled(cells)).values
    topics = Topics.of(encoding, cells, values, dataset.shown)
    describer = GroupDescriber(cells, values, encoding.layout.variables, inside, topics)
    traits = describer.traits(inside, ~inside)[: 3 if topics else 2]
    size = round(len(cluster) * sample.n_blank / np.count_nonzero(sample.y < 0))
    return UnlabelledCluster(size, list(map(str, traits)), sorted(sample.rows.index[cluster])[:3])


class LabelResult(Result):
    """A `Result` whose summary says how accurate the labels are, and whether to label more."""

    OTHER_FILES = (REPORT, MODEL)

    def __init__(
        self,
        dataset: Dataset,
        target: Target,
        model: Pipeline,
        method: str,
        sample: LabelledSample,
        diagnostics: Diagnostics,
        level: float | None,
    ) -> None:
        super().__init__(dataset)
        self.target, self._model, self._method, self._sample = target, model, method, sample
        self._view, self._diagnostics = classifier_view(model[-1]), diagnostics
        self._rule = self.acceptance(level) if level else None

    @cached_property
    def model(self) -> Pipeline:
        self.complete()
        note_training_rows(self._model, self.dataset, self._predicted)
        return self._model

    @cached_property
    def report(self) -> str:
        return self._render(None)

    @property
    def diagnostics(self) -> Diagnostics:
        self.complete()
        return self._diagnostics

    def acceptance(self, level: float) -> Acceptance:
        """The rule by which predictions can be taken at this accuracy."""
        found = self._diagnostics.evaluation
        audit = found.scored & found.audited
        others, n_blank = self._blank_confidence, self._sample.n_blank
        return accept(found.confidence[audit], found.right[audit], others, level, n_blank)

    def accepted_share(self, rule: Acceptance) -> float:
        """Of the unlabelled rows."""
        return float(rule.takes(self._blank_confidence).sum() / max(len(self._blank_confidence), 1))

    @cached_property
    def _blank_confidence(self) -> np.ndarray:
        blank = self._sample.X[self._sample.y < 0]
        return self._view.probabilities(blank).max(axis=1).round(4) if len(blank) else np.empty(0)

    def _pass(self) -> Iterator[pd.DataFrame]:
        predicted = PredictionSummary(self._view, self.dataset.n_rows)
        filled, n_accepted, n_written, shifts = np.zeros(len(self.target.classes), int), 0, 1, []
        for cells, columns, code, confidence, is_filled in with_classes(
            self.dataset, self._view, predicted
        ):
            filled += np.bincount(code[is_filled], minlength=len(filled))
            if self._rule:
                taken = self._rule.takes(confidence) & is_filled
                columns[names.ACCEPTED] = pa.array(np.where(taken, "yes", ""))
                n_accepted += int(taken.sum())
            shift = pd.Series(n_written + 1 + np.arange(len(cells)) - cells.index, cells.index)
            shifts.append(shift[shift.diff() != 0])
            n_written += len(cells)
            yield with_columns(cells, columns)
        self._predicted, self._filled, self._shifts = predicted, filled, pd.concat(shifts)
        self._diagnostics = replace(
            self._diagnostics, acceptance=self._rule, n_blank=filled.sum(), n_accepted=n_accepted
        )

    def _facts(self) -> dict[str, Any]:
        classes = self.target.classes
        return {
            "method": self._method,
            "classes": classes.tolist(),
            "predicted": int(self._filled.sum()),
            "counts": dict(zip(map(str, classes), self._predicted.sizes.tolist())),
            **self.diagnostics.facts(),
        }

    def _show(self, printer: Printer) -> None:
        show_labels(printer, self.diagnostics, self._filled)

    def _render(self, table_file: str | None) -> str:
        diagnostics, sample = self.diagnostics, self._sample
        labelled = sample.rows[sample.y >= 0]
        given = pd.Series(self.target.classes[sample.y[sample.y >= 0]], labelled.index)
        spelled = self.dataset.table.respelled(labelled)
        return render_report(
            self.dataset,
            self._view,
            self._predicted,
            labelled.loc[diagnostics.suspects().index[:_SUSPECTS]],
            labels=GivenLabels(self.target.name, given, spelled, diagnostics=diagnostics),
            output=OutputRows(table_file, self._shifts) if table_file else None,
        )

    def _write_others(self, drafts: Path, table_file: str) -> None:
        (drafts / REPORT).write_bytes(self._render(table_file).encode())
        save(self.model, drafts / MODEL)


class ClassifiedRows(NamedTuple):
    cells: pd.DataFrame
    columns: dict[str, pa.Array]  # to add to them
    code: np.ndarray  # each row's class, or -1
    confidence: np.ndarray
    is_filled: np.ndarray  # whether the class is the model's, and not given


def with_classes(
    dataset: Dataset, model: ClassifierView, predicted: PredictionSummary
) -> Iterator[ClassifiedRows]:
    """The table's chunks with each row's class. `predicted` sees every one."""
    for (cells, usable, _), found in dataset.map(partial(_predict, model), "Writing"):
        predictions = (found or Predictions.none(0)).scattered(usable)
        predicted.add(cells, predictions)
        given = dataset.target.codes(cells) if dataset.target else np.full(len(cells), -1)
        code = np.where(usable, predictions.leaf, given)  # A label stands in a row with no feature.
        confidence = (1 - predictions.score).round(4)
        columns = take(model.classes, code), pa.array(confidence, from_pandas=True)
        added = dict(zip(names.LABEL_COLUMNS, columns))
        yield ClassifiedRows(cells, added, code, confidence, usable & (given < 0))


def _predict(model: ClassifierView, block: Block) -> Predictions:
    return model.predict(block.X, block.y)
