"""Apply a saved model to a table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_clusterer
from sklearn.pipeline import Pipeline

from .._classify.base import labelling_of
from .._cluster.base import grouping_of
from .._columns.choosing import Choices
from .._columns.codec import Spelling
from .._columns.encoder import Reader, reader_of
from .._columns.fitting import fit_encoding
from .._model_file.models import load
from .._tables import names
from .._tables.survey import Survey
from .class_columns import write_classes
from .cluster_columns import write_clusters
from .features import Features
from .job import LABELS, Job, start
from .result import Result
from .settings import Settings, Source


@dataclass(frozen=True, eq=False)
class Predicted(Result):
    noun: str  # "class" or "cluster"
    counts: dict[str, int]

    def findings(self) -> dict[str, Any]:
        return {"counts": self.counts}


def predict(source: Source, settings: Settings, path: Path) -> Predicted:
    saved = load(path)
    model = saved[-1] if isinstance(saved, Pipeline) else saved
    if not (is_classifier(model) or is_clusterer(model)):
        raise ValueError(f"{path} holds a {type(model).__name__}, which predicts nothing.")
    with start("predict", source, settings, [LABELS], also_read=[path]) as job:
        # Before the first pass, so that a missing column is named at once.
        reader = None if saved is model else _adapted(reader_of(saved[0]), job)
        survey = job.survey()
        reader = reader or _adapted(_as_they_are(model, job, survey), job)
        features = Features(job.table, survey, reader, spread=job.spread)
        if is_classifier(model):
            sizes = write_classes(job, features, labelling_of(model)).sizes
            return Predicted(job, features, "class", _counts(model.classes_, sizes))
        sizes = write_clusters(job, features, grouping := grouping_of(model)).sizes
        totals = np.bincount(grouping.unit_groups, sizes)
        return Predicted(job, features, "cluster", _counts(np.arange(len(totals)), totals))


def _counts(groups: np.ndarray, sizes: np.ndarray) -> dict[str, int]:
    return dict(zip(map(str, groups), map(int, sizes)))


def _as_they_are(model: Any, job: Job, survey: Survey) -> Reader:
    """For an estimator that was saved without an encoder: its columns, unscaled."""
    present = job.table.names
    columns = [names.find(name, present) for name in getattr(model, "feature_names_in_", present)]
    choices = Choices(columns, scale="none", spelling=Spelling(job.settings.na))
    encoding = fit_encoding(job.table.respelled(survey.fair_rows)[columns], choices)
    if encoding.width != model.n_features_in_ or any(c.kind == "category" for c in encoding.codecs):
        raise ValueError(
            f"The model was saved without a TableEncoder, so it needs {model.n_features_in_} "
            "columns of numbers and, if it knows no column names, no others."
        )
    return Reader(encoding, Spelling())


def _adapted(reader: Reader, job: Job) -> Reader:
    """One that speaks of this table, and not of the one that it was fitted to."""
    encoding, present = reader.encoding, job.table.names
    if encoding.column_names is not None:  # Otherwise it takes the columns by place.
        used = set(encoding.names_in(present))
        ignored = {name: "not in the model" for name in present if name not in used}
        encoding = replace(encoding, ignored=ignored)
    # What the user said of the first table's dates is settled in its codecs, and this may differ.
    na_values = [*reader.spelling.na_values, *job.settings.na]
    return Reader(encoding, Spelling(na_values, job.settings.dayfirst))
