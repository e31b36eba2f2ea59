"""Which rows stand for all: by lot, by weight, or with room for every class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

ROWS_A_CLASS = 20  # The first rows of a class, which a sample gets if the lot gives it fewer.
_ROWS_AT_ONCE = 2**16


def subset(n_rows: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """The sorted places of `size` rows, or of all if there are no more."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, size, replace=False, shuffle=False))


def split_subset(sizes: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """A `subset` of rows that lie in several parts, as places within each part."""
    ends = sizes.cumsum()
    places = subset(int(ends[-1]), size, rng)
    parts = np.split(places, np.searchsorted(places, ends[:-1]))
    return [part - start for part, start in zip(parts, ends - sizes)]


class Pick(NamedTuple):
    """What one part of the rows adds to a sample that heeds labels."""

    labelled: np.ndarray  # ranks among its labelled rows
    blank: np.ndarray  # and among the others
    before: np.ndarray  # the rows of each class in earlier parts

    def candidates(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sorted places of the drawn rows and of each class's first, and which were drawn."""
        drawn, labelled = np.zeros(len(y), bool), np.flatnonzero(y >= 0)
        drawn[labelled[self.labelled]] = drawn[np.flatnonzero(y < 0)[self.blank]] = True
        first = labelled[first_of_class(y[labelled], self.before)]
        places = np.union1d(np.flatnonzero(drawn), first)
        return places, drawn[places]


def picks(counts: np.ndarray, blank: np.ndarray, size: int, rng: np.random.Generator) -> list[Pick]:
    """From each part's rows by class, and with no label. Labels get at least half of the places."""
    labelled = counts.sum(axis=1)
    taken = int(min(labelled.sum(), max(size // 2, size - blank.sum())))
    ranks = split_subset(labelled, taken, rng), split_subset(blank, size - taken, rng)
    return list(map(Pick, *ranks, counts.cumsum(axis=0) - counts))


def needed(y: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """Which candidates to keep: the drawn ones, and the first rows of a class that got too few."""
    counts = np.bincount(y[drawn & (y >= 0)], minlength=y.max(initial=0) + 1)
    return drawn | (counts < ROWS_A_CLASS)[y]


def with_labels(y: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Like `subset`, but labelled rows get at least half of the places, and each class some."""
    (pick,) = picks(np.bincount(y[y >= 0])[None], np.array([np.count_nonzero(y < 0)]), size, rng)
    places, drawn = pick.candidates(y)
    return places[needed(y[places], drawn)]


def first_of_class(y: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Which rows are among the first of their class, of which `before[class]` came earlier."""
    first, seen = np.zeros(len(y), bool), before.copy()
    for start in range(0, len(y), _ROWS_AT_ONCE):
        part = y[start : start + _ROWS_AT_ONCE]
        wanted = np.flatnonzero(seen[part] < ROWS_A_CLASS)
        first[start + wanted] = rank_in_group(part[wanted]) + seen[part[wanted]] < ROWS_A_CLASS
        np.add.at(seen, part[wanted], 1)
    return first


def rank_in_group(group: np.ndarray) -> np.ndarray:
    """For each row, how many of its group come before it."""
    return pd.Series(group).groupby(group).cumcount().to_numpy()


def draw(n_rows: int, weight: np.ndarray | None, size: int, rng: np.random.Generator) -> np.ndarray:
    """`size` places in random order. Each row comes as often as its weight says, give or take 1."""
    if weight is None:
        rounds, rest = divmod(size, n_rows)
        which = np.concatenate([np.tile(np.arange(n_rows), rounds), subset(n_rows, rest, rng)])
    else:
        edges = np.cumsum(weight)
        marks = (np.arange(size) + rng.uniform(1e-6, 1 - 1e-6)) * (edges[-1] / size)
        which = np.searchsorted(edges, marks).clip(max=n_rows - 1)
    rng.shuffle(which)
    return which
