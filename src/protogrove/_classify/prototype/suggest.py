"""Which rows to label next."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array

from ..._core import parameters
from ..._core.estimator import Seed, advice_on_raw_tables
from ..._kernels.nearest import nearest
from ..._rows.labels import as_labels, encode, is_labelled, settle_marker
from ..._rows.sampling import subset, with_labels
from ..._rows.source import FLOATS, Block
from ..._rows.threads import serial_blas
from .cloud import Cloud
from .covering import cover
from .guessing import guess
from .scaling import Scaling

_ROWS = 6_000
_STEPS = 10


def suggest_rows(
    X: ArrayLike, n: int, y: ArrayLike | None = None, random_state: Seed = None
) -> np.ndarray:
    """The places of `n` distinct unlabelled rows that are most worth labelling, the best first."""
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
        cloud = Cloud.of(Scaling.of(block, rng).sifted(block, rng).enter(block.X))
        return rows[
            _cover(cloud.points, block.labels >= 0, _doubt(cloud, block.labels, rng), n, rng)
        ]


def _codes(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    if y is not None:
        labels = as_labels(y, n_rows)
        if is_labelled(labels, marker := settle_marker(labels, "auto")).any():
            return encode(labels, marker)[1]
    return np.full(n_rows, -1)


def _doubt(cloud: Cloud, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How much each row needs a label nearby. Sure rows keep some: their class may be unseen."""
    if len(np.unique(y[y >= 0])) < 2:
        return np.ones(len(y))
    belief = np.sort(guess(cloud, y, y.max() + 1, rng), axis=1)
    return 0.3 + (1 - belief[:, -1] + belief[:, -2])


def _cover(
    X: np.ndarray, labelled: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows at the centers of a weighted k-means, in which labelled rows are fixed centers."""
    before = nearest(X, X[labelled]).squared if labelled.any() else None
    found = [cover(X, count, rng, _STEPS, weight, before) for _ in range(3 if count <= 200 else 1)]
    centers, _, gain = max(found, key=lambda one: one.gain.sum())
    free, chosen = ~labelled, []
    for center in centers[np.argsort(-gain, kind="stable")]:
        chosen.append(np.where(free, nearest(X, center[None]).squared, np.inf).argmin())
        free[chosen[-1]] = False
    return np.array(chosen)
