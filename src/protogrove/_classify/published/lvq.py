"""Kohonen's learning vector quantization, LVQ1."""

import numpy as np

from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .online import Epochs, OnlineClassifier


class LVQ(OnlineClassifier):
    """The nearest prototype moves towards a row of its class, and away from any other.

    Unlabelled rows are skipped. Parameters and attributes are those of `HesitantNeuralGas`, less
    the ones about hesitation.
    """

    def _usable(self, block: Block) -> Block:
        return block.take(block.labels >= 0) if (block.labels < 0).any() else block

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        neurons = Neurons(frame.enter(self.prototypes_))
        for rate, pieces in epochs:
            for piece in pieces:
                neurons.lvq(piece.X, piece.labels, self._codes, rate)
        self.prototypes_ = frame.leave(neurons.weights)
        if not np.isfinite(self.prototypes_).all():
            raise ValueError(
                "LVQ1 pushed a prototype to infinity, as it can when classes overlap heavily. "
                "Lower learning_rate, or use more prototypes."
            )
