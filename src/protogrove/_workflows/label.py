"""`label`: learn from the labelled rows of a table, and label the rest."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.pipeline import Pipeline, make_pipeline

import protogrove

from .._classify.base import classifier_view
from .._core.errors import Option, OptionError
from .._core.estimator import Schema, learn
from .._labelling.acceptance import Acceptance, accept
from .._labelling.advice import Diagnostics
from .._labelling.drafts import DraftModel, DraftQuality, most_doubtful
from .._labelling.evaluation import Decisions, indicator
from .._labelling.intervals import RowCounts, table_shares
from .._labelling.selection import is_labelled
from .._model_file.models import save
from .._report.data import TOP_ROWS, GivenLabels, OutputRows, PredictionSummary
from .._report.drafts import render_drafts
from .._report.multilabel import render_multilabel
from .._report.page import render
from .._report.search import render_search
from .._results.formats import MODEL, REPORT, SHARES
from .._rows.source import ArrayRows, Block
from .._summary.labels import show_labels
from .._summary.printer import Printer
from .._tables import names
from .._tables.output import write_csv
from .._tables.own import AUDIT_MARKS
from .classes import CONFIDENCE_DECIMALS, ClassifiedRows, classified
from .dataset import as_table
from .features import fit_dataset, target_of
from .labelled_sample import LabelledSample
from .options import CLASSIFIERS, Options
from .ranking import check_drafts_fit, check_job, draft_model, likeliest_rows, search_of
from .result import Result, note_training_rows, report_data, with_columns

_SUSPECTS = 20  # that the report shows, though its sample may lack them


def label(
    data: Any,
    target: str | Sequence[str],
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
    target : str or list of str
        The column of labels, which is blank where there is none. A cell may hold several, as in
        "food; service", or "none". A list names a column of 0 and 1, or of ticks, for each label.
    accept : float, optional
        Mark the predictions that can be taken together at this accuracy, such as 0.95. It needs
        the labels of an audit.
    method : {"prototype", "hesitant", "class", "fuzzy", "wta", "lvq"}
        `PrototypeClassifier`, or one of the published methods.
    **options
        As for `cluster`. `labels`, "one" or "several", says what a cell with a comma holds.
        `find`, `recall` and `draft` are as for `suggest`.

    Returns
    -------
    LabelResult
        With `table`, which has `predicted`, `confidence` and `suspect`, `summary`, `shares`,
        `model`, `report` and `save`.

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
    check_job(shared)
    table = as_table(data, shared)
    labels = target_of(table, target, shared)
    dataset, encoder = fit_dataset(table, shared, labels)
    if labels.multilabel and method != "prototype":
        raise OptionError("Several labels a row need ", Option("method", "prototype"), ".")
    if labels.draft:
        check_drafts_fit(dataset)
    sample = LabelledSample(dataset, labels)
    drafted = _Drafted.of(sample) if labels.draft else None
    with warnings.catch_warnings():
        # Early rounds give about one label a class, and `Target` has refused measurements.
        warnings.filterwarnings("ignore", "The number of unique classes")
        with nullcontext(drafted.rows) if drafted else dataset.training_rows() as rows:
            learn(estimator, rows, Schema(dataset.encoding.width, classes=labels.classes))
        return LabelResult(sample, make_pipeline(encoder, estimator), method, accept, drafted)


class _Drafted(NamedTuple):
    """What follows from drafts and labels together."""

    model: DraftModel
    probabilities: pd.DataFrame
    quality: DraftQuality
    rows: ArrayRows  # with the resulting labels, from which the saved model learns

    @classmethod
    def of(cls, sample: LabelledSample) -> Self:
        model, target = draft_model(sample.dataset, sample.rows, sample.X, sample.y), sample.target
        probabilities = model.probabilities()
        y = np.where(sample.y >= 0, sample.y, probabilities.argmax(axis=1))
        known = str(target.draft), target.classes, model.drafts, sample.y
        return cls(
            model,
            pd.DataFrame(probabilities, sample.rows.index),
            DraftQuality(*known, y, sample.design),
            ArrayRows(Block(sample.X, None, y), None),
        )


class LabelResult(Result):
    """A `Result` whose summary says how accurate the labels are, and whether to label more.

    It also has `shares`, with a row for each class: its share of all rows, and a 95% interval.
    """

    OTHER_FILES = (REPORT, MODEL, SHARES)

    def __init__(
        self,
        sample: LabelledSample,
        model: Pipeline,
        method: str,
        level: float | None,
        drafted: _Drafted | None = None,
    ) -> None:
        super().__init__(sample.dataset)
        self.target, self._model, self._method, self._sample = sample.target, model, method, sample
        self._view, self._drafted = classifier_view(model[-1]), drafted
        if drafted:
            final = Decisions.of(drafted.probabilities.to_numpy()[sample.y < 0], None)
            self._diagnostics = replace(
                sample.diagnose(drafted.model, final), draft=drafted.quality
            )
        else:
            final = sample.predict_blank(self._view)
            self._diagnostics = sample.diagnose(model[-1], final)
        if self.dataset.options.find is not None:
            self._diagnostics = replace(self._diagnostics, search=search_of(self.dataset))
        # On the sample's unlabelled rows that the audit stands for
        inside = sample.population[~is_labelled(sample.y)]
        self._confidence = final.confidence[inside].round(CONFIDENCE_DECIMALS)
        self._rule = self.acceptance(level) if level else None

    @cached_property
    def model(self) -> Pipeline:
        self.complete()
        rule = self._rule if self._rule and self._rule.threshold is not None else None
        note_training_rows(
            self._model,
            self.dataset,
            sizes=self._predicted.group_sizes,
            accepted_accuracy=rule and rule.level,
            accepted_confidence=rule and rule.threshold,
        )
        return self._model

    @cached_property
    def report(self) -> str:
        return self._render(None)

    @property
    def shares(self) -> pd.DataFrame:
        return self.diagnostics.share_table()

    @property
    def diagnostics(self) -> Diagnostics:
        self.complete()
        return self._diagnostics

    def acceptance(self, level: float) -> Acceptance:
        """The rule by which predictions can be taken at this accuracy."""
        found = self._diagnostics.evaluation
        audit = found.scored & found.audited
        confidence, right = found.held_out.confidence[audit], found.right[audit]
        return accept(confidence, right, self._confidence, level, found.distinct(found.n_others))

    def accepted_share(self, rule: Acceptance) -> float:
        """Of the unlabelled rows."""
        n_blank = np.count_nonzero(~is_labelled(self._sample.y))
        return float(rule.takes(self._confidence).sum() / max(n_blank, 1))

    def _pass(self) -> Iterator[pd.DataFrame]:
        predicted, found = PredictionSummary(self._view, self.dataset.n_rows), self._diagnostics
        tallies, suspects, shifts, n_written, n_accepted, n_blank = [], [], [], 1, 0, 0
        known = self._drafted.probabilities if self._drafted else None
        for part in classified(self.dataset, self._view, predicted, known):
            cells, columns = part.cells, part.columns()
            inside = part.is_blank & self._sample.in_population(cells, part.usable, part.X)
            tallies.append(_tally(part, inside))
            n_blank += int(part.is_blank.sum())
            if self._rule:
                taken = self._rule.takes(part.confidence) & inside
                columns[names.ACCEPTED] = pa.array(np.where(taken, "yes", ""))
                n_accepted += int(taken.sum())
            suspects.append(self._suspects_in(part))
            rival = suspects[-1]["predicted"].astype(str).astype(object)
            columns[names.SUSPECT] = pa.array(
                rival.reindex(cells.index, fill_value=""), pa.string()
            )
            # Line in the output (the header is 1) less the row's index, kept where it changes
            shift = pd.Series(n_written + 1 + np.arange(len(cells)) - cells.index, cells.index)
            shifts.append(shift[shift.diff() != 0])
            n_written += len(cells)
            yield with_columns(cells, columns | part.label_columns())
        counts = RowCounts(*map(sum, zip(*tallies)))  # type: ignore[arg-type]
        self._predicted, self._shifts = predicted, pd.concat(shifts)
        self._diagnostics = replace(
            found,
            acceptance=self._rule,
            n_accepted=n_accepted,
            n_blank=n_blank,
            n_outside=(n_blank - counts.n_inside) * found.evaluation.audited,
            filled=counts.predicted,
            shares=table_shares(counts, found.evaluation.shares, not self._view.multilabel),
            suspects=pd.concat(suspects).sort_values("confidence", ascending=False, kind="stable"),
        )

    def _suspects_in(self, part: ClassifiedRows) -> pd.DataFrame:
        """Out of fold. Labels beyond the sample of a long table go by the final model."""
        found, index = self._diagnostics, part.cells.index
        own = found.held_out_suspects()
        beyond = part.usable & ~part.is_blank & ~index.isin(self._sample.rows.index)
        said, given = part.decisions.take(beyond), part.given[beyond]
        wrong = found.evaluation.looks_wrong(said, given) & found.names_suspects
        more = found.comparison(index[beyond][wrong], given[wrong], said.take(wrong))
        return pd.concat([own[own.index.isin(index)], more])

    def _facts(self) -> dict[str, Any]:
        classes, found = self.target.classes, self.diagnostics
        return {
            "method": self._method,
            "classes": classes.tolist(),
            "predicted": found.n_blank,
            "counts": dict(zip(map(str, classes), self._predicted.sizes.tolist())),
            **found.facts(),
        }

    def _show(self, printer: Printer) -> None:
        show_labels(printer, self.diagnostics)

    def _render(self, table_file: str | None) -> str:
        diagnostics, sample = self.diagnostics, self._sample
        suspects = sample.rows.loc[diagnostics.held_out_suspects().index[:_SUSPECTS]]
        data = report_data(self.dataset, self._view, self._predicted, suspects)
        if diagnostics.search:
            likeliest = self.dataset.marked_rows.loc[likeliest_rows(self.dataset, TOP_ROWS)]
            return render_search(data, diagnostics, self.dataset.table.respelled(likeliest))
        if self._drafted:
            p, drafts = self._drafted.probabilities.to_numpy(), self._drafted.model.drafts
            free = (sample.y < 0) & (drafts >= 0) & ~np.isin(sample.marks, AUDIT_MARKS)
            rows = sample.rows.iloc[at := most_doubtful(p, drafts, free, TOP_ROWS)]
            said = diagnostics.comparison(
                rows.index, indicator(drafts[at], p), Decisions.of(p[at], None)
            )
            return render_drafts(data, diagnostics, self.dataset.table.respelled(rows), said)
        if self.target.multilabel:
            return render_multilabel(data, self._view, diagnostics)
        labelled = self.dataset.table.respelled(sample.rows[sample.y >= 0])
        given = pd.Series(self.target.classes[sample.y[sample.y >= 0]], labelled.index)
        labels = GivenLabels(self.target.name, given, labelled, diagnostics=diagnostics)
        output = OutputRows(table_file, self._shifts) if table_file else None
        return render(replace(data, labels=labels, output=output))

    def _write_others(self, staging: Path, table_file: str) -> None:
        (staging / REPORT).write_bytes(self._render(table_file).encode())
        save(self.model, staging / MODEL)
        write_csv([self.shares], staging / SHARES)


def _tally(part: ClassifiedRows, inside: np.ndarray) -> RowCounts:
    unknown = (part.given < 0) & part.usable[:, None]
    filled, outside = unknown & part.decisions.chosen, unknown & ~inside[:, None]
    given, n_rows = part.given > 0, int(np.count_nonzero(part.usable | is_labelled(part.given)))
    sums = (one.sum(axis=0) for one in (given, filled, outside, filled & outside))
    return RowCounts(next(sums), next(sums), next(sums), next(sums), int(inside.sum()), n_rows)
