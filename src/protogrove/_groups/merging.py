"""From patches to groups: neighbors join, the closest first, unless evidence parts them."""

import heapq
from collections import defaultdict
from math import log

import numpy as np

from .borders import Border, borders_of, groups_of
from .evidence import Evidence
from .graph import Graph

DENSE_FIRST = 6  # The power of the saddle's radius in the order, so that cores form before rims.


def find_groups(graph: Graph) -> np.ndarray:
    """Each row's group. Two that were kept apart are tested again when either has grown."""
    patch, evidence = graph.patches(), Evidence(graph)
    groups = dict(enumerate(groups_of(graph, patch)))
    borders: defaultdict[int, dict[int, Border]] = defaultdict(dict)
    queue: list[tuple[float, int, int]] = []

    def connect(a: int, b: int, border: Border) -> None:
        borders[a][b] = borders[b][a] = border
        chance = groups[a].volume * groups[b].volume
        distance = log(chance / border.weight) + DENSE_FIRST * log(border.saddle.radius)
        heapq.heappush(queue, (distance, a, b))

    for a, b, border in borders_of(graph, patch):
        connect(a, b, border)
    new = len(groups)
    while queue:
        _, a, b = heapq.heappop(queue)
        if a not in groups or b not in groups:
            continue
        between = borders[a][b]
        is_main = between in (max(borders[a].values()), max(borders[b].values()))
        if not evidence.parts(groups[a], groups[b], between, is_main):
            groups[new] = groups.pop(a).joined(groups.pop(b), between)
            for other, border in _outer(_detach(borders, a), _detach(borders, b)).items():
                if other != b:
                    connect(other, new, border)
            new += 1
    label = np.empty(len(patch), np.intp)
    for number, group in enumerate(groups.values()):
        label[group.rows] = number
    return label


def _detach(borders: dict[int, dict[int, Border]], group: int) -> dict[int, Border]:
    for other in borders[group]:
        del borders[other][group]
    return borders.pop(group)


def _outer(first: dict[int, Border], second: dict[int, Border]) -> dict[int, Border]:
    shared = {other: first[other].joined(second[other]) for other in first if other in second}
    return first | second | shared
