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
    Parameters and attributes are those of `HesitantNeuralGas`, less the ones about hesitation.
    """

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons = Neurons(frame.enter(self.prototypes_))
        own_class = np.eye(len(self.classes_))[self._codes]
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.selective_gas(piece.X, piece.labels, own_class, rate, NEIGHBORHOOD, 0)
        self.prototypes_ = frame.leave(neurons.weights)
