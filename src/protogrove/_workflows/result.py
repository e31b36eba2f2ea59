"""What the four functions return."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.pipeline import Pipeline

from .._columns.text.words import Words
from .._core.estimator import annotate, notes_of
from .._core.view import ModelView
from .._core.wording import counted
from .._describe.novelty import reference_size, with_reference
from .._report.data import PredictionSummary, ReportData, SampledRows, random_rows
from .._report.page import inline
from .._results.folder import ResultsFolder, Saved, open_folder
from .._results.formats import LABELS
from .._results.table_file import TableWriter, table_name
from .._rows.sampling import subset
from .._summary.printer import Printer
from .._tables import names
from .._tables.table import Table
from . import notes
from .dataset import Dataset


class Result:
    """The outcome of `cluster`, `suggest`, `label` or `predict`.

    It prints as the command's summary, and shows in a notebook as the report. A file that is too
    large for memory is read once more when the result is first used.

    Attributes
    ----------
    table : DataFrame
        The input with the result's columns, and with its own index.
    summary : dict
        What the command prints with JSON.
    model : Pipeline or None
        A fitted `TableEncoder` and estimator.
    report : str or None
        The report, as an HTML document.
    """

    TABLE: ClassVar = LABELS
    OTHER_FILES: ClassVar[tuple[str, ...]] = ()

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self._is_complete = dataset, False
        self._held: list[pd.DataFrame] | None = None
        target = dataset.target.name if dataset.target else None
        self.writer = TableWriter(dataset.table, dataset.chunks, target)

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.writer.frame(self.chunks())

    @cached_property
    def summary(self) -> dict[str, Any]:
        self.complete()
        facts = notes.facts(self.dataset) | self._facts()
        return json.loads(json.dumps(facts, default=np.generic.item))

    @property
    def model(self) -> Any:
        return None

    @property
    def report(self) -> str | None:
        return None

    def save(
        self,
        folder: str | os.PathLike[str] | ResultsFolder,
        *,
        format: str | None = None,
        force: bool = False,
    ) -> Saved:
        """Write the files that the command writes, all together or not at all.

        Parameters
        ----------
        folder : str or path
            It is made if need be.
        format : {"csv", "xlsx", "parquet"}, optional
            Of the table. The default is CSV, or Parquet for the labels of a Parquet file.
        force : bool
            Replace earlier results. One that someone has edited is kept under another name.

        Returns
        -------
        Saved
            With the paths of the `files`, and of earlier ones that were `kept`.
        """
        table = self.dataset.table
        files = self.file_names(table, format)
        if isinstance(folder, ResultsFolder):
            return self._save(folder, files)
        with open_folder(Path(folder), files, [table.path] if table.path else [], force) as opened:
            return self._save(opened, files)

    @classmethod
    def file_names(cls, table: Table, format: str | None) -> list[str]:
        return [table_name(cls.TABLE, format, table), *cls.OTHER_FILES]

    def show(self, printer: Printer) -> None:
        """Print the summary."""
        self.complete()
        table = self.dataset.table
        rows = counted(self.dataset.n_rows, "row")
        printer.line((table.title, "bold"), f": {rows} from {table.form}")
        printer.notes([(note.heading, note.with_hint()) for note in notes.notes(self.dataset)])
        self._show(printer)

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The table, in parts. The first pass also gathers what the summary and the report need."""
        if self._held is None and self.dataset.is_in_memory:
            self._held = list(self._pass())
        yield from self._pass() if self._held is None else self._held
        self._is_complete = True

    def complete(self) -> None:
        if not self._is_complete:
            for _ in self.chunks():
                pass

    def __repr__(self) -> str:
        return Printer.text_of(self.show)

    def _repr_html_(self) -> str:
        return inline(self.report) if self.report else f"<pre>{escape(repr(self))}</pre>"

    def _pass(self) -> Iterator[pd.DataFrame]:
        raise NotImplementedError

    def _facts(self) -> dict[str, Any]:
        raise NotImplementedError

    def _show(self, printer: Printer) -> None:
        raise NotImplementedError

    def _save(self, folder: ResultsFolder, files: list[str]) -> Saved:
        chunks = map(self.dataset.table.for_file, self.chunks())
        self.writer.write(chunks, folder.staging / files[0])
        self._write_others(folder.staging, files[0])
        return folder.publish(files)

    def _write_others(self, staging: Path, table_file: str) -> None:
        """Write the `OTHER_FILES`."""


def with_columns(cells: pd.DataFrame, added: dict[str, pa.Array]) -> pd.DataFrame:
    """Where the user's table has such a name already, the new column gets a suffix."""
    columns = pa.table(list(added.values()), names.unused(added, cells.columns))
    frame = columns.to_pandas(types_mapper=pd.ArrowDtype).set_axis(cells.index)
    return pd.concat([cells, frame], axis=1)


def take(values: Any, indices: np.ndarray) -> pa.Array:
    """With an empty cell where the index is -1."""
    return pa.array(values).take(pa.array(indices, mask=indices < 0))


def report_data(
    dataset: Dataset,
    model: ModelView,
    predicted: PredictionSummary,
    listed: pd.DataFrame | None = None,
) -> ReportData:
    """`listed` are rows that the page must hold."""
    table = dataset.table
    sample = random_rows(dataset.sample.fair_rows, dataset.encoding.width)
    listed = predicted.extremes if listed is None else pd.concat([predicted.extremes, listed])
    parts = (None if p is None else table.respelled(p) for p in (predicted.stratified, listed))
    return ReportData(
        model,
        dataset.reader,
        SampledRows(table.respelled(sample), *parts),
        predicted,
        table.title,
        notes.sentences(dataset),
        table.place,
        shown=dataset.shown,
    )


def note_training_rows(model: Pipeline, dataset: Dataset, **known: Any) -> None:
    """Store in the model what `predict` compares new rows with. `known` are further notes."""
    rows, encoding = dataset.sample.fair_rows, dataset.encoding
    some = subset(len(rows), reference_size(encoding.width), np.random.default_rng(0))
    parsed = dataset.reader.read(rows := dataset.table.respelled(rows.iloc[some]))
    rows, forms = rows[parsed.usable], [parsed.values[parsed.usable]]
    for codec, span in encoding.layout.value_spans:
        if isinstance(codec, Words):
            forms = [forms[0], forms[-1].copy()]
            forms[1][:, span] = codec.as_if_unseen(
                encoding.column_of(codec, rows), forms[0][:, span]
            )
    notes = replace(notes_of(model[-1]), **known)
    annotate(
        model[-1],
        with_reference(notes, list(map(encoding.features, forms))) if len(rows) else notes,
    )
