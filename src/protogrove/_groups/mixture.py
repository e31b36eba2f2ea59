"""Two Gaussians in the leading principal components of a group."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

_COMPONENTS = 3
_STEPS = 15


class Mixture(NamedTuple):
    second: np.ndarray  # the rows that the second Gaussian explains better
    gain: float  # in log-likelihood for each row, over one Gaussian


def leading(X: np.ndarray) -> np.ndarray:
    """The first principal components of centered rows, each with variance 1."""
    variance, axes = np.linalg.eigh(X.T @ X / len(X))
    kept = np.flatnonzero(variance > 1e-9 * variance[-1])[::-1][:_COMPONENTS]
    return X @ (axes[:, kept] / np.sqrt(variance[kept]))


def two_gaussians(X: np.ndarray, second: np.ndarray) -> Mixture:
    """Expectation-maximization from two sides, on rows of unit covariance."""
    n_rows, n_columns = X.shape
    # The same terms give the sums of the M step and the log-densities of the E step.
    products = (X[:, :, None] * X[:, None, :]).reshape(n_rows, -1)
    terms = np.column_stack([np.ones(n_rows), X, products])
    belief, prior = second.astype(np.float64), 0.3 * np.eye(n_columns)
    for _ in range(_STEPS):
        sums = np.array([1 - belief, belief]) @ terms
        count = sums[:, :1] + 1e-9
        mean = sums[:, 1 : n_columns + 1] / count
        scatter = sums[:, n_columns + 1 :].reshape(2, n_columns, n_columns)
        scatter = scatter - count[:, None] * mean[:, :, None] * mean[:, None, :]
        precision = np.linalg.inv((scatter + prior) / (count[:, None] + 2))
        pull = (precision @ mean[:, :, None])[:, :, 0]
        height = count[:, 0] / n_rows * np.sqrt(np.linalg.det(precision))
        level = np.log(height) - (pull * mean).sum(axis=1) / 2
        logs = np.column_stack([level, pull, -precision.reshape(2, -1) / 2]) @ terms.T
        belief = expit(logs[1] - logs[0])
    return Mixture(belief > 0.5, float(np.logaddexp(*logs).mean() + n_columns / 2))
