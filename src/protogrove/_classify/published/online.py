"""What the five classifiers of Płoński and Zaremba's paper share."""

from collections.abc import Iterator, Mapping
from functools import partial
from numbers import Integral
from typing import Annotated, Any, ClassVar

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from ..._core import parameters
from ..._core.estimator import Seed
from ..._core.records import Value, between, is_count
from ..._core.schedule import annealed, default_epochs, shuffled
from ..._kernels.frame import Frame
from ..._kernels.nearest import Codebook
from ..._rows.sampling import subset
from ..._rows.source import ArrayRows, Block, Rows
from ..base import Classifier, ClassifierState
from .neurons import counts_by_class, default_count, initial_neurons, neurons_by_class

Epochs = Iterator[tuple[float, Iterator[Block]]]

_PAPER_EPOCHS = 200
_ROWS_SHOWN = 1_000_000
_FEWEST_EPOCHS = 2
_STREAMED_CELLS = 2**23  # How much is taken of rows that are not in memory.
_CALIBRATION_ROWS = 1_000


class OnlineState(ClassifierState):
    n_epochs_: Annotated[int, Value(is_count)]
    sharpness: Annotated[float, Value(between(0, 1e9))]


class OnlineClassifier(Classifier):
    _State: ClassVar[type[OnlineState]] = OnlineState

    def __init__(
        self,
        n_prototypes: int | Mapping[Any, int] | None = None,
        *,
        n_epochs: int | None = None,
        init: str = "classwise",
        learning_rate: float = 0.1,
        final_learning_rate: float = 0.001,
        unlabeled: Any = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.n_epochs = n_epochs
        self.init = init
        self.learning_rate = learning_rate
        self.final_learning_rate = final_learning_rate
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _train(self, block: Block, frame: Frame, epochs: Epochs, rng: np.random.Generator) -> None:
        """Move `prototypes_` and settle their classes in `_codes`."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        if not isinstance(self.n_prototypes, Mapping):
            return super()._check_parameters()
        parameters.check(**self.get_params() | {"n_prototypes": None})
        for label, count in self.n_prototypes.items():
            if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
                raise ValueError(
                    f"n_prototypes[{label!r}] must be a whole number from 1 up, not {count!r}."
                )

    def _usable(self, block: Block) -> Block:
        return block

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        size = _STREAMED_CELLS // self.n_features_in_
        block = self._usable(rows.block if isinstance(rows, ArrayRows) else rows.sample(size, rng))
        labelled = np.flatnonzero(block.labels >= 0)
        n_rows, n_classes = len(block.X), len(self.classes_)
        if isinstance(self.n_prototypes, Mapping):
            counts = counts_by_class(self.n_prototypes, self.classes_)
            self.prototypes_, self._codes = neurons_by_class(block, counts, rng)
        else:
            count = self.n_prototypes or default_count(n_rows, len(labelled), n_classes)
            self.prototypes_, self._codes = initial_neurons(
                block, count, n_classes, self.init, rng, warn=self.n_prototypes is not None
            )
        self.n_epochs_ = self.n_epochs or max(
            default_epochs(n_rows, _ROWS_SHOWN, _PAPER_EPOCHS), _FEWEST_EPOCHS
        )
        frame = Frame.around(block.X)
        self._train(block, frame, self._epochs(block, frame, rng), rng)
        self._calibrate(block.take(labelled[subset(len(labelled), _CALIBRATION_ROWS, rng)]))

    def _epochs(self, block: Block, frame: Frame, rng: np.random.Generator) -> Epochs:
        """Equation 3: each epoch's rate, with its rows in random order."""
        for epoch in self._track(range(self.n_epochs_), "Training"):
            progress = epoch / (self.n_epochs_ - 1) if self.n_epochs_ > 1 else 0.5
            rate = annealed(self.learning_rate, self.final_learning_rate, progress)
            yield rate, shuffled(block, frame, rng)

    def _calibrate(self, labelled: Block) -> None:
        """Fit how sharply probability falls with distance. The paper gives no probabilities."""
        distances = self._relative_distances()(labelled.X)
        own = distances[np.arange(len(distances)), labelled.labels]
        rival = np.where(distances > 0, distances, np.inf).min(axis=1)
        # Label smoothing, because the prototypes were fitted to these rows.
        smoothing = 2 / (len(distances) + 4)
        weights = (1 - smoothing) * np.isfinite(own), smoothing * np.isfinite(rival)
        linear_term = sum(w @ np.nan_to_num(one, posinf=0) for w, one in zip(weights, (own, rival)))
        distances = distances.astype(np.float32)

        def loss(log_sharpness: float) -> float:
            sharpness = float(np.exp(log_sharpness))
            odds = np.exp(np.maximum(-sharpness * distances, -60)).sum(axis=1, dtype=np.float64)
            return float(sharpness * linear_term + sum(weights) @ np.log(odds))

        best = minimize_scalar(loss, bounds=(-1, 5), options={"xatol": 0.02})
        self._sharpness = float(np.exp(best.x))

    def _relative_distances(self) -> Any:
        return partial(
            _relative_distances, Codebook(self.prototypes_), self._codes, len(self.classes_)
        )

    def _decisions(self) -> Any:
        codebook, codes = Codebook(self.prototypes_), self._codes
        return lambda X: codes[codebook.nearest(X).prototype]

    def _probabilities(self) -> Any:
        distances, decide = self._relative_distances(), self._decisions()
        sharpness = self._sharpness

        def probabilities(X: np.ndarray) -> np.ndarray:
            logits = -sharpness * distances(X)
            logits[np.arange(len(X)), decide(X)] += 1e-9  # Ties go the way of `predict`.
            return softmax(logits, axis=1)

        return probabilities


def _relative_distances(
    codebook: Codebook, codes: np.ndarray, n_classes: int, X: np.ndarray
) -> np.ndarray:
    """(d - least) / (d + least) for each class's least squared distance d; inf if it has none."""
    squared = np.full((len(X), n_classes), np.inf)
    present = np.unique(codes)
    squared[:, present] = codebook.nearest_in_groups(X, [codes == code for code in present])
    least = squared.min(axis=1, keepdims=True)
    distances = np.full(squared.shape, np.inf)
    finite = squared[:, present]
    distances[:, present] = (finite - least) / (finite + least).clip(1e-300)
    return distances
