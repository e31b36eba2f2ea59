"""Four ways to guess the missing labels of a sample, which fail on different kinds of data.

`given` has a row for each row of the sample: one-hot where there is a label, and zero elsewhere.
A vote has that shape too, and holds shares.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from .cloud import spread
from .relevance import class_means, explained_share, whitening

TREES = 16
_FEW_CLASSES = 10  # With more, the best cuts peel off one class at a time, which is slow.
_RIDGE = 0.03
_BALANCE = 0.5  # how far a vote is moved towards the classes' sizes


def by_kernel(X: np.ndarray, given: np.ndarray, guessed: np.ndarray | None = None) -> np.ndarray:
    """Kernel ridge regression, in which a column counts by how it parts the given classes.

    With `guessed` classes for all rows, those say which columns count.
    """
    labelled = given.any(axis=1)
    target = given[labelled]
    share = explained_share(X[labelled], target) if guessed is None else explained_share(X, guessed)
    X = X * np.sqrt(share, dtype=np.float32)
    known, lengths = X[labelled], np.einsum("ij,ij->i", X, X)
    distance = np.sqrt((lengths[:, None] + lengths[labelled] - 2 * X @ known.T).clip(min=0))
    similarity = np.exp(distance / -(distance[labelled].mean() + np.float32(1e-9)))
    system = similarity[labelled] + _RIDGE * np.eye(len(known))
    duals = np.linalg.solve(system, target - target.mean(axis=0)).astype(np.float32)
    return softmax(10 * (similarity @ duals), axis=1)


def by_forest(X: np.ndarray, given: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """A few trees on the labelled rows, for classes that a rule on a few columns sets apart."""
    labelled = given.any(axis=1)
    known, y, vote = X[labelled], given[labelled].argmax(axis=1), np.zeros_like(given)
    splitter = "best" if given.shape[1] <= _FEW_CLASSES else "random"
    # A forest's own checks and dispatch would cost more than trees this small do.
    for seed in seeds:
        tree = DecisionTreeClassifier(splitter=splitter, max_features="sqrt", random_state=seed)
        with config_context(skip_parameter_validation=True):
            leaf = tree.fit(known, y, check_input=False).apply(X, check_input=False)
        shares = np.zeros((tree.tree_.node_count, given.shape[1]), np.float32)
        shares[:, tree.classes_] = tree.tree_.value[:, 0] / len(seeds)
        vote += shares[leaf]
    return vote


def by_graph(graph: csr_array, given: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Labels flow along dense regions, the farther the fewer they are."""
    flow = spread(graph, given, max(1 - given.sum() / len(given), 0.5)).astype(np.float64) + 1e-12
    return _balanced((flow * (sizes / flow.sum(axis=0))) ** 3, sizes)


class Gaussians:
    """A linear discriminant that teaches itself, by expectation-maximization."""

    def __init__(self, X: np.ndarray, labelled: np.ndarray) -> None:
        # The labels together weigh at least a tenth of the rows, so that a class cannot drift off.
        weight = np.where(labelled, max(0.1 / labelled.mean(), 1), 1).astype(np.float32)[:, None]
        X = X - np.average(X, axis=0, weights=weight[:, 0])
        total = (X * weight).T.astype(np.float64) @ X / weight.sum()
        self.X = X @ whitening(total, 0.05).astype(np.float32)
        self.weight = weight

    def vote(self, given: np.ndarray, belief: np.ndarray, steps: int = 8) -> np.ndarray:
        for _ in range(steps):
            means, mass = class_means(self.X, with_given(belief, given) * self.weight)
            # The whole cloud is round, so what is not between the classes is within them.
            within = 1.001 * np.eye(means.shape[1]) - (means.T * mass) @ means
            slopes = np.linalg.solve(within, means.T)
            sizes = as_shares(belief.sum(axis=0) + 1)
            offsets = np.log(sizes) - (means.T * slopes).sum(axis=0) / 2
            scores = self.X @ slopes.astype(np.float32) + offsets.astype(np.float32)
            scores -= scores.max(axis=1, keepdims=True)
            belief = _balanced(np.exp(scores.clip(min=-40)), sizes)
        return belief


def one_hot(y: np.ndarray, n_classes: int) -> np.ndarray:
    return (y[:, None] == np.arange(n_classes)).astype(np.float32)


def with_given(belief: np.ndarray, given: np.ndarray) -> np.ndarray:
    return np.where(given.any(axis=1, keepdims=True), given, belief)


def as_shares(scores: Any) -> np.ndarray:
    return scores / (scores @ np.ones(scores.shape[-1], scores.dtype))[..., None]


def _balanced(scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Shares, moved part of the way to those that give each class its size."""
    scores, boost = as_shares(scores), np.ones(len(sizes), scores.dtype)
    for _ in range(5):
        boost[:] = sizes / (1 / (scores @ boost) @ scores / len(scores) + 1e-9)
    return as_shares(scores * boost**_BALANCE).astype(np.float32)
