"""Hesitant Neural Gas (Płoński and Zaremba), equations 8 to 12."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from ..._core.estimator import Seed
from ..._core.records import Floats, Integers
from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .online import Epochs, OnlineClassifier, OnlineState

NEIGHBORHOOD = 1.0  # The paper's lambda, for all four gases.


class _HesitantState(OnlineState):
    memberships_: Annotated[np.ndarray, Floats("prototypes", "classes")]
    positive_decisions_: Annotated[np.ndarray, Integers("epochs")]


class HesitantNeuralGas(OnlineClassifier):
    """A Neural Gas whose neurons hesitate between classes, less and less as it learns.

    A labelled row moves the neurons of its class, and any other neuron with a chance that grows
    with the neuron's membership of that class. An unlabelled row moves them all.

    Parameters
    ----------
    n_prototypes : int, dict or None
        For all classes together. None means 1.5 times the root of the rows, up to 256 and to half
        of the labelled rows, but two for each class where there are that many labels.
        `{class: count}` starts each class with that many of its rows, whatever `init` says. `LVQ`
        and `ClassNeuralGas` keep the counts; in the other methods a neuron may change its class.
    rho : float
        The intensity of hesitation, from 0 to 1.
    n_epochs : int or None
        None means the paper's 200, or enough to show a million rows if that is fewer; at least 2.
    init : {"classwise", "random"}
        Start from rows drawn class by class, or from any rows, as the paper does.
    learning_rate, final_learning_rate : float
        The rate falls exponentially, epoch by epoch, from the first to the second.
    unlabeled : "auto", None or a label
        What marks an unlabelled row, besides None, NaN and "". "auto" means -1, unless the labels
        are exactly -1 and 1. With None, -1 is a class.
    random_state, n_jobs, verbose
        As for `SCENT`. Training is sequential; threads serve prediction.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    prototypes_ : array of shape (n_prototypes, n_features)
    prototype_labels_ : array of shape (n_prototypes,)
    transduction_ : array of shape (n_rows,)
        The given label of each training row, or else the predicted one.
    memberships_ : array of shape (n_prototypes, n_classes)
        Equation 12, after the last epoch.
    positive_decisions_ : array of shape (n_epochs,)
        How often, in each epoch, a neuron joined a row of another class than its own.
    unlabeled_ : a label or None
        The marker that `fit` settled on.
    n_epochs_ : int

    Examples
    --------
    >>> from protogrove import HesitantNeuralGas
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = HesitantNeuralGas(2, random_state=0).fit(X, [0, 0, None, None, 1, 1])
    >>> model.predict([[0.1], [5.1]]).tolist()
    [0, 1]
    """

    _State = _HesitantState

    def __init__(
        self,
        n_prototypes: int | Mapping[Any, int] | None = None,
        *,
        rho: float = 0.25,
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
        self.rho = rho

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons, n_classes = Neurons(frame.enter(self.prototypes_)), len(self.classes_)
        # Memberships that start one-hot would make equation 9 zero for ever.
        memberships = (np.eye(n_classes)[self._codes] + 1 / n_classes) / 2
        decisions = np.zeros(self.n_epochs_, np.int64)
        for epoch, (rate, pieces) in enumerate(epochs):
            chance = hesitate(memberships, self.rho, epoch + 1, self.n_epochs_)
            own = np.bincount(memberships.argmax(axis=1), minlength=n_classes)
            activation = np.zeros(memberships.shape)
            for piece in pieces:
                y, seed = piece.labels, int(rng.integers(2**32))
                weight, joined = neurons.selective_gas(piece.X, y, chance, rate, NEIGHBORHOOD, seed)
                activation += weight
                decisions[epoch] += joined - own[y[y >= 0]].sum()
            memberships = update_memberships(memberships, activation)
        self.prototypes_, self._codes = frame.leave(neurons.weights), memberships.argmax(axis=1)
        self.memberships_, self.positive_decisions_ = memberships, decisions


def hesitate(memberships: np.ndarray, rho: float, epoch: int, n_epochs: int) -> np.ndarray:
    """Equations 8 and 9: the chance that each neuron takes part in a row of each class."""
    chance = 1 - np.exp(-rho * memberships * n_epochs / epoch)
    chance[np.arange(len(chance)), memberships.argmax(axis=1)] = 1
    return chance


def update_memberships(memberships: np.ndarray, activation: np.ndarray) -> np.ndarray:
    """Equation 12. A neuron that won no weight stays as it was, and no class dies out."""
    sums = activation.sum(axis=1, keepdims=True)
    updated = np.divide(activation, sums, out=memberships.copy(), where=sums > 0)
    before = memberships.argmax(axis=1)
    while len(lost := np.setdiff1d(before, updated.argmax(axis=1))):
        kept = np.where(before == lost[0], updated[:, lost[0]], -1).argmax()
        updated[kept] = memberships[kept]
    return updated
