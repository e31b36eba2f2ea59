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
from .._columns.encoder import Reader, TableEncoder, reader_of
from .._columns.fitting import fit_encoding
from .._core.estimator import judge_of, notes_of
from .._core.judge import Judge, group_sizes
from .._core.notes import Notes
from .._describe.drift import Drift, changed_columns, changed_groups, far_rows
from .._model_file.models import load
from .._rows.sampling import subset
from .._tables import names
from .._tables.survey import Survey
from .class_columns import write_classes
from .cluster_columns import write_clusters
from .features import Features
from .job import LABELS, Job, start
from .result import Result
from .settings import Settings, Source

_DRIFT_ROWS = 20_000  # These show every change that is large enough to count.


@dataclass(frozen=True, eq=False)
class Predicted(Result):
    noun: str  # "class" or "cluster"
    counts: dict[str, int]
    names: dict[str, str]  # of the clusters, if they were given any
    drift: Drift

    def findings(self) -> dict[str, Any]:
        return {"counts": self.counts, "names": self.names, "drift": self.drift.facts()}


def predict(source: Source, settings: Settings, path: Path) -> Predicted:
    saved = load(path)
    model = saved[-1] if isinstance(saved, Pipeline) else saved
    if not (is_classifier(model) or is_clusterer(model)):
        raise ValueError(f"{path} holds a {type(model).__name__}, which predicts nothing.")
    if saved is not model and not isinstance(saved[0], TableEncoder):
        raise ValueError(
            f"{path} starts with a {type(saved[0]).__name__}, which the commands cannot apply. Use "
            "protogrove.load in Python, or fit it with a TableEncoder in its place."
        )
    with start("predict", source, settings, [LABELS], also_read=[path]) as job:
        # Before the first pass, so that a missing column is named at once.
        reader = None if saved is model else _adapted(reader_of(saved[0]), job)
        survey = job.survey()
        reader = reader or _adapted(_as_they_are(model, job, survey), job)
        features = Features(job.table, survey, reader, spread=job.spread)
        judge, notes = judge_of(model), notes_of(model)
        if is_classifier(model):
            noun, groups = "class", list(map(str, model.classes_))
            outcome = write_classes(job, features, labelling_of(model))
        else:
            noun, groups = "cluster", list(map(str, range(judge.unit_groups.max() + 1)))
            outcome = write_clusters(job, features, grouping_of(model), notes.names)
        counts = dict(zip(groups, group_sizes(judge, outcome.sizes)))
        drift = _drift(features, judge, notes, counts)
        if noise := int(outcome.sizes.sum()) - sum(counts.values()):
            counts["-1"] = noise
        return Predicted(job, features, noun, counts, dict(zip(groups, notes.names or ())), drift)


def _drift(features: Features, judge: Judge, notes: Notes, counts: dict[str, int]) -> Drift:
    rows, encoding = features.survey.fair_rows, features.encoding
    rows = rows.iloc[subset(len(rows), _DRIFT_ROWS, np.random.default_rng(0))]
    reading = features.reader.read(features.table.respelled(rows))
    values, baseline = reading.values[reading.usable], encoding.baseline
    if not len(values):
        return Drift([], [], None, False)
    now = np.array(list(counts.values()))
    return Drift(
        changed_columns(baseline, values, encoding.layout.aspects) if baseline else [],
        changed_groups(list(counts), np.array(notes.sizes), now) if notes.sizes else [],
        far_rows(notes, encoding.features(values), judge.prototypes),
        bool(baseline or notes.sizes),
    )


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
    return Reader(replace(encoding, baseline=None), Spelling())


def _adapted(reader: Reader, job: Job) -> Reader:
    """One that speaks of this table, and not of the one that it was fitted to."""
    encoding, present = reader.encoding, job.table.names
    if job.settings.embedder:
        encoding = encoding.with_embedder(job.settings.embedder)
    if encoding.column_names is not None:  # Otherwise it takes the columns by place.
        used = set(encoding.names_in(present))
        ignored = {name: "not in the model" for name in present if name not in used}
        encoding = replace(encoding, ignored=ignored)
    # What the user said of the first table's dates is settled in its codecs, and this may differ.
    na_values = [*reader.spelling.na_values, *job.settings.na]
    return Reader(encoding, Spelling(na_values, job.settings.dayfirst))
