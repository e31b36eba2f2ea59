"""One pass of each online method. All share `_measure`, `_rank` and `_move`.

Neurons lie sixteen to a block, column by column, so that distances and updates run across
neurons. Only the ranks that pull are found, sixteen at a time, by a sorting network on keys: a
neuron's number replaces the lowest bits of its distance. Distances that agree in all the remaining
bits (15 of them with 256 neurons) rank in the order of the neurons.
"""

from typing import Any, NamedTuple

import numpy as np

from .jit import kernel, step
from .lanes import WIDTH, aligned, if_less, least_of, load, padded, smallest, splat, store

_LEFT_OUT = 0x7F800000  # The bits of infinity: a key from here up takes no part.
_DRAWS = 2**24  # Chances are whole numbers out of this many.
_FAINTEST = 2.0**-23  # A pull below this share of the winner's is lost in float32.


class _Scratch(NamedTuple):
    distance: np.ndarray
    key: np.ndarray  # the same memory as `distance`, read as integers
    number: np.ndarray  # each neuron's own number, and `_LEFT_OUT` in spare lanes
    pull: np.ndarray
    next: np.ndarray  # the keys of the next sixteen ranks
    mask: int  # the bits of a key that hold the number


class Neurons:
    """float32 weights in the layout of the kernels, with the room that a pass needs."""

    def __init__(self, weights: np.ndarray) -> None:
        self.count, columns = weights.shape
        lanes = padded(self.count)
        flat = np.zeros((lanes, columns), np.float32)
        flat[: self.count] = weights
        self._blocks = aligned((lanes // WIDTH, columns, WIDTH), np.float32)
        self._blocks[:] = flat.reshape(-1, WIDTH, columns).transpose(0, 2, 1)
        distance, pull = aligned((2, lanes), np.float32)
        number, ranked = aligned((2, lanes), np.uint32)
        number[:] = np.where(np.arange(lanes) < self.count, np.arange(lanes), _LEFT_OUT)
        mask = 2 ** (self.count - 1).bit_length() - 1
        self._scratch = _Scratch(distance, distance.view(np.uint32), number, pull, ranked, mask)

    @property
    def weights(self) -> np.ndarray:
        return self._blocks.transpose(0, 2, 1).reshape(-1, self._blocks.shape[1])[: self.count]

    def gas(self, X: np.ndarray, rate: float, reach: float) -> None:
        """Equations 1 and 2: every neuron moves, by its rank."""
        _gas(X, self._blocks, self._scratch, rank_pulls(reach, self.count), rate)

    def selective_gas(
        self, X: np.ndarray, y: np.ndarray, chance: np.ndarray, rate: float, reach: float, seed: int
    ) -> tuple[np.ndarray, int]:
        """Equations 10 and 11: neuron j takes part in a row of class c with `chance[j, c]`.

        Every neuron takes part in an unlabelled row (y = -1). Returns the pull that each
        neuron gathered from each class, and how many times a neuron joined a labelled row.
        """
        odds = np.zeros((chance.shape[1], padded(self.count)), np.uint32)
        odds[:, : self.count] = np.rint(chance.T * _DRAWS)
        gathered = np.zeros(odds.shape, np.float32)
        joined = np.zeros(WIDTH, np.uint32)
        pulls = rank_pulls(reach, self.count)
        _selective_gas(X, y, self._blocks, self._scratch, pulls, rate, odds, seed, gathered, joined)
        return gathered.T[: self.count].astype(np.float64), int(joined.sum())

    def fuzzy_gas(
        self,
        X: np.ndarray,
        y: np.ndarray,
        classes: "Neurons",
        shares: tuple[float, float, float],
        rate: float,
        reach: float,
    ) -> None:
        """Equations 4 to 6. `shares` are gamma, 1 - gamma, and the class distance's unit."""
        targets = np.eye(classes._blocks.shape[1], dtype=np.float32)
        pulls = rank_pulls(reach, self.count)
        _fuzzy_gas(X, y, self._blocks, self._scratch, pulls, rate, classes._blocks, targets, shares)

    def lvq(self, X: np.ndarray, y: np.ndarray, labels: np.ndarray, rate: float) -> None:
        """LVQ1: the winner moves towards a row of its class and away from any other."""
        _lvq(X, y, self._blocks, self._scratch, labels, rate)

    def som(self, X: np.ndarray, place: np.ndarray, influence: np.ndarray, rate: float) -> None:
        """Kohonen's rule. Unit j feels winner w by `influence[middle + place[j] - place[w]]`."""
        influence = np.where(influence < _FAINTEST, 0, influence).astype(np.float32)
        _som(X, self._blocks, self._scratch, place.astype(np.uintp), influence, rate)


def rank_pulls(reach: float, count: int) -> np.ndarray:
    """exp(-rank / reach), for the ranks whose pull can still be felt."""
    ranks = min(count, int(-np.log(_FAINTEST) * reach) + 1)
    return np.exp(-np.arange(ranks) / reach).astype(np.float32)


@step
def _measure(
    X: np.ndarray, i: int, blocks: np.ndarray, s: _Scratch, keep: float, share: float
) -> None:
    """distance = keep * distance + share * |x - w|^2. Two sums hide the multiplier's delay."""
    columns = X.shape[1]
    for b in range(blocks.shape[0]):
        at = b * columns * WIDTH
        even = odd = splat(0.0)
        for f in range(0, columns - 1, 2):
            one = splat(X[i, f]) - load(blocks, at + f * WIDTH)
            two = splat(X[i, f + 1]) - load(blocks, at + (f + 1) * WIDTH)
            even, odd = even + one * one, odd + two * two
        if columns % 2:
            last = splat(X[i, columns - 1]) - load(blocks, at + (columns - 1) * WIDTH)
            even = even + last * last
        total = splat(share) * (even + odd)
        if keep:
            total = total + splat(keep) * load(s.distance, b * WIDTH)
        store(s.distance, b * WIDTH, total)


@step
def _key(s: _Scratch, at: int) -> Any:
    return (load(s.key, at) & splat(~s.mask)) | load(s.number, at)


@step
def _winner(s: _Scratch) -> int:
    least = splat(_LEFT_OUT)
    for at in range(0, len(s.key), WIDTH):
        key = _key(s, at)
        least = if_less(key, least, key, least)
    return smallest(least) & s.mask


@step
def _rank(s: _Scratch, pulls: np.ndarray) -> None:
    """Give each neuron that takes part the pull of its rank, and the others none."""
    for at in range(0, len(s.pull), WIDTH):
        store(s.pull, at, splat(0.0))
    floor = 0
    for first in range(0, len(pulls), WIDTH):
        least = splat(_LEFT_OUT)
        for at in range(0, len(s.key), WIDTH):
            least = least_of(least, _key(s, at) - splat(floor))  # Ranked keys wrap to the top.
        store(s.next, 0, least + splat(floor))
        for place in range(WIDTH if first + WIDTH < len(pulls) else len(pulls) - first):
            if s.next[place] >= _LEFT_OUT:
                return
            s.pull[s.next[place] & s.mask] = pulls[first + place]
        floor = s.next[WIDTH - 1] + 1


@step
def _move(X: np.ndarray, i: int, blocks: np.ndarray, s: _Scratch, rate: float) -> None:
    columns = X.shape[1]
    for b in range(blocks.shape[0]):
        pull = splat(rate) * load(s.pull, b * WIDTH)
        for f in range(columns):
            at = (b * columns + f) * WIDTH
            weight = load(blocks, at)
            store(blocks, at, weight + pull * (splat(X[i, f]) - weight))


@step
def _select(s: _Scratch, odds: np.ndarray, c: int, seed: int, joined: np.ndarray) -> None:
    """Equation 10. A hash of the row's seed and the neuron's number stands for the draw."""
    count = load(joined, 0)
    for at in range(0, len(s.key), WIDTH):
        draw = (splat(seed) + load(s.number, at)) * splat(0x9E3779B1)
        draw = (draw ^ (draw >> splat(15))) * splat(0x85EBCA6B)
        draw = ((draw ^ (draw >> splat(13))) * splat(0xC2B2AE35)) >> splat(8)
        chance = load(odds, c * len(s.key) + at)
        store(s.key, at, if_less(draw, chance, load(s.key, at), splat(_LEFT_OUT)))
        count = count + if_less(draw, chance, splat(1), splat(0))
    store(joined, 0, count)


@kernel
def _gas(X: np.ndarray, blocks: np.ndarray, s: _Scratch, pulls: np.ndarray, rate: float) -> None:
    for i in range(X.shape[0]):
        _measure(X, i, blocks, s, 0.0, 1.0)
        _rank(s, pulls)
        _move(X, i, blocks, s, rate)


@kernel
def _selective_gas(
    X: np.ndarray,
    y: np.ndarray,
    blocks: np.ndarray,
    s: _Scratch,
    pulls: np.ndarray,
    rate: float,
    odds: np.ndarray,
    seed: int,
    gathered: np.ndarray,
    joined: np.ndarray,
) -> None:
    lanes = len(s.pull)
    for i in range(X.shape[0]):
        _measure(X, i, blocks, s, 0.0, 1.0)
        if y[i] >= 0:
            _select(s, odds, y[i], seed + i * lanes, joined)
        _rank(s, pulls)
        _move(X, i, blocks, s, rate)
        if y[i] >= 0:
            for at in range(0, lanes, WIDTH):
                cell = y[i] * lanes + at
                store(gathered, cell, load(gathered, cell) + load(s.pull, at))


@kernel
def _fuzzy_gas(
    X: np.ndarray,
    y: np.ndarray,
    blocks: np.ndarray,
    s: _Scratch,
    pulls: np.ndarray,
    rate: float,
    class_blocks: np.ndarray,
    targets: np.ndarray,
    shares: tuple[float, float, float],
) -> None:
    gamma, rest, unit = shares
    for i in range(X.shape[0]):
        _measure(X, i, blocks, s, 0.0, 1.0)
        if y[i] >= 0:
            _measure(targets, y[i], class_blocks, s, gamma, rest * unit)
        _rank(s, pulls)
        _move(X, i, blocks, s, rate * gamma)
        if y[i] >= 0:
            _move(targets, y[i], class_blocks, s, rate * rest)


@kernel
def _lvq(
    X: np.ndarray, y: np.ndarray, blocks: np.ndarray, s: _Scratch, labels: np.ndarray, rate: float
) -> None:
    for i in range(X.shape[0]):
        _measure(X, i, blocks, s, 0.0, 1.0)
        winner = _winner(s)
        signed = rate if labels[winner] == y[i] else -rate
        b, lane = winner // WIDTH, winner % WIDTH
        for f in range(X.shape[1]):
            blocks[b, f, lane] += signed * (X[i, f] - blocks[b, f, lane])


@kernel
def _som(
    X: np.ndarray,
    blocks: np.ndarray,
    s: _Scratch,
    place: np.ndarray,
    influence: np.ndarray,
    rate: float,
) -> None:
    middle = np.uintp(len(influence) // 2)
    for i in range(X.shape[0]):
        _measure(X, i, blocks, s, 0.0, 1.0)
        origin = middle - place[_winner(s)]
        for j in range(len(place)):
            s.pull[j] = influence[origin + place[j]]
        _move(X, i, blocks, s, rate)
