"""Kohonen's self-organizing map, online and in batches."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from scipy.spatial import KDTree

from .._core.estimator import Seed
from .._core.records import Floats, require
from .._core.schedule import annealed
from .._geometry.components import Components
from .._kernels.online import Neurons
from .._rows.source import Rows
from .base import moments_of, nearest_of
from .quantizer import Quantizer, QuantizerState
from .view import ClustererView, Grid

_HEXAGONAL_ROW = np.sqrt(3) / 2


class _MapState(QuantizerState):
    positions_: Annotated[np.ndarray, Floats("prototypes", 2)]

    def check(self) -> None:
        x, y = self.positions_.T
        columns = int(np.count_nonzero(y == 0)) or 1
        row, column = np.divmod(np.arange(len(x)), columns)
        rectangular = np.array_equal(x, column) and np.array_equal(y, row)
        hexagonal = np.array_equal(x, column + row % 2 / 2) and np.allclose(y, row * _HEXAGONAL_ROW)
        require(len(x) % columns == 0 and (rectangular or hexagonal), "the map's units are no grid")


class SelfOrganizingMap(Quantizer):
    """Prototypes on a grid, in which neighbors on the grid come to be neighbors in the data.

    The map starts on the plane of the first two principal components, through the mean.

    Parameters
    ----------
    grid : (rows, columns)
        Unit `r * columns + c` lies in row `r` and column `c`.
    topology : {"rectangular", "hexagonal"}
    n_epochs, algorithm, learning_rate, final_learning_rate
        As for `NeuralGas`.
    neighborhood, final_neighborhood : float
        The width of the Gaussian neighborhood, in grid steps, falls exponentially from the first
        to the second. None means a third of the longer side. A smaller final width fits the rows
        more closely and keeps the map's order less well.
    random_state, n_jobs, verbose
        As for `SCENT`.

    Attributes
    ----------
    prototypes_ : array of shape (rows * columns, n_features)
    positions_ : array of shape (rows * columns, 2)
        Each unit's (x, y) on the map. Adjacent units are 1 apart.
    labels_ : array of shape (n_rows,)
        The nearest unit of each training row. Some units may have none.
    n_epochs_, n_rows_seen_, progress_
        As for `NeuralGas`.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import SelfOrganizingMap
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> som = SelfOrganizingMap((4, 5), random_state=0).fit(X)
    >>> som.prototypes_.shape, som.u_matrix().shape
    ((20, 2), (4, 5))
    """

    _State = _MapState

    def __init__(
        self,
        grid: tuple[int, int] = (10, 10),
        *,
        topology: str = "rectangular",
        n_epochs: int | None = None,
        algorithm: str = "online",
        learning_rate: float = 0.5,
        final_learning_rate: float = 0.01,
        neighborhood: float | None = None,
        final_neighborhood: float = 0.5,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.grid = grid
        self.topology = topology
        self.n_epochs = n_epochs
        self.algorithm = algorithm
        self.learning_rate = learning_rate
        self.final_learning_rate = final_learning_rate
        self.neighborhood = neighborhood
        self.final_neighborhood = final_neighborhood
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def u_matrix(self) -> np.ndarray:
        """Each unit's mean distance to its adjacent units, in the shape of the grid.

        High values mark the borders between groups.
        """
        self._check_fitted()
        pairs = self._adjacent()
        gaps = np.linalg.norm(self.prototypes_[pairs[:, 0]] - self.prototypes_[pairs[:, 1]], axis=1)
        count = len(self.prototypes_)
        sums = np.bincount(pairs.ravel(), gaps.repeat(2), count)
        means = sums / np.bincount(pairs.ravel(), minlength=count).clip(min=1)
        return means.reshape(self._shape())

    def _view(self) -> ClustererView:
        gaps, hexagonal = self.u_matrix().ravel(), self.topology == "hexagonal"
        grid = Grid(self.positions_, self._adjacent(), gaps, hexagonal)
        return replace(super()._view(), grid=grid)

    def _adjacent(self) -> np.ndarray:
        """The pairs of units that share a side."""
        return KDTree(self.positions_).query_pairs(1.01, output_type="ndarray")

    def _shape(self) -> tuple[int, int]:
        """The grid as it was fitted."""
        columns = int(np.count_nonzero(self.positions_[:, 1] == 0))
        return len(self.positions_) // columns, columns

    def _start(self, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        row, column = np.indices(self.grid, dtype=np.float64).reshape(2, -1)
        if self.topology == "hexagonal":
            row, column = row * _HEXAGONAL_ROW, column + row % 2 / 2
        self.positions_ = np.column_stack([column, row])
        return principal_plane(sample.astype(np.float64), self.positions_)

    def _influence(self, progress: float) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's position, and the neighborhood function by offset.

        Places count half steps across, so that one table serves both topologies.
        """
        rows, columns = self._shape()
        start = self.neighborhood or max(max(rows, columns) / 3, self.final_neighborhood)
        width = annealed(start, self.final_neighborhood, progress)
        spacing = self.positions_[-1, 1] / max(rows - 1, 1)
        down = np.arange(1 - rows, rows) * spacing
        across = np.arange(-2 * columns, 2 * columns + 1) / 2
        table = np.exp(-(down[:, None] ** 2 + across**2) / (2 * width**2))
        row = np.arange(rows * columns) // columns
        return row * len(across) + (2 * self.positions_[:, 0]).astype(np.intp), table.ravel()

    def _online_step(self, neurons: Neurons, X: np.ndarray, progress: float) -> None:
        rate = annealed(self.learning_rate, self.final_learning_rate, progress)
        neurons.som(X, *self._influence(progress), rate)

    def _batch_step(self, rows: Rows, progress: float) -> np.ndarray:
        won = moments_of(rows, nearest_of(self.prototypes_), self.prototypes_)
        center = self.prototypes_.mean(axis=0)
        sums = won.offset + won.weight[:, None] * (self.prototypes_ - center)
        place, table = self._influence(progress)
        prototypes = self.prototypes_.copy()
        for part in np.array_split(np.arange(len(place)), len(place) // 256 + 1):
            influence = table[len(table) // 2 + place[part, None] - place]
            weight = influence @ won.weight
            felt = weight > 1e-100
            prototypes[part[felt]] = center + influence[felt] @ sums / weight[felt, None]
        return prototypes


def principal_plane(X: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The grid laid over two standard deviations either way of the first two components."""
    mean, axes, variance, _ = Components.of(X, 2)
    axes = (axes * np.sqrt(variance)).T
    extent = np.ptp(positions, axis=0)
    spread = 4 * (positions - positions.mean(axis=0)) / np.where(extent > 0, extent, 1)
    longer_first = np.argsort(-extent, kind="stable")[: len(axes)]
    return mean + spread[:, longer_first] @ axes
