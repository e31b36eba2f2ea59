"""Winner-takes-all Neural Gas (section 2.2 of Płoński and Zaremba)."""

import numpy as np

from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .hesitant import NEIGHBORHOOD
from .neurons import borrow_classes, keep_every_class, votes
from .online import Epochs, OnlineClassifier


class WTANeuralGas(OnlineClassifier):
    """A Neural Gas trained with no labels, whose neurons then take the majority class.

    A neuron that wins no labelled row takes the class of the nearest one that does.
    Parameters and attributes are those of `HesitantNeuralGas`, less the ones about hesitation.
    """

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons = Neurons(frame.enter(self.prototypes_))
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.gas(piece.X, rate, NEIGHBORHOOD)
        self.prototypes_ = frame.leave(neurons.weights)
        won = votes(block, self.prototypes_, len(self.classes_), self.n_jobs)
        codes = borrow_classes(self.prototypes_, np.where(won.any(axis=1), won.argmax(axis=1), -1))
        self.prototypes_, self._codes = keep_every_class(block, self.prototypes_, codes)
