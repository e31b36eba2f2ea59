"""Which rows to label next."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array

from ..._core import parameters
from ..._core.estimator import Seed, advice_on_raw_tables
from ..._kernels.moments import Moments
from ..._kernels.nearest import nearest
from ..._rows.labels import as_labels, encode, is_labelled, settle_marker
from ..._rows.sampling import subset, with_labels
from ..._rows.source import FLOATS, Block
from ..._rows.threads import serial_blas
from .guessing import guess
from .scaling import Scaling, tamed

_ROWS = 6_000
_TRIALS = 8
_STEPS = 10


def suggest_rows(
    X: ArrayLike, n: int, y: ArrayLike | None = None, random_state: Seed = None
) -> np.ndarray:
    """The places of `n` distinct unlabelled rows that are most worth labelling, the best first.

    With no labels, they are the rows that stand for the most others. With some, they stand for
    the rows whose class is most in doubt, and for regions that no label has reached.

    Parameters
    ----------
    X : array or DataFrame of shape (n_rows, n_features)
    n : int
    y : array of shape (n_rows,), optional
        The labels so far, with None, NaN or -1 where there is none.
    random_state : int, NumPy generator or None
    """
    parameters.check(n=n)
    with advice_on_raw_tables(X):
        table = check_array(X, dtype=FLOATS, input_name="X")
    rng, codes = parameters.generator(random_state), _codes(y, len(table))
    if n > (free := np.count_nonzero(codes < 0)):
        raise ValueError(f"n is {n}, but only {free} rows have no label.")
    blank = np.flatnonzero(codes < 0)
    labelled = np.flatnonzero(codes >= 0)
    rows = np.concatenate(
        [
            labelled[with_labels(codes[labelled], 2_000, rng)],
            blank[subset(len(blank), max(_ROWS, 4 * n), rng)],
        ]
    )
    block = Block(table[rows], None, codes[rows])
    with serial_blas():
        block = block._replace(X=Scaling.of(block, rng).enter(block.X))
        points = np.ascontiguousarray(tamed(block.X.astype(np.float64)), np.float32)
        return rows[_cover(points, block.labels >= 0, _doubt(block, rng), n, rng)]


def _codes(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    if y is not None:
        labels = as_labels(y, n_rows)
        if is_labelled(labels, marker := settle_marker(labels, "auto")).any():
            return encode(labels, marker)[1]
    return np.full(n_rows, -1)


def _doubt(block: Block, rng: np.random.Generator) -> np.ndarray:
    """How much each row needs a label nearby. Sure rows keep some: their class may be unseen."""
    if len(np.unique(block.labels[block.labels >= 0])) < 2:
        return np.ones(len(block.X))
    belief = np.sort(guess(block.X, block.labels, block.labels.max() + 1, rng).belief, axis=1)
    return 0.3 + (1 - belief[:, -1] + belief[:, -2])


def _cover(
    X: np.ndarray, labelled: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows at the centers of a weighted k-means, in which labelled rows are fixed centers."""
    fixed = X[labelled]
    found = [_centers(X, fixed, weight, count, rng) for _ in range(3 if count <= 200 else 1)]
    centers, gain = max(found, key=lambda centers: centers[1].sum())
    free, chosen = ~labelled, []
    for center in centers[np.argsort(-gain, kind="stable")]:
        chosen.append(np.where(free, _squared(X, center), np.inf).argmin())
        free[chosen[-1]] = False
    return np.array(chosen)


def _centers(
    X: np.ndarray, fixed: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """`count` new centers, and by how much each lowers the error."""
    before = nearest(X, fixed).squared if len(fixed) else _squared(X, X.mean(axis=0)) * 4
    squared, centers = before, np.empty((count, X.shape[1]), np.float32)
    for center in centers:  # Greedy k-means++
        edges = np.cumsum(weight * squared)
        trials = np.searchsorted(edges, rng.random(_TRIALS) * edges[-1])
        after = np.minimum(squared, [_squared(X, X[row]) for row in trials])
        best = (after @ weight).argmin()
        center[:], squared = X[trials[best]], after[best]
    for _ in range(_STEPS):
        owner, squared = nearest(X, centers)
        won = weight * (squared <= before if len(fixed) else 1)
        centers = (centers + Moments.of(X, won, owner, centers).shift).astype(np.float32)
    return centers, np.bincount(owner, won * (before - squared), count)


def _squared(X: np.ndarray, point: np.ndarray) -> np.ndarray:
    return nearest(X, point[None]).squared
