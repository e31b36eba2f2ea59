"""Loops over a neighbor graph."""

from typing import Any

import numpy as np

from .jit import kernel, readonly, step

_SWEEPS = 10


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


def local_moves(adjacency: Any, resolution: float, first: np.ndarray | None = None) -> np.ndarray:
    """The first stage of the Louvain method, on a symmetric CSR graph with no empty row.

    Each node in turn moves to the community where it adds most modularity. It starts alone, or in
    its `first` community.
    """
    starts, others = readonly(adjacency.indptr, np.intp), readonly(adjacency.indices, np.intp)
    weight, degree = readonly(adjacency.data), np.add.reduceat(adjacency.data, starts[:-1])
    community = np.arange(len(degree)) if first is None else first.astype(np.intp)
    volume, pull = np.bincount(community, degree, len(degree)), np.zeros(len(degree))
    penalty, waiting = resolution / degree.sum(), np.ones(len(degree), np.intp)
    for _ in range(_SWEEPS):
        if not _sweep(starts, others, weight, degree, penalty, community, volume, pull, waiting):
            break
    return _renumbered(community)


def _renumbered(label: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(label) > 0) - 1)[label]


@kernel
def _sweep(
    starts: np.ndarray,
    others: np.ndarray,
    weight: np.ndarray,
    degree: np.ndarray,
    penalty: float,
    community: np.ndarray,
    volume: np.ndarray,
    pull: np.ndarray,
    waiting: np.ndarray,
) -> int:
    """As in the Leiden method, a node is visited again only after a neighbor has moved."""
    moves = 0
    for i in range(community.shape[0]):
        if not waiting[i]:
            continue
        own = best = community[i]
        volume[own] -= degree[i]
        for link in range(starts[i], starts[i + 1]):
            pull[community[others[link]]] += weight[link] * (others[link] != i)
        most = pull[own] - penalty * degree[i] * volume[own] + 1e-12
        for link in range(starts[i], starts[i + 1]):
            c = community[others[link]]
            gain = pull[c] - penalty * degree[i] * volume[c]
            if gain > most:
                best, most = c, gain
        for link in range(starts[i], starts[i + 1]):
            pull[community[others[link]]] = 0.0
            waiting[others[link]] |= best != own
        moves += best != own
        community[i], waiting[i] = best, 0
        volume[best] += degree[i]
    return moves


def excess_of_mass(
    here: np.ndarray, there: np.ndarray, level: np.ndarray, n_rows: int, smallest: int
) -> np.ndarray:
    """HDBSCAN's clusters, from links in order of falling density `level`.

    They are the parts of the minimum spanning tree, once the links between them are removed.
    """
    ends = readonly(here, np.intp), readonly(there, np.intp)
    owner, size, last = np.arange(n_rows), np.ones(n_rows), np.full(n_rows, -1)
    mass, inner = np.zeros(n_rows), np.zeros(n_rows)
    above, is_split = np.full(len(here), -2), np.zeros(len(here), np.intp)
    _condense(*ends, level, smallest, owner, size, mass, inner, last, above, is_split)
    # The whole of a connected graph is no cluster. Separate components close below the last link.
    roots = np.flatnonzero((owner == np.arange(n_rows)) & (size >= smallest))
    for root in roots[last[roots] >= 0]:
        own = mass[root] - size[root] * level[above > -2].min() / 2
        is_split[last[root]] = len(roots) == 1 or inner[root] > own
    for link in np.flatnonzero(above >= 0)[::-1]:
        is_split[link] &= is_split[above[link]]
    kept = np.flatnonzero((above > -2) & (is_split == 0))
    # A second run over the kept links alone leaves each row under the root of its cluster.
    owner, ends = np.arange(n_rows), (readonly(here[kept], np.intp), readonly(there[kept], np.intp))
    _condense(*ends, level, n_rows, owner, np.ones(n_rows), mass, inner, last, above, is_split)
    while not np.array_equal(owner, owner[owner]):
        owner = owner[owner]
    return _renumbered(owner)


@step
def _root(owner: np.ndarray, row: int) -> int:
    while owner[row] != row:
        owner[row] = owner[owner[row]]
        row = owner[row]
    return row


@kernel
def _condense(
    here: np.ndarray,
    there: np.ndarray,
    level: np.ndarray,
    smallest: int,
    owner: np.ndarray,
    size: np.ndarray,
    mass: np.ndarray,
    inner: np.ndarray,
    last: np.ndarray,
    above: np.ndarray,
    is_split: np.ndarray,
) -> None:
    """Kruskal's algorithm, which keeps the condensed tree's stabilities as it goes.

    For each component: `mass` sums the levels at which its rows entered its current cluster,
    `inner` is the best stability of the clusters inside that, and `last` is the link that joined
    them. For each link: `above` is the next such link towards the root, else -1 in the spanning
    tree and -2 outside it, and `is_split` says that its two sides are more stable than their union.
    """
    for link in range(here.shape[0]):
        a, b = _root(owner, here[link]), _root(owner, there[link])
        if a == b:
            continue
        if size[a] < size[b]:
            a, b = b, a
        if size[b] >= smallest:
            best = 0.0
            for side in (a, b):
                own = mass[side] - size[side] * level[link]
                best += own if own > inner[side] else inner[side]
                if last[side] >= 0:
                    above[last[side]], is_split[last[side]] = link, inner[side] > own
            inner[a], last[a] = best, link
        if size[a] >= smallest > size[b]:
            mass[a] += size[b] * level[link]
        else:
            mass[a] = (size[a] + size[b]) * level[link]
        size[a] += size[b]
        owner[b], above[link] = a, -1
