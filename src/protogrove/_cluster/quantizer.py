"""What Neural Gas and the self-organizing map share: a fixed number of annealed prototypes."""

from functools import partial
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from .._core import parameters
from .._core.estimator import PrototypeState, checked_weight
from .._core.records import Value, between, is_count
from .._core.schedule import default_epochs, shuffled
from .._kernels.frame import Frame
from .._kernels.nearest import Codebook
from .._kernels.online import Neurons
from .._rows.source import ArrayRows, Block, Rows, check_magnitude, gather
from .._rows.threads import serial_blas
from .base import Assign, Clusterer, nearest_of

_STAGES = 100  # The rate and the neighborhood shrink in at least this many steps.
_BATCH_EPOCHS = 20
_SAMPLE_ROWS = 20_000
_ONLINE_CELLS = 2**24  # How much an online method takes of rows that are not in memory.


class QuantizerState(PrototypeState):
    n_epochs_: Annotated[int | None, Value(is_count)] = None
    n_rows_seen_: Annotated[int, Value(is_count)]
    progress_: Annotated[float, Value(between(0, 1))]


class Quantizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Clusterer):
    _State: ClassVar[type[QuantizerState]] = QuantizerState
    algorithm: str
    n_epochs: int | None

    def _why_not_on_workers(self) -> str | None:
        return None if self.algorithm == "batch" else 'Set algorithm="batch", or fit it on a sample'

    def _start(self, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The first prototypes."""
        raise NotImplementedError

    def _online_step(self, neurons: Neurons, X: np.ndarray, progress: float) -> None:
        raise NotImplementedError

    def _batch_step(self, rows: Rows, progress: float) -> np.ndarray:
        """The prototypes after one batch epoch."""
        raise NotImplementedError

    def _finish(self, sample: np.ndarray, rng: np.random.Generator) -> None:
        """A last step after the annealing of `fit`."""

    def _presentations(self) -> int:
        """How many rows an online schedule shows when `n_epochs` is None."""
        return max(20_000, 500 * len(self.prototypes_))

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        sample = rows.sample(self._sample_size(), rng).X
        self.prototypes_ = self._start(sample, rng)
        if self.algorithm == "batch":
            self.n_epochs_ = self.n_epochs or _BATCH_EPOCHS
            for epoch in self._track(range(self.n_epochs_), "Training"):
                progress = epoch / (self.n_epochs_ - 1) if self.n_epochs_ > 1 else 1
                self.prototypes_ = self._batch_step(rows, progress)
        else:
            size = _ONLINE_CELLS // self.n_features_in_
            block = rows.block if isinstance(rows, ArrayRows) else rows.sample(size, rng)
            self.n_epochs_ = self.n_epochs or default_epochs(
                len(block.X), self._presentations(), 1_000
            )
            self._run_online(block, self.n_epochs_, 0, 1, rng)
        self._finish(sample, rng)
        self.n_rows_seen_, self.progress_ = rows.n_rows, 1.0
        if isinstance(rows, ArrayRows):
            self._label(rows)

    def _sample_size(self) -> int:
        return _SAMPLE_ROWS

    def _run_online(
        self, block: Block, epochs: int, start: float, stop: float, rng: np.random.Generator
    ) -> None:
        frame = Frame.around(np.concatenate([self.prototypes_, block.X[:: len(block.X) // 64 + 1]]))
        neurons, shown = Neurons(frame.enter(self.prototypes_)), 0
        size = len(block.X) if block.weight is None else int(np.count_nonzero(block.weight))
        for _ in self._track(range(epochs), "Training"):
            for piece in shuffled(block, frame, rng, -(-_STAGES // epochs)):
                shown += len(piece.X)
                self._online_step(neurons, piece.X, start + (stop - start) * shown / size / epochs)
        self.prototypes_ = frame.leave(neurons.weights)

    def _label(self, rows: ArrayRows) -> None:
        assign = self._assigner()
        self.labels_ = gather(rows, lambda block: assign(block.X))

    def partial_fit(
        self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Show one chunk of rows once, by the online rule, and go on with the schedule.

        The schedule spans 500 rows for each prototype, and at least 20,000; `progress_` says
        how far it is. After that, as after `fit`, learning goes on at the final rate.
        `labels_` are those of this chunk.
        """
        parameters.check(**self.get_params())
        first = not hasattr(self, "prototypes_")
        rows = ArrayRows(self._training_block(X, sample_weight, reset=first), self.n_jobs)
        seen = 0 if first else self.n_rows_seen_
        seed = parameters.generator(self.random_state).integers(2**63)
        rng = np.random.default_rng([int(seed), seen])
        if first:
            with serial_blas():
                self.prototypes_ = self._start(rows.sample(self._sample_size(), rng).X, rng)
            self.progress_ = 0.0
        stop = self.progress_ + rows.n_rows / self._presentations()
        self._run_online(rows.block, 1, self.progress_, stop, rng)
        self.n_rows_seen_, self.progress_ = seen + rows.n_rows, min(stop, 1.0)
        self._label(rows)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The distance from each row to each prototype."""
        self._check_fitted()
        rows = self._features(X, False)
        check_magnitude(rows)
        return self._in_chunks(partial(cdist, XB=self.prototypes_), rows)

    def score(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the summed squared distance to the nearest prototypes, as for `KMeans`."""
        self._check_fitted()
        codebook = Codebook(self.prototypes_)
        errors = self._for_each_row(X, lambda rows: codebook.nearest(rows).squared)
        weight = checked_weight(sample_weight, len(errors))
        return -float(errors.sum() if weight is None else (errors * weight).sum())

    def _assigner(self) -> Assign:
        return nearest_of(self.prototypes_)

    @property
    def _n_features_out(self) -> int:
        return len(self.prototypes_)
