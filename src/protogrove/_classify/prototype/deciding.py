"""What a fitted `PrototypeClassifier` stores, and how it decides on rows and says why."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import softmax

from ..._core.records import ABOVE_ZERO, Floats, Inner, Value, between, require
from ..._rows.source import Block
from ..base import ClassifierState
from .bells import Bells
from .narrowing import dense, is_wide
from .territory import Territory


class BellState(ClassifierState):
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


class Decider:
    """A state made ready for chunks of dense or sparse rows."""

    def __init__(self, state: BellState) -> None:
        self.state, self.n_classes = state, len(state.classes_)
        centers = (state.prototypes_ - state.center) @ state.metric_
        self.bells = Bells(state.metric_, centers, state.sharpness, state.height, state.codes)
        self._shift = state.center @ state.metric_
        self._familiarity = None if state.territory is None else state.territory.familiarity()

    def decisions(self, X: Any) -> np.ndarray:
        return self.bells.log_odds(self._mapped(X), self.n_classes).argmax(axis=1)

    def probabilities(self, X: Any) -> np.ndarray:
        """Where the model has no experience, all classes are alike."""
        logs = self.bells.log_odds(self._mapped(X), self.n_classes)
        shares = softmax(logs / self.state.temperature, axis=1)
        if self._familiarity is None:
            return shares
        familiar = self._familiarity(X)[:, None]
        return familiar * shares + (1 - familiar) / self.n_classes

    def contest(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prototype and rival."""
        return self.bells.contest(self._mapped(X), self.decisions(X))

    def evidence(self, X: Any) -> np.ndarray:
        """How much each feature speaks for a row's prototype, against its rival.

        A row's figures add up to half of the difference between the two squared distances.
        """
        (winner, rival), prototypes = self.contest(X), self.state.prototypes_
        offsets = self._clipped(X) - (prototypes[winner] + prototypes[rival]) / 2
        return offsets * (self._pulls[winner] - self._pulls[rival])

    def importances(self, X: Any) -> np.ndarray:
        """Every row has one vote, shared out by how its features lean towards its prototype."""
        usual = self.state.center if issparse(X) and is_wide(X) else np.median(dense(X), axis=0)
        votes = np.zeros(len(usual))
        for chunk in Block(X).chunks():
            winner, rival = self.contest(chunk.X)
            leaning = (self._clipped(chunk.X) - usual) * (self._pulls[winner] - self._pulls[rival])
            votes += 1 / np.abs(leaning).sum(axis=1).clip(min=1e-300) @ leaning
        shares = votes.clip(min=0)
        return shares / shares.sum() if shares.any() else np.full(len(shares), 1 / len(shares))

    @cached_property
    def _pulls(self) -> np.ndarray:
        """A prototype gains on another fastest along the difference of their pulls."""
        return self.bells.centers @ self.bells.metric.T

    def _clipped(self, X: Any) -> np.ndarray:
        return dense(X).clip(self.state.low, self.state.high)

    def _mapped(self, X: Any) -> np.ndarray:
        if not (issparse(X) and is_wide(X)):
            return (self._clipped(X) - self.state.center) @ self.bells.metric
        X = X.astype(np.float64)
        X.data = X.data.clip(self.state.low[X.indices], self.state.high[X.indices])
        return X @ self.bells.metric - self._shift
