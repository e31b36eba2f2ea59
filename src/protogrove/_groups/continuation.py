"""Continuing the groups of an earlier fit on new rows, and matching two fits' groups."""

from typing import NamedTuple

import numpy as np

from .._geometry.kmeans import means_of
from .._kernels.nearest import nearest
from .density import Groups
from .sample import Sample
from .segments import Constraints, Partition

_FEWEST_ROWS = 5  # of a group that goes on
_NEARLY_ALL = 0.9
_APART, _CLEAR = (
    0.01,
    6.0,
)  # the most conductance, and the least evidence, of a group that split off
_PART = 0.25  # of a group's rows, for it to count as merged into another or split from it


class Earlier(NamedTuple):
    """What an earlier model says of some of the new rows."""

    X: np.ndarray  # their features in the new encoding
    cluster: np.ndarray  # from 0
    new_group: np.ndarray  # among the rows that are unlike the earlier ones, or -1
    was_clear: np.ndarray  # for each earlier cluster, whether a valley parted it from the others


def continued(sample: Sample, fresh: Partition, earlier: Earlier, asked: Constraints) -> Partition:
    """The earlier groups, changed only where the `fresh` partition or new rows call for it."""
    at = nearest(sample.X, sample.frame.enter(earlier.X)).prototype
    old, new_group = earlier.cluster[at], earlier.new_group[at]
    found = fresh.label * (fresh.cut != 1)
    label = _merged(old, found, earlier.was_clear)
    label = np.where(new_group >= 0, label.max() + 1 + new_group, label)
    borders = Groups(sample.graph, found).weakest_borders() if found.any() else ()
    for group, (evidence, conductance) in enumerate(zip(*borders)):
        rows = found == group
        host = np.bincount(label[rows]).argmax()
        is_inside = np.mean(label[rows] == host) >= _NEARLY_ALL
        is_apart = evidence >= _CLEAR and conductance < _APART
        has_split = is_inside and is_apart and 2 * rows.sum() <= np.sum(label == host)
        if has_split or np.mean(new_group[rows] >= 0) > 0.5:
            label[rows] = label.max() + 1
    label = _without_small(sample.X, label, max(_FEWEST_ROWS, asked.least * len(label)))
    count = int(label.max()) + 1
    if count == 1 or not asked.fewest <= count <= (asked.most or count):
        return fresh
    return fresh._replace(label=label, cut=count)


def _merged(old: np.ndarray, found: np.ndarray, was_clear: np.ndarray) -> np.ndarray:
    """Groups that stood apart, and now lie within one cluster, become one."""
    shares = np.zeros((len(was_clear), found.max() + 1))
    np.add.at(shares, (old, found), 1 / np.bincount(old)[old])
    is_within = was_clear & (shares.max(axis=1) >= _NEARLY_ALL)
    return np.where(is_within, len(shares) + shares.argmax(axis=1), np.arange(len(shares)))[old]


def _without_small(X: np.ndarray, label: np.ndarray, fewest: float) -> np.ndarray:
    kept = np.bincount(label)[label] >= min(fewest, np.bincount(label).max())
    large = np.unique(label[kept], return_inverse=True)[1]
    label = nearest(X, means_of(X[kept], large)).prototype
    label[kept] = large
    return label


class Changes(NamedTuple):
    """By the groups' numbers."""

    numbers: list[int]  # of each cluster now
    kept: list[int]
    new: list[int]
    gone: list[int]
    split: dict[int, int]  # a new group, and the one that it came from
    merged: dict[int, int]  # a group that is gone, and the one that took its rows


def match(
    old: np.ndarray, now: np.ndarray, earlier: list[int], n_clusters: int, next_number: int
) -> Changes:
    """`old` has each row's earlier number, or -1 for a new kind of row, and `now` its cluster.

    A group goes on in the cluster that has most of its rows, if it is that cluster's largest part.
    """
    names = [-1, *sorted(earlier)]
    table = np.zeros((len(names), n_clusters))
    np.add.at(table, (np.searchsorted(names, old), now), 1)
    source, heir = table.argmax(axis=0), table.argmax(axis=1)
    numbers, split = [], dict[int, int]()
    for cluster, row in enumerate(source):
        if row and heir[row] == cluster:
            numbers.append(names[row])
            continue
        numbers.append(next_number)
        split |= {next_number: names[row]} if row else {}
        next_number += 1
    gone = sorted(set(earlier) - set(numbers))
    merged = {
        number: numbers[heir[row]]
        for row, number in enumerate(names)
        if number in gone and table[row].max() >= max(_FEWEST_ROWS, _PART * table[row].sum())
    }
    kept = sorted(set(numbers) & set(earlier))
    return Changes(numbers, kept, sorted(set(numbers) - set(kept)), gone, split, merged)
