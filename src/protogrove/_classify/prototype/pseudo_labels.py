"""Class probabilities for the unlabelled rows of a sample, from an ensemble of learners.

`given` has a row for each row of the sample: one-hot where there is a label, and zero elsewhere.
A learner's probabilities have that shape too. Cross-validation sets the learners' weights.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax, logit, softmax

from ..._kernels.forest import grow_forest
from ..._rows.labels import folds
from ..._rows.threads import in_threads
from .graph import Graph, knn_affinity, spread
from .mixture import class_means, one_hot, whitening

N_FOLDS = 5
N_TREES = 16  # in each fold
EM_STEPS = 8
RIDGE = 0.03
PRIOR_WEIGHTS = np.array([0.2, 0.1, 0.2, 0.3])  # of spreading, discriminant, kernel and forest
PRIOR_STRENGTH = 5
LABEL_SMOOTHING = 0.03  # so that no learner can rule a class out
GRAPH_SMOOTHING = 0.6  # the alpha with which the pooled probabilities are spread
PSEUDO_COUNT = 5  # added to each class's labels, for the proportions


def pseudo_labels(
    graph: Graph, y: np.ndarray, n_classes: int, rng: np.random.Generator
) -> np.ndarray:
    """Probabilities of shape (rows, outputs, classes), for class numbers or a label matrix."""
    if y.ndim == 1:
        return _of_classes(graph, y, n_classes, rng)[:, None]
    applies = _of_labels(graph, y, rng)
    return np.stack([1 - applies, applies], axis=2)


def _of_classes(
    graph: Graph, y: np.ndarray, n_classes: int, rng: np.random.Generator
) -> np.ndarray:
    columns, points, affinity, n_jobs = graph
    given = one_hot(y, n_classes)
    tests = folds(columns, y, N_FOLDS, rng) or [np.zeros(0, np.intp)]
    trains = [one_hot(without(y, rows), n_classes) for rows in tests]
    truth = y[np.concatenate(tests)]

    def by_fold(learner: Callable[..., np.ndarray], *more: Iterable[Any]) -> list[np.ndarray]:
        return list(in_threads(lambda args: learner(*args), list(zip(trains, *more)), n_jobs))

    def out_of_fold(results: Iterable[np.ndarray]) -> np.ndarray:
        return np.concatenate([result[rows] for result, rows in zip(results, tests)])

    kernels = by_fold(partial(by_kernel, columns))
    forests = by_fold(partial(by_forest, columns), rng.integers(2**32, size=(len(tests), N_TREES)))
    kernel, forest = normalized(sum(kernels)), normalized(sum(forests))
    missed = out_of_fold(kernels).argmax(axis=1) != truth
    prior = class_proportions(given, kernel + normalized(forest**2), missed)
    discriminant = Discriminant(points, y >= 0)
    spreadings = by_fold(partial(by_spreading, affinity, prior=prior))
    discriminants = by_fold(discriminant.self_train, kernels)
    weights = pool_weights(map(out_of_fold, [spreadings, discriminants, kernels, forests]), truth)

    means = [normalized(sum(spreadings)), normalized(sum(discriminants)), kernel, forest]
    first = _with_given(one_hot(_pooled(means, weights).argmax(axis=1), n_classes), given)
    # A second round, in the directions and columns that separate the first round's classes
    affinity = knn_affinity(discriminant_space(points, first), n_jobs)
    second = [
        by_spreading(affinity, given, prior),
        discriminant.self_train(given, first),
        by_kernel(columns, given, first),
        forest,
    ]
    pooled = _with_given(_pooled(second, weights), given)
    return _with_given(normalized(spread(affinity, pooled, GRAPH_SMOOTHING)), given)


def _of_labels(graph: Graph, Y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The probability that each label applies: ridge regressions, stacked by a logistic one."""
    rows = np.flatnonzero((Y >= 0).any(axis=1))
    X, known = graph.columns, Y[rows]
    linear = X @ X[rows].T / (np.vdot(X, X) / len(X) + np.float32(1e-9))
    # The linear kernel has a low rank, so it needs the larger penalty.
    kernels = [(_laplacian_kernel(X, rows), RIDGE), (linear, 10 * RIDGE)]
    smoothed = (1 - GRAPH_SMOOTHING) * spread(graph.affinity, linear, GRAPH_SMOOTHING)

    def features(shown: np.ndarray, wanted: np.ndarray | slice) -> np.ndarray:
        rate = ((shown == 1).sum(axis=0) + 0.5) / ((shown >= 0).sum(axis=0) + 1)
        duals = [_ridge_duals(kernel[rows], shown, rate, ridge) for kernel, ridge in kernels]
        scores = [kernel[wanted] @ dual for (kernel, _), dual in zip(kernels, duals)]
        scores.append(smoothed[wanted] @ duals[1])
        scores += [score / np.sqrt(rate * (1 - rate)) for score in scores]
        return np.stack(np.broadcast_arrays(*scores, logit(rate), 1), axis=2)

    tests = folds(X[rows], known, N_FOLDS, rng)
    held_out = np.concatenate([features(without(known, test), rows[test]) for test in tests])
    truth = known[np.concatenate(tests)]
    held_out, truth = held_out[truth >= 0], truth[truth >= 0]
    start = np.array([0, 0, 0, 2, 0, 0, 1, 0.0])  # the Laplacian kernel and the label's rate

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        score, change = held_out @ weights, weights - start
        value = np.logaddexp(0, score).sum() - score @ truth + change @ change / 2
        return value, (expit(score) - truth) @ held_out + change

    applies = expit(features(known, slice(None)) @ minimize(loss, start, jac=True).x)
    return np.where(Y >= 0, Y, applies).astype(np.float32)


def _ridge_duals(kernel: np.ndarray, Y: np.ndarray, rate: np.ndarray, ridge: float) -> np.ndarray:
    """Each label is fitted on the rows where it is known. Labels with the same rows share that."""
    duals = np.zeros(Y.shape, np.float32)
    patterns, pattern = np.unique(Y.T >= 0, axis=0, return_inverse=True)
    for at, rows in enumerate(patterns):
        system = kernel[np.ix_(rows, rows)] + ridge * np.eye(rows.sum())
        cells = np.ix_(rows, pattern == at)
        duals[cells] = np.linalg.solve(system, (Y - rate)[cells])
    return duals


def _laplacian_kernel(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Between all rows and the given ones, with their mean distance as the bandwidth."""
    lengths = np.einsum("ij,ij->i", X, X)
    distance = X @ (-2 * X[rows].T) + lengths[:, None] + lengths[rows]
    np.sqrt(distance.clip(min=0, out=distance), out=distance)
    return np.exp(distance / -(distance[rows].mean() + np.float32(1e-9)))


def by_kernel(X: np.ndarray, given: np.ndarray, guessed: np.ndarray | None = None) -> np.ndarray:
    """Kernel ridge regression, with each column weighted by its variance between the classes.

    Those are the given classes, or else the ones `guessed` for all rows.
    """
    labelled = np.flatnonzero(given.any(axis=1))
    target = given[labelled]
    rows, classes = (X[labelled], target) if guessed is None else (X, guessed)
    (means, mass), variance = class_means(rows, classes), rows.var(axis=0)
    share = mass @ (means - mass @ means) ** 2 / (variance + 0.1 * variance.mean() + 1e-12) + 1e-6
    kernel = _laplacian_kernel(X * np.sqrt(share, dtype=np.float32), labelled)
    system = kernel[labelled] + RIDGE * np.eye(len(target))
    duals = np.linalg.solve(system, target - target.mean(axis=0)).astype(np.float32)
    return softmax(10 * (kernel @ duals), axis=1)


def by_forest(X: np.ndarray, given: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Randomized trees, for classes that a rule on a few columns separates."""
    labelled = given.any(axis=1)
    y, n_candidates = given[labelled].argmax(axis=1), int(np.sqrt(X.shape[1]))
    return grow_forest(X[labelled], y, n_candidates, seeds).votes(X, given.shape[1])


def by_spreading(affinity: csr_array, given: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Label spreading with class mass normalization. The fewer the labels, the farther they go."""
    alpha = max(1 - given.sum() / len(given), 0.5)
    mass = spread(affinity, given, alpha).astype(np.float64) + 1e-12
    mass *= prior / mass.sum(axis=0)
    return normalized(mass * mass * mass).astype(np.float32)


class Discriminant:
    """Semi-supervised linear discriminant analysis, by expectation-maximization."""

    def __init__(self, X: np.ndarray, labelled: np.ndarray) -> None:
        # The labels together weigh at least a tenth of the rows, so that a class cannot drift off.
        weight = np.where(labelled, max(0.1 / labelled.mean(), 1), 1).astype(np.float32)[:, None]
        X = X - np.average(X, axis=0, weights=weight[:, 0])
        total = (X * weight).T.astype(np.float64) @ X / weight.sum()
        self.X, self.weight = X @ whitening(total, 0.05).astype(np.float32), weight

    def self_train(self, given: np.ndarray, probability: np.ndarray) -> np.ndarray:
        for _ in range(EM_STEPS):
            means, mass = class_means(self.X, _with_given(probability, given) * self.weight)
            # The total covariance is the identity, so this is the one within classes.
            within = 1.001 * np.eye(means.shape[1]) - (means.T * mass) @ means
            slopes = np.linalg.solve(within, means.T)
            prior = normalized(probability.sum(axis=0) + 1)
            offsets = np.log(prior) - (means.T * slopes).sum(axis=0) / 2
            scores = self.X @ slopes.astype(np.float32) + offsets.astype(np.float32)
            scores -= scores.max(axis=1, keepdims=True)
            probability = normalized(np.exp(scores.clip(min=-40, out=scores), out=scores))
        return probability


def discriminant_space(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The rows, whitened within classes and stretched along the directions between them."""
    means, mass = class_means(X, classes)
    axes = whitening(X.T @ X / len(X) - (means.T * mass) @ means, 0.2)
    centers = (means - means.mean(axis=0)) @ axes
    between, turn = np.linalg.eigh(centers.T @ centers / len(centers))
    axes = axes @ turn * np.sqrt(5 - 4 / (1 + between.clip(min=0)))
    return X @ axes.astype(np.float32)


def class_proportions(given: np.ndarray, probability: np.ndarray, missed: np.ndarray) -> np.ndarray:
    """Labels are seldom a random sample, so their proportions move towards the predictions'."""
    of_labels = normalized(given.sum(axis=0, dtype=np.float64) + PSEUDO_COUNT)
    predicted = np.bincount(probability.argmax(axis=1), minlength=len(of_labels))
    gap = np.log(normalized(predicted + 1.0) / of_labels)
    # They move as far as the error of the predictions cannot explain the gap.
    noise = (missed.sum() + 1) / (len(missed) + 2) / 2
    return normalized(of_labels * np.exp(gap * gap.var() / (gap.var() + noise)))


def pool_weights(probabilities: Iterable[np.ndarray], truth: np.ndarray) -> np.ndarray:
    """The maximum a posteriori weights of a logarithmic opinion pool."""
    logs = _logs(probabilities).astype(np.float64)
    target = one_hot(truth, logs.shape[-1])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        pooled = log_softmax(np.tensordot(weights, logs, 1), axis=1)
        change = weights - PRIOR_WEIGHTS
        slope = np.tensordot(logs, np.exp(pooled) - target) + 2 * PRIOR_STRENGTH * change
        return PRIOR_STRENGTH * change @ change - np.vdot(pooled, target), slope

    return minimize(loss, PRIOR_WEIGHTS, jac=True, bounds=[(0.01, None)] * len(logs)).x


def without(y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A copy in which those rows are unlabelled."""
    y = y.copy()
    y[rows] = -1
    return y


def normalized(scores: Any) -> np.ndarray:
    return scores / (scores @ np.ones(scores.shape[-1], scores.dtype))[..., None]


def _pooled(probabilities: Iterable[np.ndarray], weights: np.ndarray) -> np.ndarray:
    return softmax(np.tensordot(weights.astype(np.float32), _logs(probabilities), 1), axis=1)


def _logs(probabilities: Iterable[np.ndarray]) -> np.ndarray:
    return np.array([np.log(p + LABEL_SMOOTHING / p.shape[1]) for p in probabilities], np.float32)


def _with_given(probability: np.ndarray, given: np.ndarray) -> np.ndarray:
    return np.where(given.any(axis=1, keepdims=True), given, probability)
