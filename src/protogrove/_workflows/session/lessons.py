"""What the model makes of the labels so far: its guesses, and the rows to ask about next."""

from typing import NamedTuple

import numpy as np

from ..._classify.prototype.classifier import PrototypeClassifier
from ..suggest import choose

_QUEUE = 40  # More than a person labels while the next lesson is learned.


class Homework(NamedTuple):
    """The rows of the pool."""

    X: np.ndarray
    y: np.ndarray  # places in `classes`; -1 for no label
    classes: list[str]
    audit: np.ndarray
    skipped: np.ndarray
    recent: np.ndarray  # the last few to get a label
    n_blank: int  # in the whole table
    seed: int


class Lesson(NamedTuple):
    queue: list[int]  # places in the pool, the most useful first
    classes: list[str]
    guess: np.ndarray | None = None  # None until two classes have a label
    confidence: np.ndarray | None = None


def classifier(seed: int) -> PrototypeClassifier:
    return PrototypeClassifier(unlabeled=-1, random_state=seed)


def learn_lesson(work: Homework) -> Lesson:
    # Audit labels steer no choice. If they did, the model would be fitted around those rows.
    seen = np.flatnonzero(~work.audit & ~work.skipped)
    queue = seen[choose(work.X[seen], work.y[seen], _QUEUE, work.seed)].tolist()
    if len(np.unique(work.y[work.y >= 0])) < 2:
        return Lesson(queue, work.classes)
    model = classifier(work.seed).fit(work.X, work.y)
    probability = model.predict_proba(work.X)
    guess = model.classes_[probability.argmax(axis=1)]
    return Lesson(queue, work.classes, guess, probability.max(axis=1))
