"""The recommended classifier."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from ..._core.estimator import Seed
from ..._core.fields import ABOVE_ZERO, Floats, Value, between, require
from ..._core.records import Inner
from ..._rows.sampling import subset
from ..._rows.source import Rows
from ..base import Classifier, ClassifierState
from ..labelling import Labelling, Reasons
from .bells import Bells
from .learning import Learner
from .territory import Territory

_REASONS = 3


class _BellState(ClassifierState):
    center: Annotated[np.ndarray, Floats("features")]
    low: Annotated[np.ndarray, Floats("features")]
    high: Annotated[np.ndarray, Floats("features")]
    metric_: Annotated[np.ndarray, Floats("features", "rank")]
    sharpness: Annotated[np.ndarray, Floats("prototypes", least=ABOVE_ZERO)]
    height: Annotated[np.ndarray, Floats("prototypes")]
    temperature: Annotated[float, Value(between(1e-3, 1e3))]
    feature_importances_: Annotated[np.ndarray, Floats("features", least=0)]
    territory: Annotated[Territory | None, Inner(Territory)] = None  # Format 1 has none.

    def check(self) -> None:
        require((np.diff(self.codes) >= 0).all(), "the prototypes are not in the order of classes")


class PrototypeClassifier(Classifier):
    """Label all rows from a few labels or from many, with prototypes and a learned metric.

    Missing labels are guessed from the shape of the data. Hesitant Neural Gas then places the
    prototypes, which are tuned together with the metric. The scale of the columns does not matter.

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

    _State = _BellState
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

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Why each row gets its class.

        The columns are `predicted` and `confidence`; `prototype`, the one of that class that
        counts most; `rival`, the strongest of another class, and its `rival_label`; and
        `feature_1` to `feature_3`, which speak most for the prototype against the rival. A cell is
        empty where there is no rival, or no such feature. Prototypes go by their place in
        `prototypes_`.
        """
        probability = self.predict_proba(X)
        winner, rival, *reasons = self._for_each_row(X, self._reasons).T
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        table = {
            "predicted": self.prototype_labels_[winner],
            "confidence": probability.max(axis=1),
            "prototype": winner,
            "rival": pd.Series(rival, dtype="Int64").mask(rival == winner),
            "rival_label": pd.Series(self.prototype_labels_[rival]).mask(rival == winner),
        }
        for place, feature in enumerate(reasons, 1):
            table[f"feature_{place}"] = pd.Series(np.array([*names, None])[feature], dtype="str")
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
        return self._for_each_row(X, self._territory.novelty)

    def _why_not_on_workers(self) -> None:
        return None

    def _judge(self) -> Labelling:
        evidence = partial(self._in_chunks, lambda X: self._evidence(X)[2])
        reasons, territory = Reasons(self.feature_importances_, evidence), self._territory
        novelty = None if territory is None else partial(self._in_chunks, territory.novelty)
        return replace(super()._judge(), reasons=reasons, novelty=novelty)

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        learner = Learner(self.n_prototypes, len(self.classes_), rng, self.verbose)
        lesson = learner.learn(rows, self.n_features_in_)
        bells, scaling = lesson.bells, lesson.scaling
        self._center, self._codes, self._temperature = (
            scaling.center,
            bells.codes,
            lesson.temperature,
        )
        self._sharpness, self._height = bells.sharpness.astype(float), bells.height.astype(float)
        self._low, self._high, self._territory = scaling.low, scaling.high, lesson.territory
        self.metric_ = bells.metric / scaling.unit[:, None]
        few = lesson.block.X[subset(len(lesson.block.X), 5_000, rng)]
        self.prototypes_ = scaling.center + scaling.unit * _in_full_space(bells, few)
        if len(self.prototypes_) < (self.n_prototypes or 0):
            warnings.warn(
                f"There are too few distinct rows to learn from, so there are "
                f"{len(self.prototypes_)} prototypes and not {self.n_prototypes}.",
                stacklevel=4,
            )
        self.feature_importances_ = self._importances(scaling.center + scaling.unit * few)

    def _bells(self) -> Bells:
        centers = (self.prototypes_ - self._center) @ self.metric_
        return Bells(self.metric_, centers, self._sharpness, self._height, self._codes)

    def _log_odds(self) -> Callable[[np.ndarray], np.ndarray]:
        bells, center, n_classes = self._bells(), self._center, len(self.classes_)
        low, high = self._low, self._high
        return lambda X: bells.log_odds(X.clip(low, high) - center, n_classes)

    def _decisions(self) -> Callable[[np.ndarray], np.ndarray]:
        log_odds = self._log_odds()
        return lambda X: log_odds(X).argmax(axis=1)

    def _probabilities(self) -> Callable[[np.ndarray], np.ndarray]:
        log_odds, temperature = self._log_odds(), self._temperature
        territory, n_classes = self._territory, len(self.classes_)

        def probabilities(X: np.ndarray) -> np.ndarray:
            familiar = 1 if territory is None else territory.familiarity(X)[:, None]
            return (
                familiar * softmax(log_odds(X) / temperature, axis=1) + (1 - familiar) / n_classes
            )

        return probabilities

    def _contest(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's prototype and rival, and the direction in which the first gains fastest."""
        winner, rival = self._bells().contest(X - self._center, self._decisions()(X))
        apart = self.prototypes_[winner] - self.prototypes_[rival]
        return winner, rival, apart @ self.metric_ @ self.metric_.T

    def _importances(self, X: np.ndarray) -> np.ndarray:
        """Every row has one vote, shared out by how its features lean towards its prototype."""
        leaning = (X - np.median(X, axis=0)) * self._contest(X)[2]
        votes = leaning / np.abs(leaning).sum(axis=1, keepdims=True).clip(min=1e-300)
        shares = votes.sum(axis=0).clip(min=0)
        return shares / shares.sum() if shares.any() else np.full(len(shares), 1 / len(shares))

    def _evidence(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's prototype and rival, and how much each feature speaks for the first."""
        X = X.clip(self._low, self._high)
        winner, rival, axis = self._contest(X)
        # These add up to half of the difference between the two squared distances.
        evidence = (X - (self.prototypes_[winner] + self.prototypes_[rival]) / 2) * axis
        return winner, rival, evidence

    def _reasons(self, X: np.ndarray) -> np.ndarray:
        winner, rival, evidence = self._evidence(X)
        best = np.argsort(-evidence, axis=1, kind="stable")[:, :_REASONS]
        reasons = np.full((len(X), _REASONS), -1)
        reasons[:, : best.shape[1]] = np.where(np.take_along_axis(evidence, best, 1) > 0, best, -1)
        return np.column_stack([winner, rival, reasons])


def _in_full_space(bells: Bells, X: np.ndarray) -> np.ndarray:
    """Points that the metric maps to the centers. Where it is blind, they follow the rows of X."""
    metric, X = bells.metric.astype(np.float64), X.astype(np.float64)
    Z = X @ metric
    guessed = bells.centers @ np.linalg.lstsq(Z, X, rcond=1e-3)[0]
    return guessed + (bells.centers - guessed @ metric) @ np.linalg.pinv(metric)
