"""Learn from the labelled rows of a table, and label the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

import protogrove

from .._classify.base import labelling_of
from .._core.estimator import Schema, learn
from .._tables import names
from .._tables.target import Target
from .checking import Check, cross_validate
from .choosing import features_of
from .class_columns import write_classes
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep
from .result import Result
from .settings import Settings, Source
from .verdicts import Outcome

_METHODS = {
    "prototype": "PrototypeClassifier",
    "hesitant": "HesitantNeuralGas",
    "class": "ClassNeuralGas",
    "fuzzy": "FuzzyNeuralGas",
    "wta": "WTANeuralGas",
    "lvq": "LVQ",
}


@dataclass(frozen=True, eq=False)
class Labelled(Result):
    method: str
    target: Target
    outcome: Outcome
    check: Check

    @property
    def filled(self) -> np.ndarray:
        """The rows that the model gave to each class."""
        return self.outcome.sizes - self.outcome.given

    def findings(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "classes": self.target.classes.tolist(),
            "predicted": int(self.filled.sum()),
            "counts": dict(zip(map(str, self.target.classes), self.outcome.sizes.tolist())),
            **self.check.facts(self.job.table.place),
        }


def label(source: Source, settings: Settings, column: str, method: str = "prototype") -> Labelled:
    with start("label", source, settings, [LABELS, REPORT, MODEL]) as job:
        target = Target(names.find(column, job.table.names), settings.na)
        features, encoder = features_of(job, target)
        # In a file, -1 is a class like any other.
        model = getattr(protogrove, _METHODS[method])(unlabeled=None, random_state=settings.seed)
        check = cross_validate(model, features, target, settings.seed)
        learn(model, features.rows(), Schema(len(features.names), classes=target.classes))
        outcome = write_classes(job, features, labelling_of(model))
        labels = {"target": target.name, "given": check.given, "checked": check.rows["predicted"]}
        keep(job, features, make_pipeline(encoder, model), outcome, **labels)
        return Labelled(job, features, method, target, outcome, check)
