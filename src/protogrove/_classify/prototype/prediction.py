"""What a fitted `PrototypeClassifier` stores, and how it predicts and explains rows."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from scipy.special import softmax

from ..._core.records import ABOVE_ZERO, Floats, Inner, Integers, Value, between, require
from ..._rows.source import Block
from ..base import ClassifierState
from .mixture import GaussianMixture
from .novelty import Support
from .preprocessing import dense, is_wide

N_REASONS = 3
_VALUE = re.compile(r"(?<=[^<>!=])=.*", re.DOTALL)
_PART = re.compile(r"(?<=.)\[[^\[]*\]$")


class MixtureState(ClassifierState):
    center: Annotated[np.ndarray, Floats("features")]
    low: Annotated[np.ndarray, Floats("features")]
    high: Annotated[np.ndarray, Floats("features")]
    metric_: Annotated[np.ndarray, Floats("features", "rank")]
    precision: Annotated[np.ndarray, Floats("prototypes", least=ABOVE_ZERO, key="sharpness")]
    log_weight: Annotated[np.ndarray, Floats("prototypes", key="height")]
    temperature: Annotated[float, Value(between(1e-3, 1e3))]
    feature_importances_: Annotated[np.ndarray, Floats("features", least=0)]
    support: Annotated[Support | None, Inner(Support, key="territory")] = None  # not in format 1
    # With several labels a row: 1 for a prototype of rows with its label, and 0 of rows without
    prototype_positive_: Annotated[np.ndarray | None, Integers("prototypes")] = None
    threshold_: Annotated[float | None, Value(between(0, 1))] = None

    def check(self) -> None:
        codes, positive = self.codes, self.prototype_positive_
        require((positive is None) == (self.threshold_ is None), "a multi-label field is missing")
        if positive is not None:
            counts = np.bincount(codes, minlength=len(self.classes_))
            require(positive.max() <= 1 and not np.ptp(counts), "the labels' prototypes are uneven")
            codes = 2 * codes + positive
        require((np.diff(codes) >= 0).all(), "the prototypes are not in the order of classes")


class Predictor:
    """A state made ready for chunks of dense or sparse rows."""

    def __init__(self, state: MixtureState) -> None:
        self.state, codes, shape = state, state.codes, (1, len(state.classes_))
        if state.prototype_positive_ is not None:
            codes, shape = 2 * codes + state.prototype_positive_, (len(state.classes_), 2)
        centers = (state.prototypes_ - state.center) @ state.metric_
        self.mixture = GaussianMixture(
            state.metric_, centers, state.precision, state.log_weight, codes, shape
        )
        self._shift = state.center @ state.metric_
        self._familiarity = None if state.support is None else state.support.familiarity()

    def decisions(self, X: Any) -> np.ndarray:
        """Class numbers, or a matrix of 0 and 1."""
        if self.state.threshold_ is not None:
            return (self.probabilities(X) > self.state.threshold_).astype(np.intp)
        return self.mixture.log_odds(self._mapped(X))[:, 0].argmax(axis=1)

    def probabilities(self, X: Any) -> np.ndarray:
        """Far from the labelled clusters, classes are alike and labels are at the threshold."""
        logs, threshold = self.mixture.log_odds(self._mapped(X)), self.state.threshold_
        shares = softmax(logs / self.state.temperature, axis=2)
        shares = shares[:, 0] if threshold is None else shares[:, :, 1]
        if self._familiarity is None:
            return shares
        familiar = self._familiarity(X)[:, None]
        neutral = 1 / shares.shape[1] if threshold is None else threshold
        return familiar * shares + (1 - familiar) * neutral

    def winner_and_rival(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The prototypes for and against each row's likeliest class or label."""
        Z = self._mapped(X)
        logs = self.mixture.log_odds(Z)
        if self.state.threshold_ is None:
            return self.mixture.winner_and_rival(Z, logs[:, 0].argmax(axis=1))
        return self.mixture.winner_and_rival(Z, 2 * np.diff(logs)[:, :, 0].argmax(axis=1) + 1)

    def evidence(self, X: Any) -> np.ndarray:
        """Each feature's contribution to a row's prototype, against its rival.

        A row's contributions add up to half of the difference between the two squared distances.
        """
        (winner, rival), prototypes = self.winner_and_rival(X), self.state.prototypes_
        offsets = self._clipped(X) - (prototypes[winner] + prototypes[rival]) / 2
        return offsets * (self._slopes[winner] - self._slopes[rival])

    def importances(self, X: Any) -> np.ndarray:
        """The mean over rows of each feature's share of the contributions, about the median."""
        usual = self.state.center if issparse(X) and is_wide(X) else np.median(dense(X), axis=0)
        total = np.zeros(len(usual))
        for chunk in Block(X).chunks():
            winner, rival = self.winner_and_rival(chunk.X)
            parts = (self._clipped(chunk.X) - usual) * (self._slopes[winner] - self._slopes[rival])
            total += 1 / np.abs(parts).sum(axis=1).clip(min=1e-300) @ parts
        shares = total.clip(min=0)
        return shares / shares.sum() if shares.any() else np.full(len(shares), 1 / len(shares))

    @cached_property
    def _slopes(self) -> np.ndarray:
        """The difference of two of them is the gradient of half the difference of distances."""
        return self.mixture.centers @ self.mixture.metric.T

    def _clipped(self, X: Any) -> np.ndarray:
        return dense(X).clip(self.state.low, self.state.high)

    def _mapped(self, X: Any) -> np.ndarray:
        if not (issparse(X) and is_wide(X)):
            return (self._clipped(X) - self.state.center) @ self.mixture.metric
        X = X.astype(np.float64)
        X.data = X.data.clip(self.state.low[X.indices], self.state.high[X.indices])
        return X @ self.mixture.metric - self._shift


class SourceColumns:
    """`TableEncoder` names the features of a column `column=value` or `column[part]`."""

    def __init__(self, features: Sequence[str]) -> None:
        names = [_VALUE.sub("", name) for name in features]
        stems = [_PART.sub("", name) for name in names]
        # Brackets on one column alone are the user's own, as in "mass[kg]".
        shared = Counter(stem for stem, _ in set(zip(stems, names)))
        names = [stem if shared[stem] > 1 else name for stem, name in zip(stems, names)]
        owner, self.names = pd.factorize(np.array(names, object))
        self._sums = csr_array((np.ones(len(owner)), (np.arange(len(owner)), owner)))

    def strongest(self, evidence: np.ndarray) -> np.ndarray:
        """For each row, the indices of the columns with the most evidence, or -1 for none."""
        left, rows = evidence @ self._sums, np.arange(len(evidence))
        reasons = np.empty((len(left), N_REASONS), np.intp)
        for reason in reasons.T:
            best = left.argmax(axis=1)
            reason[:] = np.where(left[rows, best] > 0, best, -1)
            left[rows, best] = 0
        return reasons
