"""Part the groups that overlap too much for merging to stop between them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from .border import Border
from .cloud import Cloud
from .merging import needed_z
from .mixture import leading, two_gaussians
from .valley import Valley, valley_between

_FEWEST_ROWS = 40
_SMALLEST_SIDE = 10


def split_all(cloud: Cloud, group: np.ndarray) -> np.ndarray:
    group = group.copy()
    pending = list(range(group.max() + 1))
    while pending:
        rows = np.flatnonzero(group == (old := pending.pop()))
        if (second := _split(cloud, rows)) is not None:
            group[rows[second]] = new = group.max() + 1
            pending += [old, new]
    return group


def _split(cloud: Cloud, rows: np.ndarray) -> np.ndarray | None:
    """The second side of the most convincing seam, if there is one."""
    X = cloud.X[rows]
    if len(X) < _FEWEST_ROWS or X.shape[1] == 1 or not np.ptp(X, axis=0).any():
        return None
    bar = needed_z(2.3, len(X) / len(cloud.X))
    seams = [seam for seam in _candidates(X - X.mean(axis=0)) if seam.is_wide()]
    second = next(filter(_is_even_enough, _convincing(seams, bar)), None)
    return None if second is None or Border(cloud, rows, second).is_bend() else second


def _convincing(seams: list["_Seam"], bar: float) -> Iterator[np.ndarray]:
    """Three kinds of evidence, the best first."""
    seams = sorted(seams, key=lambda seam: -seam.valley.z)
    yield from (seam.valley.beyond for seam in seams if seam.apart > 3 and seam.valley.z > bar)
    seams = [seam for seam in seams if seam.is_two_bells()]
    yield from (seam.second for seam in seams if seam.has_saddle())
    seams.sort(key=lambda seam: -seam.gain)
    yield from (seam.second for seam in seams if seam.has_unequal_spreads())


class _Seam:
    """A way to part a group's centered rows in two."""

    def __init__(self, X: np.ndarray, second: np.ndarray, gain: float) -> None:
        self.X, self.second, self.gain = X, second, gain
        self.axis = X[second].mean(axis=0) - X[~second].mean(axis=0)
        line = X @ self.axis
        self.sides = line[second], -line[~second]  # Both point outwards.
        spread = np.sqrt((self.sides[0].var() + self.sides[1].var()) / 2 + 1e-300)
        self.apart = self.axis @ self.axis / spread  # Ashman's D: 2.65 for halves of a Gaussian

    def is_wide(self) -> bool:
        between = self.axis @ self.axis * self.second.var()
        return bool(self.apart > 2.8 and between > 0.12 * (self.X**2).sum(axis=1).mean())

    @cached_property
    def valley(self) -> Valley:
        return valley_between(self.X, self.second, 1)

    @cached_property
    def joint_gain(self) -> float:
        """The gain once each column is made normal, so that skew looks like no second group."""
        ranks = self.X.argsort(axis=0).argsort(axis=0)
        return two_gaussians(leading(ndtri((ranks + 0.5) / len(ranks))), self.second).gain

    def is_two_bells(self) -> bool:
        """Two Gaussians fit surely better than one, and not because the rows end at an edge."""
        outer = [side[side >= np.median(side)] - np.median(side) for side in self.sides]
        # 1.15 for a uniform distribution, 1.25 for a normal one.
        tails = np.mean([np.sqrt((side**2).mean()) / (side.mean() + 1e-300) for side in outer])
        return bool(self.gain * len(self.X) > 12 and tails > 1.195)

    def has_saddle(self) -> bool:
        sure = max(0.03, 7 / len(self.X))
        return bool(self.apart > 3.1 and self.valley.z > 1.4 and self.joint_gain > sure)

    def has_unequal_spreads(self) -> bool:
        """A tight group beside a diffuse one needs no valley."""
        tight, diffuse = sorted(
            self.X[side].var(axis=0).sum() for side in (self.second, ~self.second)
        )
        sure = max(0.3, (10 + 5 * np.log(len(self.X))) / len(self.X))
        return bool(self.gain > sure and diffuse > 2 * tight and self.joint_gain > 0.04)


def _candidates(X: np.ndarray) -> Iterator[_Seam]:
    """The best cuts across the first two components, as they are and as a mixture moves them."""
    components = leading(X)
    skew, excess = (components**3).mean(axis=0), (components**4).mean(axis=0) - 3
    if len(X) * (skew**2 / 6 + excess**2 / 24).max() < 3:  # Jarque and Bera: nothing but a bell
        return
    for line in components.T[:2]:
        halves = _halves(line)
        mixture = two_gaussians(components, halves)
        for second in filter(_is_even_enough, (halves, mixture.second)):
            yield _Seam(X, second, mixture.gain)


def _is_even_enough(second: np.ndarray) -> bool:
    return _SMALLEST_SIDE <= int(second.sum()) <= len(second) - _SMALLEST_SIDE


def _halves(line: np.ndarray) -> np.ndarray:
    """The cut of centered values that leaves the least squared error."""
    ordered, below = np.sort(line), np.arange(1, len(line))
    between = np.cumsum(ordered)[:-1] ** 2 / (below * below[::-1])
    return line > ordered[between.argmax()]
