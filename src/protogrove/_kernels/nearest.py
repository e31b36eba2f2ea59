"""The nearest prototypes of each row, with no table of rows by prototypes.

Distances are sums of squared differences. The usual shortcut through dot products cancels in
float32 when groups lie far apart, and on current processors it is hardly faster.
"""

from typing import Any, NamedTuple

import numpy as np

from .frame import Frame
from .jit import kernel, step
from .lanes import WIDTH, aligned, if_less, load, smallest, splat, store


class Nearest(NamedTuple):
    prototype: np.ndarray
    squared: np.ndarray


class Codebook:
    """Prototypes made ready for searching. A row's result does not depend on the other rows."""

    def __init__(self, prototypes: np.ndarray) -> None:
        self.prototypes = prototypes
        self._frame = Frame.around(prototypes)
        self._points = self._frame.enter(prototypes)

    def nearest(self, X: np.ndarray) -> Nearest:
        """Each row's nearest prototype (the first of equals) and squared distance to it."""
        index, squared = nearest(self._frame.enter(X), self._points)
        return Nearest(index, self._in_units(squared))

    def neighbors(self, X: np.ndarray, count: int) -> Nearest:
        """Each row's `count` nearest prototypes, nearest first."""
        index, squared = neighbors(self._frame.enter(X), self._points, count)
        return Nearest(index, self._in_units(squared))

    def nearest_in_groups(self, X: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
        """Each row's least squared distance to each group of prototypes."""
        inside = self._frame.enter(X)
        least = [nearest(inside, self._points[group]).squared for group in groups]
        return self._in_units(np.column_stack(least))

    def _in_units(self, squared: np.ndarray) -> np.ndarray:
        return np.multiply(squared, self._frame.scale**-2, dtype=np.float64)


def nearest(X: np.ndarray, points: np.ndarray) -> Nearest:
    """`Codebook.nearest` for C-ordered float32 that is in a frame already."""
    index = np.empty(len(X) + WIDTH, np.uint32)
    squared = np.empty(len(X) + WIDTH, np.float32)
    _nearest(X, _in_fours(points), _tile(X), index, squared)
    return Nearest(index[: len(X)].astype(np.intp), squared[: len(X)])


def neighbors(X: np.ndarray, points: np.ndarray, count: int) -> Nearest:
    """`Codebook.neighbors` for C-ordered float32 that is in a frame already."""
    count = min(count, len(points))
    tiles = -(-len(X) // WIDTH)
    index, squared = (aligned((tiles, count, WIDTH), kind) for kind in (np.uint32, np.float32))
    squared[:] = np.inf
    _neighbors(X, _in_fours(points), _tile(X), index, squared)
    who, far = (a.transpose(0, 2, 1).reshape(-1, count)[: len(X)] for a in (index, squared))
    return Nearest(who.astype(np.intp), far)


def _in_fours(points: np.ndarray) -> np.ndarray:
    if len(points) % 4 == 0:
        return np.require(points, np.float32, ["C", "A", "W"])
    filler = np.full((-len(points) % 4, points.shape[1]), np.inf, np.float32)
    return np.concatenate([points, filler], dtype=np.float32)


def _tile(X: np.ndarray) -> np.ndarray:
    return aligned((X.shape[1], WIDTH), np.float32)


@step
def _fill(tile: np.ndarray, X: np.ndarray, start: int) -> None:
    """Turn sixteen rows on their side, a row to a lane."""
    for lane in range(WIDTH if start + WIDTH < X.shape[0] else X.shape[0] - start):
        for f in range(X.shape[1]):
            tile[f, lane] = X[start + lane, f]


@step
def _four_distances(tile: np.ndarray, points: np.ndarray, j: int) -> Any:
    """Four prototypes at a time give enough independent sums to keep the multipliers busy."""
    a = b = c = d = splat(0.0)
    for f in range(tile.shape[0]):
        x = load(tile, f * WIDTH)
        da, db = x - splat(points[j, f]), x - splat(points[j + 1, f])
        dc, dd = x - splat(points[j + 2, f]), x - splat(points[j + 3, f])
        a, b, c, d = a + da * da, b + db * db, c + dc * dc, d + dd * dd
    return a, b, c, d


@kernel
def _nearest(
    X: np.ndarray, points: np.ndarray, tile: np.ndarray, index: np.ndarray, squared: np.ndarray
) -> None:
    for start in range(0, X.shape[0], WIDTH):
        _fill(tile, X, start)
        least, winner = splat(np.inf), splat(0)
        for j in range(0, points.shape[0], 4):
            a, b, c, d = _four_distances(tile, points, j)
            ab, cd = if_less(b, a, b, a), if_less(d, c, d, c)
            left, right = if_less(b, a, splat(1), splat(0)), if_less(d, c, splat(3), splat(2))
            best = if_less(cd, ab, cd, ab)
            winner = if_less(best, least, splat(j) + if_less(cd, ab, right, left), winner)
            least = if_less(best, least, best, least)
        store(index, start, winner)
        store(squared, start, least)


@step
def _insert(index: np.ndarray, squared: np.ndarray, first: int, distance: Any, j: int) -> None:
    """Sink a candidate into the sorted lists of sixteen rows at once."""
    stop = first + index.shape[1] * WIDTH
    if smallest(if_less(distance, load(squared, stop - WIDTH), splat(0), splat(1))):
        return
    sinking, who = distance, splat(j)
    for at in range(first, stop, WIDTH):
        held, holder = load(squared, at), load(index, at)
        store(squared, at, if_less(distance, held, sinking, held))
        store(index, at, if_less(distance, held, who, holder))
        sinking, who = if_less(distance, held, held, sinking), if_less(distance, held, holder, who)


@kernel
def _neighbors(
    X: np.ndarray, points: np.ndarray, tile: np.ndarray, index: np.ndarray, squared: np.ndarray
) -> None:
    for start in range(0, X.shape[0], WIDTH):
        _fill(tile, X, start)
        for j in range(0, points.shape[0], 4):
            a, b, c, d = _four_distances(tile, points, j)
            first = start * index.shape[1]
            _insert(index, squared, first, a, j)
            _insert(index, squared, first, b, j + 1)
            _insert(index, squared, first, c, j + 2)
            _insert(index, squared, first, d, j + 3)
