"""Which rows to label next."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_array

from ..._core import parameters
from ..._core.estimator import Seed, advice_on_raw_tables
from ..._kernels.nearest import nearest
from ..._rows.labels import as_labels, check_pairing, encode, is_labelled, resolve_marker
from ..._rows.sampling import subset, with_labels
from ..._rows.source import FLOATS, Block
from ..._rows.threads import serial_blas
from .cells import LEAST_ROWS, Cells
from .cloud import Cloud
from .covering import cover
from .guessing import guess
from .narrowing import Narrowing
from .scaling import Scaling

_ROWS, _LABELS = 6_000, 2_000
_MOST_CLASSES = 200
_STEPS = 10


def suggest_rows(
    X: ArrayLike, n: int, y: ArrayLike | None = None, random_state: Seed = None
) -> np.ndarray:
    """The places of `n` distinct unlabelled rows that are most worth labelling, the best first."""
    parameters.check(n=n)
    with advice_on_raw_tables(X):
        table = check_array(X, dtype=FLOATS, accept_sparse="csr", input_name="X")
    table = csr_array(table) if issparse(table) else table
    rng, codes = parameters.generator(random_state), _codes(y, table.shape[0])
    check_pairing(X, y)
    if n > (free := np.count_nonzero(codes < 0)):
        raise ValueError(f"n is {n}, but only {free} rows have no label.")
    if codes.max() >= _MOST_CLASSES:  # Most rows are then in doubt, and only coverage counts.
        codes = codes.clip(max=0)
    labelled, blank = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
    labelled = labelled[with_labels(codes[labelled], _LABELS, rng)]
    rows = np.concatenate([labelled, blank[subset(len(blank), max(_ROWS, 4 * n), rng)]])
    with serial_blas():
        return rows[_chosen(table[rows], codes[rows], n, rng)]


def _codes(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    if y is not None:
        labels = as_labels(y, n_rows)
        if is_labelled(labels, marker := resolve_marker(labels, "auto")).any():
            return encode(labels, marker)[1]
    return np.full(n_rows, -1)


def _chosen(X: Any, y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    narrowing = Narrowing.of(X, rng)
    block = Block(narrowing.enter(X), None, y)
    plain = Scaling.of(block, rng, one_unit=narrowing.axes is not None)
    cloud = Cloud.of(plain.enter(block.X))
    cells = Cells.of(cloud, rng)
    if (sifted := plain.sifted(block, rng)) is not plain:
        cloud = Cloud.of(sifted.enter(block.X))
    rows = _covering(cloud.points, y >= 0, _need(cloud, y, rng), count, rng)
    return pd.unique(np.concatenate([_envoys(cloud.points, cells, y >= 0, rows), rows]))[:count]


def _need(cloud: Cloud, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How much each row needs a label nearby: half for its doubt, and half for being there."""
    if len(np.unique(y[y >= 0])) < 2:
        return np.ones(len(y))
    belief = np.sort(guess(cloud, y, y.max() + 1, rng), axis=1)
    doubt = 1 - belief[:, -1] + belief[:, -2] + 1e-3
    return 1 + doubt / doubt[y < 0].mean()


def _covering(
    X: np.ndarray, labelled: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows at the centers of a weighted k-means, in which labelled rows are fixed centers."""
    before = nearest(X, X[labelled]).squared if labelled.any() else None
    starts = int(np.clip(30 / np.sqrt(count), 1, 10))  # Few centers depend most on their start.
    found = [cover(X, count, rng, _STEPS, weight, before) for _ in range(starts)]
    centers, _, gain = max(found, key=lambda one: one.gain.sum())
    free, chosen = ~labelled, []
    for center in centers[np.argsort(-gain, kind="stable")]:
        chosen.append(_nearest_row(X, center, free))
        free[chosen[-1]] = False
    return np.array(chosen)


def _envoys(X: np.ndarray, cells: Cells, labelled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each clear group with no label, the largest first: one of `rows`, or its central row."""
    group = cells.group[cells.cell]
    size, envoys = np.bincount(group), []
    size[group[labelled]] = 0
    for code in np.argsort(-size, kind="stable")[: np.count_nonzero(size >= LEAST_ROWS)]:
        own, members = rows[group[rows] == code], group == code
        envoys.append(own[0] if len(own) else _nearest_row(X, X[members].mean(axis=0), members))
    return np.array(envoys, np.intp)


def _nearest_row(X: np.ndarray, point: np.ndarray, among: np.ndarray) -> int:
    return int(np.where(among, nearest(X, point[None]).squared, np.inf).argmin())
