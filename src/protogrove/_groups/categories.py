"""Keep of a category only what the other columns say of it.

Between any two values of a category lies a perfect valley. That is no evidence of groups, but
columns that go together are.
"""

import numpy as np

RIDGE = 0.1  # added to the correlations, so that columns which add up to 1 can be regressed on
BLUR = 0.5  # the noise that is added, as a share of what the other columns leave unexplained
_FEWEST_ON_A_CYCLE = 5


def categories_in(X: np.ndarray) -> list[list[int]]:
    """The columns of each flag, one-hot category, and cycle given as a sine and a cosine."""
    high, found = X.max(axis=0) == X, list[list[int]]()
    two_valued, taken = _is_two_valued(X, high), np.zeros(len(X), bool)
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
        elif X.shape[1] > 2 and previous < j - 1 and _is_cycle(X[:50, j - 1 : j + 1]):
            found.append([j - 1, j])
    return found


def _is_two_valued(X: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Filled gaps may put some rows between the two values."""
    n_high, n_low = high.sum(axis=0), (X.min(axis=0) == X).sum(axis=0)
    between = len(X) - n_high - n_low
    return (between >= 0) & (between < np.minimum(n_high, n_low))


def _is_cycle(pair: np.ndarray) -> bool:
    """Whether the rows lie exactly on one circle."""
    points = np.unique(pair.astype(np.float64) @ [1, 1j])
    if len(points) < _FEWEST_ON_A_CYCLE:
        return False
    points -= points.mean()
    terms, squared = (
        np.column_stack([points.real, points.imag, np.ones(len(points))]),
        abs(points) ** 2,
    )
    return bool(
        np.ptp(terms @ np.linalg.lstsq(terms, squared)[0] - squared) < 1e-3 * squared.mean()
    )


def as_foretold(X: np.ndarray, categories: list[list[int]], rng: np.random.Generator) -> np.ndarray:
    """X with each category replaced by its regression on all the other columns, and blurred."""
    centered = X - X.mean(axis=0, dtype=np.float64)
    covariance = centered.T @ centered / len(X)
    variance = covariance.diagonal()
    precision = np.linalg.inv(covariance + np.diag(np.where(variance > 0, RIDGE * variance, 1)))
    told = X.copy()
    for own in categories:
        surprise = centered @ (precision[:, own] @ np.linalg.inv(precision[np.ix_(own, own)]))
        told[:, own] += BLUR * surprise.std(axis=0) * rng.normal(size=surprise.shape) - surprise
    return told
