"""Long tails, which a transform draws in, and wild cells, which no scale should heed."""

from typing import NamedTuple

import numpy as np

_LEAST_GAIN = 0.15  # in log-likelihood a row. A log-normal column has that from sigma = 0.45.
_BELLS, _VALUES = 3, 2_000
_WILD_GAP = 10  # times the range of all nearer values
_MOST_WILD = 0.02  # as a share of the cells, at either end
_FEWEST_CELLS = 20
_LARGEST = float(np.finfo(np.float64).max)


class Bend(NamedTuple):
    """arcsinh((x - origin) / knee): straight within a knee of the origin, a logarithm beyond."""

    origin: float
    knee: float  # 0 for no bend


_STRAIGHT = Bend(0, 0)


def bend_for(values: np.ndarray) -> Bend:
    """Of none, a logarithm and both tails drawn in, the one that leaves the values most normal."""
    values = np.sort(values)[len(values) // _VALUES // 2 :: len(values) // _VALUES + 1]
    if np.count_nonzero(np.diff(values)) < 2:
        return _STRAIGHT
    middle = float(np.median(values))
    bends = [Bend(middle, float(np.quantile(np.abs(values - middle), 0.75)))]
    if values[0] >= 0:
        bends.append(Bend(0, float(np.quantile(values[values > 0], 0.01))))
    # Groups of unequal size look like a long tail, so the gain must also hold for a few bells.
    likely = [bend for bend in bends if bend.knee > 0 and _gain(values, bend, 1) > _LEAST_GAIN]
    gains = {bend: _gain(values, bend, _BELLS) for bend in likely}
    return max([_STRAIGHT, *gains], key=lambda bend: gains.get(bend, _LEAST_GAIN))


def _gain(values: np.ndarray, bend: Bend, bells: int) -> float:
    """How much better so many normal bells fit the sorted values once bent, as Box and Cox ask."""
    with np.errstate(all="ignore"):
        inside = (values - bend.origin) / bend.knee
        before, after = (
            max(_fit(x, count) for count in range(1, bells + 1))
            for x in (inside, np.arcsinh(inside))
        )
        gain = after - np.log(np.hypot(1, inside)).mean() - before
    return float(gain) if np.isfinite(gain) else 0.0


def _fit(values: np.ndarray, count: int) -> float:
    """The log-likelihood a row, less a constant, of k-means as bells of one width."""
    means, bell = np.linspace(values[0], values[-1], count), np.zeros(len(values), np.intp)
    for _ in range(1 if count == 1 else 10):
        bell = np.searchsorted((means[1:] + means[:-1]) / 2, values)
        sizes = np.bincount(bell, minlength=count)
        means = np.where(sizes, np.bincount(bell, values, count) / sizes, means)
    return float(np.log(sizes[bell] / len(values)).mean() - np.log((values - means[bell]).std()))


def fences_for(values: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest value that would not be wild."""
    if len(values) < _FEWEST_CELLS:
        return -_LARGEST, _LARGEST
    ordered, most = np.sort(values), int(np.ceil(_MOST_WILD * len(values)))
    if ordered[most] == ordered[-1 - most]:  # There is no bulk to measure by.
        return -_LARGEST, _LARGEST
    low = -_fence(-ordered[most::-1], -ordered[-1 - most])
    return low, _fence(ordered[-1 - most :], ordered[most])


def _fence(tail: np.ndarray, start: float) -> float:
    """Each value of a rising tail moves the fence out, until the next lies beyond it."""
    with np.errstate(over="ignore"):
        fences = np.minimum(tail + _WILD_GAP * (tail - start), _LARGEST)
    return float(fences[np.append(tail[1:] > fences[:-1], True).argmax()])
