"""A binary tree over leaves by Ward's criterion, in which given groups are subtrees."""

from typing import NamedTuple

import numpy as np

from .._kernels.moments import Moments
from .tree import Tree, pooled


class _Join(NamedTuple):
    cost: float  # the squared error that it adds
    kept: int  # The two sides go by the number of one leaf each.
    gone: int


def ward_tree(prototypes: np.ndarray, group: np.ndarray, moments: Moments) -> Tree:
    """All joins inside groups lie below those between groups.

    A node's height is the root mean squared error that the joins up to it have added.
    """
    n_leaves, means, weight = len(group), prototypes.copy(), moments.weight.copy()
    inside = [_joins(means, weight, np.flatnonzero(group == g)) for g in np.unique(group)]
    tops = np.unique(group, return_index=True)[1]
    joins = [
        *sorted((join for joins in inside for join in joins), key=lambda join: join.cost),
        *sorted(_joins(means, weight, np.sort(tops)), key=lambda join: join.cost),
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
        offsets = means[others] - means[last]
        cost = np.einsum("ij,ij->i", offsets, offsets) / (1 / weight[others] + 1 / weight[last])
        least = cost.argmin()
        if len(chain) == 1 or cost[least] < cost[np.searchsorted(others, chain[-2])]:
            chain.append(int(others[least]))
            continue
        kept, gone = sorted((chain.pop(), chain.pop()))
        floor[kept] = max(cost[least], floor[kept], floor[gone])
        joins.append(_Join(floor[kept], kept, gone))
        weight[kept] += weight[gone]
        means[kept] += (means[gone] - means[kept]) * (weight[gone] / weight[kept])
        members = members[members != gone]
    return joins
