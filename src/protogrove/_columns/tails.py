"""Long tails, which a transform draws in, and wild cells, which no scale should heed."""

from typing import NamedTuple

import numpy as np

_LEAST_GAIN = 0.15  # in log-likelihood a row. A log-normal column has that from sigma = 0.45.
_WILD_GAP = 10  # times the range of all nearer values
_MOST_WILD = 0.02  # as a share of the cells, at either end
_FEWEST_CELLS = 20
_LARGEST = float(np.finfo(np.float64).max)


class Bend(NamedTuple):
    """arcsinh((x - origin) / knee): straight within a knee of the origin, a logarithm beyond."""

    origin: float
    knee: float  # 0 for no bend


def bend_for(values: np.ndarray) -> Bend:
    """Of none, a logarithm and both tails drawn in, the one that leaves the values most normal."""
    middle = float(np.median(values)) if len(values) else 0.0
    if len(np.unique(values)) <= 2:
        return Bend(0, 0)
    bends = [Bend(middle, float(np.quantile(np.abs(values - middle), 0.75)))]
    if values.min() >= 0:
        bends.append(Bend(0, float(np.quantile(values[values > 0], 0.01))))
    gains = {bend: _gain(values, bend) for bend in bends if bend.knee > 0}
    return max(gains | {Bend(0, 0): _LEAST_GAIN}, key=lambda bend: gains.get(bend, _LEAST_GAIN))


def _gain(values: np.ndarray, bend: Bend) -> float:
    """How much better a normal distribution fits the values once bent, as Box and Cox ask."""
    with np.errstate(all="ignore"):
        inside = (values - bend.origin) / bend.knee
        gain = np.log(inside.std() / np.arcsinh(inside).std()) - np.log(np.hypot(1, inside)).mean()
    return float(gain) if np.isfinite(gain) else 0.0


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
