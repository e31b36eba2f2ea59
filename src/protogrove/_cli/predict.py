"""`protogrove predict`: apply a saved model to a table."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from .._columns.encoder import TableEncoder
from .._model_file.models import load
from .._tables import names
from .._tables.survey import Survey
from .._workflows.features import Features
from .job import LABELS, Job, start
from .options import Settings
from .printing import Printer, summarize
from .results import leaf_clusters, write_results
from .wording import counted, share

_MOST_SHOWN = 20


def run(path: Path, file: Path, settings: Settings) -> None:
    saved = load(path)
    model = saved[-1] if isinstance(saved, Pipeline) else saved
    if not hasattr(model, "predict"):
        raise ValueError(f"{path} holds a {type(model).__name__}, which predicts nothing.")
    with start("predict", file, settings, [LABELS], also_read=[path]) as job:
        # Before the first pass, so that a missing column is named at once.
        encoder = _adapted(saved[0], job) if isinstance(saved, Pipeline) else None
        survey = job.survey()
        encoder = encoder or _adapted(_as_they_are(model, job, survey), job)
        features = Features(job.table, survey, encoder, spread=job.spread)
        sizes = write_results(job, features, model).sizes
    if is_classifier(model):
        noun, counts = "class", dict(zip(map(str, model.classes_), sizes.tolist()))
    else:
        totals = np.bincount(leaf_clusters(model), sizes).astype(int).tolist()
        noun, counts = "cluster", {str(cluster): rows for cluster, rows in enumerate(totals)}
    summarize(job, features, {"counts": counts}, lambda printer: _show(printer, noun, counts))


def _as_they_are(model: Any, job: Job, survey: Survey) -> TableEncoder:
    """The encoder for an estimator that was saved without one: its columns, unscaled."""
    present = job.table.names
    columns = [names.find(name, present) for name in vars(model).pop("feature_names_in_", present)]
    encoder = TableEncoder(columns, scale="none", na_values=list(job.settings.na))
    encoder._fit(job.table.respelled(survey.fair_rows)[columns])
    if len(encoder.medians_) != model.n_features_in_ or encoder.categories_:
        raise ValueError(
            f"The model was saved without a TableEncoder, so it needs {model.n_features_in_} "
            "columns of numbers and, if it knows no column names, no others."
        )
    return encoder


def _adapted(encoder: TableEncoder, job: Job) -> TableEncoder:
    """Let the encoder speak of this table, and not of the one that it was fitted to."""
    present = job.table.names
    encoder.na_values = [*encoder._missing_codes(), *job.settings.na]
    if hasattr(encoder, "feature_names_in_"):  # Otherwise it takes the columns by place.
        used = set(encoder._names_in(present))
        encoder.ignored_ = {name: "not in the model" for name in present if name not in used}
    return encoder


def _show(printer: Printer, noun: str, counts: dict[str, int]) -> None:
    total = sum(counts.values())
    printer.heading(f"Results for {counted(total, 'row')}")
    largest = sorted(counts.items(), key=lambda item: -item[1])[:_MOST_SHOWN]
    rows = ([name, f"{size:,}", share(size, total)] for name, size in largest)
    printer.table(rows, "lrr", [noun, "rows", ""])
    if len(counts) > _MOST_SHOWN:
        printer.line(f"  and {len(counts) - _MOST_SHOWN:,} smaller")
