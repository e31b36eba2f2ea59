"""What labels say about the columns: which of them matter, and along which directions."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

_TREES = 30
_TRIED_SHARE, _MOST_TRIED = 0.3, 30  # of the columns, for each split of a tree


def importances(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """By randomized trees, which find the columns that matter alone or together."""
    tried = int(min(np.ceil(_TRIED_SHARE * X.shape[1]), _MOST_TRIED))
    trees = ExtraTreesClassifier(_TREES, max_features=tried, random_state=rng.integers(2**32))
    return trees.set_params(n_jobs=1).fit(X, y).feature_importances_


def explained_share(X: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """How much of each column's variance lies between the classes. Faint columns get less."""
    means, mass = class_means(X, belief)
    between = mass @ (means - mass @ means) ** 2
    total = X.var(axis=0)
    return between / (total + 0.1 * total.mean() + 1e-12) + 1e-6


def class_means(X: np.ndarray, belief: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each row's weight for each class: the classes' means, and their shares of the weight."""
    weight = belief.sum(axis=0, dtype=np.float64) + 1e-9
    return belief.T.astype(X.dtype) @ X / weight[:, None], weight / weight.sum()


def class_scatter(X: np.ndarray, belief: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class means and the covariance within classes, for beliefs that sum to 1 in each row."""
    means, mass = class_means(X, belief)
    return means, X.T @ X / len(X) - (means.T * mass) @ means


def whitening(covariance: np.ndarray, shrinkage: float) -> np.ndarray:
    """The map that makes a cloud round, held back by adding a share of the mean variance."""
    variance, axes = np.linalg.eigh(covariance)
    variance = variance.clip(min=0)
    return axes / np.sqrt(variance + max(shrinkage * variance.mean(), 1e-6))
