"""Guess the missing labels of a sample: the voters' opinions, pooled by how well each does."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..._rows.labels import folds
from ..._rows.threads import in_threads
from .cloud import Cloud, neighbor_graph, spread
from .relevance import class_scatter, whitening
from .voters import TREES, Gaussians, as_shares, by_forest, by_graph, by_kernel, one_hot, with_given

_FOLDS = 5
_FIRST_TRUST = np.array([0.2, 0.1, 0.2, 0.3])  # in the graph, the Gaussians, kernel and forest
_FIRMNESS = 5  # of the first trust, against what hidden labels say
_OPENNESS = 0.03  # The share of a vote that goes to all classes, so that no voter has a veto.
_SMOOTHING = 0.6  # how far the pooled vote spreads to neighbors
_EVEN = 5  # Each class counts this many labels more, so that a few do not set the sizes.
_SETTLED = 0.99  # A graph that is this sure has fallen into one part for each class.


def guess(cloud: Cloud, y: np.ndarray, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's belief in each class. In `y`, -1 marks the rows with no label."""
    columns, points, graph, n_jobs = cloud
    given = one_hot(y, n_classes)
    # To learn how far to trust the voters, labels are hidden from them in turn.
    hidden = folds(y, _FOLDS, rng) or [np.zeros(0, np.intp)]
    shown = [_without(given, rows) for rows in hidden]
    truth = y[np.concatenate(hidden)]

    def on_hidden(votes: Iterable[np.ndarray]) -> np.ndarray:
        return np.concatenate([vote[rows] for vote, rows in zip(votes, hidden)])

    def by_fold(voter: Callable[..., np.ndarray], *more: Iterable[np.ndarray]) -> list[np.ndarray]:
        return list(in_threads(lambda given: voter(*given), list(zip(shown, *more)), n_jobs))

    kernels = by_fold(partial(by_kernel, columns))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of many classes
        forests = by_fold(
            partial(by_forest, columns), rng.integers(2**32, size=(len(shown), TREES))
        )
    kernel, forest = as_shares(sum(kernels)), as_shares(sum(forests))
    sizes = _sizes(given, kernel + as_shares(forest**2), on_hidden(kernels).argmax(1) != truth)
    gaussians = Gaussians(points, y >= 0)
    flows = by_fold(partial(by_graph, graph, sizes=sizes))
    mixtures = by_fold(gaussians.vote, kernels)
    trust = _trust(map(on_hidden, [flows, mixtures, kernels, forests]), truth)

    flow = by_graph(graph, given, sizes)
    first = _pooled([flow, as_shares(sum(mixtures)), kernel, forest], trust)
    first = with_given(one_hot(first.argmax(axis=1), n_classes), given)
    # The first guesses show which columns and directions matter, and the voters look again.
    if flow.max(axis=1).mean() < _SETTLED:
        graph = neighbor_graph(_reshaped(points, first), n_jobs)
        flow = by_graph(graph, given, sizes)
    votes = [flow, gaussians.vote(given, first, steps=3), by_kernel(columns, given, first), forest]
    belief = with_given(_pooled(votes, trust), given)
    return with_given(as_shares(spread(graph, belief, _SMOOTHING)), given)


def _without(given: np.ndarray, rows: np.ndarray) -> np.ndarray:
    shown = given.copy()
    shown[rows] = 0
    return shown


def _sizes(given: np.ndarray, vote: np.ndarray, missed: np.ndarray) -> np.ndarray:
    """Each class's share of all rows. Labels are seldom a fair sample, so a vote has a say."""
    of_labels = as_shares(given.sum(axis=0, dtype=np.float64) + _EVEN)
    of_votes = as_shares(np.bincount(vote.argmax(axis=1), minlength=len(of_labels)) + 1.0)
    gap = np.log(of_votes / of_labels)
    # The vote is believed as far as its own mistakes cannot explain the gap.
    noise = (missed.sum() + 1) / (len(missed) + 2) / 2
    return as_shares(of_labels * np.exp(gap * gap.var() / (gap.var() + noise)))


def _pooled(votes: Iterable[np.ndarray], trust: np.ndarray) -> np.ndarray:
    """A weighted geometric mean."""
    return softmax(np.tensordot(trust.astype(np.float32), _logs(votes), 1), axis=1)


def _logs(votes: Iterable[np.ndarray]) -> np.ndarray:
    return np.array([np.log(vote + _OPENNESS / vote.shape[1]) for vote in votes], np.float32)


def _trust(votes: Iterable[np.ndarray], truth: np.ndarray) -> np.ndarray:
    """The weights under which hidden labels are most likely, drawn towards the first trust."""
    logs = _logs(votes).astype(np.float64)
    target = one_hot(truth, logs.shape[-1])

    def loss(trust: np.ndarray) -> tuple[float, np.ndarray]:
        pooled, change = log_softmax(np.tensordot(trust, logs, 1), axis=1), trust - _FIRST_TRUST
        slope = np.tensordot(logs, np.exp(pooled) - target) + 2 * _FIRMNESS * change
        return _FIRMNESS * change @ change - np.vdot(pooled, target), slope

    return minimize(loss, _FIRST_TRUST, jac=True, bounds=[(0.01, None)] * len(logs)).x


def _reshaped(X: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The rows with round classes, stretched along the directions that part them."""
    means, within = class_scatter(X.astype(np.float64), belief)
    axes = whitening(within, 0.2)
    centers = (means - means.mean(axis=0)) @ axes
    between, turn = np.linalg.eigh(centers.T @ centers / len(centers))
    return X @ (axes @ turn * np.sqrt(5 - 4 / (1 + between.clip(min=0)))).astype(np.float32)
