"""What `cluster` and `label` leave beside the table: the report and the model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from .._model_file.models import save
from .._report.page import write_page
from .._report.study import Study, sample_size
from .._rows.sampling import subset
from .._workflows.features import Features
from . import reading
from .job import MODEL, REPORT, Job
from .results import Outcome


def keep(job: Job, features: Features, model: Any, outcome: Outcome, **labels: Any) -> None:
    """`labels` are a classifier's further fields of the `Study`."""
    respelled = job.table.respelled
    study = Study(
        model,
        features.encoder,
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
    save(make_pipeline(features.encoder, model), job.drafts / MODEL)


def shown_rows(features: Features) -> pd.DataFrame:
    """The sample by which the report and the printed tree describe the table."""
    rows, size = features.survey.fair_rows, sample_size(len(features.names))
    return rows.iloc[subset(len(rows), size, np.random.default_rng(0))]
