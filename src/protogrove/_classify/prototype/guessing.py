"""Guess the missing labels of a sample. Three voters fail on different kinds of data."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.optimize import nnls
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.metrics.pairwise import rbf_kernel

from ..._rows.labels import folds
from .graph import neighbor_graph, spread
from .scaling import class_scatter, tamed, whitening

_FOLDS = 5
_SETTLED = 0.99  # A graph that is this sure has fallen into one part for each class.
_FIRST_TRUST = np.array([0.56, 0.25, 0.19])  # in the graph, the Gaussians and the kernel


class Guess(NamedTuple):
    belief: np.ndarray  # each row's, in each class
    error: float  # an estimate, for the rows with no label


def guess(X: np.ndarray, y: np.ndarray, n_classes: int, rng: np.random.Generator) -> Guess:
    """In `y`, -1 marks the rows with no label."""
    X = tamed(X.astype(np.float64))
    graph = neighbor_graph(X)
    trust, missed = _rehearse(X, y, n_classes, graph, rng)
    voters = _Voters(X, y, n_classes)
    votes = voters.votes(graph)
    first = _hardened(np.tensordot(trust, votes, 1))
    votes[1] = voters.by_gaussians(first, 3)
    if votes[0].max(axis=1).mean() < _SETTLED:
        # The first guesses show which directions matter, and neighbors along those are truer.
        graph = neighbor_graph(voters.reshaped(first))
        votes[0] = voters.by_graph(graph)
    belief = np.tensordot(trust, votes, 1)
    belief = voters.with_given(_as_shares(spread(graph, belief, 0.3 + 0.4 * (1 - trust[2]))))
    # Few labels say little about the error, so the voters' own doubt counts too.
    doubt = 1 - belief[y < 0].max(axis=1).mean()
    return Guess(belief, float((missed.sum() + 20 * doubt) / (len(missed) + 12)))


def _rehearse(
    X: np.ndarray, y: np.ndarray, n_classes: int, graph: csr_array, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Hide labels in turn. Returns the trust in each voter, and which labels the vote missed."""
    trust = _FIRST_TRUST
    hidden = folds(y, _FOLDS, rng)
    if not hidden:
        return trust, np.zeros(0)
    parts = []
    for rows in hidden:
        shown = y.copy()
        shown[rows] = -1
        parts.append(_Voters(X, shown, n_classes).votes(graph)[:, rows])
    votes, truth = np.concatenate(parts, axis=1), y[np.concatenate(hidden)]
    flat = (votes - np.eye(n_classes)[truth]).reshape(3, -1)
    # The mix with the least squared error, drawn towards the first trust.
    system = np.vstack([flat.T, 2 * np.eye(3), np.full(3, 1e3)])
    trust = nnls(system, np.concatenate([np.zeros(flat.shape[1]), 2 * trust, [1e3]]))[0]
    return trust, np.tensordot(trust, votes, 1).argmax(axis=1) != truth


class _Voters:
    def __init__(self, X: np.ndarray, y: np.ndarray, n_classes: int) -> None:
        self.X, self.labelled = X, y >= 0
        self.given = (y[:, None] == np.arange(n_classes)).astype(np.float64)
        self.prior = self.given.sum(axis=0) / self.given.sum()

    def votes(self, graph: csr_array) -> np.ndarray:
        return np.array([self.by_graph(graph), self.by_gaussians(None, 10), self.by_kernel()])

    def by_graph(self, graph: csr_array) -> np.ndarray:
        """Labels flow along dense regions, the farther the fewer they are."""
        flow = spread(graph, self.given, max(1 - self.labelled.mean(), 0.5)) + 1e-12
        flow /= flow.sum(axis=0)
        return self.with_given(self.balanced((flow * self.prior**0.5) ** 2))

    def by_gaussians(self, belief: np.ndarray | None, steps: int) -> np.ndarray:
        """A linear discriminant that teaches itself, by expectation-maximization."""
        weight = np.where(self.labelled, max(0.1 / self.labelled.mean(), 1), 1)[:, None]
        for _ in range(steps):
            means, within = class_scatter(self.X, self.given if belief is None else belief * weight)
            axes = whitening(within, 0.5 if belief is None else 0.05)
            centers = means @ axes
            scores = self.X @ (axes @ centers.T) - (centers**2).sum(axis=1) / 2
            belief = self.with_given(self.balanced(softmax(scores, axis=1) + 1e-30))
        assert belief is not None
        return belief

    def by_kernel(self) -> np.ndarray:
        """Kernel ridge regression on the labelled rows, which assumes nothing about the others."""
        similarity = rbf_kernel(
            self.X, self.X[self.labelled], 1 / (self.X.var(axis=0).sum() + 1e-9)
        )
        among = similarity[self.labelled] + 0.1 * np.eye(similarity.shape[1])
        fitted = similarity @ solve(among, self.given[self.labelled] - self.prior, assume_a="pos")
        return self.with_given(softmax(6 * (fitted + self.prior), axis=1))

    def reshaped(self, belief: np.ndarray) -> np.ndarray:
        """The rows with round classes, stretched along the directions that part them."""
        means, within = class_scatter(self.X, belief)
        axes = whitening(within, 0.2)
        centers = (means - means.mean(axis=0)) @ axes
        between, turn = np.linalg.eigh(centers.T @ centers / len(centers))
        return self.X @ (axes @ turn * np.sqrt(5 - 4 / (1 + between.clip(min=0))))

    def balanced(self, scores: np.ndarray) -> np.ndarray:
        """Shares, moved part of the way to those that give each class its share of the labels."""
        scores, boost = _as_shares(scores), np.ones(len(self.prior))
        for _ in range(5):
            boost *= (self.prior + 1e-9) / (_as_shares(scores * boost).mean(axis=0) + 1e-9)
        return _as_shares(scores * boost**0.3)

    def with_given(self, belief: np.ndarray) -> np.ndarray:
        return np.where(self.labelled[:, None], self.given, belief)


def _as_shares(scores: np.ndarray) -> np.ndarray:
    return scores / scores.sum(axis=1, keepdims=True)


def _hardened(belief: np.ndarray) -> np.ndarray:
    return (belief.argmax(axis=1)[:, None] == np.arange(belief.shape[1])).astype(np.float64)
