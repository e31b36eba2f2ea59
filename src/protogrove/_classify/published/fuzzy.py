"""Fuzzy Neural Gas (section 2.3 of Płoński and Zaremba), equations 4 to 7."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from ..._core.estimator import Seed
from ..._core.records import Floats
from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .hesitant import NEIGHBORHOOD
from .neurons import keep_every_class
from .online import Epochs, OnlineClassifier, OnlineState


class _FuzzyState(OnlineState):
    memberships_: Annotated[np.ndarray, Floats("prototypes", "classes")]


class FuzzyNeuralGas(OnlineClassifier):
    """A Neural Gas whose neurons learn class weights beside their positions.

    Parameters
    ----------
    gamma : float
        The share of the features in the training distance and the update; the class has the rest.
        Class vectors have length 1, so the balance also depends on the scale of X.
    n_prototypes, n_epochs, init, learning_rate, final_learning_rate
        As for `HesitantNeuralGas`.
    unlabeled, random_state, n_jobs, verbose
        As for `HesitantNeuralGas`.

    Attributes
    ----------
    memberships_ : array of shape (n_prototypes, n_classes)
        The class weights.
    classes_, prototypes_, prototype_labels_, transduction_, unlabeled_, n_epochs_
        As for `HesitantNeuralGas`.

    Examples
    --------
    >>> from protogrove import FuzzyNeuralGas
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = FuzzyNeuralGas(2, random_state=0).fit(X, [0, 0, None, None, 1, 1])
    >>> model.predict([[0.1], [5.1]]).tolist()
    [0, 1]
    """

    _State = _FuzzyState

    def __init__(
        self,
        n_prototypes: int | Mapping[Any, int] | None = None,
        *,
        gamma: float = 0.5,
        n_epochs: int | None = None,
        init: str = "classwise",
        learning_rate: float = 0.1,
        final_learning_rate: float = 0.001,
        unlabeled: Any = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_prototypes,
            n_epochs=n_epochs,
            init=init,
            learning_rate=learning_rate,
            final_learning_rate=final_learning_rate,
            unlabeled=unlabeled,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.gamma = gamma

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        one_hot = np.eye(len(self.classes_))
        neurons, classes = Neurons(frame.enter(self.prototypes_)), Neurons(one_hot[self._codes])
        # The frame scales the features' distance, so the class distance is scaled alike.
        shares = float(self.gamma), 1.0 - self.gamma, float(np.clip(frame.scale**2, 1e-30, 1e30))
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.fuzzy_gas(piece.X, piece.labels, classes, shares, rate, NEIGHBORHOOD)
        learned = classes.weights.astype(np.float64)
        codes = learned.argmax(axis=1)
        self.prototypes_, self._codes = keep_every_class(block, frame.leave(neurons.weights), codes)
        self.memberships_ = np.where((self._codes == codes)[:, None], learned, one_hot[self._codes])
