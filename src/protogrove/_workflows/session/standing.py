"""Whether it is time to stop: the figures of `label`, for the labels so far."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._classify.trust.acceptance import Acceptance, accept
from ..._classify.trust.assessment import assess
from ..._describe.trust import Trust
from .lessons import Homework, Lesson, classifier

LEVELS = (0.8, 0.9, 0.95, 0.99)  # of accuracy, at which predictions might be accepted


class Standing(NamedTuple):
    trust: Trust  # whose index has places in the pool
    accepted: list[tuple[Acceptance, float]]  # each with its share of the rows with no label


def weigh(work: Homework, lesson: Lesson) -> Standing | None:
    """The lesson is of the same labels. None if there are none."""
    if not (work.y >= 0).any():
        return None
    found = assess(
        classifier(work.seed), work.X, work.y, work.audit, work.recent, work.seed, work.n_blank
    )
    classes, skipped = np.array(work.classes, object), int((work.audit & work.skipped).sum())
    trust = Trust(found, classes, pd.Index(found.rows), "row", work.n_blank, skipped, [])
    if lesson.confidence is None or not len(others := lesson.confidence[work.y < 0].round(4)):
        return Standing(trust, [])
    audit = found.judges & found.audited
    rules = (
        accept(found.confidence[audit], found.right[audit], others, level, work.n_blank)
        for level in LEVELS
    )
    return Standing(trust, [(rule, float(rule.takes(others).mean())) for rule in rules])
