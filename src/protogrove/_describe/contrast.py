"""How well each aspect tells one group of rows from the rest, from their histograms."""

from typing import NamedTuple

import numpy as np


class Contrast(NamedTuple):
    """With an entry for each aspect."""

    strength: np.ndarray  # from 0, no difference, to 1, no overlap
    level: np.ndarray


def by_rank(inside: np.ndarray, outside: np.ndarray, fewest: np.ndarray) -> Contrast:
    """From shares in ordered bins. `fewest` are the rows of the smaller side."""
    below = outside.cumsum(axis=1) - outside / 2
    # Cliff's delta: how much more often a row of the group is above another than below it.
    delta = 2 * (inside * below).sum(axis=1) - 1
    lead = (outside - inside).cumsum(axis=1)
    rises_first = lead.argmax(axis=1) < lead.argmin(axis=1)
    # A few rows always lie between others, so a middle place must beat that luck.
    middle = 2 * np.minimum(lead.max(axis=1), -lead.min(axis=1)) * rises_first - luck(fewest)
    level = np.where(middle > abs(delta), "mid", np.where(delta > 0, "high", "low"))
    return Contrast(np.maximum(abs(delta), middle), level)


def by_level(excess: np.ndarray) -> Contrast:
    """From the group's shares less the others'. What it has says more than what it lacks."""
    has, lacks = excess.max(axis=1), -excess.min(axis=1)
    return Contrast(np.maximum(has, lacks), np.where(lacks > 1.5 * has, "not", "is"))


def best_arc(excess: np.ndarray) -> np.ndarray:
    """The shortest run of a cycle's steps that holds nearly all of the group's excess."""
    count = len(excess)
    sums = np.concatenate([[0], np.tile(excess, 2).cumsum()])
    lengths, starts = np.arange(1, count)[:, None], np.arange(count)
    held = sums[starts + lengths] - sums[starts]
    length = int((held.max(axis=1) >= 0.95 * held.max()).argmax())
    return (held[length].argmax() + np.arange(length + 1)) % count


def luck(rows: np.ndarray | int) -> np.ndarray:
    """A strength that so few rows may show by chance."""
    return 1.5 / np.sqrt(np.maximum(rows, 1))
