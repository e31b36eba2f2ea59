"""Section 2.1 of Pensuwon, Adams and Davey's paper. `parent` is -1 for the root."""

import numpy as np

from .gas import distances


def winning_branch(parent, position, x):
    branch = [int(parent.argmin())]
    while len(children := np.flatnonzero(parent == branch[-1])):
        branch.append(int(children[distances(position[children], x).argmin()]))
    return branch


def epoch(parent, position, tolerance, X, rates, pace):
    """The new positions, the inner and outer counters, the errors, and each row's leaf."""
    position, leaves = position.copy(), []
    inner, outer, error = np.zeros((3, len(parent)))
    for x, rate in zip(X, rates):
        branch = winning_branch(parent, position, x)
        distance = np.linalg.norm(x - position[branch], axis=1)
        inner[branch] += distance <= tolerance[branch]
        outer[branch] += distance > tolerance[branch]
        error[branch] += distance**2
        position[branch] += rate * pace[branch, None] * (x - position[branch])
        leaves.append(branch[-1])
    return position, inner, outer, error, leaves
