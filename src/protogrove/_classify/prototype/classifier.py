"""The recommended classifier."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from ..._core.estimator import Seed
from ..._rows.source import Rows
from ..base import Classifier
from ..view import ClassifierView, FeatureEvidence
from .deciding import BellState, Decider
from .explaining import Columns
from .learning import learn
from .teaching import Teacher
from .territory import Territory


class PrototypeClassifier(Classifier):
    """Label all rows from a few labels or from many, with prototypes and a learned metric.

    Missing labels are guessed from the shape of the data. Hesitant Neural Gas then places the
    prototypes, which are tuned together with the metric. The columns need no scaling, and X may be
    sparse.

    Parameters
    ----------
    n_prototypes : int or None
        For all classes together. None means 2 to 4 times the root of the rows, up to 400.
    unlabeled, random_state, n_jobs, verbose
        As for `HesitantNeuralGas`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    prototypes_ : array of shape (n_prototypes, n_features)
    prototype_labels_ : array of shape (n_prototypes,)
    metric_ : array of shape (n_features, rank)
        Distances are measured between rows of `X @ metric_`. The rank is at most 64.
    feature_importances_ : array of shape (n_features,)
        Each feature's share in telling rows' prototypes from their rivals, under that metric.
    transduction_ : array of shape (n_rows,)
        The given label of each training row, or else the predicted one.
    unlabeled_ : a label or None
        The marker that `fit` settled on.
    """

    _State = BellState
    _territory: Territory | None

    def __init__(
        self,
        n_prototypes: int | None = None,
        *,
        unlabeled: Any = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Why each row gets its class.

        The columns are `predicted` and `confidence`; `prototype`, the one of that class that
        counts most; `rival`, the strongest of another class, and its `rival_label`; and
        `feature_1` to `feature_3`, the columns that speak most for the prototype against the
        rival. A cell is empty where there is no rival, or no such column. Prototypes go by their
        place in `prototypes_`.
        """
        probability = self.predict_proba(X)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        decider, columns = self._decider(), Columns(names)

        def why(X: Any) -> np.ndarray:
            return np.column_stack([*decider.contest(X), columns.strongest(decider.evidence(X))])

        winner, rival, *reasons = self._for_each_row(X, why).T
        table = {
            "predicted": self.prototype_labels_[winner],
            "confidence": probability.max(axis=1),
            "prototype": winner,
            "rival": pd.Series(rival, dtype="Int64").mask(rival == winner),
            "rival_label": pd.Series(self.prototype_labels_[rival]).mask(rival == winner),
        }
        for place, column in enumerate(reasons, 1):
            table[f"feature_{place}"] = pd.Series(columns.names[column], dtype="str").mask(
                column < 0
            )
        explained = pd.DataFrame(table)
        return explained.set_axis(X.index) if isinstance(X, pd.DataFrame) else explained

    def novelty_score(self, X: ArrayLike) -> np.ndarray:
        """How unlike the training rows each row is, labelled or not. Higher is stranger.

        About one training row in a hundred scores above 1. Beyond that, confidence falls.
        """
        self._check_fitted()
        if self._territory is None:
            raise ValueError(
                "This model comes from a file of format 1, which does not say where the training "
                "rows lay. Fit it again to get novelty scores."
            )
        return self._for_each_row(X, self._territory.novelty())

    def _why_not_on_workers(self) -> None:
        return None

    def _view(self) -> ClassifierView:
        evidence = partial(self._in_chunks, self._decider().evidence)
        reasons, territory = FeatureEvidence(self.feature_importances_, evidence), self._territory
        novelty = None if territory is None else partial(self._in_chunks, territory.novelty())
        return replace(super()._view(), reasons=reasons, novelty=novelty)

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        teacher = Teacher(self.n_prototypes, len(self.classes_), rng, self.verbose)
        lesson = learn(rows, self.n_features_in_, teacher, self.n_jobs)
        self.prototypes_, self.metric_ = lesson.prototypes, lesson.bells.metric
        self._sharpness, self._height, self._codes = lesson.bells[2:]
        self._center, self._low, self._high = lesson.center, *lesson.limits
        self._temperature, self._territory = lesson.temperature, lesson.territory
        self.feature_importances_ = np.zeros(self.n_features_in_)  # The state must be whole first.
        self.feature_importances_ = self._decider().importances(lesson.examples)
        if len(self.prototypes_) < (self.n_prototypes or 0):
            warnings.warn(
                f"There are too few distinct rows to learn from, so there are "
                f"{len(self.prototypes_)} prototypes and not {self.n_prototypes}.",
                stacklevel=4,
            )

    def _decider(self) -> Decider:
        return Decider(cast(BellState, self._state()))

    def _decisions(self) -> Callable[[Any], np.ndarray]:
        return self._decider().decisions

    def _probabilities(self) -> Callable[[Any], np.ndarray]:
        return self._decider().probabilities
