"""Clusters under constraints: a number or a range of them, and a least size."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._geometry.kmeans import kmeans, lloyd, means_of
from .._geometry.partitions import best_jaccard, silhouette
from .._kernels.moments import Moments
from .._kernels.nearest import nearest
from .._tree.tree import Tree
from .._tree.ward import ward_tree
from .graph import Graph
from .mixture import FIT_ROWS, STARTS
from .sample import Sample

LARGEST_SHARE = 0.7  # A segment with more of the rows is of little use.
NEAR_BEST = 0.9  # Silhouettes this close to the best differ by chance.
MOST_SEGMENTS = 32  # For more, a cut of the tree is as good as k-means, and much faster.
FINEST = 10  # With no range given, divisions into up to this many clusters are compared.
STABLE = 0.9  # Natural groups of this stability are preferred to more compact segments.
FOLDS = 5  # Stability leaves out one of this many parts of the sample at a time.


class Constraints(NamedTuple):
    fewest: int = 1
    most: int | None = None
    least: float = 0.0  # the share of the rows that a cluster must have
    is_range: bool = False


class Partition(NamedTuple):
    label: np.ndarray  # for each row of the sample; each label becomes a subtree
    cut: int | None  # the number of clusters, if they are not just those subtrees
    refit: Callable[[np.ndarray], np.ndarray]  # the clusters that some of the rows would give
    is_natural: bool = False  # whether every border is one between natural groups


def partition(sample: Sample, asked: Constraints) -> Partition:
    X, most = sample.X, asked.most or asked.fewest
    if asked.most is None and sample.natural is None:
        division = best_segments(X, range(2, FINEST + 1), asked.least)
        return Partition(division, 1, np.zeros_like)
    if not asked.is_range:
        return _from_natural(sample, asked.most, asked.least)
    natural = _from_natural(sample, None, asked.least)
    count = int(natural.label.max()) + 1
    if asked.fewest <= count <= most and stability(natural.label, natural.refit).min() >= STABLE:
        return natural._replace(cut=count)
    if asked.fewest > MOST_SEGMENTS or most == 1:
        return _from_natural(sample, int(np.clip(count, asked.fewest, most)), asked.least)
    label = best_segments(X, range(max(asked.fewest, 2), min(most, MOST_SEGMENTS) + 1), asked.least)
    count = max(int(label.max()) + 1, asked.fewest)
    return Partition(label, count, lambda rows: segments(X[rows], count, asked.least))


def _from_natural(sample: Sample, count: int | None, least: float) -> Partition:
    """The natural groups less the small ones, divided or joined to make `count`."""
    natural = sample.natural

    def large(X: np.ndarray, group: np.ndarray) -> np.ndarray:
        group = np.unique(group, return_inverse=True)[1]
        return without_small(means_of(X, group), np.bincount(group), least)[group]

    def enough(X: np.ndarray, group: np.ndarray) -> np.ndarray:
        return _divided(X, group, count, least) if count and count <= MOST_SEGMENTS else group

    def refit(rows: np.ndarray) -> np.ndarray:
        X, graph = sample.X[rows], sample.graph.subgraph(rows)
        label = enough(X, large(X, natural.method(graph) if natural else np.zeros_like(rows)))
        return _joined(X, graph, label, count) if count and count <= label.max() else label

    group = large(sample.X, natural.label if natural else np.zeros(len(sample.X), np.intp))
    return Partition(enough(sample.X, group), count, refit, (count or 0) <= group.max() + 1)


def _divided(X: np.ndarray, group: np.ndarray, count: int, least: float) -> np.ndarray:
    """The groups, cut into `count` segments in all. The most scattered are cut the most."""
    size, pieces = np.bincount(group), np.ones(group.max() + 1, np.intp)
    scatter = Moments.of(X, None, group, means_of(X, group)).scatter
    for _ in range(count - len(pieces)):
        has_room = size >= (pieces + 1) * max(least * len(X), 1)
        pieces[np.argmax(has_room * scatter / pieces)] += 1
    label = group.copy()
    for g in np.flatnonzero(pieces > 1):
        own = segments(X[group == g], pieces[g], least * len(X) / size[g])
        label[group == g] = np.where(own > 0, label.max() + own, g)
    return label


def _joined(X: np.ndarray, graph: Graph, label: np.ndarray, count: int) -> np.ndarray:
    means = means_of(X, label).astype(np.float64)
    moments, links = Moments.of(X, None, label, means), graph.links_between(label, len(means))
    return ward_tree(means, np.arange(len(means)), moments, links).cut(count)[label]


def best_segments(X: np.ndarray, counts: range, least: float) -> np.ndarray:
    """Of those with useful sizes, the fewest segments whose silhouette is near the best."""
    options = [segments(X, count, least) for count in counts]
    misfits = [_misfits(np.bincount(label), least) for label in options]
    options = [label for label, own in zip(options, misfits) if own == min(misfits)]
    scores = np.array([silhouette(X, label) for label in options])
    return options[np.argmax(scores >= NEAR_BEST * scores.max())]


def segments(X: np.ndarray, count: int, least: float) -> np.ndarray:
    """Each row's segment by k-means. Among its starts, useful sizes count first, then the error.

    `least` is a share of the rows. The same rows give the same segments, whatever the seed.
    """
    rng, few = np.random.default_rng(0), X[:FIT_ROWS]

    def faults(centers: np.ndarray) -> tuple[int, float]:
        owner, squared = nearest(X, centers)
        return count - len(centers) + _misfits(np.bincount(owner), least), squared.sum()

    # Relocation finds the least error, but may spend a segment on a few far rows.
    starts = [kmeans(few, count, rng, rounds=2 * (n % 2)) for n in range(STARTS)]
    best = lloyd(X, min(starts, key=faults))[0]
    return np.unique(nearest(X, best).prototype, return_inverse=True)[1]


def _misfits(size: np.ndarray, least: float) -> int:
    """How many segments are too small or too large."""
    share = size / size.sum()
    return int(np.count_nonzero((share < least) | (share > LARGEST_SHARE)))


def without_small(means: np.ndarray, size: np.ndarray, least: float) -> np.ndarray:
    """A new number for each group: the smallest join their nearest until all have `least`."""
    number, size, needed = np.arange(len(size)), size.astype(np.float64), least * size.sum()
    while size[small := size.argmin()] < needed:
        own = number == small
        apart = ((means - np.average(means[own], axis=0)) ** 2).sum(axis=1)
        host = number[np.where(own, np.inf, apart).argmin()]
        number[own], size[host], size[small] = host, size[host] + size[small], np.inf
    return np.unique(number, return_inverse=True)[1]


def large_enough(
    points: np.ndarray, group: np.ndarray, weight: np.ndarray, asked: Constraints
) -> np.ndarray:
    """A new group for each leaf, so that the least size holds on all rows and not just a sample.

    Small groups join their nearest. Where too few would be left, they take the nearest leaves
    that others can spare.
    """
    size, needed, group = np.bincount(group, weight), asked.least * weight.sum(), group.copy()
    means = means_of(points, group, weight)
    joined = without_small(means, size, asked.least)[group]
    if joined.max() + 1 >= asked.fewest:
        return joined
    while size[small := size.argmin()] < needed:
        spare = np.flatnonzero(size[group] - weight >= needed)
        if not len(spare):
            return joined
        leaf = spare[((points[spare] - means[small]) ** 2).sum(axis=1).argmin()]
        size[[group[leaf], small]] += -weight[leaf], weight[leaf]
        group[leaf] = small
    return group


def stability(label: np.ndarray, refit: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Hennig's measure: the mean Jaccard index of each cluster's best match in a subsample."""
    count, matches = label.max() + 1, list[np.ndarray]()
    fold = np.arange(len(label)) % FOLDS  # The sample is in random order.
    # If two subsamples bring every cluster back nearly whole, more would add nothing.
    while len(matches) < FOLDS and not (len(matches) > 1 and np.min(matches) > (1 + STABLE) / 2):
        rows = np.flatnonzero((fold != len(matches)) | (len(label) < FOLDS))
        matches.append(best_jaccard(label[rows], refit(rows), count))
    return np.mean(matches, axis=0)


def levels(tree: Tree, first: list[int], asked: Constraints) -> np.ndarray:
    """The `first` numbers of clusters, then the cuts of useful sizes with the best silhouette."""
    leaves = slice(tree.n_leaves)
    weight, spread = tree.weight[leaves], tree.radius[leaves] ** 2
    score = partial(silhouette, tree.prototype[leaves], weight=weight, spread=spread)

    def merit(count: int) -> tuple[bool, float]:
        cluster = tree.cut(count)
        return not _misfits(np.bincount(cluster, weight), asked.least), score(cluster)

    fewest, most = asked[:2] if asked.is_range else (2, None)
    counts = range(max(fewest, 2), min(most or FINEST, tree.n_leaves) + 1)
    others = sorted((count for count in counts if count not in first), key=merit, reverse=True)
    return np.array([*first, *others][:4])
