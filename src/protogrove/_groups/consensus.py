"""Choose the partition of a sample that several views agree on, or find that it has no groups."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from .._geometry.partitions import adjusted_rand, silhouette
from .._rows.threads import in_threads
from .density import hdbscan, merged_patches
from .graph import FEWEST_ROWS, Graph
from .mixture import FIT_ROWS, copula_p_value, gaussian_mixture, kmeans_labels, leading
from .preparation import COMPONENTS

# Of modularity. Any positive one cuts a long group, so 0 gives the graph's connected components.
RESOLUTIONS = (0.2, 0.5, 1.25, 3, 8, 20, 0)
SMALLEST_SHARES = (0.02, 0.005)  # of the rows, for a cluster of HDBSCAN
CATEGORICAL = 0.15  # With this share of the variance in categories, density is not consulted.
SAME = 0.97  # If valleys and modularity agree this well, no other view is run.
P_VALUE = 0.1  # The test against one cloud is conservative: this rejects about 1 cloud in 50.

Method = Callable[[Graph], np.ndarray]


class Candidate(NamedTuple):
    label: np.ndarray
    method: Method  # what gave it, with its resolution or number of clusters


def natural_groups(graph: Graph, categorical_share: float, n_jobs: int | None) -> Candidate | None:
    """The candidate that agrees most with the views, or None if the rows are one cloud."""
    merged = _run(merged_patches, graph)
    if len(graph.X) < 2 * FEWEST_ROWS or not (
        merged.label.any() or copula_p_value(graph.X) < P_VALUE
    ):
        return None
    return _most_agreed(graph, merged, categorical_share > CATEGORICAL, n_jobs)


def _most_agreed(
    graph: Graph, merged: Candidate, is_categorical: bool, n_jobs: int | None
) -> Candidate | None:
    """A view is a list of candidates. Its vote is the adjusted Rand index of the closest one."""
    communities = [partial(Graph.communities, resolution=r) for r in RESOLUTIONS]
    views = [list(in_threads(partial(_run, graph=graph), communities, n_jobs))]
    if not is_categorical:
        if merged.label.any() and _agreement(merged, views[0]) > SAME:
            return merged
        views += [[_run(partial(hdbscan, share=s), graph) for s in SMALLEST_SHARES], [merged]]
    searches = [_mixtures]
    if is_categorical or graph.X.shape[1] >= COMPONENTS:  # The mixture sees little of such rows.
        searches.append(_kmeans_partitions)
    others: list[Candidate] = []
    for scored in in_threads(lambda search: list(search(graph)), searches, n_jobs):
        views.append([max(scored, key=itemgetter(0))[1]])
        others += map(itemgetter(1), scored)
    # A partition with one cluster neither stands nor votes.
    *views, others = ([own for own in view if own.label.any()] for view in (*views, others))
    standing = chain(*views, others)
    return max(standing, key=lambda c: sum(_agreement(c, view) for view in views), default=None)


def _agreement(candidate: Candidate, view: list[Candidate]) -> float:
    label = candidate.label[:FIT_ROWS]
    return max((adjusted_rand(label, own.label[:FIT_ROWS]) for own in view), default=0)


def _run(method: Method, graph: Graph) -> Candidate:
    return Candidate(method(graph), method)


def _counts(graph: Graph) -> Iterator[int]:
    """2, 3, 4, 5, 6, 8, 10, 12, 15 and so on, while the clusters could have rows enough."""
    count, n_rows = 2, min(len(graph.X), FIT_ROWS)
    while count <= min(n_rows / FEWEST_ROWS, 2 * np.sqrt(n_rows)):
        yield count
        count += max(round(count / 4), 1)


def _mixtures(graph: Graph) -> Iterator[tuple[float, Candidate]]:
    """Each with its ICL, until there are over twice as many components as in the best."""
    X, best = leading(graph.X), (-np.inf, 0)
    for count in _counts(graph):
        # Few rows may be unable to pay for a covariance for each component.
        for tied in (False, True) if len(X) < FIT_ROWS else (False,):
            label, icl = gaussian_mixture(X, count, tied)
            best = max(best, (icl, count))
            yield icl, Candidate(label, partial(_mixture, count=count, tied=tied))
        if count > 2 * best[1] + 2:
            return


def _kmeans_partitions(graph: Graph) -> Iterator[tuple[float, Candidate]]:
    """Each with its silhouette."""
    for count in _counts(graph):
        candidate = _run(partial(_kmeans, count=count), graph)
        yield silhouette(graph.X[:FIT_ROWS], candidate.label[:FIT_ROWS]), candidate


def _mixture(graph: Graph, count: int, tied: bool) -> np.ndarray:
    return gaussian_mixture(leading(graph.X), count, tied).label


def _kmeans(graph: Graph, count: int) -> np.ndarray:
    return kmeans_labels(graph.X, count)
