"""The clusters of a sample: its natural groups, or what the user's wishes make of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._kernels.moments import Moments
from .._tree.ward import ward_tree
from .graph import Graph
from .merging import find_groups
from .search import Survey
from .segments import compactness, divided, means_of, misfits, segments
from .stability import stability

_MOST_SEGMENTS = 32  # For more, a cut of the tree is as good as k-means, and much faster.
_STEADY = 0.9  # Natural groups of this stability are preferred to more compact segments.


class Wish(NamedTuple):
    fewest: int = 1
    most: int | None = None
    least: float = 0.0  # the share of the rows that a cluster must have
    is_range: bool = False


class Choice(NamedTuple):
    label: np.ndarray  # for each row of the survey
    cut: int | None  # where to cut the tree, if not between those labels
    again: Callable[[np.ndarray], np.ndarray]  # the clusters that some of the rows would give


def choose(found: Survey, wish: Wish, n_jobs: int | None) -> Choice:
    if wish.is_range:
        return _within_range(found, wish, n_jobs)
    return _natural(found, wish.most, wish.least, n_jobs)


def _natural(found: Survey, count: int | None, least: float, n_jobs: int | None) -> Choice:
    def shaped(X: np.ndarray, group: np.ndarray) -> np.ndarray:
        group = without_small(means_of(X, group), np.bincount(group), least)[group]
        return divided(X, group, count, least) if count and count <= _MOST_SEGMENTS else group

    def again(places: np.ndarray) -> np.ndarray:
        X, graph = found.X[places], Graph.of(found.graph.X[places], n_jobs)
        label = shaped(X, find_groups(graph))
        return _joined(X, graph, label, count) if count and count <= label.max() else label

    return Choice(shaped(found.X, found.group), count, again)


def _within_range(found: Survey, wish: Wish, n_jobs: int | None) -> Choice:
    X, rng, most = found.X, np.random.default_rng(0), wish.most or wish.fewest
    natural = _natural(found, None, wish.least, n_jobs)
    count = natural.label.max() + 1
    if (
        wish.fewest <= count <= most
        and stability(natural.label, natural.again, rng).min() >= _STEADY
    ):
        return natural._replace(cut=int(count))
    counts = range(wish.fewest, min(most, _MOST_SEGMENTS, len(X)) + 1)
    if not counts or most == 1:
        return _natural(found, int(np.clip(count, wish.fewest, most)), wish.least, n_jobs)

    def merit(choice: Choice) -> tuple[int, float]:
        return -misfits(np.bincount(choice.label), wish.least), compactness(X, choice.label)

    return max((_segmented(X, count, wish.least) for count in counts), key=merit)


def _segmented(X: np.ndarray, count: int, least: float) -> Choice:
    return Choice(segments(X, count, least), count, lambda some: segments(X[some], count, least))


def _joined(X: np.ndarray, graph: Graph, label: np.ndarray, count: int) -> np.ndarray:
    means = means_of(X, label).astype(np.float64)
    moments, links = Moments.of(X, None, label, means), graph.links_between(label, len(means))
    return ward_tree(means, np.arange(len(means)), moments, links).cut(count)[label]


def without_small(means: np.ndarray, size: np.ndarray, least: float) -> np.ndarray:
    """A new number for each group: the smallest join their nearest until all have `least`."""
    number, size, needed = np.arange(len(size)), size.astype(np.float64), least * size.sum()
    while size[small := size.argmin()] < needed:
        own = number == small
        apart = ((means - np.average(means[own], axis=0)) ** 2).sum(axis=1)
        host = number[np.where(own, np.inf, apart).argmin()]
        number[own], size[host], size[small] = host, size[host] + size[small], np.inf
    return np.unique(number, return_inverse=True)[1]
