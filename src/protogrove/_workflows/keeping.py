"""What `cluster` and `label` leave beside the table: the report and the model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from .._core.estimator import judge_of
from .._model_file.models import save
from .._report.page import write_page
from .._report.study import Study, sample_size
from .._rows.sampling import subset
from . import reading
from .features import Features
from .job import MODEL, REPORT, Job
from .verdicts import Outcome


def keep(job: Job, features: Features, model: Pipeline, outcome: Outcome, **labels: Any) -> None:
    """`labels` are a classifier's further fields of the `Study`."""
    respelled = job.table.respelled
    study = Study(
        judge_of(model[-1]),
        features.reader,
        respelled(shown_rows(features)),
        int(outcome.sizes.sum()),
        job.title,
        reading.sentences(features),
        job.table.place,
        outcome.sizes,
        None if outcome.standouts is None else respelled(outcome.standouts),
        **labels,
    )
    write_page(study, job.drafts / REPORT)
    save(model, job.drafts / MODEL)


def shown_rows(features: Features) -> pd.DataFrame:
    """The sample by which the report and the printed tree describe the table."""
    rows, size = features.survey.fair_rows, sample_size(len(features.names))
    return rows.iloc[subset(len(rows), size, np.random.default_rng(0))]
