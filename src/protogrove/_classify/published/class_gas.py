"""Class Neural Gas (section 2.4 of Płoński and Zaremba)."""

import numpy as np

from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .hesitant import NEIGHBORHOOD
from .online import Epochs, OnlineClassifier


class ClassNeuralGas(OnlineClassifier):
    """A Neural Gas in which each neuron has a fixed class.

    A labelled row moves only the neurons of its class; an unlabelled row moves them all.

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
    >>> from protogrove import ClassNeuralGas
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = ClassNeuralGas(2, random_state=0).fit(X, [0, 0, None, None, 1, 1])
    >>> model.predict([[0.1], [5.1]]).tolist()
    [0, 1]
    """

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons = Neurons(frame.enter(self.prototypes_))
        own_class = np.eye(len(self.classes_))[self._codes]
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.selective_gas(piece.X, piece.labels, own_class, rate, NEIGHBORHOOD, 0)
        self.prototypes_ = frame.leave(neurons.weights)
