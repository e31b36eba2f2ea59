"""Keep the promise of a least size on all rows, which a sample can only come close to."""

import numpy as np

from .choosing import without_small
from .leaves import Leaves
from .segments import means_of


def large_enough(leaves: Leaves, weight: np.ndarray, least: float, fewest: int) -> np.ndarray:
    """A new group for each leaf, so that every group has the share `least` of the weight.

    Small groups join their nearest. Where that would leave under `fewest`, they take the nearest
    leaves that others can spare.
    """
    points, group = leaves.prototype, np.unique(leaves.group, return_inverse=True)[1]
    size, needed = np.bincount(group, weight), least * weight.sum()
    means = means_of(points, group, weight)
    joined = without_small(means, size, least)[group]
    if joined.max() + 1 >= fewest:
        return joined
    while size[small := size.argmin()] < needed:
        spare = np.flatnonzero(size[group] - weight >= needed)
        if not len(spare):
            return joined
        leaf = spare[((points[spare] - means[small]) ** 2).sum(axis=1).argmin()]
        size[[group[leaf], small]] += -weight[leaf], weight[leaf]
        group[leaf] = small
    return group
