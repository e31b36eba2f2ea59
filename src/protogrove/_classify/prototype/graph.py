"""A graph of nearest neighbors, and spreading values over it."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ..._geometry.neighbors import nearest_others

_NEIGHBORS = 10


def neighbor_graph(X: np.ndarray) -> csr_array:
    """Symmetric weights that fall with distance, on each row's own scale, normalized by degree."""
    linked, squared = nearest_others(X, _NEIGHBORS)
    scale = np.sqrt(squared[:, -1], dtype=np.float64) + 1e-9
    weights = np.exp(-4 * squared / (scale[:, None] * scale[linked])) + 1e-4
    starts = np.arange(len(X) + 1) * linked.shape[1]
    graph = csr_array((weights.ravel(), linked.ravel(), starts), shape=(len(X), len(X)))
    graph = graph + graph.T
    root = diags_array(graph.sum(axis=1) ** -0.5)
    return csr_array(root @ graph @ root, dtype=np.float32)


def spread(graph: csr_array, sources: np.ndarray, reach: float) -> np.ndarray:
    """Zhou's spreading. A walk goes on with probability `reach`, for at most 60 steps."""
    values = sources = sources.astype(np.float32)
    for _ in range(int(min(3 / (1 - reach), 60))):
        values = np.float32(reach) * (graph @ values) + sources
    return values.astype(np.float64)
