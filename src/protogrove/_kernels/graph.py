"""Loops over a neighbor graph."""

import numpy as np

from .jit import kernel, readonly


def shared_neighbors(linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each link: how many rows are neighbors of both ends, and whether it is returned."""
    shared, mutual = np.zeros(linked.shape, np.intp), np.zeros(linked.shape, np.intp)
    _count_shared(readonly(linked, np.intp), np.full(len(linked), -1), shared, mutual)
    return shared, mutual > 0


@kernel
def _count_shared(
    linked: np.ndarray, seen_by: np.ndarray, shared: np.ndarray, mutual: np.ndarray
) -> None:
    for i in range(linked.shape[0]):
        for at in range(linked.shape[1]):
            seen_by[linked[i, at]] = i
        for at in range(linked.shape[1]):
            for beyond in range(linked.shape[1]):
                row = linked[linked[i, at], beyond]
                shared[i, at] += seen_by[row] == i
                mutual[i, at] += row == i


def communities(
    starts: np.ndarray,
    others: np.ndarray,
    weight: np.ndarray,
    crowding: float,
    sweeps: int,
    first: np.ndarray | None = None,
) -> np.ndarray:
    """Louvain's first stage, on a symmetric graph in CSR form with no empty row.

    Each row in turn moves to the community that it has most weight to, less `crowding` times the
    product of their volumes. It starts alone, or in its `first` community.
    """
    degree = np.add.reduceat(weight, starts[:-1])
    community = np.arange(len(degree)) if first is None else first.astype(np.intp)
    graph = readonly(starts, np.intp), readonly(others, np.intp), readonly(weight)
    volume, pull = np.bincount(community, degree, len(degree)), np.zeros(len(degree))
    for _ in range(sweeps):
        if not _sweep(*graph, degree, crowding, community, volume, pull):
            break
    return np.unique(community, return_inverse=True)[1]


@kernel
def _sweep(
    starts: np.ndarray,
    others: np.ndarray,
    weight: np.ndarray,
    degree: np.ndarray,
    crowding: float,
    community: np.ndarray,
    volume: np.ndarray,
    pull: np.ndarray,
) -> int:
    moves = 0
    for i in range(community.shape[0]):
        best, most = community[i], -np.inf
        volume[best] -= degree[i]
        for link in range(starts[i], starts[i + 1]):
            pull[community[others[link]]] += weight[link]
        for link in range(starts[i], starts[i + 1]):
            c = community[others[link]]
            gain = pull[c] - crowding * degree[i] * volume[c]
            if gain > most:
                best, most = c, gain
        for link in range(starts[i], starts[i + 1]):
            pull[community[others[link]]] = 0.0
        moves += best != community[i]
        community[i] = best
        volume[best] += degree[i]
    return moves
