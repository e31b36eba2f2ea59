"""Whether rows thin out between two groups, in standard errors of the counts."""

import numpy as np

SHRINKAGE = 4  # of the covariance towards a sphere, in rows for each column
WINDOW = 0.15  # the width of the smoothing, where the two means lie 1 apart
BALL_SHARE = 0.25  # of the smaller group's rows, by which a density is measured
_FEWEST_IN_A_BALL = 12

_PLACES = np.linspace(0, 1, 11)


def valley_along_line(A: np.ndarray, B: np.ndarray) -> float:
    """On the line that best tells the groups apart. This works in any number of dimensions."""
    bells = np.exp(-0.5 * ((_PLACES[:, None] - _on_the_line(A, B)) / WINDOW) ** 2)
    # Scaled by the root of 2, a smoothed count has its own value as its variance, like any count.
    counts = np.sqrt(2) * bells.sum(axis=1)
    steadied = np.sqrt(2 * counts + 0.75)  # by Anscombe's transform
    return float(min(steadied[0], steadied[-1]) - steadied.min())


def share_along_line(A: np.ndarray, B: np.ndarray) -> float:
    """How much of the variance within the groups lies along the line between their means."""
    a, b = A.mean(axis=0), B.mean(axis=0)
    offsets = np.vstack([A - a, B - b])
    return ((offsets @ (b - a)) ** 2).sum() / ((offsets**2).sum() * ((b - a) ** 2).sum() + 1e-30)


def _on_the_line(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The rows on Fisher's discriminant, with the means at 0 and 1."""
    a, b = A.mean(axis=0), B.mean(axis=0)
    A, B = A - a, B - b
    within = (A.T @ A / len(A) + B.T @ B / len(B)) / 2
    ridge = SHRINKAGE * within.trace() * (1 / len(A) + 1 / len(B)) / 2 + 1e-18
    axis = np.linalg.solve(within + ridge * np.eye(len(a)), b - a)
    distance = (b - a) @ axis or 1
    return np.concatenate([A @ axis / distance, B @ axis / distance + 1])


def valley_at_saddle(A: np.ndarray, B: np.ndarray, saddle: np.ndarray, dimension: float) -> float:
    """The density around both means, against that around the saddle. For few dimensions only.

    The two arms of a bent shape show a valley on the line between them, but none here.
    """
    smaller, rows = min(len(A), len(B)), np.vstack([A, B])
    count = int(max(BALL_SHARE * smaller, min(smaller / 2, _FEWEST_IN_A_BALL), 1))

    def radius(center: np.ndarray, rank: int) -> float:
        return np.sqrt(np.partition(((rows - center) ** 2).sum(axis=1), rank)[rank]) + 1e-12

    inside = max(radius(A.mean(axis=0), count - 1), radius(B.mean(axis=0), count - 1))
    return dimension * np.log(radius(saddle, count) / inside) * np.sqrt(count)
