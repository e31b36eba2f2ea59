"""What `cluster` and `label` leave beside the table: the report and the model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .._core.estimator import annotate, judge_of
from .._core.judge import group_sizes
from .._core.notes import Notes
from .._describe.drift import reach_of
from .._model_file.models import save
from .._report.page import write_page
from .._report.study import Study, sample_size
from .._rows.sampling import subset
from . import reading
from .features import Features
from .job import MODEL, REPORT, Job
from .verdicts import Outcome

_REACH_ROWS = 5_000


def keep(job: Job, features: Features, model: Pipeline, outcome: Outcome, **more: Any) -> None:
    """`more` are fields of the `Study` that only a clusterer or only a classifier has."""
    respelled, judge, rows = job.table.respelled, judge_of(model[-1]), _shown_rows(features)
    study = Study(
        judge,
        features.reader,
        respelled(rows),
        int(outcome.sizes.sum()),
        job.title,
        reading.sentences(features),
        job.table.place,
        outcome.sizes,
        None if outcome.standouts is None else respelled(outcome.standouts),
        None if outcome.reserves is None else respelled(outcome.reserves),
        outcome.units,
        **more,
    )
    write_page(study, job.drafts / REPORT)
    X = features.of(rows.iloc[:: len(rows) // _REACH_ROWS + 1]).block.X
    reach, far_share = reach_of(X, judge.prototypes) if len(X) else (None, 0.0)
    sizes = group_sizes(judge, outcome.sizes)
    annotate(model[-1], Notes(sizes=sizes, reach=reach, far_share=far_share))
    save(model, job.drafts / MODEL)


def _shown_rows(features: Features) -> pd.DataFrame:
    """The sample by which the report describes the table."""
    rows, size = features.survey.fair_rows, sample_size(len(features.names))
    return rows.iloc[subset(len(rows), size, np.random.default_rng(0))]
