"""Keep of a category only what the other columns say of it.

Between any two values of a category lies a perfect valley. That is no evidence of groups, but
columns that go together are.
"""

import numpy as np

RIDGE = 0.1  # added to the correlations, so that columns which add up to 1 can be regressed on
BLUR = 1.8  # Noise hides the steps of a regression on few categories; more of them need less.
_CIRCLE_ROWS = 100
_FEWEST_ON_A_CIRCLE = 5  # Any three points lie on one, and so do the four of two flags.


def categories_in(X: np.ndarray) -> list[list[int]]:
    """The columns of each flag, one-hot category, and cycle given as a sine and a cosine."""
    high, found = X.max(axis=0) == X, list[list[int]]()
    two_valued, taken = _is_two_valued(X, high), np.zeros(len(X), bool)
    on_a_circle = _on_a_circle(X[:_CIRCLE_ROWS].astype(np.float64))
    for j in range(X.shape[1]):
        previous = found[-1][-1] if found else -1
        if two_valued[j]:
            if (
                found
                and previous == j - 1
                and two_valued[previous]
                and not (taken & high[:, j]).any()
            ):
                found[-1].append(j)
                taken |= high[:, j]
            else:
                found.append([j])
                taken = high[:, j].copy()
        elif X.shape[1] > 2 and previous < j - 1 and on_a_circle[j - 1]:
            found.append([j - 1, j])
    return found


def _is_two_valued(X: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Filled gaps may put some rows between the two values."""
    n_high, n_low = high.sum(axis=0), (X.min(axis=0) == X).sum(axis=0)
    between = len(X) - n_high - n_low
    span = np.ptp(X, axis=0)  # In a dead column of an embedding, it is only a rounding error.
    return (between >= 0) & (between < np.minimum(n_high, n_low)) & (span > 1e-6 * np.median(span))


def _on_a_circle(X: np.ndarray) -> np.ndarray:
    """For each column but the last, whether the rows lie exactly on a circle in it and the next."""
    X = (X - X.mean(axis=0)).T
    points = np.stack([X[:-1], X[1:]], axis=2)
    squared = (points**2).sum(axis=2, keepdims=True)
    level = squared.mean(axis=1, keepdims=True)
    misfit = points @ (np.linalg.pinv(points) @ squared) + level - squared
    distinct = 1 + np.count_nonzero(np.diff(np.sort(points @ [1, np.pi])), axis=1)
    return (abs(misfit) < 1e-3 * level).all(axis=(1, 2)) & (distinct >= _FEWEST_ON_A_CIRCLE)


def as_foretold(X: np.ndarray, categories: list[list[int]], rng: np.random.Generator) -> np.ndarray:
    """X with each category replaced by its regression on all the other columns, and blurred."""
    centered = X - X.mean(axis=0, dtype=np.float64)
    covariance = centered.T @ centered / len(X)
    variance = covariance.diagonal()
    precision = np.linalg.inv(covariance + np.diag(np.where(variance > 0, RIDGE * variance, 1)))
    told, blur = X.copy(), BLUR / np.sqrt(len(categories))
    for own in categories:
        surprise = centered @ (precision[:, own] @ np.linalg.inv(precision[np.ix_(own, own)]))
        foretold = centered[:, own] - surprise
        noise = np.minimum(blur * surprise.std(axis=0), 2 * foretold.std(axis=0))
        told[:, own] = foretold + noise * rng.normal(size=foretold.shape)
    return told
