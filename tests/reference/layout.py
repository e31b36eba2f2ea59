"""One pass of the neighbor map, as gradient steps on UMAP's loss."""

import numpy as np


def settle(points, links, strangers, push, rate):
    points = points.copy()
    for row, here in enumerate(points):
        start, move = here.copy(), np.zeros(2)
        for other in links[row]:
            gap = points[other] - start
            move += (pull := rate * gap / (1 + gap @ gap))
            points[other] -= pull
        gaps = points[(row + strangers) % len(points)] - start
        squared = (gaps**2).sum(axis=1, keepdims=True)
        points[row] = start + move - (rate * push * gaps / (0.01 + squared) / (1 + squared)).sum(0)
    return points
