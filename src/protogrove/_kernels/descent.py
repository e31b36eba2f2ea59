"""One step of Adam, in a single pass over the parameters."""

import numpy as np

from .jit import kernel

_TINY = 1e-18  # Keeps the running sums off subnormal numbers, which are slow.


class Adam:
    """Moves a C-ordered float32 array in place. A slope well below `flat` moves nothing."""

    def __init__(self, values: np.ndarray, flat: float) -> None:
        self.values, self.flat = values.reshape(-1), flat
        self.mean, self.square = np.zeros_like(self.values), np.zeros_like(self.values)

    def step(self, slope: np.ndarray, rate: float) -> None:
        slope = np.ascontiguousarray(slope, np.float32).ravel()
        _step(self.values, slope, self.mean, self.square, np.float32(rate), np.float32(self.flat))


@kernel
def _step(
    values: np.ndarray,
    slope: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    rate: np.float32,
    flat: np.float32,
) -> None:
    for i in range(values.shape[0]):
        own = slope[i] if abs(slope[i]) > np.float32(_TINY) else np.float32(_TINY)
        mean[i] += np.float32(0.1) * (own - mean[i])
        square[i] += np.float32(0.01) * (own * own - square[i])
        values[i] -= rate * mean[i] / (np.sqrt(square[i]) + flat)
