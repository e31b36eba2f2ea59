"""Active learning: which rows to label next."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_array

from ..._core import parameters
from ..._core.estimator import Seed, advice_on_raw_tables
from ..._geometry.kmeans import greedy_seeds, lloyd
from ..._kernels.nearest import nearest
from ..._rows import labels
from ..._rows.sampling import subset, with_labels
from ..._rows.source import FLOATS
from ..._rows.threads import serial_blas
from .graph import MIN_CLUSTER_ROWS, Cells, Graph
from .preprocessing import Reduction, best_scaling, candidate_scalings, weighted_scaling
from .pseudo_labels import pseudo_labels

MAX_CANDIDATES, MAX_LABELS = 6_000, 2_000
MAX_CLASSES = 200  # With more, most rows are uncertain, and only coverage counts.


def suggest_rows(
    X: ArrayLike, n: int, y: ArrayLike | None = None, random_state: Seed = None
) -> np.ndarray:
    """The indices of `n` distinct unlabelled rows that are most worth labelling, the best first.

    `y` holds classes, or is a matrix with a column for each label. A row of it is unlabelled if
    none of its cells is known.
    """
    parameters.check(n=n)
    with advice_on_raw_tables(X):
        table = check_array(X, dtype=FLOATS, accept_sparse="csr", input_name="X")
    table = csr_array(table) if issparse(table) else table
    rng, codes = parameters.generator(random_state), _codes(y, table.shape[0])
    labels.check_pairing(X, y)
    if codes.max() >= MAX_CLASSES:
        codes = codes.clip(max=0)
    strata = labels.strata(codes)
    labelled, blank = np.flatnonzero(strata >= 0), np.flatnonzero(strata < 0)
    if n > len(blank):
        raise ValueError(f"n is {n}, but only {len(blank)} rows have no label.")
    labelled = labelled[with_labels(strata[labelled], MAX_LABELS, rng)]
    rows = np.concatenate([labelled, blank[subset(len(blank), max(MAX_CANDIDATES, 4 * n), rng)]])
    with serial_blas():
        return rows[_select(table[rows], codes[rows], n, rng)]


def _codes(y: ArrayLike | None, n_rows: int) -> np.ndarray:
    if labels.is_label_matrix(y):
        return labels.encode_matrix(y, n_rows)[1]
    if y is not None:
        given = labels.as_labels(y, n_rows)
        if labels.is_labelled(given, marker := labels.resolve_marker(given, "auto")).any():
            return labels.encode(given, marker)[1]
    return np.full(n_rows, -1)


def _select(X: Any, y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    reduction, strata = Reduction.of(X, rng), labels.strata(y)
    X, labelled = reduction.transform(X), strata >= 0
    scaling = best_scaling(candidate_scalings(X, rng, reduction.axes is not None), X, strata, rng)
    graph = Graph.of(scaling.transform(X))
    cells = Cells.of(graph, rng)
    if (weighted := weighted_scaling(scaling, X, strata, rng)) is not scaling:
        graph = Graph.of(weighted.transform(X))
    weight = _weights(graph, y, rng) if len(np.unique(strata[labelled])) > 1 else np.ones(len(y))
    rows = _representatives(graph.points, labelled, weight, count, rng)
    first = _from_unlabelled_clusters(graph.points, cells, labelled, rows)
    return pd.unique(np.concatenate([first, rows]))[:count]


def _weights(graph: Graph, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half of the weight is spread evenly, and half goes by the margin of the pseudo-labels.

    With several labels a row, each label has an equal part of that half, however rare it is.
    """
    probability = np.sort(pseudo_labels(graph, y, max(y.max() + 1, 2), rng), axis=2)
    uncertainty = 1 - probability[:, :, -1] + probability[:, :, -2] + 1e-3
    return 1 + (uncertainty / uncertainty[labels.strata(y) < 0].mean(axis=0)).mean(axis=1)


def _representatives(
    X: np.ndarray, labelled: np.ndarray, weight: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows at the centers of a weighted k-means, in which labelled rows are fixed centers."""
    beyond_all = np.full(len(X), 4 * np.einsum("ij,ij->i", X, X).max())
    fixed = nearest(X, X[labelled]).squared if labelled.any() else beyond_all
    starts = int(np.clip(30 / np.sqrt(count), 1, 10))  # Few centers depend most on their start.

    def run() -> tuple[np.ndarray, np.ndarray]:
        """Centers, and by how much each lowers the squared error."""
        centers = lloyd(X, greedy_seeds(X, count, rng, 8, weight, fixed), 10, weight, fixed)[0]
        owner, squared = nearest(X, centers)
        return centers, np.bincount(owner, weight * (fixed - squared).clip(min=0), count)

    centers, gain = max((run() for _ in range(starts)), key=lambda found: found[1].sum())
    free, chosen = ~labelled, []
    for center in centers[np.argsort(-gain, kind="stable")]:
        chosen.append(_nearest_row(X, center, free))
        free[chosen[-1]] = False
    return np.array(chosen)


def _from_unlabelled_clusters(
    X: np.ndarray, cells: Cells, labelled: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """For each cluster with no label, the largest first: one of `rows`, or its central row."""
    cluster = cells.cluster[cells.cell]
    size, chosen = np.bincount(cluster), []
    size[cluster[labelled]] = 0
    for code in np.argsort(-size, kind="stable")[: np.count_nonzero(size >= MIN_CLUSTER_ROWS)]:
        own, members = rows[cluster[rows] == code], cluster == code
        chosen.append(own[0] if len(own) else _nearest_row(X, X[members].mean(axis=0), members))
    return np.array(chosen, np.intp)


def _nearest_row(X: np.ndarray, point: np.ndarray, among: np.ndarray) -> int:
    return int(np.where(among, nearest(X, point[None]).squared, np.inf).argmin())
