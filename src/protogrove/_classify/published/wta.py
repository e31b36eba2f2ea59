"""Winner-takes-all Neural Gas (section 2.2 of Płoński and Zaremba)."""

import numpy as np

from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .hesitant import NEIGHBORHOOD
from .neurons import keep_every_class, nearest_classes, votes
from .online import Epochs, OnlineClassifier


class WTANeuralGas(OnlineClassifier):
    """A Neural Gas trained with no labels, whose neurons then take the majority class.

    A neuron that wins no labelled row takes the class of the nearest one that does.

    Parameters
    ----------
    n_prototypes, n_epochs, init, learning_rate, final_learning_rate
        As for `HesitantNeuralGas`.
    unlabeled, random_state, n_jobs, verbose
        As for `HesitantNeuralGas`.

    Attributes
    ----------
    classes_, prototypes_, prototype_labels_, transduction_, unlabeled_, n_epochs_
        As for `HesitantNeuralGas`.

    Examples
    --------
    >>> from protogrove import WTANeuralGas
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = WTANeuralGas(2, random_state=0).fit(X, [0, 0, None, None, 1, 1])
    >>> model.predict([[0.1], [5.1]]).tolist()
    [0, 1]
    """

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons = Neurons(frame.enter(self.prototypes_))
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.gas(piece.X, rate, NEIGHBORHOOD)
        self.prototypes_ = frame.leave(neurons.weights)
        won = votes(block, self.prototypes_, len(self.classes_), self.n_jobs)
        codes = nearest_classes(self.prototypes_, np.where(won.any(axis=1), won.argmax(axis=1), -1))
        self.prototypes_, self._codes = keep_every_class(block, self.prototypes_, codes)
