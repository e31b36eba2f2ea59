"""The columns that a classifier adds to a table."""

from functools import partial

import numpy as np
import pyarrow as pa

from .._classify.labelling import Labelling
from .._classify.trust.acceptance import Acceptance
from .._core.judge import Verdicts
from .._rows.source import Block
from .._tables import names
from .features import Features
from .job import Job
from .verdicts import Outcome, Writing, by_unit, write_results


def write_classes(
    job: Job, features: Features, model: Labelling, rule: Acceptance | None = None
) -> Outcome:
    classes = pa.array(model.classes)

    def columns(verdicts: Verdicts) -> list[pa.Array]:
        confidence = pa.array((1 - verdicts.oddness).round(4), from_pandas=True)
        return [by_unit(classes, verdicts.unit), confidence]

    def accepts(verdicts: Verdicts) -> np.ndarray:
        assert rule
        return rule.takes((1 - verdicts.oddness).round(4))

    writing = Writing(len(classes), partial(_classify, model), names.LABEL_COLUMNS, columns)
    return write_results(job, features, writing._replace(accepts=accepts) if rule else writing)


def _classify(model: Labelling, block: Block) -> Verdicts:
    """A given label stands, with the probability that the model has for it."""
    probability = model.probabilities(block.X)
    unit = probability.argmax(axis=1)
    if block.y is not None:
        unit = np.where(block.y >= 0, block.y, unit)
    return Verdicts(unit, 1 - probability[np.arange(len(unit)), unit])
