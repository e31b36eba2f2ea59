"""A binary tree over leaves by Ward's criterion, in which given groups are subtrees."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._kernels.moments import Moments
from .tree import Tree, pooled

_LEEWAY = 5  # Links choose among the joins that cost at most this many times the cheapest.


class _Join(NamedTuple):
    cost: float  # the squared error that it adds
    kept: int  # The two sides go by the number of one leaf each.
    gone: int


def ward_tree(
    prototypes: np.ndarray, group: np.ndarray, moments: Moments, links: np.ndarray
) -> Tree:
    """All joins inside groups lie below those between groups, which heed the `links` between them.

    A node's height is the root mean squared error that the joins up to it have added.
    """
    n_leaves, means, weight = len(group), prototypes.copy(), moments.weight.copy()
    groups, tops = np.unique(group, return_index=True)
    inside = [_joins(means, weight, np.flatnonzero(group == g)) for g in groups]
    between = _linked_joins(means[tops], weight[tops], (links + links.T)[np.ix_(groups, groups)])
    joins = [
        *sorted((join for joins in inside for join in joins), key=lambda join: join.cost),
        *(_Join(cost, tops[kept], tops[gone]) for cost, kept, gone in between),
    ]
    parent, node = np.full(2 * n_leaves - 1, -1), list(range(n_leaves))
    for new, (_, kept, gone) in enumerate(joins, n_leaves):
        parent[[node[kept], node[gone]]] = node[kept] = new
    height = np.zeros(len(parent))
    height[n_leaves:] = np.sqrt(np.cumsum([join.cost for join in joins]) / moments.weight.sum())
    position = pooled(parent, moments.weight, prototypes, np.zeros(n_leaves))[1]
    weight, mean, scatter = pooled(
        parent, moments.weight, prototypes + moments.shift, moments.scatter
    )
    radius = np.sqrt(scatter / weight + ((mean - position) ** 2).sum(axis=1))
    return Tree(parent, position, radius, height, weight)


def _joins(means: np.ndarray, weight: np.ndarray, members: np.ndarray) -> list[_Join]:
    """Join the members by chains of nearest neighbors, leaving the whole in the first's place."""
    joins: list[_Join] = []
    chain: list[int] = []
    floor = np.zeros(len(means))  # Rounding must not put a join below one that it rests on.
    while len(members) > 1:
        chain = chain or [int(members[0])]
        last = chain[-1]
        others = members[members != last]
        cost = _costs(means, weight, last, others)
        least = cost.argmin()
        if len(chain) == 1 or cost[least] < cost[np.searchsorted(others, chain[-2])]:
            chain.append(int(others[least]))
            continue
        kept, gone = sorted((chain.pop(), chain.pop()))
        floor[kept] = max(cost[least], floor[kept], floor[gone])
        joins.append(_Join(floor[kept], kept, gone))
        _pool(means, weight, kept, gone)
        members = members[members != gone]
    return joins


def _linked_joins(means: np.ndarray, weight: np.ndarray, links: np.ndarray) -> Iterator[_Join]:
    """Of the cheap joins, take the most closely linked, so that the parts of one shape meet first.

    Links alone would not do: a few stray rows link groups that lie far apart.
    """
    members, pairs = np.arange(len(means)), np.argwhere(np.triu(links))
    cost = np.array([_costs(means, weight, one, members) for one in range(len(means))])
    np.fill_diagonal(cost, np.inf)
    while len(members) > 1:
        cheapest = divmod(int(cost.argmin()), len(cost))
        a, b = np.vstack([cheapest, pairs[cost[*pairs.T] <= _LEEWAY * cost[cheapest]]]).T
        best = (links[a, b] / weight[a] / weight[b]).argmax()
        kept, gone = int(a[best]), int(b[best])
        yield _Join(cost[kept, gone], kept, gone)
        _pool(means, weight, kept, gone)
        links[kept] = links[:, kept] = links[kept] + links[gone]
        pairs[pairs == gone] = kept
        members = members[members != gone]
        cost[kept, members] = cost[members, kept] = _costs(means, weight, kept, members)
        cost[gone] = cost[:, gone] = cost[kept, kept] = np.inf


def _costs(means: np.ndarray, weight: np.ndarray, one: int, others: np.ndarray) -> np.ndarray:
    offsets = means[others] - means[one]
    return np.einsum("ij,ij->i", offsets, offsets) / (1 / weight[others] + 1 / weight[one])


def _pool(means: np.ndarray, weight: np.ndarray, kept: int, gone: int) -> None:
    weight[kept] += weight[gone]
    means[kept] += (means[gone] - means[kept]) * (weight[gone] / weight[kept])
