"""The winning branch of a neural tree: descent, and SCENT's competitive learning."""

from typing import NamedTuple, Self

import numpy as np

from .jit import kernel, readonly, step


class Family(NamedTuple):
    """The children of node `i` are `child[start[i]:start[i + 1]]`."""

    root: int
    start: np.ndarray
    child: np.ndarray

    @classmethod
    def of(cls, parent: np.ndarray) -> Self:
        order = np.argsort(parent, kind="stable")
        start = np.searchsorted(parent[order], np.arange(len(parent) + 1))
        return cls(int(order[0]), start, order)


class Counters(NamedTuple):
    """What each node met in an epoch."""

    inner: np.ndarray  # rows won within its tolerance
    outer: np.ndarray  # rows won outside it
    error: np.ndarray  # their summed squared distance
    leaf: np.ndarray  # for each row, where its branch ended


def descend(X: np.ndarray, parent: np.ndarray, position: np.ndarray) -> np.ndarray:
    """The node at the end of each row's winning branch."""
    leaf = np.empty(len(X), np.intp)
    _descend(readonly(X), *Family.of(parent), readonly(position, np.float64), leaf)
    return leaf


def present(
    X: np.ndarray,
    parent: np.ndarray,
    position: np.ndarray,
    tolerance: np.ndarray,
    rate: np.ndarray,
    pace: np.ndarray,
) -> Counters:
    """Show the rows in order. Row i moves its branch, in place, by `rate[i] * pace[node]`."""
    tally, leaf = np.zeros((3, len(parent))), np.empty(len(X), np.intp)
    _present(readonly(X), *Family.of(parent), position, tolerance**2, rate, pace, tally, leaf)
    return Counters(tally[0], tally[1], tally[2], leaf)


@step
def _squared(X: np.ndarray, i: int, position: np.ndarray, node: int) -> float:
    total = 0.0
    for f in range(X.shape[1]):
        difference = X[i, f] - position[node, f]
        total += difference * difference
    return total


@step
def _winning_child(
    X: np.ndarray, i: int, position: np.ndarray, child: np.ndarray, first: int, stop: int
) -> tuple[int, float]:
    winner, least = child[first], np.inf
    for at in range(first, stop):
        squared = _squared(X, i, position, child[at])
        if squared < least:
            winner, least = child[at], squared
    return winner, least


@kernel
def _descend(
    X: np.ndarray,
    root: int,
    start: np.ndarray,
    child: np.ndarray,
    position: np.ndarray,
    leaf: np.ndarray,
) -> None:
    for i in range(X.shape[0]):
        node = root
        while start[node] < start[node + 1]:
            node, _ = _winning_child(X, i, position, child, start[node], start[node + 1])
        leaf[i] = node


@kernel
def _present(
    X: np.ndarray,
    root: int,
    start: np.ndarray,
    child: np.ndarray,
    position: np.ndarray,
    squared_tolerance: np.ndarray,
    rate: np.ndarray,
    pace: np.ndarray,
    tally: np.ndarray,
    leaf: np.ndarray,
) -> None:
    for i in range(X.shape[0]):
        node, squared = root, _squared(X, i, position, root)
        while True:
            tally[0 if squared <= squared_tolerance[node] else 1, node] += 1
            tally[2, node] += squared
            pull = rate[i] * pace[node]
            for f in range(X.shape[1]):
                position[node, f] += pull * (X[i, f] - position[node, f])
            if start[node] == start[node + 1]:
                break
            node, squared = _winning_child(X, i, position, child, start[node], start[node + 1])
        leaf[i] = node
