"""Where two groups meet, and what their links say about it."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .cloud import CLOSE_LINKS, LINKS, Cloud
from .mixture import leading, two_gaussians
from .valley import discriminants, valley_along, valley_between

DEPTH = 0.9  # A valley must be shown to be less than this times as dense as its peaks.
_EVEN_CLOSENESS = 0.4  # of a border through a thin curve, the lowest that is no gap
_WEAK = 2.4
_THIN = 4.5  # Two touching round groups are about this many times longer than thick.


class Border:
    def __init__(self, cloud: Cloud, rows: np.ndarray, second: np.ndarray) -> None:
        self.cloud, self.rows, self.second = cloud, rows, second
        self.X = cloud.X[rows]
        self.smaller = min(count := np.count_nonzero(second), len(rows) - count)
        side = np.zeros(len(cloud.X), np.int8)
        side[rows] = np.where(second, 1, -1)
        self.crossing = side[cloud.linked[rows]] == -side[rows, None]
        self.contact = self.crossing.any(axis=1)
        # 1 if close links cross the border as often as all links do, and 0 if none does.
        close = np.count_nonzero(self.crossing[:, :CLOSE_LINKS]) / CLOSE_LINKS
        self.closeness = close / max(np.count_nonzero(self.crossing) / LINKS, 1e-9)

    def evidence(self, enough: float) -> float:
        """How surely the groups are two, in standard deviations. Past `enough`, it may be more."""
        parted = max(self.gap(), valley_between(self.X, self.second, DEPTH).z)
        if parted > min(_WEAK, enough) or not np.ptp(self.X, axis=0).any():
            return parted
        # With no valley, the better fit of two Gaussians is evidence, but never more than weak.
        gain = two_gaussians(leading(self.X - self.X.mean(axis=0)), self.second).gain
        return max(parted, float(np.sqrt(np.clip((gain * len(self.X) - 10) / 8, 0, _WEAK**2))))

    def gap(self) -> float:
        """The evidence for an empty strip of any shape, which only long links cross."""
        contacts = np.count_nonzero(self.contact)
        if contacts <= LINKS // 2 and self.smaller >= 30 and self._is_entwined():
            return float(np.sqrt(self.smaller))
        return 2 * (1 - self.closeness / _EVEN_CLOSENESS) * float(np.sqrt(contacts / LINKS))

    def _is_entwined(self) -> bool:
        """Whether no plane parts the groups, as with a ring around another."""
        line = discriminants(self.X, self.second)[0]
        return bool(np.quantile(line[self.second], 0.1) < np.quantile(line[~self.second], 0.9))

    def is_bend(self) -> bool:
        """Whether a valley is only that of a curve, whose rows pile up where it leaves the axis.

        If the shape is long and thin, the valley must also show on a walk along it.
        """
        if self.closeness <= 0.1 or np.count_nonzero(self.contact) < 4:
            return False
        way = self._way()
        across = np.linalg.norm(np.diff(self.X[np.argsort(way)], axis=0), axis=1)
        if np.median(np.abs(way)) < _THIN * np.quantile(across, 0.25):
            return False
        return valley_along(way, self.second, DEPTH).z < 2.5

    def _way(self) -> np.ndarray:
        """Each row's signed distance from the border, by the shortest walk on links."""
        count = len(self.rows)
        place = np.full(len(self.cloud.X), -1)
        place[self.rows] = np.arange(count)
        target, lengths = place[self.cloud.linked[self.rows]], self.cloud.lengths[self.rows] + 1e-30
        inside = (target >= 0) & ~self.crossing
        # The border is one more node, halfway along each link that crosses it.
        first = np.where(self.crossing, lengths / 2, np.inf).min(axis=1)[self.contact]
        graph = (
            np.append(lengths[inside], first),
            np.append(target[inside], np.flatnonzero(self.contact)),
            np.cumsum(np.concatenate([[0], inside.sum(axis=1), [len(first)]])),
        )
        walks = dijkstra(csr_array(graph, shape=(count + 1,) * 2), False, count)[:-1]
        walks[np.isinf(walks)] = 2 * walks[np.isfinite(walks)].max()
        return np.where(self.second, walks, -walks)


def evidence_for(cloud: Cloud, group: np.ndarray, count: int) -> np.ndarray:
    """For each group, the evidence at its weakest border. Its size limits what that can be."""
    size, links = np.bincount(group, minlength=count), cloud.links_between(group, count)
    found = np.full((2, count), np.inf)
    # The most linked borders tend to be the weakest, which spares the tests of many others.
    for pair in np.argwhere(links)[np.argsort(-links[links > 0])]:
        # A doubtful crumb counts against a large group only if all others are crumbs.
        places = (size[pair] >= 20 * size[pair].min()).astype(int), pair
        if size[pair].min() < 2:
            found[places] = 0
        elif found[places].any():
            rows = np.flatnonzero((group == pair[0]) | (group == pair[1]))
            border = Border(cloud, rows, group[rows] == pair[1])
            found[places] = found[places].clip(max=border.evidence(found[places].max()))
    weakest, at_crumbs = found
    if np.count_nonzero(20 * size > size.max()) == 1:
        weakest = np.where(np.isinf(weakest), at_crumbs, weakest)
    return np.minimum(np.sqrt(size), weakest)
