"""k-means: seeding, Lloyd's algorithm, and relocation of the least useful centers.

X is C-ordered float32 of moderate size, as `Frame.enter` returns it. Where rows may have a
`weight`, `fixed` is each row's squared distance to the nearest of some centers that do not move.
"""

import numpy as np

from .._kernels.moments import Moments
from .._kernels.nearest import nearest, neighbors

# A relocated point lands this far along the way from its new neighbor to one of that one's rows.
_LANDING = 0.7
_FIRST_STEPS = 5


def kmeans(
    X: np.ndarray,
    count: int,
    rng: np.random.Generator,
    *,
    starts: int = 1,
    rounds: int = 0,
) -> np.ndarray:
    """Return `count` centers, or one for each distinct row, none of them without rows.

    Each start gets a few of Lloyd's steps, and the best then gets `rounds` of relocation.
    """
    runs = (lloyd(X, seeds(X, count, rng), _FIRST_STEPS) for _ in range(starts))
    return polish(X, min(runs, key=lambda run: run[1])[0], rng, rounds)


def seeds(X: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++ seeding. Any first few of the seeds are a seeding too.

    Past a few dozen, the seeds are drawn in batches, as in k-means||.
    """
    chosen = rng.integers(len(X), size=1)
    squared = nearest(X, X[chosen]).squared
    while len(chosen) < count and squared.any():
        reach = np.cumsum(squared, dtype=np.float64)
        draws = rng.random(min(len(chosen) // 16 + 1, count - len(chosen))) * reach[-1]
        new = np.unique(np.searchsorted(reach, draws, "right"))
        chosen, squared = np.append(chosen, new), np.minimum(squared, nearest(X, X[new]).squared)
    return X[chosen]


def greedy_seeds(
    X: np.ndarray,
    count: int,
    rng: np.random.Generator,
    n_trials: int,
    weight: np.ndarray | None = None,
    fixed: np.ndarray | None = None,
) -> np.ndarray:
    """Greedy k-means++, for centered rows: each seed is the best of `n_trials` draws."""
    weight = np.ones(len(X)) if weight is None else weight
    lengths = np.einsum("ij,ij->i", X, X)
    squared = np.full(len(X), 4 * lengths.max()) if fixed is None else fixed
    chosen = []
    for _ in range(count):
        edges = np.cumsum(weight * squared)
        trials = np.searchsorted(edges, rng.random(n_trials) * edges[-1])
        after = (lengths[trials, None] + lengths - 2 * (X @ X[trials].T).T).clip(0, squared)
        best = (after @ weight).argmin()
        chosen.append(trials[best])
        squared = after[best]
    return X[chosen]


def means_of(X: np.ndarray, label: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    """The mean of each label's rows."""
    origin = np.zeros((label.max() + 1, X.shape[1]))
    return Moments.of(X, weight, label, origin).shift.astype(np.float32)


def polish(X: np.ndarray, points: np.ndarray, rng: np.random.Generator, rounds: int) -> np.ndarray:
    """Improve the points by `rounds` of relocation, and drop any that end with no row."""
    points, error = lloyd(X, points, 2)
    boldness = max(len(points) // 8, 1)
    for _ in range(rounds if len(points) > 1 else 0):
        moved, moved_error = lloyd(X, relocate(X, points, boldness, rng), 3)
        if moved_error < error:
            points, error = moved, moved_error
        else:
            boldness = max(boldness // 2, 1)
    points, _ = lloyd(X, points, 2)
    return points[np.unique(nearest(X, points).prototype)]


def lloyd(
    X: np.ndarray,
    points: np.ndarray,
    steps: int = 300,
    weight: np.ndarray | None = None,
    fixed: np.ndarray | None = None,
) -> tuple[np.ndarray, float]:
    """Move each point to the mean of its rows, up to `steps` times. Returns the error too."""
    for _ in range(steps):
        owner, squared = nearest(X, points)
        won = weight if fixed is None else (squared <= fixed) * (1.0 if weight is None else weight)
        moments = Moments.of(X, won, owner, points)
        points, before = (points + moments.shift).astype(np.float32), points
        if np.array_equal(points, before):
            break
    return points, float(moments.scatter.sum())


def relocate(X: np.ndarray, points: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Move up to `most` points that would be missed least to where the error is highest."""
    index, squared = neighbors(X, points, 2)
    owner, count = index[:, 0], len(points)
    error = np.bincount(owner, squared[:, 0], count)
    use = np.bincount(owner, squared[:, 1] - squared[:, 0], count)
    # A little noise, so that a move that failed is not tried for ever.
    needy = iter(np.argsort(-error * rng.lognormal(0, 0.3, count)))
    points, pinned = points.copy(), np.zeros(count, bool)
    for spare in np.argsort(use * rng.lognormal(0, 0.3, count))[: 2 * most]:
        if pinned[spare] or not most:
            continue
        target = next((j for j in needy if j != spare and not pinned[j]), None)
        if target is None or not error[target]:
            break
        rows = np.flatnonzero(owner == target)
        reach = np.cumsum(squared[rows, 0], dtype=np.float64)
        offset = X[rows[np.searchsorted(reach, rng.random() * reach[-1])]] - points[target]
        points[spare] = points[target] + _LANDING * offset
        # The points that inherit its rows are now more useful than was measured.
        pinned[[spare, target]] = pinned[index[owner == spare, 1]] = True
        most -= 1
    return points
