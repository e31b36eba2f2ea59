"""A map on which rows lie near their neighbors, where two components would pile groups up."""

from typing import NamedTuple, Self

import numpy as np

from .._kernels.frame import Frame
from .._kernels.layout import settle
from .._kernels.nearest import Codebook
from .._rows.threads import serial_blas
from .components import Components
from .neighbors import nearest_others

_COMPONENTS = 40
_NEIGHBORS = 10
_STRANGERS = 16
_PASSES = 300
_START_WIDTH = 3.0
_RATE = 0.2
_PUSH = 3.0
_HOSTS = 5


class Layout(NamedTuple):
    """It sees the rows alone, and no groups, so it cannot draw a gap that a model made up."""

    components: Components
    rows: np.ndarray  # the distinct ones, on the components
    points: np.ndarray  # where each of those lies
    places: np.ndarray  # for each given row, which of them it is

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        # Copies of a row would have only each other as neighbors, and drift off as an island.
        distinct, places = _distinct(X)
        with serial_blas():  # The passes would magnify a difference in the last digit.
            components = Components.of(distinct, _COMPONENTS)
            rows = components(distinct)
            return cls(components, rows, _arranged(rows), places)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Other points, such as prototypes, each on the most central of its nearest rows.

        Their mean might fall into the gap between two groups.
        """
        hosts = self.points[Codebook(self.rows).neighbors(self.components(X), _HOSTS).prototype]
        apart = np.linalg.norm(hosts[:, :, None] - hosts[:, None], axis=3).sum(axis=2)
        return hosts[np.arange(len(X)), apart.argmin(axis=1)]


def _distinct(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled, since the kernel takes a row's successors for strangers."""
    rows = np.ascontiguousarray(X)
    whole = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, places = np.unique(whole, return_index=True, return_inverse=True)
    order = np.random.default_rng(0).permutation(len(first))
    return rows[first[order]], np.argsort(order)[places]


def _arranged(rows: np.ndarray) -> np.ndarray:
    # The first components give the rough order. A wild row would start too far out to return.
    start = rows[:, :2].clip(*np.quantile(rows[:, :2], [0.02, 0.98], axis=0))
    points = np.zeros((len(rows), 2))
    points[:, : rows.shape[1]] = start * _START_WIDTH / (start.std() or 1)
    if len(rows) <= _NEIGHBORS:
        return points
    found = nearest_others(Frame.around(rows).enter(rows), _NEIGHBORS)
    links, rng = np.ascontiguousarray(found.prototype), np.random.default_rng(0)
    for left in np.linspace(1, 0, _PASSES, endpoint=False):
        # The push grows slowly, so that a group can gather before others wedge it apart.
        strangers = rng.integers(1, len(rows), _STRANGERS)
        settle(points, links, strangers, _PUSH * (1 - left), _RATE * left)
    return Components.of(points, 2)(points)  # The long side goes across.
