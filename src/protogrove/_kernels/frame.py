"""Coordinates in which float32 is enough."""

from typing import NamedTuple, Self

import numpy as np

from .jit import kernel, readonly

# Coordinates are clipped here, so that a sum of their squares stays finite in float32.
FARTHEST = 2.0**54


class Frame(NamedTuple):
    """A shift to the middle of the data and one scale for all columns.

    The scale is a power of two, so the data's units change no digit of a result.
    """

    center: np.ndarray
    scale: float

    @classmethod
    def around(cls, points: np.ndarray) -> Self:
        """Medians set the frame, so that a wild row costs the others no precision."""
        points = np.array(points[:: len(points) // 256 + 1], dtype=np.float64)
        center = np.sort(points, axis=0)[len(points) // 2].copy()
        reach = np.abs(points - center).max(axis=1)
        reach = np.sort(reach[reach > 0])
        typical = max(reach[len(reach) // 2], reach[-1] * 2.0**-40) if len(reach) else 1.0
        if len(reach) and not 1e-140 < reach[-1] < 1e140:
            raise ValueError(
                f"X spreads over about {reach[-1]:.0e}, which cannot be squared in floating "
                "point. Rescale the columns."
            )
        return cls(center, float(np.ldexp(1.0, -np.frexp(typical)[1])))

    def enter(self, X: np.ndarray) -> np.ndarray:
        """Rows in the units of X, as float32 in this frame."""
        inside = np.empty(X.shape, np.float32)
        _enter(readonly(X), self.center, self.scale, inside)
        return inside

    def leave(self, points: np.ndarray) -> np.ndarray:
        """Points of this frame, in the units of X."""
        return points.astype(np.float64) / self.scale + self.center


@kernel
def _enter(X: np.ndarray, center: np.ndarray, scale: float, inside: np.ndarray) -> None:
    for i in range(X.shape[0]):
        for f in range(X.shape[1]):
            value = (X[i, f] - center[f]) * scale
            value = FARTHEST if value > FARTHEST else value
            inside[i, f] = -FARTHEST if value < -FARTHEST else value
