"""Kohonen's learning vector quantization, LVQ1."""

import numpy as np

from ..._kernels.frame import Frame
from ..._kernels.online import Neurons
from ..._rows.source import Block
from .online import Epochs, OnlineClassifier


class LVQ(OnlineClassifier):
    """The nearest prototype moves towards a row of its class, and away from any other.

    Unlabelled rows are skipped.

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
    >>> from protogrove import LVQ
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = LVQ(2, random_state=0).fit(X, [0, 0, None, None, 1, 1])
    >>> model.predict([[0.1], [5.1]]).tolist()
    [0, 1]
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
