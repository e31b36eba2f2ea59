"""The views that see groups overlap, mixtures and k-means, and the test against one cloud."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import special

from .._geometry.components import Components
from .._geometry.kmeans import kmeans
from .._kernels.nearest import nearest

MIXTURE_COMPONENTS = 6  # the principal components that a mixture is fitted on
FIT_ROWS = 2_000  # Mixtures and k-means are fitted on this many rows, and then assign all.
STARTS = 16  # of k-means for segments. A view, which tries many k, gets this many over k.
TOLERANCE = 1e-3  # EM's least gain a row, and the least variance as a share of the mean


class Mixture(NamedTuple):
    label: np.ndarray
    icl: float  # the integrated completed likelihood; higher is better


def leading(X: np.ndarray) -> np.ndarray:
    """The rows on their first principal components, less those with no variance."""
    components = Components.of(X[:FIT_ROWS], MIXTURE_COMPONENTS)
    return components(X)[:, components.variance >= 1e-9 * components.variance[0]]


def kmeans_labels(X: np.ndarray, count: int) -> np.ndarray:
    """With few centers, relocation cannot mend a bad start, so there are more starts."""
    X, rng = np.ascontiguousarray(X, np.float32), np.random.default_rng(0)
    centers = kmeans(X[:FIT_ROWS], count, rng, starts=max(STARTS // count, 1), rounds=2)
    return nearest(X, centers).prototype


def gaussian_mixture(X: np.ndarray, count: int, tied: bool = False) -> Mixture:
    """EM from k-means, with one `tied` covariance or full ones that are shrunk towards it.

    A log density is linear in the rows' monomials up to the second degree, and those are the
    sufficient statistics too, so each step is two matrix products.
    """
    n_rows, d = min(len(X), FIT_ROWS), X.shape[1]
    i, j = np.triu_indices(d)
    monomials = np.vstack([np.ones(len(X)), X.T, X.T[i] * X.T[j]])
    few, owner = monomials[:, :n_rows], kmeans_labels(X[:n_rows], count)
    responsibility, likelihood, gain = np.eye(owner.max() + 1)[:, owner], -np.inf, np.inf
    floor = (TOLERANCE * X.var(axis=0).mean() or 1) * np.eye(d)
    while gain > TOLERANCE * n_rows:
        sums = responsibility @ few.T
        size, moments = np.split(sums[sums[:, 0] > TOLERANCE], [1], axis=1)
        mean, covariance = moments[:, :d] / size, np.empty((len(size), d, d))
        covariance[:, i, j] = covariance[:, j, i] = moments[:, d:] / size - mean[:, i] * mean[:, j]
        pooled = np.average(covariance, axis=0, weights=size[:, 0])
        covariance += (pooled - covariance) * np.maximum(d / (size + d), tied)[:, None] + floor
        precision = np.linalg.inv(covariance)
        linear = np.einsum("kij,kj->ki", precision, mean)
        offset = np.linalg.slogdet(covariance)[1] + (linear * mean).sum(axis=1)
        quadratic = -precision[:, i, j] / (1 + (i == j))
        weights = np.column_stack([np.log(size[:, 0] / n_rows) - offset / 2, linear, quadratic])
        log_joint = weights @ few
        top = log_joint.max(axis=0)
        responsibility = np.exp((log_joint - top).clip(min=np.log(1e-12)), dtype=np.float32)
        responsibility /= (total := responsibility.sum(axis=0))
        before, likelihood = likelihood, (top + np.log(total)).sum()
        gain = likelihood - before
    entropy = -np.vdot(responsibility, np.log(responsibility))
    label = np.unique((monomials.T @ weights.T).argmax(axis=1), return_inverse=True)[1]
    n_parameters = weights.size - tied * (len(weights) - 1) * len(i)
    return Mixture(label, likelihood - entropy - n_parameters * np.log(n_rows) / 2)


def copula_p_value(X: np.ndarray) -> float:
    """The test that rescaling each column could make the rows one normal cloud.

    It is Mardia's test of skewness on the columns' normal scores. The moments are divided by
    their own standard errors, so that heavy tails do not count.
    """
    X = X[:FIT_ROWS]
    ranks = np.argsort(np.argsort(X, axis=0, kind="stable"), axis=0)
    scores = leading(special.ndtri((ranks + 0.5) / len(X)) * X.std(axis=0))
    scores /= scores.std(axis=0).clip(min=1e-30)
    i, j, k = zip(*combinations_with_replacement(range(scores.shape[1]), 3))
    cubes = scores[:, i] * scores[:, j] * scores[:, k]
    cubes -= scores @ (scores.T @ cubes) / len(X)  # The estimated mean has removed this part.
    statistic = (cubes.sum(axis=0) ** 2 / (cubes**2).sum(axis=0).clip(min=1e-30)).sum()
    return float(special.chdtrc(len(i), statistic))
