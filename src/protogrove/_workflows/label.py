"""Learn from the labelled rows of a table, and label the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import protogrove

from .._classify.base import labelling_of
from .._classify.labelling import Labelling
from .._classify.trust.acceptance import Acceptance, accept
from .._core.estimator import Schema, learn
from .._describe.trust import Trust
from .._tables import names
from .._tables.target import Target
from . import rounds
from .checking import Check, check
from .choosing import features_of
from .class_columns import write_classes
from .job import LABELS, MODEL, REPORT, start
from .keeping import keep
from .result import Result
from .settings import Settings, Source
from .verdicts import Outcome

_SUSPECTS = 20  # that the report shows, though its sample may lack them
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
    trust: Trust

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
            **self.trust.facts(),
        }


def label(source: Source, settings: Settings, column: str, method: str = "prototype") -> Labelled:
    with start("label", source, settings, [LABELS, REPORT, MODEL]) as job:
        target = Target(names.find(column, job.table.names), settings.na)
        mark = rounds.columns_of(job.table, source.path).mark
        features, encoder = features_of(job, target)
        # In a file, -1 is a class like any other.
        model = getattr(protogrove, _METHODS[method])(unlabeled=None, random_state=settings.seed)
        checked = check(model, features, target, mark, settings.seed)
        learn(model, features.rows(), Schema(len(features.names), classes=target.classes))
        labelling = labelling_of(model)
        rule = _rule(checked, labelling, settings.accept) if settings.accept else None
        outcome = write_classes(job, features, labelling, rule)
        n_blank = int((outcome.sizes - outcome.given).sum())
        trust = replace(
            checked.trust, acceptance=rule, n_blank=n_blank, n_accepted=outcome.n_accepted
        )
        suspects = checked.labelled.loc[trust.suspects().index[:_SUSPECTS]]
        keep(
            job,
            features,
            make_pipeline(encoder, model),
            outcome._replace(standouts=pd.concat([outcome.standouts, suspects])),
            target=target.name,
            given=checked.given,
            labelled=job.table.respelled(checked.labelled),
            trust=trust,
            shifts=outcome.shifts.rename(job.files[0]),
        )
        return Labelled(job, features, method, target, outcome, trust)


def _rule(checked: Check, model: Labelling, level: float) -> Acceptance:
    found, blank = checked.trust.assessment, checked.blank
    audit = found.judges & found.audited
    confidence = model.probabilities(blank).max(axis=1).round(4) if len(blank) else np.empty(0)
    return accept(
        found.confidence[audit], found.right[audit], confidence, level, checked.trust.n_blank
    )
