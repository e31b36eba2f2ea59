"""Neural Gas (Martinetz, Berkovich and Schulten, 1993), online and in batches."""

from functools import partial

import numpy as np

from .._core.estimator import Seed, distinct_rows
from .._core.schedule import annealed
from .._geometry.kmeans import lloyd, polish
from .._kernels.frame import Frame
from .._kernels.moments import Moments
from .._kernels.nearest import Codebook
from .._kernels.online import Neurons, rank_pulls
from .._rows.source import Block, Rows, total
from .quantizer import Quantizer

_WIDEST_NEIGHBORHOOD = 10.0
_RELOCATIONS = 10


class NeuralGas(Quantizer):
    """Vector quantization in which every prototype moves towards each row, by its rank.

    Parameters
    ----------
    n_prototypes : int
        With fewer distinct rows than this, there are fewer prototypes and a warning.
    n_epochs : int or None
        Passes over the rows. None means 20 for "batch", and for "online" enough to show 500 rows
        for each prototype and 20,000 in all.
    algorithm : {"online", "batch"}
        "online" moves the prototypes after every row. "batch" sets them to rank-weighted means
        once an epoch, and uses every core.
    learning_rate, final_learning_rate : float
        The online rate falls exponentially from the first to the second.
    neighborhood, final_neighborhood : float
        The same for lambda, in ranks. None means half of `n_prototypes`, and at most 10.
    relocate : bool
        After annealing, move the least useful prototypes to where the error is highest, as long
        as that lowers it. This finds small, far groups. False gives the published method alone.
    random_state, n_jobs, verbose
        As for `SCENT`.

    Attributes
    ----------
    prototypes_ : array of shape (n_prototypes, n_features)
    labels_ : array of shape (n_rows,)
        The nearest prototype of each training row.
    n_epochs_ : int
    n_rows_seen_ : int
    progress_ : float
        How much of the schedule has passed, from 0 to 1.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import NeuralGas
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> model = NeuralGas(3, random_state=0).fit(X)
    >>> sorted(model.prototypes_.round().astype(int).tolist())
    [[0, 0], [0, 9], [9, 0]]
    """

    def __init__(
        self,
        n_prototypes: int = 8,
        *,
        n_epochs: int | None = None,
        algorithm: str = "online",
        learning_rate: float = 0.5,
        final_learning_rate: float = 0.005,
        neighborhood: float | None = None,
        final_neighborhood: float = 0.01,
        relocate: bool = True,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.n_epochs = n_epochs
        self.algorithm = algorithm
        self.learning_rate = learning_rate
        self.final_learning_rate = final_learning_rate
        self.neighborhood = neighborhood
        self.final_neighborhood = final_neighborhood
        self.relocate = relocate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _sample_size(self) -> int:
        return max(super()._sample_size(), 20 * (self.n_prototypes or 0))

    def _start(self, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.n_prototypes is None:
            raise ValueError("n_prototypes must be a whole number from 1 up, not None.")
        return sample[distinct_rows(sample, self.n_prototypes, rng, warn=True)].astype(np.float64)

    def _reach(self, progress: float) -> float:
        start = self.neighborhood or min(len(self.prototypes_) / 2, _WIDEST_NEIGHBORHOOD)
        return annealed(start, self.final_neighborhood, progress)

    def _online_step(self, neurons: Neurons, X: np.ndarray, progress: float) -> None:
        rate = annealed(self.learning_rate, self.final_learning_rate, progress)
        neurons.gas(X, rate, self._reach(progress))

    def _batch_step(self, rows: Rows, progress: float) -> np.ndarray:
        pulls = rank_pulls(self._reach(progress), len(self.prototypes_))
        moments = total(rows, partial(_ranked_moments, Codebook(self.prototypes_), pulls))
        return self.prototypes_ + moments.shift

    def _finish(self, sample: np.ndarray, rng: np.random.Generator) -> None:
        if not self.relocate:
            return
        frame = Frame.around(sample)
        X, points = frame.enter(sample), frame.enter(self.prototypes_)
        better = polish(X, points, rng, _RELOCATIONS)
        # Means of a sample fit the sample better by about one row's error each; ask for more.
        luck = 0 if len(X) < self._sample_size() else 2 * len(points) / len(X)
        error, new_error = lloyd(X, points, 2)[1], lloyd(X, better, 1)[1]
        if len(better) == len(points) and new_error <= error * (1 - luck):
            self.prototypes_ = frame.leave(better)


def _ranked_moments(codebook: Codebook, pulls: np.ndarray, block: Block) -> Moments:
    """Each row counts for every prototype, with the pull of that prototype's rank."""
    ranked = codebook.neighbors(block.X, len(pulls)).prototype
    X = np.ascontiguousarray(block.X)
    weight = np.ones(len(X)) if block.weight is None else block.weight
    parts = (
        Moments.of(X, weight * pull, owner, codebook.prototypes)
        for pull, owner in zip(pulls, ranked.T)
    )
    return sum(parts, start=next(parts))
